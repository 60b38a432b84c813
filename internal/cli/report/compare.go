package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/compare"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// OfCompare draws a test between two models.
func OfCompare(r *compare.Result) ([]runfolder.File, error) {
	return render(func() page { return comparePage(r, units{r.Settings.Scale()}) })
}

// redrawCompare takes the text of the result.json at a path.
func redrawCompare(path string, text []byte, scale scaling.Scale, formats []string) ([]runfolder.File, error) {
	r := new(compare.Result)
	if err := json.Unmarshal(text, r); err != nil || !r.Whole() {
		return nil, errors.Join(fmt.Errorf("%s: it is damaged", path), err)
	}
	saved := units{r.Settings.Scale()}
	scale, err := saved.Overridden(scale)
	if err != nil {
		return nil, err
	}
	r.Rescale(scale)
	return render(func() page { return comparePage(r, saved) }, formats...)
}

func comparePage(r *compare.Result, saved units) page {
	null, alternative := r.Names()
	test := section{Title: "The test"}
	if len(r.Simulated) > 0 {
		test.Figures = []figure{ratiosFigure(r)}
	}
	for i, s := range r.Spectra() {
		if s.SpectrumFit != nil && len(s.Cells) > 0 {
			title := "The spectrum under " + []string{null, alternative}[i]
			test.Figures = append(test.Figures, spectrumFigure(fmt.Sprint("spectrum-", i+1), title, s, &Style{}))
		}
	}
	for _, fact := range r.Facts() {
		test.Text = append(test.Text, fact[0]+": "+fact[1]+".")
	}
	estimates := table{Of: "estimates", Header: []string{"Parameter", null, alternative}}
	for _, row := range r.Rows() {
		cells := []cell{{Text: row.Name}}
		for _, c := range row.Cells {
			cells = append(cells, cell{c.Value, c.Detail})
		}
		estimates.Rows = append(estimates.Rows, cells)
	}
	return page{
		Title:   fmt.Sprintf("coalswarm compare: %s against %s on %s", null, alternative, r.DescribeData()),
		Verdict: compareVerdict(r),
		Sections: []section{
			test,
			{
				Title: "Estimates", Tables: []table{estimates}, Notes: r.Account(),
				Text: []string{"These come from a short search and are not corrected for bias. The verb fit gives estimates with intervals."},
			},
			recordSection(r.Version, r.Seed, r.Inputs, units{r.Settings.Scale()}, saved),
		},
	}
}

func compareVerdict(r *compare.Result) verdict {
	null, _ := r.Names()
	v := verdict{good, "The data do not reject " + null, append([]string{r.Verdict}, r.Headlines()...)}
	switch {
	case !r.Decided():
		v.Tone, v.Headline = bad, "The test has no verdict"
	case r.BelowLimit():
		v.Headline = "Gene flow cannot be told from variation in the mutation rate"
	case r.Rejected:
		v.Tone, v.Headline = doubtful, "The data reject "+null
	}
	return v
}

// ratiosFigure shows, for each ratio, the share of the simulations that reach it.
func ratiosFigure(r *compare.Result) figure {
	sorted := slices.Sorted(slices.Values(r.Simulated))
	steps := []chart.Point{{0, 1}}
	for i, ratio := range sorted {
		left := func(passed int) float64 { return 1 - float64(passed)/float64(len(sorted)) }
		steps = append(steps, chart.Point{ratio, left(i)}, chart.Point{ratio, left(i + 1)})
	}
	c := &chart.Panel{Height: tall}
	c.Add(chart.Line, chart.Colour(0), count(len(sorted), "simulation")+" of the null", steps...)
	c.Add(chart.Dashes, chart.Ink, "observed", chart.Point{r.Ratio, 0}, chart.Point{r.Ratio, 1})
	c.X = chart.Around("likelihood ratio", false, 0, 1, r.Ratio, sorted[len(sorted)-1])
	c.Y = chart.Around("share that reach it", false, 0, 1)
	caption := "Where the dashes cross the curve is about the p-value. If they lie to its right, no simulation reached the observed ratio."
	return newFigure("ratios", "Simulated and observed ratios", caption, c)
}
