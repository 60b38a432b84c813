package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/amlrun"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// OfAML draws a run of approximate maximum likelihood.
func OfAML(r *amlrun.Result) ([]runfolder.File, error) {
	u := units{scaling.Scale{Mu: r.Settings.Mu, GenerationTime: r.Settings.GenerationTime}}
	return render(func() page { return amlPage(r, u, u) })
}

func amlPage(r *amlrun.Result, u, saved units) page {
	estimates := r.Scaled(u.Scale)
	account := fmt.Sprintf("Method %s maximised the %s with %s simulations; %d of %d runs agree.",
		r.Options.Method, r.Target, humanize.Comma(int64(r.Simulations)), r.Modes[0].Runs, len(r.Runs))
	intervals := "There are no intervals, since there was no bootstrap."
	if r.Bootstrap != nil {
		intervals = "The intervals come from " + count(r.Bootstrap.Refits, "refit") + " of simulated data, and assume the model."
	}
	p := page{
		Title:   fmt.Sprintf("coalswarm aml: %s on %s", textio.Printable(r.Model), count(len(r.Predictions), "summary")),
		Verdict: amlVerdict(r, estimates),
		Sections: []section{
			{Title: "Estimates", Alerts: r.Warnings, Tables: []table{estimatesTable(estimates, false)}, Notes: []string{account, intervals}},
		},
	}
	if len(r.Predictions) > 0 {
		p.Sections = append(p.Sections, summariesSection(r))
	}
	if len(r.Runs[0].Trace) > 0 {
		search := section{Title: "Search", Text: []string{"Each line is an independent run. They should end together."}}
		for k := range r.Free {
			search.Figures = append(search.Figures, runsFigure(r, k))
		}
		p.Sections = append(p.Sections, search)
	}
	p.Sections = append(p.Sections, recordSection(r.Version, r.Seed, r.Inputs, u, saved))
	return p
}

func amlVerdict(r *amlrun.Result, estimates result.Estimates) verdict {
	v := verdict{good, "The search converged, and the summaries do not reject the model", headlineEstimates(estimates, demography.Demography{})}
	if len(r.Warnings) > 0 {
		v.Tone, v.Text = doubtful, append(v.Text, "The estimates come with "+count(len(r.Warnings), "warning")+".")
	}
	switch {
	case r.Interrupted:
		v.Tone, v.Headline = bad, "Do not use these estimates: the run was interrupted"
	case !r.Converged:
		v.Tone, v.Headline = bad, "Do not use these estimates: the search did not converge"
	case r.FitP <= modelcheck.Level:
		v.Tone, v.Headline = bad, "The search converged, but the model does not describe these summaries"
	}
	return v
}

func summariesSection(r *amlrun.Result) section {
	t := table{Of: "summaries", Header: []string{"Summary", "Observed", "Simulated mean, 95% range"}}
	for _, p := range r.Predictions {
		observed := cell{Text: result.Rounded(p.Observed)}
		if p.Observed < p.Low || p.Observed > p.High {
			observed.Detail = "outside the range"
		}
		t.Rows = append(t.Rows, []cell{{Text: textio.Printable(p.Name)}, observed, {result.Rounded(p.Mean), result.Rounded(p.Low) + " to " + result.Rounded(p.High)}})
	}
	return section{Title: "Model check", Tables: []table{t}, Text: []string{fmt.Sprintf(
		"Of the data sets simulated at the estimate, %.3g%% are at least as unusual as the observed one; the check fails at %g%%. "+
			"With no more summaries than free parameters, almost any model passes.", 100*r.FitP, 100*modelcheck.Level)}}
}

func runsFigure(r *amlrun.Result, k int) figure {
	name, c := r.Free[k], &chart.Panel{Height: short + 3*chart.KeyRow}
	for i, run := range r.Runs {
		var points []chart.Point
		for _, step := range run.Trace {
			points = append(points, chart.Point{float64(step.Simulations), step.Values[k]})
		}
		c.Add(chart.Line, chart.Colour(i), "", thinned(points)...)
	}
	e := r.Parameters[name]
	xs, ys := c.Coordinates()
	c.X = chart.Around("simulations of the run", false, xs...)
	c.Y = chart.Around(chart.Fitted(name, 130), e.LogScale, append(ys, e.Estimate)...)
	c.Add(chart.Dashes, chart.Ink, "estimate", chart.Point{c.X.Low, e.Estimate}, chart.Point{c.X.High, e.Estimate})
	return newFigure(fmt.Sprintf("progress-%d", k+1), name, "", c)
}
