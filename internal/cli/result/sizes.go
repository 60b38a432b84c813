package result

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
)

// sizesInHistory follows each sampled population and its ancestors through the history. It
// stands in for Curves in a fit that stopped before its intervals, or that the first release saved.
func (r *Result) sizesInHistory() (curves []fit.Curve) {
	sampled := r.History.Epochs[0].Populations()
	if len(r.Populations) > 0 {
		sampled = min(sampled, len(r.Populations))
	}
	for first := range sampled {
		c := fit.Curve{Kind: fit.SizeCurve, Populations: [2]int{first, first}}
		population := first
		for epoch := range r.History.Epochs {
			if epoch > 0 {
				population = r.History.Parents(epoch)[population]
			}
			c.Steps = append(c.Steps, r.sizesInEpoch(epoch, population)...)
		}
		curves = append(curves, c)
	}
	return curves
}

func (r *Result) sizesInEpoch(epoch, population int) (steps []fit.Step) {
	const (
		growthSteps = 12
		// The last epoch is followed for this many of its mean coalescence times.
		lastLength = 4
	)
	e, rates := &r.History.Epochs[epoch], r.History.CoalRatesAtEnds(epoch, population)
	end := r.History.End(epoch)
	if math.IsInf(end, 1) {
		end = e.Start + max(lastLength/rates[0], e.Start/2)
	}
	lows, highs, open := rates, rates, false
	if r.bandsFitHistory() {
		band := r.Bands[epoch][population]
		lows, highs = [2]float64{band.Recent.Low, band.Ancient.Low}, [2]float64{band.Recent.High, band.Ancient.High}
		open = band.Recent.OpenBelow || band.Recent.OpenAbove
	}
	parts := 1.0
	if rates[0] != rates[1] {
		parts = growthSteps
	}
	from := e.Start
	for part := 0.0; part < parts && e.Start < end; part++ {
		share := (part + 0.5) / parts
		size := func(ends [2]float64) float64 {
			recent, ancient := 1/max(ends[0], demography.MinRate), 1/max(ends[1], demography.MinRate)
			if e.Linear[population] {
				return recent + share*(ancient-recent)
			}
			return recent * math.Pow(ancient/recent, share)
		}
		to := end - (end-e.Start)*(parts-part-1)/parts
		steps = append(steps, fit.Step{Start: from, End: to, Estimate: size(rates), Low: size(highs), High: size(lows), Informed: !open})
		from = to
	}
	return steps
}

// bandsFitHistory reports whether there is a band for each population of each epoch.
func (r *Result) bandsFitHistory() bool {
	if len(r.Bands) != len(r.History.Epochs) {
		return false
	}
	for epoch, bands := range r.Bands {
		if len(bands) != r.History.Epochs[epoch].Populations() {
			return false
		}
	}
	return true
}
