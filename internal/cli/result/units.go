package result

import (
	"fmt"
	"strings"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// NoUnits goes with the estimates of a run that has no mutation rate.
const NoUnits = "Times are in substitutions per site. Add --mu and --generation-time for years and Ne."

// TimeAgo names the unit of times.
func TimeAgo(scale scaling.Scale) string {
	if scale.TimeUnit() == "" {
		return "substitutions per site ago"
	}
	return string(scale.TimeUnit()) + " ago"
}

// TimeInUnits gives a time that has an interval in the scale's most familiar unit.
func (e *Estimate) TimeInUnits(scale scaling.Scale) scaling.Interval {
	time := e.widened(scale, scale.TimeUnit())
	time.Estimate, time.Low, time.High = scale.Time(time.Estimate), scale.Time(time.Low), scale.Time(time.High)
	return time
}

// widened gives the interval in the model's terms, but with the error of a unit.
func (e *Estimate) widened(scale scaling.Scale, unit scaling.Unit) scaling.Interval {
	return scale.Widen(unit, scaling.Interval{Estimate: e.Estimate, Low: e.Low, High: e.High, OpenBelow: e.OpenBelow, OpenAbove: e.OpenAbove})
}

// CurveInUnits restates a curve in the run's most familiar units. The ranges of those
// widen its band, but leave its times at the centre, since they move all of them together.
func (r *Result) CurveInUnits(c fit.Curve) fit.Curve {
	scale := r.Settings.Scale()
	if !r.HasBands() {
		scale = scale.Centre()
	}
	steps := make([]fit.Step, len(c.Steps))
	for i, step := range c.Steps {
		restate := func(unit scaling.Unit, convert func(float64) float64) {
			band := scale.Widen(unit, scaling.Interval{Estimate: step.Estimate, Low: step.Low, High: step.High})
			step.Estimate, step.Low, step.High = convert(band.Estimate), convert(band.Low), convert(band.High)
		}
		if c.Kind == fit.SizeCurve {
			restate(scaling.DiploidSize, scale.Size)
		} else if isRate(c) {
			restate(scaling.PerGeneration, scale.Rate)
		}
		step.Start, step.End = scale.Time(step.Start), scale.Time(step.End)
		steps[i] = step
	}
	c.Steps = steps
	return c
}

func isRate(c fit.Curve) bool { return c.Kind == fit.CoalRateCurve || c.Kind == fit.MigrationCurve }

// WithRange words a number of a scale, and any range of which it is the centre.
func WithRange(centre float64, ends scaling.Range) string {
	if ends.Known() {
		return fmt.Sprintf("%g", centre)
	}
	return fmt.Sprintf("%.4g (%s)", centre, ends)
}

// RangesIncluded says which ranges the intervals include. The scale must have one.
func RangesIncluded(scale scaling.Scale) string {
	var ranges []string
	if !scale.MuRange.Known() {
		ranges = append(ranges, "of --mu, "+scale.MuRange.String())
	}
	if !scale.GenerationTimeRange.Known() {
		ranges = append(ranges, "of --generation-time, "+scale.GenerationTimeRange.String())
	}
	units := "your units"
	if scale.MuRange.Known() {
		units = "years"
	}
	return fmt.Sprintf("The intervals in %s include the 95%% range %s.", units, strings.Join(ranges, ", and "))
}

// TimeAxisCaveat says what the bands of a curve leave out. The scale must have a range.
func TimeAxisCaveat(scale scaling.Scale) string {
	return fmt.Sprintf("The range of the units could also stretch or shrink the whole time axis by up to %.3g times, which the bands do not show.",
		scale.Factor(scale.TimeUnit()))
}

// unitsAccount says what the run's units assume.
func (r *Result) unitsAccount() (lines []string) {
	scale := r.Settings.Scale()
	if scale.Mu == 0 {
		return []string{NoUnits}
	}
	if scale.HasRange() && r.Intervals != nil {
		lines = append(lines, RangesIncluded(scale))
	}
	if r.MuPerYear > 0 {
		implied := fmt.Sprintf("These units imply %.3g mutations per site per year", r.MuPerYear)
		if !r.MuPerYearRange.Known() {
			implied += fmt.Sprintf(" (95%% range %.3g to %.3g)", r.MuPerYearRange[0], r.MuPerYearRange[1])
		}
		lines = append(lines, implied+".")
	}
	return lines
}
