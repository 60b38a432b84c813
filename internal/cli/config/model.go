package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/demography/modelfile"
)

// modelChoice is the value of --model: a name, or a path that a run file gives relative to itself.
type modelChoice string

func (m *modelChoice) Set(text string) error { return m.add(text, "") }

func (m *modelChoice) add(text, dir string) error {
	text = strings.TrimSpace(text)
	if modelfile.IsPath(text) && modelfile.IsPath(relativeTo(dir, text)) {
		text = relativeTo(dir, text) // but ./name keeps its dot
	}
	*m = modelChoice(text)
	return nil
}

func (m *modelChoice) String() string { return string(*m) }
func (*modelChoice) Type() string     { return "string" }

// LoadSimulatedModel is LoadModel for a simulator, which unlike the HMM can do with a recomb_rate of 0.
func (r *Run) LoadSimulatedModel() (*demography.Model, []Parameter, error) {
	run := *r
	run.Set, run.Fix = slices.Clone(r.Set), slices.Clone(r.Fix)
	for _, items := range []Assignments{run.Set, run.Fix} {
		for i, item := range items {
			if value, err := item.Number(); err == nil && value == 0 && item.Name == "recomb_rate" {
				items[i].Text = fmt.Sprint(demography.MinRate)
			}
		}
	}
	return run.LoadModel()
}

// findModel returns the model that --model names, before other flags are applied.
func (r *Run) findModel() (*modelfile.Template, error) {
	opts := modelfile.Options{Mu: r.Mu, GenerationTime: r.GenerationTime, Demes: r.Demes}
	for _, population := range r.Populations {
		opts.Populations = append(opts.Populations, population.Name)
	}
	return modelfile.Load(r.Model, opts)
}
