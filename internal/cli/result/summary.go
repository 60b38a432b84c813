package result

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/search"
)

// Summarise writes the estimates for a person to read.
func (r *Result) Summarise(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "Model %s on %s\n", textio.Printable(r.Model), r.DescribeData())
	for _, line := range r.describeKinds() {
		fmt.Fprintln(w, "  "+line)
	}
	if r.Phasing != nil {
		fmt.Fprintln(w, audit.PhaseLine(r.Phasing))
	}
	if r.Spectrum != nil {
		fmt.Fprintf(w, "Spectrum: %s.\n", r.NamedSpectrum().Describe())
	}
	if r.Triples != nil {
		fmt.Fprintf(w, "Patterson's D: %s.\n", r.Triples.DescribeD(r.Populations))
	}
	fmt.Fprintln(w)
	if alert := r.Alert(); alert != "" {
		fmt.Fprint(w, alert, "\n\n")
	}
	if r.CheckFailed() {
		fmt.Fprint(w, "The model FAILED its check, so these intervals may not hold the truth.\n\n")
	} else if r.SpectrumMisfits() {
		fmt.Fprint(w, "The model does NOT fit the spectrum, so these intervals may not hold the truth.\n\n")
	}
	if headlines := r.Headlines(); len(headlines) > 0 {
		fmt.Fprint(w, strings.Join(headlines, "\n"), "\n\n")
	}
	r.Timetable().write(w)
	fmt.Fprintln(w, "parameter\tmle\testimate\t95% interval\t")
	for _, name := range r.Shown().Order {
		e := r.Parameters[name]
		words, interval := e.InUnits()
		if interval != "" {
			words += " (" + interval + ")"
		}
		if remarks := e.Remarks(); remarks != "" {
			words = strings.TrimSpace(words + " [" + remarks + "]")
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", name, Rounded(e.MLE), Rounded(e.Estimate), e.Span()+e.OpenEnds(), words)
	}
	fmt.Fprintln(w)
	r.writePosterior(w)
	r.writeNuisances(w)
	if r.Check != nil {
		fmt.Fprintln(w, CheckVerdict(r.Check))
		for _, line := range r.CheckFailures() {
			fmt.Fprintln(w, "  "+line)
		}
	}
	if verdict := r.SpectrumVerdict(); len(verdict) > 0 {
		fmt.Fprintln(w, strings.Join(verdict, "\n  "))
	}
	for _, line := range append(r.Account(), r.Notes...) {
		fmt.Fprintln(w, line)
	}
	return w.Flush()
}

// CheckFailed reports whether the model check was done, and failed.
func (r *Result) CheckFailed() bool { return r.Check != nil && r.Check.Status == modelcheck.Failed }

// Finished reports whether the search converged and every later stage ended. Unlike Converged, it asks nothing of posterior draws.
func (r *Result) Finished() bool {
	return r.Converged || r.Unfinished == nil && r.Stop == search.Converged.String()
}

// SearchConverged reports whether the search did, whatever became of the later stages.
func (r *Result) SearchConverged() bool {
	return r.Finished() || r.Unfinished != nil && r.Unfinished.SearchStop == search.Converged.String()
}

// Account says in a few sentences how the estimates came about.
func (r *Result) Account() (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	outcome := r.Stop
	if r.Unfinished != nil {
		outcome = r.Unfinished.SearchStop
		say("The fit is UNFINISHED (%s): it stopped in the stage %q, and holds the stages before that.",
			r.Stop, r.Unfinished.Stage)
	}
	if !r.SearchConverged() {
		outcome = "NOT converged (" + outcome + ")"
	}
	say("Log-likelihood %.3f; %s after %s evaluations.", r.LogLikelihood, outcome, humanize.Comma(int64(r.Evaluations)))
	if r.Replicas > 0 {
		say("The estimates are the MLE corrected for bias, by %d simulations of these data.", r.Replicas)
	} else {
		say("The estimates are the MLE, not corrected for bias; its recomb_rate is typically 20%% low.")
	}
	if i := r.Intervals; i != nil && i.Method == fit.ParametricBootstrap {
		say("The data are short, so the intervals come from simulation and assume the model.")
	} else if i != nil {
		say("The intervals come from a %s over %d regions.", i.Method, i.Regions)
	}
	lines = append(lines, r.assumptions()...)
	if slices.ContainsFunc(r.Order, func(name string) bool {
		e := r.Parameters[name]
		return e.Kind == demography.MigrationRate && !e.Fixed && !e.Smoothed && e.Interval != nil && e.Low > 0
	}) {
		say("An interval for migration is no test of gene flow; the verb compare is.")
	}
	for _, name := range r.Order {
		if p := r.Parameters[name].Profile; p != nil {
			say("The profile of %s allows its MLE to be %s.", name, span(p.Low, p.High))
		}
	}
	if mixed := r.Names(func(e *Estimate) bool { return e.AlreadyMixed }); len(mixed) > 0 {
		say("Do not quote %s: by then the populations are mixed, so the model's merge can only stand for a change of size.",
			strings.Join(mixed, " or "))
	}
	return slices.Concat(lines, r.unitsAccount(), r.whatCounts())
}
