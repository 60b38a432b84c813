package demography_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/demography"
)

func TestPriorsHaveTheirFamiliesDensitiesAndMass(t *testing.T) {
	type distribution interface {
		LogProb(float64) float64
		CDF(float64) float64
	}
	for prior, want := range map[demography.Prior]distribution{
		{Family: demography.Uniform, High: 8}:                                              distuv.Uniform{Max: 8},
		{Family: demography.Exponential, Mean: 3}:                                          distuv.Exponential{Rate: 1.0 / 3},
		{Family: demography.LogNormal, Low: math.Exp(-0.959964), High: math.Exp(2.959964)}: distuv.LogNormal{Mu: 1, Sigma: 1},
	} {
		if err := prior.Validate(); err != nil {
			t.Error(err)
		}
		// The density of a logarithm is the value times that of the value.
		got, ratio := prior.LogDensity(7)-prior.LogDensity(0.5), want.LogProb(7)-want.LogProb(0.5)+math.Log(7/0.5)
		if !(math.Abs(got-ratio) <= 1e-5) {
			t.Errorf("%+v rises by %g, want %g", prior, got, ratio)
		}
		if low, high := prior.Support(); !(low > 0) || want.CDF(high)-want.CDF(low) < 1-3e-6 {
			t.Errorf("%+v has the support %g to %g", prior, low, high)
		}
	}
}

func TestAPriorMustBeADistribution(t *testing.T) {
	for _, prior := range []demography.Prior{
		{Low: 1, High: 2},
		{Family: demography.LogUniform, High: 2},
		{Family: demography.LogNormal, Low: 2, High: 2},
		{Family: demography.Uniform, Low: -1, High: 2},
		{Family: demography.Uniform, High: math.Inf(1)},
		{Family: demography.Exponential, Mean: math.NaN()},
	} {
		if prior.Validate() == nil {
			t.Errorf("%+v passes", prior)
		}
	}
}
