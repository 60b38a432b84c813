// Package modelkit holds what the readers of model files and of Demes share:
// a timeline of named populations, which becomes a demography.Model.
package modelkit

import (
	"fmt"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// Parameter is a model's parameter and what the user said about it.
type Parameter struct {
	demography.Parameter
	Value    float64
	HasValue bool
	Fixed    bool
	// Bound is nil unless the user gave one.
	Bound *search.Bound
	// Prior is nil unless the user gave one.
	Prior *demography.Prior
}

// CheckTyped is p.Check for a value that a user wrote. It also refuses, with
// some advice, a time that can only have been meant in years or generations.
func CheckTyped(p demography.Parameter, value float64, advice string) error {
	if p.Kind == demography.Time && value > 1 {
		return fmt.Errorf("%s is %g substitutions per site, far beyond saturation; %s", p.Name, value, advice)
	}
	return p.Check(value)
}

// Template is a model, and what its file says of each of its parameters.
type Template struct {
	Model      *demography.Model
	Parameters []Parameter
	// TimesAreOrdered means that the Time parameters are dates, not durations, and must keep their order.
	TimesAreOrdered bool
}

// Number is a quantity that may depend on a model's parameters.
type Number func(params []float64) float64

// Constant is a Number that does not.
func Constant(value float64) Number { return func([]float64) float64 { return value } }

// ValueOf is the parameter with the given index.
func ValueOf(index int) Number { return func(params []float64) float64 { return params[index] } }
