package result

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// CurvesOf lists the curves of one kind. A result without Curves has only sizes, from its history.
func (r *Result) CurvesOf(kind fit.CurveKind) []fit.Curve {
	return slices.DeleteFunc(slices.Clone(r.allCurves()), func(c fit.Curve) bool { return c.Kind != kind })
}

func (r *Result) allCurves() []fit.Curve {
	if len(r.Curves) > 0 {
		return r.Curves
	}
	return r.sizesInHistory()
}

// HasBands reports whether the curves' Low and High are intervals. Otherwise they repeat the estimates.
func (r *Result) HasBands() bool { return len(r.Curves) > 0 || r.bandsFitHistory() }

// Reaches reports whether a step is informed, or lies between two that are. There its wide band speaks for itself.
func Reaches(c fit.Curve, step int) bool {
	informed := func(s fit.Step) bool { return s.Informed }
	return slices.ContainsFunc(c.Steps[:step+1], informed) && slices.ContainsFunc(c.Steps[step:], informed)
}

// InformedSpan gives the ends of a log axis that holds the informed steps of some curves, or if there are none all their steps.
func InformedSpan(curves []fit.Curve) (low, high float64) {
	var all, informed []fit.Step
	for _, c := range curves {
		for _, step := range c.Steps {
			all = append(all, step)
			if step.Informed {
				informed = append(informed, step)
			}
		}
	}
	if len(informed) == 0 {
		informed = all
	}
	low = math.Inf(1)
	for _, step := range informed {
		// The first step has no start on a log axis.
		low, high = min(low, cmp.Or(step.Start, step.End/2)), max(high, step.End)
	}
	return low, high
}

// HistoryColumns head the table of curves.
var HistoryColumns = []string{
	"curve", "populations", "start", "end", "estimate", "low", "high",
	"start_years", "end_years", "start_generations", "end_generations",
	"ne", "ne_low", "ne_high", "per_generation", "per_generation_low", "per_generation_high", "informed",
}

// AddHistory adds a row of HistoryColumns for each step of each curve, after some leading cells.
func (r *Result) AddHistory(table *Table, leading ...string) {
	scale, banded := r.Settings.Scale(), r.HasBands()
	generations := scaling.Scale{Mu: scale.Mu}
	cell := func(value float64, known bool) string {
		if !known {
			return missing
		}
		return Exact(value)
	}
	for _, c := range r.allCurves() {
		scaled := r.CurveInUnits(c)
		for i, step := range c.Steps {
			times := func(convert func(float64) float64, known bool) []string {
				return []string{cell(convert(step.Start), known), cell(convert(step.End), known)}
			}
			values := func(step fit.Step, known bool) []string {
				return []string{cell(step.Estimate, known), cell(step.Low, known && banded), cell(step.High, known && banded)}
			}
			informed := missing
			if banded {
				informed = strconv.FormatBool(step.Informed)
			}
			table.Row(slices.Concat(
				leading, []string{string(c.Kind), r.populationsCell(c)},
				times(unchanged, true), values(step, true),
				times(scale.Time, scale.TimeUnit() == scaling.Years), times(generations.Time, scale.Mu != 0),
				values(scaled.Steps[i], scale.Mu != 0 && c.Kind == fit.SizeCurve), values(scaled.Steps[i], scale.Mu != 0 && isRate(c)),
				[]string{informed}))
		}
	}
}

func unchanged(value float64) float64 { return value }

// populationsCell names one population, or two with a comma between them.
func (r *Result) populationsCell(c fit.Curve) string {
	name := func(side int) string {
		number := c.Populations[side]
		if number >= len(r.Populations) {
			return "population_" + strconv.Itoa(number+1)
		}
		return strings.ReplaceAll(PlainText(r.PopulationName(number)), ",", "%2C")
	}
	if c.Populations[0] == c.Populations[1] {
		return name(0)
	}
	return name(0) + "," + name(1)
}
