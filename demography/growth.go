package demography

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// GrowthSteps is the number of constant epochs that stand for one with growth.
// It is fixed, so that a likelihood moves smoothly with the parameters.
const GrowthSteps = 16

// lastHazard is the cumulative coalescence rate after which growth in the
// endless last epoch is no longer followed: one pair in 160,000 gets that far.
const lastHazard = 12

// Stepped returns d with each epoch that has GrowthRates cut into
// [GrowthSteps] constant ones of equal length. A step has the mean coalescence
// rate of its span, so a pair in one population survives to its end with the
// exact probability. Without growth, Stepped returns d itself.
func (d Demography) Stepped() Demography {
	if !slices.ContainsFunc(d.Epochs, func(e Epoch) bool { return e.GrowthRates != nil }) {
		return d
	}
	stepped := Demography{RecombRate: d.RecombRate, Genome: d.Genome}
	for i, e := range d.Epochs {
		if e.GrowthRates == nil {
			stepped.Epochs = append(stepped.Epochs, e)
			continue
		}
		end := d.End(i)
		if math.IsInf(end, 1) {
			end = e.Start + e.growthHorizon()
		}
		width := (end - e.Start) / GrowthSteps
		for k := range GrowthSteps {
			elapsed := float64(k) * width
			step := Epoch{Start: min(e.Start+elapsed, end), CoalRates: make([]float64, e.Populations()), Migration: e.Migration}
			if k == 0 {
				step.Origins = e.Origins
			}
			for p := range step.CoalRates {
				step.CoalRates[p] = min(e.meanCoalRate(p, elapsed, width), MaxRate)
			}
			stepped.Epochs = append(stepped.Epochs, step)
		}
	}
	return stepped
}

// CoalRateAfter is a population's coalescence rate, some time into the epoch.
func (e *Epoch) CoalRateAfter(population int, elapsed float64) float64 {
	if e.GrowthRates == nil || e.GrowthRates[population] == 0 {
		return e.CoalRates[population]
	}
	if e.Linear[population] {
		return e.CoalRates[population] / (1 - e.GrowthRates[population]*elapsed)
	}
	return e.CoalRates[population] * math.Exp(e.GrowthRates[population]*elapsed)
}

// CoalRatesAtEnds gives a population's coalescence rate at the recent and the ancient end of an epoch.
func (d Demography) CoalRatesAtEnds(epoch, population int) [2]float64 {
	e := &d.Epochs[epoch]
	return [2]float64{e.CoalRates[population], e.CoalRateAfter(population, d.End(epoch)-e.Start)}
}

// meanCoalRate averages a population's rate over a span that begins some time into an epoch with growth.
func (e *Epoch) meanCoalRate(population int, elapsed, width float64) float64 {
	growth, rate := e.GrowthRates[population], e.CoalRateAfter(population, elapsed)
	if !e.Linear[population] {
		return rate * meanOfExp(growth*width)
	}
	shrinkage := growth * width / (1 - growth*elapsed)
	if shrinkage == 0 {
		return rate
	}
	return rate * -math.Log1p(-shrinkage) / shrinkage
}

// growthHorizon is the time that every growing population takes to reach lastHazard.
func (e *Epoch) growthHorizon() (horizon float64) {
	for p, growth := range e.GrowthRates {
		if growth > 0 {
			horizon = max(horizon, math.Log1p(lastHazard*growth/e.CoalRates[p])/growth)
		}
	}
	return horizon
}

// meanOfExp is the mean of exp between 0 and x.
func meanOfExp(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Expm1(x) / x
}

func (e *Epoch) validateGrowth(length float64) error {
	if e.GrowthRates != nil && len(e.GrowthRates) != e.Populations() {
		return fmt.Errorf("%d populations need as many growth rates, not %d", e.Populations(), len(e.GrowthRates))
	}
	for p, growth := range e.GrowthRates {
		var err error
		switch {
		case math.IsInf(length, 1) && e.Linear[p]:
			err = errors.New("linear growth needs an end, so the last epoch cannot have it")
		case math.IsInf(length, 1):
			// In a population that swells for ever into the past, a pair may never coalesce.
			err = within("a growth rate of the last epoch", growth, 0, MaxRate)
		case length >= 0:
			err = within("a coalescence rate after growth", e.CoalRateAfter(p, length), MinRate, MaxRate)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
