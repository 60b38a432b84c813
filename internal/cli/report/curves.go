package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// longestName is the width, in points, at which a user's name is cut.
const longestName = 200

// namedRun is a fit, and what a key calls it.
type namedRun struct {
	*result.Result
	name string
}

// curves draws the curves of one fit or several, on one axis of time.
type curves struct {
	runs  []namedRun
	style *Style
	// units are the first run's. The others' may have other values, but are of the same kind.
	units units
	time  chart.Axis
}

func newCurves(style *Style, runs ...namedRun) *curves {
	c := &curves{runs: runs, style: style, units: units{runs[0].Settings.Scale()}}
	c.time = c.units.timeAxis()
	c.time.Log, c.time.Low = true, math.Inf(1)
	for _, run := range runs {
		low, high := result.InformedSpan(slices.Concat(run.CurvesOf(fit.SizeCurve), run.CurvesOf(fit.SharedAncestryCurve)))
		scale := run.Settings.Scale()
		c.time.Low, c.time.High = min(c.time.Low, scale.Time(low)), max(c.time.High, scale.Time(high))
	}
	// An epoch of next to no length must not take up the axis.
	const widest = 1e5
	c.time.Low = max(c.time.Low, c.time.High/widest)
	style.TimeRange.limit(&c.time)
	c.time.Label = chart.Fitted(cmp.Or(style.TimeLabel, c.time.Label), figureWidth)
	return c
}

const bandsCaption = "Bands are 95% intervals for each time by itself. A curve is faded where the data say little or nothing."

// rangeCaption follows a caption if the units have a range. Of several runs, it speaks for that with the widest.
func (c *curves) rangeCaption() string {
	factor := func(run namedRun) float64 { return run.Settings.Scale().Factor(c.units.TimeUnit()) }
	widest := slices.MaxFunc(c.runs, func(a, b namedRun) int { return cmp.Compare(factor(a), factor(b)) })
	if !widest.Settings.Scale().HasRange() {
		return ""
	}
	return " " + result.TimeAxisCaveat(widest.Settings.Scale())
}

// addFigures shows sizes and separation in one figure, and also saves each by itself.
func (c *curves) addFigures(s *section) {
	bands := bandsCaption + c.rangeCaption()
	if slices.ContainsFunc(c.runs, func(run namedRun) bool { return len(run.Curves) == 0 }) {
		bands += " A result without curves shows its model's own sizes, with any bands taking the times as known."
	}
	sizes := c.style.figure("sizes", "Population sizes", bands, c.sizesPanel())
	pairs := len(c.pairSeries(fit.SharedAncestryCurve))
	if pairs == 0 {
		s.Figures = append(s.Figures, sizes)
		return
	}
	caption := "A size is the inverse of the rate at which two lineages from the population coalesce, so gene flow raises it. " +
		"Cross-coalescence and shared ancestry are 0 between isolated populations, and 1 within one. " + bands
	s.Figures = append(s.Figures, c.style.figure("history", "Sizes and separation", caption, c.combined(pairs)...))
	s.unshown = append(s.unshown, sizes,
		c.style.figure("cross-coalescence", "", "", c.crossCoalescencePanel()),
		c.style.figure("shared-ancestry", "", "", c.sharedAncestryPanel()))
	if flows := c.migrationSeries(); len(flows) > 0 {
		caption := "The share of a population that is replaced by migrants; directions are forwards in time. " + bands
		s.Figures = append(s.Figures, c.style.figure("migration", "Migration", caption, c.migrationPanel(flows)))
	}
}

// combined has sizes above and separation below. One pair's two curves share a panel.
func (c *curves) combined(pairs int) []*chart.Panel {
	panels := []*chart.Panel{c.sizesPanel(), c.crossCoalescencePanel(), c.sharedAncestryPanel()}
	if pairs == 1 {
		cross, shared := c.pairSeries(fit.CrossCoalescenceCurve)[0], c.pairSeries(fit.SharedAncestryCurve)[0]
		cross.key, shared.key = "cross-coalescence", "shared ancestry"
		cross.number++
		both := c.sharePanel("0 = apart, 1 = mixed", cross, shared)
		c.markSeparations(both)
		panels = []*chart.Panel{panels[0], both}
	}
	for _, panel := range panels[:len(panels)-1] {
		panel.X.Label, panel.Height = "", short+chart.KeyRow
	}
	panels[len(panels)-1].Height = short + chart.KeyRow
	return panels
}

func (c *curves) sizesPanel() *chart.Panel { return c.panelOfSizes(c.sizeSeries()) }

func (c *curves) panelOfSizes(all []series) *chart.Panel {
	axis := logAxisFor(chart.Fitted(cmp.Or(c.style.SizeLabel, c.units.sizeLabel()), tall), c.time, all)
	c.style.SizeRange.limit(&axis)
	return curvePanel(c.time, axis, all)
}

func (c *curves) crossCoalescencePanel() *chart.Panel {
	return c.sharePanel("cross-coalescence", c.pairSeries(fit.CrossCoalescenceCurve)...)
}

func (c *curves) sharedAncestryPanel() *chart.Panel {
	panel := c.sharePanel("shared ancestry", c.pairSeries(fit.SharedAncestryCurve)...)
	c.markSeparations(panel)
	return panel
}

// sharePanel runs from 0 to 1, or further if a cross-coalescence does.
func (c *curves) sharePanel(label string, all ...series) *chart.Panel {
	const margin = 0.04
	top := 1.0
	for _, s := range all {
		for _, step := range s.within(c.time) {
			if step.Informed {
				top = max(top, step.Estimate)
			}
		}
	}
	axis := chart.Axis{Label: label, Low: -margin / 2, High: top + margin}
	for share := 0.0; share <= top; share += 0.25 {
		axis.Ticks = append(axis.Ticks, plot.Tick{Value: share, Label: chart.Brief(share)})
	}
	return curvePanel(c.time, axis, all)
}

// markSeparations puts a dot with its interval where each curve of shared ancestry reaches a half.
func (c *curves) markSeparations(panel *chart.Panel) {
	// Several intervals stand this far apart, so that they do not hide each other.
	const spacing = 0.03
	all := c.pairSeries(fit.SharedAncestryCurve)
	for i, s := range all {
		if s.half == nil || s.half.Estimate < c.time.Low || s.half.Estimate > c.time.High {
			continue
		}
		words := func(time float64) string { return c.time.Words(significant(time, 3)) }
		key, colour := "", chart.Colour(s.number)
		if len(all) == 1 {
			key, colour = fmt.Sprintf("separation: %s (%s to %s)", words(s.half.Estimate), words(s.half.Low), words(s.half.High)), chart.Ink
		} else {
			panel.Add(chart.Dots, chart.Ink, "separation time")
		}
		height := 0.5 + spacing*(float64(i)-float64(len(all)-1)/2)
		panel.Add(chart.Line, colour, "", chart.Point{s.half.Low, height}, chart.Point{s.half.High, height})
		panel.Add(chart.Dots, colour, key, chart.Point{s.half.Estimate, height})
	}
}

func (c *curves) migrationPanel(flows []series) *chart.Panel {
	axis := logAxisFor(c.units.migrationLabel(), c.time, flows)
	// A rate so far below the greatest is as good as none.
	const deepest = 1e5
	axis.Low = max(axis.Low, axis.High/deepest)
	c.style.MigrationRange.limit(&axis)
	return curvePanel(c.time, axis, flows)
}

func (c *curves) sizeSeries() (all []series) {
	for _, run := range c.runs {
		sizes := run.CurvesOf(fit.SizeCurve)
		for _, curve := range sizes {
			key := c.key(run, c.population(run, curve.Populations[0]))
			if len(c.runs) > 1 && len(sizes) == 1 {
				key = c.runLabel(run)
			}
			all = append(all, newSeries(key, len(all), run.Result, curve))
		}
	}
	return all
}

// pairSeries has the colours that follow those of the sizes.
func (c *curves) pairSeries(kind fit.CurveKind) (all []series) {
	first := len(c.sizeSeries())
	for _, run := range c.runs {
		for _, curve := range run.CurvesOf(kind) {
			key := c.key(run, c.population(run, curve.Populations[0])+" and "+c.population(run, curve.Populations[1]))
			s := newSeries(key, first+len(all), run.Result, curve)
			for _, separation := range run.Separations {
				if e := run.Parameters[separation.Time]; separation.Populations == curve.Populations && run.Dated(separation) && e.Interval != nil {
					s.half = new(e.TimeInUnits(run.Settings.Scale()))
				}
			}
			all = append(all, s)
		}
	}
	return all
}

// migrationSeries follows genes forwards in time, and draws equal flows once.
func (c *curves) migrationSeries() (all []series) {
	for _, run := range c.runs {
		flows := run.CurvesOf(fit.MigrationCurve)
		for _, curve := range flows {
			into, source := curve.Populations[0], curve.Populations[1]
			key, number := c.population(run, source)+" into "+c.population(run, into), len(all)
			if slices.ContainsFunc(flows, func(back fit.Curve) bool {
				return back.Populations == [2]int{source, into} && slices.Equal(back.Steps, curve.Steps)
			}) {
				if into > source {
					continue
				}
				key = c.population(run, into) + " and " + c.population(run, source) + ", each way"
			}
			all = append(all, newSeries(c.key(run, key), len(c.sizeSeries())+number, run.Result, curve))
		}
	}
	return all
}

func (c *curves) population(run namedRun, number int) string {
	return chart.Fitted(c.style.label(run.PopulationName(number)), longestName)
}

func (c *curves) runLabel(run namedRun) string {
	return chart.Fitted(c.style.label(run.name), longestName)
}

// key names the run too, if there are several.
func (c *curves) key(run namedRun, what string) string {
	if len(c.runs) == 1 {
		return what
	}
	return c.runLabel(run) + ": " + what
}

// significant rounds a value to some digits.
func significant(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return rounded
}
