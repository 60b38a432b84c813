package demography

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Kind says what a parameter measures, and so its unit and plausible range.
type Kind string

// The kinds of parameter.
const (
	Time          Kind = "time"
	CoalRate      Kind = "coal_rate"
	RecombRate    Kind = "recomb_rate"
	MigrationRate Kind = "migration_rate"
	// Proportion is the share of ancestry that a pulse brings, from 0 to 1.
	Proportion Kind = "proportion"
	// Ratio is a factor without a unit, such as one size relative to another.
	Ratio Kind = "ratio"
	// OfGenome is the kind of a [Nuisance], which a fit adds to a model's own parameters.
	OfGenome Kind = "nuisance"
)

// Parameter is a named number of a model.
type Parameter struct {
	Name string
	Kind Kind
}

// Check reports whether the parameter can take the value.
func (p Parameter) Check(value float64) error {
	switch p.Kind {
	case Time:
		return within(p.Name, value, 0, MaxTime)
	case Proportion:
		return within(p.Name, value, 0, 1)
	case MigrationRate:
		return within(p.Name, value, 0, MaxRate)
	case CoalRate, RecombRate:
		return within(p.Name, value, MinRate, MaxRate)
	}
	return within(p.Name, value, 0, math.MaxFloat64)
}

// Derived is a quantity that follows from a model's parameters. Its interval
// is right only if it is monotone in each of them.
type Derived struct {
	Parameter
	Value func(params []float64) float64
}

// Model is a family of demographies. Its functions take values in the order
// of Parameters.
type Model struct {
	Name       string
	Parameters []Parameter
	Derived    []Derived
	Build      func(params []float64) Demography
	// Populations, if set, names the sampled populations. They come first in
	// the first epoch, which may also have unsampled ones.
	Populations []string
	// Notes tell the user where the model approximates what was asked for.
	Notes []string
	// Neighbours lists the pairs of parameters, by index, that [Model.Smoothed]
	// ties together: the successive coalescence rates of a population.
	Neighbours [][2]int
	// Penalty, if set, is subtracted from the log-likelihood during a fit.
	Penalty Penalty
	// Unused lists the parameters, by index, that Build ignores with these epochs. A fit leaves them out.
	Unused []int
	// Scaled, if set, returns the model to use for data with the given mean
	// coalescence time. Call it through ForMeanTime.
	Scaled func(meanTime float64) *Model
	// Adapted, if set, lays out the epochs for some data and, unless rough is nil, for what a
	// fit of this model found. The model that it returns has the same parameters, and the values give
	// about the same history in it. Without a rough fit they are nil, or a further start for a search. Call it through ForData.
	Adapted func(times MeanTimes, rough *RoughFit) (*Model, []float64)
}

// ForMeanTime adapts a model whose epochs follow the data's time scale, and
// returns any other unchanged. It keeps Populations, Notes, Penalty and each Derived
// of a name that Scaled does not give. All else, such as a changed Name, Build or Neighbours, comes from Scaled.
func (m *Model) ForMeanTime(meanTime float64) *Model {
	if m.Scaled == nil {
		return m
	}
	return m.keptIn(m.Scaled(meanTime))
}

// ForData is [Model.ForMeanTime] for a model whose epochs are Adapted. It also carries the values of a rough fit over, unless that is nil.
func (m *Model) ForData(times MeanTimes, rough *RoughFit) (*Model, []float64) {
	if m.Adapted == nil {
		return m, rough.values()
	}
	adapted, params := m.Adapted(times, rough)
	return m.keptIn(adapted), params
}

// keptIn returns a copy of the model in another layout, with what a caller may have changed in m.
func (m *Model) keptIn(layout *Model) *Model {
	kept := *layout
	kept.Populations = m.Populations
	kept.Notes = m.Notes
	kept.Penalty = m.Penalty
	for _, d := range m.Derived {
		if !slices.ContainsFunc(kept.Derived, func(own Derived) bool { return own.Name == d.Name }) {
			kept.Derived = append(slices.Clip(kept.Derived), d)
		}
	}
	return &kept
}

// Resolve returns the valid demography that the values describe.
func (m *Model) Resolve(params []float64) (Demography, error) {
	if len(params) != len(m.Parameters) {
		return Demography{}, fmt.Errorf("model %s takes %d values, not %d", m.Name, len(m.Parameters), len(params))
	}
	for i, p := range m.Parameters {
		if err := p.Check(params[i]); err != nil {
			return Demography{}, err
		}
	}
	d := m.Build(params)
	return d, d.Validate()
}

// Names lists the names of the parameters.
func (m *Model) Names() []string {
	names := make([]string, len(m.Parameters))
	for i, p := range m.Parameters {
		names[i] = p.Name
	}
	return names
}

// Index finds a parameter by name, in any letter case.
func (m *Model) Index(name string) (int, error) {
	for i, p := range m.Parameters {
		if strings.EqualFold(p.Name, name) {
			return i, nil
		}
	}
	problem := "has no parameter"
	for _, d := range m.Derived {
		if strings.EqualFold(d.Name, name) {
			problem = "derives, and so does not take,"
		}
	}
	return 0, fmt.Errorf("model %s %s %q; its parameters are %s", m.Name, problem, name, strings.Join(m.Names(), ", "))
}
