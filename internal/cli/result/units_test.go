package result

import (
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// withRange lets mu be 2^0.75 times larger or smaller. A side of a factor 2 then becomes one of 2^1.25, or 2.378.
func withRange() *Result {
	const factor = 1.681792830507429
	r := gradual()
	r.Intervals = &fit.Intervals{}
	r.Settings.MuRange = scaling.Range{1e-8 / factor, 1e-8 * factor}
	r.Rescale(r.Settings.Scale())
	return r
}

func TestSummaryIncludesTheRange(t *testing.T) {
	summary := summaryOf(t, withRange())
	requirePhrases(t, summary, true,
		"came apart 75,000 years ago (95% interval 31,500 to 178,000)",
		"1.5e-05 to 6e-05", "75,000 years (31,530 to 178,400)",
		"10,000 (4,200 to 23,800)", "20,000 (11,900 to 33,600)", "0.20 (0.10 to 0.40)",
		"whole time axis by up to 1.68 times",
		"include the 95% range of --mu, 5.946e-09 to 1.682e-08.",
		"4e-10 mutations per site per year (95% range 2.38e-10 to 6.73e-10)",
	)
}

func TestRangeWidensRatesButMovesNoTimes(t *testing.T) {
	r := withRange()
	step := r.CurveInUnits(r.CurvesOf(fit.MigrationCurve)[0]).Steps[1]
	got := []string{Rounded(step.Start), Rounded(step.End), Rounded(step.Estimate), Rounded(step.Low), Rounded(step.High)}
	if want := []string{"7500", "75,000", "0.0001", "4.204e-05", "0.0002378"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestRangeGivesNoBandToAFitWithoutIntervals(t *testing.T) {
	r := withRange()
	r.Curves = nil
	if step := r.CurveInUnits(r.CurvesOf(fit.SizeCurve)[0]).Steps[0]; step.Low != step.High {
		t.Errorf("a band from %g to %g", step.Low, step.High)
	}
}

func TestSuggestedCommandKeepsTheRange(t *testing.T) {
	settings := gradual().Settings
	settings.GenerationTimeRange = scaling.Range{20, 31.25}
	got := commandLine("fit", withModel(settings, "iim"))
	if want := "coalswarm fit --generation-time 20:31.25 --model iim --mu 1e-8"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}
