package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/align"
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

// optionalBool is a flag that stays nil unless it is given.
type optionalBool struct{ value **bool }

func (b optionalBool) Set(text string) error {
	value, err := strconv.ParseBool(text)
	*b.value = &value
	return err
}

func (b optionalBool) String() string { return strconv.FormatBool(*b.value != nil && **b.value) }
func (optionalBool) Type() string     { return "bool" }

// IsBoolFlag tells the help that the flag needs no value.
func (optionalBool) IsBoolFlag() bool { return true }

// DefaultModel is the model that fit takes for some data if none is named.
func DefaultModel(data *align.Dataset) (string, error) {
	populations := data.PopulationCount()
	switch lone := len(data.Tracks) == 1 && len(data.Populations) == 0 && !data.PhaseFree(); {
	case populations == 1 || lone && data.IsDiploid(&data.Tracks[0]):
		return "size-history", nil
	case populations == 2 && !lone:
		return "separation", nil
	case data.Triples != nil:
		return ThreePopulations, nil
	case populations == demography.MaxPopulations && data.PhaseFree() && data.Maps.Outgroup != "":
		return ThreeSizes, nil
	}
	return "", fmt.Errorf("%w, unless the data are one diploid, or one or two populations named with --pop, or three with --outgroup", ErrNoModel)
}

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
	listed := r.Populations.names()
	opts := modelfile.Options{Mu: r.Mu, GenerationTime: r.GenerationTime, Demes: r.Demes, Populations: listed}
	template, err := modelfile.Load(r.Model, opts)
	if err == nil || r.TablePath() == "" || r.ChoosesFromTable() {
		return template, err
	}
	// A Demes file lacks some of the table's populations. Its own sample will do, if the table has that.
	opts.Populations = nil
	own, ownErr := modelfile.Load(r.Model, opts)
	if ownErr != nil {
		return nil, err
	}
	if slices.ContainsFunc(own.Model.Populations, func(name string) bool { return !slices.Contains(listed, name) }) {
		return nil, fmt.Errorf("%w; --pop NAME chooses among the populations of --pop-table", err)
	}
	return own, nil
}

// The models of three populations: the plain tree, that with today's sizes, and that with a pulse.
const (
	ThreePopulations = "three-populations"
	ThreeSizes       = "three-sizes"
	Introgression    = "introgression"
)
