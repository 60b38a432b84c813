package persample

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Title says what the run is.
func (r *Result) Title() string {
	return fmt.Sprintf("%s on each of %s", textio.Printable(r.Model), english.Plural(len(r.Samples), "diploid", ""))
}

// Outcome says in a few words what became of the individual's fit.
func (s Sample) Outcome() string {
	switch {
	case s.Error != "":
		return "NOT fitted"
	case s.Folder == "":
		return "not begun"
	case s.TooFewDraws:
		return "too few effective draws"
	case !s.Converged:
		return "NOT converged (" + s.Stop + ")"
	case s.Check == modelcheck.Failed:
		return "FAILED its model check"
	case s.Check == modelcheck.Skipped:
		return "converged, not checked"
	}
	return "converged, check passed"
}

// Sites words the individual's called bases and heterozygosity.
func (s Sample) Sites() (called, heterozygosity string) {
	if s.Folder == "" {
		return "-", "-"
	}
	return humanize.Comma(s.CalledBases), fmt.Sprintf("%.3g%%", 100*s.Heterozygosity)
}

// Failures has a sentence for each individual that could not be fitted.
func (r *Result) Failures() (lines []string) {
	for _, s := range r.Samples {
		if s.Error != "" {
			lines = append(lines, textio.Printable(s.Name)+" could not be fitted: "+printable(s.Error)+".")
		}
	}
	return lines
}

// printable keeps a message on one line, and whole.
func printable(message string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, message)
}

// Account says what else a reader must know.
func (r *Result) Account() (lines []string) {
	if r.Stop != "" {
		lines = append(lines, "The run is UNFINISHED ("+r.Stop+").")
	}
	lines = append(lines, "Each individual is fitted by itself, so phase plays no part. Individuals of one population share "+
		"much of their ancestry, so curves that agree are not independent evidence.")
	if r.Settings.Mu == 0 {
		lines = append(lines, "Times are in substitutions per site. Add --mu and --generation-time, here or to the verb report, for years and Ne.")
	}
	if scale := r.Settings.Scale(); scale.HasRange() {
		lines = append(lines, result.RangesIncluded(scale)+" That error is the same for all individuals, so bands that overlap may still differ.")
	}
	return append(lines, r.Notes...)
}

// Summarise writes a line on each individual, for a person to read.
func (r *Result) Summarise(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "Model %s\n\nsample\tpopulation\tcalled bases\theterozygosity\tfit\tfolder\n", r.Title())
	for _, s := range r.Samples {
		called, heterozygosity := s.Sites()
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", textio.Printable(s.Name), textio.Printable(cmp.Or(s.Population, "-")),
			called, heterozygosity, s.Outcome(), cmp.Or(s.Folder, "-"))
	}
	fmt.Fprintln(w, "\nreport.html overlays the curves, and history.tsv lists them. Each folder has one individual's estimates and checks.")
	for _, line := range append(r.Failures(), r.Account()...) {
		fmt.Fprintln(w, line)
	}
	return w.Flush()
}
