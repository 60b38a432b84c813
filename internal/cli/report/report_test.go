package report

import (
	"encoding/xml"
	"errors"
	"html"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// resultOf is an unfinished fit of a history.
func resultOf(history demography.Demography) *result.Result {
	return &result.Result{
		History: history, Settings: config.Default(),
		Estimates: result.Estimates{Order: []string{"x"}, Parameters: map[string]*result.Estimate{"x": {}}},
		Trace:     []fit.Round{{Stage: "only", Evaluations: 1}},
	}
}

// lettersOf requires a figure to be XML with finite numbers, and returns its text.
func lettersOf(t *testing.T, svg string) (texts []string) {
	t.Helper()
	if bad := regexp.MustCompile(`NaN|Inf`).FindString(svg); bad != "" {
		t.Fatalf("the figure has %s", bad)
	}
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && strings.TrimSpace(string(text)) != "" {
			texts = append(texts, string(text))
		}
	}
}

// randomHistory has epochs of no length, extreme rates, growth, migration, pulses and ghosts.
func randomHistory(random *rand.Rand) demography.Demography {
	d, start, recent := demography.Demography{RecombRate: 1}, 0.0, 0
	spread := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	matrix := func(rows, columns int, fill func(row []float64)) (m [][]float64) {
		for range rows {
			m = append(m, make([]float64, columns))
			fill(m[len(m)-1])
		}
		return m
	}
	for left := 1 + random.IntN(8); left > 0; left-- {
		n, length := 1+random.IntN(3), float64(random.IntN(3))*spread(1e-12, 1)
		e := demography.Epoch{Start: start, CoalRates: make([]float64, n), GrowthRates: make([]float64, n)}
		for i := range n {
			if e.CoalRates[i] = spread(1e-3, 1e9); left > 1 && length > 0 {
				e.GrowthRates[i] = float64(random.IntN(3)-1) / length
			}
		}
		e.Migration = matrix(n, n, func(row []float64) { row[random.IntN(n)] = float64(random.IntN(2)) })
		e.Origins = matrix(recent, n, func(row []float64) { row[random.IntN(n)] += 0.75; row[random.IntN(n)] += 0.25 })
		d.Epochs, start, recent = append(d.Epochs, e), start+length, n
	}
	return d
}

func TestAnyHistoryCanBeDrawn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		r := resultOf(randomHistory(random))
		if err := r.History.Validate(); err != nil {
			t.Fatal(err)
		}
		r.Smooth = random.IntN(4) == 0
		files, err := OfFit(r)
		if err != nil {
			t.Fatalf("%v: %+v", err, r.History)
		}
		for _, file := range files[:len(files)-1] {
			lettersOf(t, string(file.Content))
		}
		for _, stretches := range newTree(r.History, nil).stretches {
			for i, s := range stretches {
				if slices.ContainsFunc(stretches[:i], func(other *stretch) bool { return math.Abs(other.column-s.column) < 1-1e-9 }) {
					t.Fatalf("populations overlap in epoch %d of %+v", s.epoch, r.History)
				}
			}
		}
	}
}

func TestSistersStandTogether(t *testing.T) {
	tree := newTree(demography.Demography{Epochs: []demography.Epoch{
		{CoalRates: []float64{1, 1, 1}},
		{Start: 1, CoalRates: []float64{1, 1}, Origins: [][]float64{{1, 0}, {0, 1}, {1, 0}}},
		{Start: 2, CoalRates: []float64{1}},
	}}, []string{"A", "B", "C"})
	tips := tree.stretches[0]
	if tips[0].column != 0 || tips[2].column != 1 || tips[1].column != 2 || tree.names[3] != "ancestor of A, C" {
		t.Errorf("A, B and C are at %g, %g and %g; names %q", tips[0].column, tips[1].column, tips[2].column, tree.names)
	}
}

// Lineages that move from the first population to the second are genes that flow the other way.
func TestArrowsPointForwardsInTime(t *testing.T) {
	d := newDrawing(resultOf(demography.Demography{Epochs: []demography.Epoch{
		{CoalRates: []float64{1, 1}, Migration: [][]float64{{0, 1}, {0, 0}}},
		{Start: 1, CoalRates: []float64{1, 1}, Origins: [][]float64{{0.9, 0.1}, {0, 1}}},
		{Start: 2, CoalRates: []float64{1}},
	}}), &Style{})
	d.addMigration()
	d.addAncestry(d.stretches[0][0])
	arrows := slices.DeleteFunc(d.Marks, func(m chart.Mark) bool { return m.Shape != chart.Arrow })
	if len(arrows) != 2 || arrows[1].Label != "10%" {
		t.Fatalf("the arrows are %+v", arrows)
	}
	for _, a := range arrows {
		if a.Points[0][0] < a.Points[1][0] {
			t.Errorf("the %s points from the first population to the second", a.Key)
		}
	}
}

func TestNamesInFiguresStayText(t *testing.T) {
	r := resultOf(demography.Isolation().Build([]float64{1, 1, 1}))
	r.Populations = []string{"<b>&</text>", "a\x00\n" + strings.Repeat("long", 1e4)}
	for _, f := range historySection(r, &Style{}).Figures {
		texts := lettersOf(t, f.svg)
		if !slices.Contains(texts, "<b>&</text>") || slices.ContainsFunc(texts, func(text string) bool { return len(text) > 100 }) {
			t.Errorf("%s has the text %.200q", f.file, texts)
		}
	}
}

func TestVerdictsSayWhatIsWeakOrUnfinished(t *testing.T) {
	weakSplit := result.Estimate{
		Estimate: 2, Interval: &fit.Interval{Low: 1, High: 9, OpenAbove: true}, Kind: demography.Time, Derived: true, PoorlyIdentified: true, FromProfile: true,
	}
	for phrase, change := range map[string]func(*result.Result){
		"(95% interval 1 to 9), poorly identified.":                  func(*result.Result) {},
		"1 to 9 (ends at the search's limit)":                        func(*result.Result) {},
		"not a parabola: split_time.":                                func(*result.Result) {},
		"the fit did not finish":                                     func(r *result.Result) { r.Converged, r.Stop = false, "failed" },
		"the fit did not converge":                                   func(r *result.Result) { r.Converged, r.Stop = false, "iteration limit" },
		"on 7 called bins of 100 bases, 2 of them with a difference": func(r *result.Result) { r.Audit = &audit.Digest{Pairs: []audit.PairDigest{{BinSize: 100}}} },
	} {
		r := resultOf(demography.Isolation().Build([]float64{1, 1, 1}))
		r.Order, r.Parameters = []string{"split_time"}, map[string]*result.Estimate{"split_time": &weakSplit}
		r.Converged, r.Check, r.Sites = true, &modelcheck.Result{Status: modelcheck.Passed}, align.Counts{Same: 5, Different: 2}
		change(r)
		files, err := OfFit(r)
		if err != nil || !strings.Contains(html.UnescapeString(string(files[len(files)-1].Content)), phrase) {
			t.Errorf("the page lacks %q; its error is %v", phrase, err)
		}
	}
}

func TestWhatCannotBeDrawnIsAnError(t *testing.T) {
	if files, err := OfFit(resultOf(demography.Demography{})); err == nil || files != nil {
		t.Errorf("a history without epochs gives %d files and the error %v", len(files), err)
	}
}

func BenchmarkSizeHistory(b *testing.B) {
	r := resultOf(demography.SizeHistory(64).Build(slices.Repeat([]float64{1000}, 65)))
	for b.Loop() {
		if _, err := OfFit(r); err != nil {
			b.Fatal(err)
		}
	}
}
