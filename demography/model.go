package demography

import (
	"fmt"
	"math"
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
	case MigrationRate:
		return within(p.Name, value, 0, MaxRate)
	case CoalRate, RecombRate:
		return within(p.Name, value, MinRate, MaxRate)
	}
	return within(p.Name, value, 0, math.MaxFloat64)
}

// Derived is a quantity that follows from a model's parameters.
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
