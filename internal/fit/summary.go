package fit

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/internal/modelcheck"
	"github.com/coalswarm/coalswarm/search"
)

// Summarise writes the estimates for a person to read.
func (r *Result) Summarise(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "Model %s on %s\n\n", textio.Printable(r.Model), DescribeSites(r.Sites, r.BinSize()))
	if r.CheckFailed() {
		fmt.Fprint(w, "The model FAILED its check, so these intervals may not hold the truth.\n\n")
	}
	fmt.Fprintln(w, "parameter\tmle\testimate\t95% interval\t")
	for _, name := range r.Order {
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
	if r.Check != nil {
		fmt.Fprintln(w, r.Check.Verdict())
		for _, line := range r.Check.Failures(r.Populations) {
			fmt.Fprintln(w, "  "+line)
		}
	}
	for _, line := range append(r.Account(), r.Notes...) {
		fmt.Fprintln(w, line)
	}
	return w.Flush()
}

// CheckFailed reports whether the model check was done, and failed.
func (r *Result) CheckFailed() bool { return r.Check != nil && r.Check.Status == modelcheck.Failed }

// BinSize is the number of bases that each of Sites stands for.
func (r *Result) BinSize() int64 {
	if r.Audit == nil || len(r.Audit.Pairs) == 0 {
		return 1
	}
	return max(r.Audit.Pairs[0].BinSize, 1)
}

// DescribeSites words the size of a data set.
func DescribeSites(sites align.Counts, binSize int64) string {
	called, different := humanize.Comma(sites.Called()), humanize.Comma(sites.Different)
	if binSize > 1 {
		return fmt.Sprintf("%s called bins of %d bases, %s of them with a difference", called, binSize, different)
	}
	return fmt.Sprintf("%s called sites with %s differences", called, different)
}

// IsSplit reports whether a parameter or derived quantity is the time of a split in the fitted history.
func (r *Result) IsSplit(name string) bool {
	const rounding = 1e-12 // a sum of periods may be added up in another order
	e := r.Parameters[name]
	return e.Kind == demography.Time && slices.ContainsFunc(r.MLEHistory.Splits(), func(time float64) bool {
		return scalar.EqualWithinRel(e.MLE, time, rounding)
	})
}

// SearchConverged reports whether the search did, whatever became of the later stages.
func (r *Result) SearchConverged() bool {
	return r.Converged || r.Unfinished != nil && r.Unfinished.SearchStop == search.Converged.String()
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
	if i := r.Intervals; i != nil && i.Method == ParametricBootstrap {
		say("The data are short, so the intervals come from simulation and assume the model.")
	} else if i != nil {
		say("The intervals come from a %s over %d regions.", i.Method, i.Regions)
	}
	if slices.ContainsFunc(r.Order, func(name string) bool {
		e := r.Parameters[name]
		return e.Kind == demography.MigrationRate && !e.Fixed && e.Interval != nil && e.Low > 0
	}) {
		say("An interval for migration is no test of gene flow; the verb compare is.")
	}
	for _, name := range r.Order {
		if p := r.Parameters[name].Profile; p != nil {
			say("The profile of %s allows its MLE to be %s.", name, span(p.Low, p.High))
		}
	}
	if r.Settings.Mu == 0 {
		say("Times are in substitutions per site. Add --mu and --generation-time for years and Ne.")
	} else if r.MuPerYear > 0 {
		say("These units imply %.3g mutations per site per year.", r.MuPerYear)
	}
	return lines
}

// Span words the interval. It is empty if there is none, or the value is constant.
func (e *Estimate) Span() string {
	if e.Interval == nil {
		return ""
	}
	return span(e.Low, e.High)
}

// OpenEnds follows an interval that the search limits, and not the data. An end at 0 needs no word.
func (e *Estimate) OpenEnds() string {
	if e.Span() == "" {
		return ""
	}
	switch below := e.OpenBelow && e.Low != 0; {
	case below && e.OpenAbove:
		return " (the search's limits)"
	case below:
		return " (starts at the search's limit)"
	case e.OpenAbove:
		return " (ends at the search's limit)"
	}
	return ""
}

// Weakness says why the data leave the value open. It is empty if they do not.
func (e *Estimate) Weakness() string {
	switch {
	case e.AtBound:
		return "at bound"
	case e.PoorlyIdentified:
		return "poorly identified"
	}
	return ""
}

// Remarks is the Status where that is worth saying, with the Weakness that it hides in a derived quantity.
func (e *Estimate) Remarks() string {
	if e.Derived && e.Weakness() != "" {
		return e.Status() + ", " + e.Weakness()
	}
	return strings.TrimPrefix(e.Status(), "fitted")
}

// InUnits words the estimate and its interval in the most familiar unit that is known.
func (e *Estimate) InUnits() (value, interval string) {
	for _, unit := range scaling.Units {
		scaled, known := e.Scaled[unit]
		if !known {
			continue
		}
		value = Rounded(scaled) + " " + strings.ReplaceAll(string(unit), "_", " ")
		if unit == scaling.DiploidSize {
			value = "Ne = " + Rounded(scaled)
		} else if e.Kind == demography.RecombRate {
			value = Rounded(scaled) + " per site per generation"
		}
		return value, span(e.ScaledLow[unit], e.ScaledHigh[unit])
	}
	return "", ""
}

func span(low, high float64) string {
	if low == high {
		return ""
	}
	return Rounded(low) + " to " + Rounded(high)
}

// Rounded keeps four digits.
func Rounded(value float64) string {
	text := strconv.FormatFloat(value, 'g', 4, 64)
	if whole, _ := strconv.ParseFloat(text, 64); whole >= 1e4 && whole < 1e15 {
		return humanize.Commaf(whole)
	}
	return text
}
