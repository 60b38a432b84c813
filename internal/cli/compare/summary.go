package compare

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// Summarise writes the result for a person to read.
func (r *Result) Summarise(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "%s\n\n", strings.ReplaceAll(r.Verdict, ". ", ".\n"))
	if headlines := r.Headlines(); len(headlines) > 0 {
		fmt.Fprint(w, strings.Join(headlines, "\n"), "\n\n")
	}
	for _, fact := range r.Facts() {
		fmt.Fprintf(w, "%s\t%s\n", fact[0], fact[1])
	}
	null, alternative := r.Names()
	fmt.Fprintf(w, "\nmle, not corrected for bias\t%s\t%s\n", null, alternative)
	for _, row := range r.Rows() {
		fmt.Fprintf(w, "%s\t%s\t%s\n", row.Name, row.Cells[0], row.Cells[1])
	}
	fmt.Fprintln(w)
	for _, line := range r.Account() {
		fmt.Fprintln(w, line)
	}
	return w.Flush()
}

// DescribeData words the size of the data.
func (r *Result) DescribeData() string {
	if r.Triples != nil {
		return r.Triples.Describe()
	}
	return result.DescribePairs(r.Sites, r.BinSize, r.Pairs, r.Diploids)
}

// Facts lists the numbers of the test, each after its name.
func (r *Result) Facts() [][2]string {
	facts := [][2]string{{"data", r.DescribeData()}}
	if r.Phasing != nil {
		facts = append(facts, [2]string{"phase", r.Phasing.String()})
	}
	if s := r.Spectra()[0]; s.SpectrumFit != nil {
		facts = append(facts, [2]string{"spectrum", s.Describe() + " in both models"})
	}
	if r.Triples != nil {
		facts = append(facts, [2]string{"Patterson's D", r.Triples.DescribeD(r.Populations)})
	}
	facts = append(facts, [2]string{"likelihood ratio", fmt.Sprintf("%.2f", r.Ratio)})
	return slices.Concat(facts, r.Genome.facts(), r.simulationFacts())
}

func (r *Result) simulationFacts() [][2]string {
	if len(r.Simulated) == 0 {
		return [][2]string{{"p-value", "not computed, since it could not change the verdict; --simulations asks for it"}}
	}
	sorted := slices.Sorted(slices.Values(r.Simulated))
	median := (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
	return [][2]string{
		{"simulated ratios", fmt.Sprintf("%d of %d reach it; median %.2f, largest %.2f", r.Reached, r.Simulations, median, sorted[len(sorted)-1])},
		{"p-value", fmt.Sprintf("%.3g, %s", r.PValue, r.describeResolution())},
	}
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

// Account says what else a reader must know.
func (r *Result) Account() (lines []string) {
	if r.Genome != nil && len(r.Simulated) > 0 {
		lines = append(lines, "The p-value assumes no more mutation variation near 1 kb than at longer scales.")
	}
	if r.Alternative.score() < r.Null.score() {
		_, alternative := r.Names()
		lines = append(lines, "The search of "+alternative+" found nothing better than the null, so the ratio counts as 0.")
	}
	if s := r.Spectra()[1]; len(s.Misfits()) > 0 {
		_, alternative := r.Names()
		lines = append(lines, "Even "+alternative+" does not describe these data, so its gain may come from something else that both models lack. "+s.Finding())
	}
	var truth []string
	for _, name := range r.shown(&r.Null) {
		if !r.Null.estimate(name).Derived {
			truth = append(truth, name+"="+result.Rounded(r.Truth[name]))
		}
	}
	if r.freesSizes() {
		truth = append(truth, "and its sizes")
		lines = append(lines, "Both models have smooth sizes under one penalty, which the ratio subtracts; --free-sizes=false holds them constant.")
	}
	if len(r.Simulated) > 0 {
		lines = append(lines, "The simulations use the null's corrected estimates: "+strings.Join(truth, " ")+".")
	}
	if r.Settings.Run != nil && r.Settings.Mu == 0 {
		lines = append(lines, result.NoUnits)
	}
	if r.Settings.Run != nil && r.Settings.Scale().HasRange() {
		lines = append(lines, "Your units are taken at the centres of their ranges, since these estimates have no intervals to widen.")
	}
	return append(lines, r.Notes...)
}
