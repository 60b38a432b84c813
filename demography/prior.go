package demography

import (
	"fmt"
	"math"
)

// Prior is what is believed of a parameter before the data are seen.
type Prior struct {
	Family PriorFamily `json:"family"`
	// Low and High are the ends of a uniform or log-uniform prior, and the 95% range of a log-normal one.
	Low  float64 `json:"low,omitempty"`
	High float64 `json:"high,omitempty"`
	// Mean is that of an exponential prior.
	Mean float64 `json:"mean,omitempty"`
}

// PriorFamily is the shape of a prior.
type PriorFamily string

// The families.
const (
	LogUniform  PriorFamily = "log-uniform"
	LogNormal   PriorFamily = "log-normal"
	Uniform     PriorFamily = "uniform"
	Exponential PriorFamily = "exponential"
)

// PriorFamilies lists them all.
var PriorFamilies = []PriorFamily{LogUniform, LogNormal, Uniform, Exponential}

// DefaultPrior is log-uniform between bounds that hold any species, whatever the data.
func DefaultPrior(kind Kind) Prior {
	between := func(low, high float64) Prior { return Prior{Family: LogUniform, Low: low, High: high} }
	switch kind {
	case Time:
		return between(1e-8, 1)
	case CoalRate:
		return between(1, 1e8)
	case MigrationRate:
		return between(1e-2, 1e7)
	case RecombRate:
		return between(1e-4, 1e3)
	case Proportion:
		return between(1e-4, 1)
	}
	return between(1e-3, 1e3)
}

// Validate reports a prior that is no distribution.
func (p Prior) Validate() error {
	switch p.Family {
	case Exponential:
		if !(p.Mean > 0) || math.IsInf(p.Mean, 1) {
			return fmt.Errorf("an exponential prior needs a mean above 0, not %g", p.Mean)
		}
	case Uniform, LogUniform, LogNormal:
		if !(0 <= p.Low && p.Low < p.High) || math.IsInf(p.High, 1) {
			return fmt.Errorf("a %s prior needs 0 <= low < high, not %g and %g", p.Family, p.Low, p.High)
		}
		if p.Low == 0 && p.Family != Uniform {
			return fmt.Errorf("a %s prior cannot start at 0; a uniform one can", p.Family)
		}
	default:
		return fmt.Errorf("unknown prior %q; the families are %v", p.Family, PriorFamilies)
	}
	return nil
}

// Support is the range that holds all of the prior but a millionth. It starts above 0.
func (p Prior) Support() (low, high float64) {
	const tail, deviations = 1e-6, 5
	switch p.Family {
	case LogNormal:
		mean, deviation := p.logMoments()
		return math.Exp(mean - deviations*deviation), math.Exp(mean + deviations*deviation)
	case Exponential:
		return tail * p.Mean, -math.Log(tail) * p.Mean
	case Uniform:
		return max(p.Low, tail*p.High), p.High
	}
	return p.Low, p.High
}

// LogDensity is, up to a constant, the logarithm of the density of the parameter's logarithm, within the support.
func (p Prior) LogDensity(value float64) float64 {
	switch p.Family {
	case LogNormal:
		mean, deviation := p.logMoments()
		z := (math.Log(value) - mean) / deviation
		return -z * z / 2
	case Exponential:
		return math.Log(value) - value/p.Mean
	case Uniform:
		return math.Log(value)
	}
	return 0
}

func (p Prior) logMoments() (mean, deviation float64) {
	const normalRange = 2 * 1.959963984540054 // holds 95%
	return math.Log(p.Low*p.High) / 2, math.Log(p.High/p.Low) / normalRange
}
