package demography

import (
	"fmt"
	"strings"
)

// Named returns the built-in model with the given name.
func Named(name string) (*Model, error) {
	switch strings.ToLower(name) {
	case "isolation":
		return Isolation(), nil
	case "iim":
		return IIM(), nil
	}
	return nil, fmt.Errorf("unknown model %q; the models are isolation and iim", name)
}

// Isolation is a clean split of one population into two of its own size.
func Isolation() *Model {
	return &Model{
		Name:       "isolation",
		Parameters: []Parameter{{"split_time", Time}, {"coal_rate", CoalRate}, {"recomb_rate", RecombRate}},
		Build: func(p []float64) Demography {
			split, coal, recomb := p[0], p[1], p[2]
			return Demography{RecombRate: recomb, Epochs: []Epoch{
				{CoalRates: []float64{coal, coal}},
				{Start: split, CoalRates: []float64{coal}},
			}}
		},
	}
}

// IIM is isolation with initial migration: after the split the populations
// exchange migrants for a period, and are isolated from then to the present.
func IIM() *Model {
	return &Model{
		Name: "iim",
		Parameters: []Parameter{
			{"isolation_period", Time}, {"migration_period", Time},
			{"coal_rate", CoalRate}, {"recomb_rate", RecombRate}, {"migration_rate", MigrationRate},
		},
		Derived: []Derived{splitTime()},
		Build: func(p []float64) Demography {
			isolation, period, coal, recomb, migration := p[0], p[1], p[2], p[3], p[4]
			return Demography{RecombRate: recomb, Epochs: []Epoch{
				{CoalRates: []float64{coal, coal}},
				{Start: isolation, CoalRates: []float64{coal, coal}, Migration: symmetric(migration)},
				{Start: isolation + period, CoalRates: []float64{coal}},
			}}
		},
	}
}

// splitTime is the sum of the two periods that lead a model's parameters.
func splitTime() Derived {
	return Derived{Parameter{"split_time", Time}, func(p []float64) float64 { return p[0] + p[1] }}
}

func symmetric(rate float64) [][]float64 { return [][]float64{{0, rate}, {rate, 0}} }
