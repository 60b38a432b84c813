package result

import (
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
)

func TestTheTableShowsExtremesBetweenItsRoundTimes(t *testing.T) {
	r := gradual()
	plain := len(r.Timetable().Rows)
	step := func(startYears, endYears, ne float64) fit.Step {
		const perYear, perIndividual = 4e-10, 2e-8
		size := ne * perIndividual
		return fit.Step{Start: startYears * perYear, End: endYears * perYear, Estimate: size, Low: size, High: size, Informed: true}
	}
	r.Curves[1].Steps = slices.Concat(r.Curves[1].Steps[:2], []fit.Step{
		step(75_000, 81_000, 20_000), step(81_000, 87_000, 1400), step(87_000, 380_000, 20_000),
		step(380_000, 430_000, 90_000), step(430_000, 2_500_000, 20_000),
	})
	requirePhrases(t, summaryOf(t, r), true, " 84,000 20,000 1,400 ", " 400,000 20,000 90,000 ")
	// The first step is the greatest of all, but the data do not inform it.
	if rows := len(r.Timetable().Rows); rows != plain+2 {
		t.Errorf("the table has %d rows, and %d without the extremes", rows, plain)
	}
}

func TestTheTableSaysWhyItsSizesAreNotTheParameters(t *testing.T) {
	const why = "raises it above the size among the parameters"
	r := gradual()
	requirePhrases(t, summaryOf(t, r), false, why)
	r.Add("coal_rate", &Estimate{Kind: demography.CoalRate, Estimate: 5000})
	requirePhrases(t, summaryOf(t, r), true, why)
}
