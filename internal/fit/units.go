package fit

import (
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// Rescale states every estimate and interval in the units of a scale.
func (r *Result) Rescale(s scaling.Scale) {
	r.MuPerYear = s.MuPerYear()
	for _, e := range r.Parameters {
		if e.Scaled = s.Convert(e.Kind, e.Estimate); e.Interval == nil {
			continue
		}
		e.ScaledLow, e.ScaledHigh = s.Convert(e.Kind, e.Low), s.Convert(e.Kind, e.High)
		if e.Kind == demography.CoalRate { // a high rate is a small size
			e.ScaledLow, e.ScaledHigh = e.ScaledHigh, e.ScaledLow
		}
	}
}
