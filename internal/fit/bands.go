package fit

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
)

// Band is the 95% interval of a population's coalescence rate at the two ends of
// an epoch, which differ only with growth. It takes the epoch's times as known.
type Band struct {
	Recent  Interval `json:"recent"`
	Ancient Interval `json:"ancient"`
}

// RatesAtEnds gives a population's coalescence rate at the recent and the ancient end of an epoch.
func RatesAtEnds(d demography.Demography, epoch, population int) [2]float64 {
	e := &d.Epochs[epoch]
	return [2]float64{e.CoalRates[population], e.CoalRateAfter(population, d.End(epoch)-e.Start)}
}

// bands has a band for each population in each epoch. A rate that is a parameter
// keeps that parameter's interval, and any other gets one by the delta method.
func (s *summit) bands(r *Result, point []float64, covariance mat.Matrix) [][]Band {
	const step = 1e-8
	steps, nearby := make([]float64, len(point)), make([]demography.Demography, len(point))
	for k := range point {
		steps[k] = math.Copysign(step, 0.5-point[k])
		nearby[k] = s.model.Build(s.values(moved(point, k, steps[k])))
	}
	interval := func(epoch, population, end int) Interval {
		rate, slope := RatesAtEnds(r.History, epoch, population)[end], mat.NewVecDense(len(point), nil)
		for k, i := range s.free {
			if len(nearby[k].Epochs) != len(r.History.Epochs) {
				continue
			}
			change := RatesAtEnds(nearby[k], epoch, population)[end] - rate
			if e := r.Parameters[s.parameters[i].Name]; change != 0 && e.Kind == demography.CoalRate && e.Estimate == rate {
				return *e.Interval
			}
			slope.SetVec(k, change/steps[k])
		}
		limits := search.Bound{Low: demography.MinRate, High: demography.MaxRate, Log: true}
		return Interval(uncertainty.Wald(rate, math.Sqrt(max(mat.Inner(slope, covariance, slope), 0)), s.variance.Freedom, limits, false))
	}
	bands := make([][]Band, len(r.History.Epochs))
	for epoch := range bands {
		for population := range r.History.Epochs[epoch].Populations() {
			bands[epoch] = append(bands[epoch], Band{interval(epoch, population, 0), interval(epoch, population, 1)})
		}
	}
	return bands
}
