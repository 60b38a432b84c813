package fit

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// Band is the 95% interval of a population's coalescence rate at the two ends of
// an epoch, which differ only with growth. It takes the epoch's times as known.
type Band struct {
	Recent  Interval `json:"recent"`
	Ancient Interval `json:"ancient"`
}

// bands has a band for each population in each epoch. A rate that is a parameter
// keeps that parameter's interval, and any other gets one by the delta method.
func (s *space) bands(c correction, estimates []Estimate) [][]Band {
	const step = 1e-8
	point, covariance := c.point, c.covariance()
	steps := make([]float64, len(point))
	nearby := make([]demography.Demography, len(point))
	for k := range point {
		steps[k] = math.Copysign(step, 0.5-point[k])
		nearby[k] = s.history(moved(point, k, steps[k]))
	}
	interval := func(epoch, population, end int) Interval {
		rate := c.history.CoalRatesAtEnds(epoch, population)[end]
		gradient := mat.NewVecDense(len(point), nil)
		for k, i := range s.free {
			if len(nearby[k].Epochs) != len(c.history.Epochs) {
				continue
			}
			change := nearby[k].CoalRatesAtEnds(epoch, population)[end] - rate
			if e := estimates[i]; change != 0 && e.Kind == demography.CoalRate && e.Value == rate {
				return *e.Interval
			}
			gradient.SetVec(k, change/steps[k])
		}
		limits := search.Bound{Low: demography.MinRate, High: demography.MaxRate, Log: true}
		standardError := math.Sqrt(max(mat.Inner(gradient, covariance, gradient), 0))
		return wald(rate, standardError, c.df, limits, false)
	}
	bands := make([][]Band, len(c.history.Epochs))
	for epoch := range bands {
		for population := range c.history.Epochs[epoch].Populations() {
			bands[epoch] = append(bands[epoch], Band{interval(epoch, population, 0), interval(epoch, population, 1)})
		}
	}
	return bands
}
