package config

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/demography/modelfile"
)

// ModelValue makes a flag that names a model as --model does.
func ModelValue(name *string) pflag.Value { return (*modelChoice)(name) }

// ShareOut takes two runs that differ only in their model, and leaves to each
// the settings that its model can use. One that neither can use is an error.
func ShareOut(a, b *Run) error {
	var models [2]*demography.Model
	for i, r := range []*Run{a, b} {
		template, err := r.findModel()
		if err != nil {
			return err
		}
		if r.FreeSizes != nil && *r.FreeSizes {
			if err := template.FreeSizes(); err != nil {
				return fmt.Errorf("--free-sizes: %w", err)
			}
		}
		models[i] = template.Model
	}
	for _, item := range slices.Concat(a.Set, a.Fix, a.Bounds) {
		if _, err := models[1].Index(item.Name); err != nil && !hasParameter(models[0], item.Name) {
			return fmt.Errorf("model %s has no parameter %q, and %w", models[0].Name, item.Name, item.placed(err))
		}
	}
	a.leaveTo(models[1], models[0])
	b.leaveTo(models[0], models[1])
	return nil
}

func (item Assignment) placed(err error) error {
	if item.Source == "" {
		return err
	}
	return fmt.Errorf("%w (%s)", err, item.Source)
}

// leaveTo drops the settings that suit the other model and not r's own.
func (r *Run) leaveTo(other, own *demography.Model) {
	for _, items := range []*Assignments{&r.Set, &r.Fix, &r.Bounds} {
		*items = slices.DeleteFunc(slices.Clone(*items), func(item Assignment) bool { return !hasParameter(own, item.Name) })
	}
	r.Free = slices.DeleteFunc(slices.Clone(r.Free), func(word string) bool { return !canFree(own, word) && canFree(other, word) })
	if r.Smoothing != nil && !canSmooth(own) && canSmooth(other) {
		r.Smoothing = nil
	}
}

func hasParameter(model *demography.Model, name string) bool {
	_, err := model.Index(name)
	return err == nil
}

func canFree(model *demography.Model, word string) bool {
	return modelfile.New(model).Free(word) == nil
}

func canSmooth(model *demography.Model) bool {
	_, err := model.Smoothed(1)
	return err == nil
}
