package compare

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// conclude gives the verdict. A test that was cut short has none, since the
// moment of stopping may have depended on how it was going.
func (r *Result) conclude() {
	r.Converged = r.Converged && !r.CutShort()
	r.Rejected = r.PValue <= Level && !r.CutShort()
	null, alternative := r.names()
	addsFlow := r.Alternative.GeneFlow && !r.Null.GeneFlow
	var advice string
	switch {
	case r.CutShort():
		r.Verdict = fmt.Sprintf("No verdict: the test was cut short (%s) with p = %.3g so far.", r.Stop, r.PValue)
	case 1/float64(1+r.Settings.Simulations) > Level:
		r.Verdict = fmt.Sprintf("No verdict: p = %.3g, but a test at the 5%% level needs --simulations 19 or more.", r.PValue)
	case r.Rejected:
		r.Verdict = fmt.Sprintf("The null, %s, is rejected in favour of %s at the 5%% level (p = %.3g).",
			null, alternative, r.PValue)
		advice = "This does not prove that " + alternative + " is true."
		if addsFlow {
			advice = "This does not prove gene flow."
		}
		advice += " A change in the ancestral population's size, variation in the mutation or recombination rate " +
			"along the genome, and selection can each give the same result."
	default:
		r.Verdict = fmt.Sprintf("The null, %s, is not rejected in favour of %s at the 5%% level (p = %.3g).",
			null, alternative, r.PValue)
		advice = "This does not prove the null: the data may be too few to show a difference."
		if addsFlow {
			advice = "This does not rule out gene flow that was too weak or too brief for these data to show."
		}
	}
	r.Verdict = strings.TrimSpace(r.Verdict + " " + advice)
}

// names tells the models apart even if they differ only in what is fixed.
func (r *Result) names() (null, alternative string) {
	null = textio.Printable(r.Null.Model)
	if len(r.Settings.NullFix) > 0 {
		null += " with " + strings.ReplaceAll(r.Settings.NullFix.String()+",", "=,", ",")
	}
	return strings.TrimSuffix(null, ","), textio.Printable(r.Alternative.Model)
}

// Summarise writes the result for a person to read.
func (r *Result) Summarise(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "%s\n\n", strings.ReplaceAll(r.Verdict, ". ", ".\n"))
	fmt.Fprintf(w, "data\t%s\n", result.DescribeSites(r.Sites, r.BinSize))
	fmt.Fprintf(w, "likelihood ratio\t%.2f\n", r.Ratio)
	sorted := slices.Sorted(slices.Values(r.Simulated))
	fmt.Fprintf(w, "simulated ratios\t%d of %d reach it; median %.2f, largest %.2f\n",
		r.Reached, r.Simulations, (sorted[len(sorted)/2]+sorted[(len(sorted)-1)/2])/2, sorted[len(sorted)-1])
	fmt.Fprintf(w, "p-value\t%.3g, %s\n\n", r.PValue, r.describeResolution())
	fmt.Fprintln(w, "model\tlog-likelihood\tmle, not corrected for bias")
	null, alternative := r.names()
	fmt.Fprintf(w, "%s\t%.2f\t%s\n", null, r.Null.LogLikelihood, assignments(r.Null.Order, r.Null.MLE))
	fmt.Fprintf(w, "%s\t%.2f\t%s\n\n",
		alternative, r.Alternative.LogLikelihood, assignments(r.Alternative.Order, r.Alternative.MLE))
	if r.Alternative.LogLikelihood < r.Null.LogLikelihood {
		fmt.Fprintf(w, "The search of %s found nothing better than the null, so the ratio counts as 0.\n", alternative)
	}
	fmt.Fprintf(w, "The simulations use the null's corrected estimates: %s.\n", assignments(r.Null.Order, r.Truth))
	for _, note := range r.Notes {
		fmt.Fprintln(w, note)
	}
	return w.Flush()
}

func (r *Result) describeResolution() string {
	switch {
	case r.Stop == StoppedEarly:
		return fmt.Sprintf("which is %d/%d, since the test stopped early; its resolution is %.2g",
			r.Reached, r.Simulations, r.Resolution)
	case r.Reached == 0:
		return fmt.Sprintf("which is 1/%d, the resolution of the test; more --simulations may lower it", 1+r.Simulations)
	}
	return fmt.Sprintf("which is %d/%d; its resolution is %.2g", 1+r.Reached, 1+r.Simulations, r.Resolution)
}

func assignments(order []string, values map[string]float64) string {
	items := make([]string, len(order))
	for i, name := range order {
		items[i] = name + "=" + result.Rounded(values[name])
	}
	return strings.Join(items, " ")
}
