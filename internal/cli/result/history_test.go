package result

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
)

// gradual is a fit whose populations are mixed long before they merge. With its
// units, 1e-5 substitutions per site are 25,000 years, and a size of 2e-4 is an Ne of 10,000.
func gradual() *Result {
	r := &Result{
		Settings: config.Default(), Populations: []string{"north", "=south,\t1"},
		History: demography.Demography{Epochs: []demography.Epoch{
			{CoalRates: []float64{5000, 5000}, Migration: [][]float64{{0, 1e4}, {1e4, 0}}},
			{Start: 0.004, CoalRates: []float64{2500}},
		}},
		Separations: []fit.Separation{{Populations: [2]int{0, 1}, Time: "half", Quarter: "quarter", ThreeQuarters: "most", Seen: true}},
		Sites:       align.Counts{Same: 2985, Different: 15},
		Audit:       &audit.Digest{Pairs: make([]audit.PairDigest, 3)},
	}
	r.Settings.Mu, r.Settings.GenerationTime = 1e-8, 25
	add := func(name string, time float64) {
		r.Add(name, &Estimate{Kind: demography.Time, Estimate: time, Interval: &fit.Interval{Low: time / 2, High: 2 * time}})
	}
	add("split_time", 0.004)
	add("half", 3e-5)
	add("quarter", 2e-5)
	add("most", 6e-5)
	r.Add("coal_rate_7", &Estimate{Kind: demography.CoalRate, Estimate: 1, Smoothed: true, AtBound: true})
	r.Add("epoch_start_2", &Estimate{Kind: demography.Time, Estimate: 1e-4, Derived: true})
	curve := func(kind fit.CurveKind, a, b int, recent, ancient float64) {
		r.Curves = append(r.Curves, fit.Curve{Kind: kind, Populations: [2]int{a, b}, Steps: []fit.Step{
			{End: 3e-6, Estimate: 7, Low: 1, High: 9},
			{Start: 3e-6, End: 3e-5, Estimate: recent, Low: recent / 2, High: 2 * recent, Informed: true},
			{Start: 3e-5, End: 1e-3, Estimate: ancient, Low: ancient, High: ancient, Informed: true},
		}})
	}
	curve(fit.SizeCurve, 0, 0, 2e-4, 4e-4)
	curve(fit.SizeCurve, 1, 1, 1e-4, 4e-4)
	curve(fit.CrossCoalescenceCurve, 0, 1, 0.2, 1)
	curve(fit.SharedAncestryCurve, 0, 1, 0.1, 0.9)
	curve(fit.MigrationCurve, 1, 0, 1e4, 1e4)
	r.markMixed()
	r.Rescale(r.Settings.Scale())
	return r
}

func summaryOf(t *testing.T, r *Result) string {
	t.Helper()
	var text strings.Builder
	if err := r.Summarise(&text); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestSummaryReadsTheCurvesAndQuotesNoFalseSplit(t *testing.T) {
	r := gradual()
	summary := summaryOf(t, r)
	requirePhrases(t, summary, true,
		"on 1,000 called sites per genome, in 3 pairs",
		"came apart 75,000 years ago (95% interval 37,500 to 150,000)",
		`years ago Ne of north Ne of "=south,\t1" cross-coalescence shared ancestry 10,000 `,
		" 70,000 10,000 (5,000 to 20,000) 5,000 (2,500 to 10,000) 0.20 (0.10 to 0.40) 0.10 (0.05 to 0.20) ",
		" 1,000,000 20,000 20,000 1.00 0.90 ",
		"[not a split: already mixed]",
	)
	if rows := len(r.Timetable().Rows); rows < 7 || rows > 10 {
		t.Errorf("the table has %d times", rows)
	}
	requirePhrases(t, summary, false, "coal_rate_7", "epoch_start_2", "10,000,000 years", "at bound")
}

func TestSeparationsThatHaveNoRow(t *testing.T) {
	unseen := gradual()
	unseen.Separations[0].Seen = false
	summary := summaryOf(t, unseen)
	if !strings.Contains(summary, "NOT separated in these data. If they came apart at all, it was under 150,000 years ago") ||
		strings.Contains(summary, "75,000") {
		t.Errorf("one population is summarised as\n%s", summary)
	}

	clean := gradual()
	clean.History.Epochs[0].Migration = nil
	for _, name := range []string{"half", "quarter", "most"} {
		*clean.Parameters[name] = *clean.Parameters["split_time"]
	}
	clean.markMixed()
	if shown := clean.Shown().Order; !slices.Equal(shown, []string{"split_time"}) || clean.Parameters["split_time"].AlreadyMixed {
		t.Errorf("a clean split has the rows %q", shown)
	}
}

// requireRow compares some cells of a row of history.tsv, numbers with a tolerance.
func requireRow(t *testing.T, r *Result, row int, want map[string]string) {
	t.Helper()
	table := NewTable(HistoryColumns...)
	r.AddHistory(table)
	cells := strings.Split(strings.Split(table.text.String(), "\n")[row], "\t")
	if len(cells) != len(HistoryColumns) {
		t.Fatalf("row %d is %q", row, cells)
	}
	for column, text := range want {
		cell := cells[slices.Index(HistoryColumns, column)]
		got, _ := strconv.ParseFloat(cell, 64)
		number, err := strconv.ParseFloat(text, 64)
		if cell != text && (err != nil || !(math.Abs(got/number-1) < 1e-6)) {
			t.Errorf("row %d has the %s %s, want %s", row, column, cell, text)
		}
	}
}

func TestHistoryTableInUsersUnits(t *testing.T) {
	r := gradual()
	requireRow(t, r, 1, map[string]string{"curve": "size", "populations": "north", "start": "0", "informed": "false"})
	requireRow(t, r, 2, map[string]string{
		"estimate": "2e-4", "start_years": "7500", "end_years": "75000", "end_generations": "3000",
		"ne": "10000", "ne_low": "5000", "ne_high": "20000", "per_generation": "NA", "informed": "true",
	})
	requireRow(t, r, 14, map[string]string{
		"curve": "migration_rate", "populations": "%3Dsouth%2C%091,north", "ne": "NA", "per_generation": "1e-4", "per_generation_high": "2e-4",
	})
	r.Settings.GenerationTime = 0
	requireRow(t, r, 2, map[string]string{"end_years": "NA", "end_generations": "3000", "ne": "10000"})
	r.Settings.Mu = 0
	requireRow(t, r, 2, map[string]string{"end": "3e-5", "end_generations": "NA", "ne": "NA"})
}

func TestAResultWithoutCurvesHasTheSizesOfItsHistory(t *testing.T) {
	r := gradual()
	r.Curves = nil
	requireRow(t, r, 1, map[string]string{"end": "0.004", "ne": "10000", "low": "NA", "ne_high": "NA"})
	band := func(low, high float64) fit.Band {
		return fit.Band{Recent: fit.Interval{Low: low, High: high}, Ancient: fit.Interval{Low: low, High: high}}
	}
	r.Bands = [][]fit.Band{{band(4000, 6250), band(1000, 10000)}, {band(2000, 5000)}}
	requireRow(t, r, 1, map[string]string{"ne_low": "8000", "ne_high": "12500"})
	requireRow(t, r, 4, map[string]string{"start": "0.004", "ne": "20000", "ne_low": "10000", "ne_high": "25000"})
}
