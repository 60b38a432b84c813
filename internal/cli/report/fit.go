package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// OfFit draws a fit.
func OfFit(r *result.Result) ([]runfolder.File, error) {
	return render(func() page { return fitPage(r, units{r.Settings.Scale()}, &Style{}) })
}

func fitPage(r *result.Result, saved units, style *Style) page {
	u, shown := units{r.Settings.Scale()}, r.Shown()
	estimates := section{Title: "Estimates", Tables: []table{estimatesTable(shown, r.Replicas > 0)}, Notes: slices.Concat(r.Notes, r.Account())}
	if profiled := shown.Names(func(e *result.Estimate) bool { return e.FromProfile }); len(profiled) > 0 {
		estimates.Notes = append(estimates.Notes, "These intervals follow profile likelihoods, not a parabola: "+textio.List(profiled)+".")
	}
	if r.CheckFailed() {
		estimates.Alerts = append([]string{"The intervals assume the model, which failed these checks:"}, r.CheckFailures()...)
	} else if r.SpectrumMisfits() {
		estimates.Alerts = []string{"The intervals assume the model, which does not fit the site-frequency spectrum."}
	}
	p := page{
		Title:    fmt.Sprintf("coalswarm fit: %s on %s", textio.Printable(r.Model), r.DescribeData()),
		Verdict:  fitVerdict(r),
		Sections: []section{historySection(r, style)},
	}
	if times := r.Timetable(); len(times.Rows) > 0 && times.Banded {
		p.Sections = append(p.Sections, section{
			Title: "At round times", Tables: []table{timesTable(times)},
			Text: []string{strings.TrimSpace("Small print gives 95% intervals. " + result.HistoryFile + " has every step. " + times.Caveat)},
		})
	}
	p.Sections = append(p.Sections, estimates)
	if r.Posterior != nil {
		p.Sections = append(p.Sections, posteriorSection(r))
	}
	if rows := r.NuisanceRows(); len(rows) > 0 {
		p.Sections = append(p.Sections, genomeSection(rows, r.NuisanceEffects()))
	}
	search := section{Title: "Search"}
	if len(r.Trace) > 0 {
		search.Figures = append(search.Figures, progressFigure(r.Trace))
	}
	for i, name := range r.Order {
		if e := r.Parameters[name]; e.Profile != nil {
			search.Figures = append(search.Figures, profileFigure(name, e, i+1))
		}
	}
	if len(search.Figures) > 0 {
		p.Sections = append(p.Sections, search)
	}
	if r.Audit != nil {
		p.Sections = append(p.Sections, auditSection(r))
	}
	if r.Spectrum != nil && len(r.Spectrum.Cells) > 0 {
		p.Sections = append(p.Sections, spectrumSection(r, style))
	}
	if r.Triples != nil {
		p.Sections = append(p.Sections, patternsSection(r))
	}
	if r.Check != nil {
		p.Sections = append(p.Sections, checksSection(r.Check, r.Populations, r.BinSize()))
	}
	p.Sections = append(p.Sections, recordSection(r.Version, r.Seed, r.Inputs, u, saved))
	return p
}

func historySection(r *result.Result, style *Style) section {
	s := section{Title: "History"}
	newCurves(style, namedRun{Result: r}).addFigures(&s)
	s.Figures = append(s.Figures, demographyFigure(r, style))
	return s
}

func fitVerdict(r *result.Result) verdict {
	if r.Unfinished != nil && r.SearchConverged() && r.Intervals != nil {
		return unfinishedVerdict(r)
	}
	if !r.Finished() || r.Check == nil {
		// The search may have converged, and a later stage been stopped.
		headline := "Do not use these estimates: the fit did not converge"
		if r.CutShort() {
			headline = "Do not use these estimates: the fit did not finish"
		}
		return verdict{bad, headline, []string{"Why it stopped: " + r.Stop + ". This page shows its best point."}}
	}
	v := verdict{good, "The fit converged, and the data do not reject the model", append(headlines(r), result.CheckVerdict(r.Check))}
	shown := r.Shown()
	weak := shown.Names(func(e *result.Estimate) bool { return e.Weakness() != "" })
	if len(weak) > 0 {
		v.Tone, v.Headline = doubtful, "The data do not reject the model, but leave some of it open"
		v.Text = append(v.Text, "On a bound or poorly identified: "+textio.List(weak)+".")
	}
	if r.Audit != nil && len(r.Audit.Warnings) > 0 {
		v.Tone, v.Text = doubtful, append(v.Text, "The input audit has "+count(len(r.Audit.Warnings), "warning")+".")
	}
	if r.Replicas == 0 {
		v.Tone, v.Text = doubtful, append(v.Text, "The estimates are not corrected for bias.")
	}
	if r.TooFewDraws() {
		v.Tone, v.Headline = doubtful, "The estimates are complete, but do not rely on the posterior draws"
		v.Text = append(v.Text, "The sampler mixed poorly: "+r.Posterior.Describe()+".")
	}
	if r.Spectrum != nil {
		v.Text = append(v.Text, r.NamedSpectrum().Finding())
	}
	switch {
	case r.Alert() != "":
		v.Tone, v.Headline, v.Text = bad, "The fit converged, but do not quote its times", slices.Insert(v.Text, 0, r.Alert())
	case r.CheckFailed():
		v.Tone, v.Headline = bad, "The fit converged, but the model does not describe these data"
	case r.SpectrumMisfits():
		v.Tone, v.Headline = bad, "The fit converged, but the model does not describe the site-frequency spectrum"
	case r.Check.Status == modelcheck.Skipped:
		v.Tone, v.Headline = doubtful, "The fit converged, but its model was not checked"
	}
	return v
}

// unfinishedVerdict is that of a fit that stopped once its estimates and intervals were final.
func unfinishedVerdict(r *result.Result) verdict {
	v := verdict{doubtful, "The estimates and intervals are complete, but the fit did not finish", headlines(r)}
	v.Text = append(v.Text, fmt.Sprintf("It stopped in the stage %q (%s).", r.Unfinished.Stage, r.Stop))
	if r.Check != nil {
		v.Text = append(v.Text, result.CheckVerdict(r.Check))
	}
	if r.CheckFailed() {
		v.Tone, v.Headline = bad, "The model does not describe these data, and the fit did not finish"
	}
	return v
}
