package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// SpectrumFile is the name of the table of a phase-free fit's spectrum.
const SpectrumFile = "spectrum.tsv"

// A cell misfits if it is off by over MisfitErrors standard errors, and by over MisfitShare of what is expected.
// The share spares long data, in which the bias of the MLE alone would stand out.
const (
	MisfitErrors = 4
	MisfitShare  = 0.1
)

// Spectrum is that of a phase-free fit, with the names of its populations if they have any.
type Spectrum struct {
	*fit.SpectrumFit
	Populations []string
}

// NamedSpectrum has a nil SpectrumFit unless the fit is phase-free.
func (r *Result) NamedSpectrum() Spectrum { return Spectrum{r.Spectrum, r.Populations} }

// Whole reports whether a spectrum that was read, if there is one, can be printed.
func (s Spectrum) Whole() bool {
	return s.SpectrumFit == nil || !slices.ContainsFunc(s.Cells, func(c fit.SpectrumCell) bool { return len(c.Counts) != len(s.Haplotypes) })
}

// Sampled numbers the populations that have haplotypes.
func (s Spectrum) Sampled() (numbers []int) {
	for number, haplotypes := range s.Haplotypes {
		if haplotypes > 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Name is that of a population, and may hold any text.
func (s Spectrum) Name(number int) string {
	if len(s.Haplotypes) == 1 && len(s.Populations) != 1 {
		return "the sample"
	}
	return audit.PopulationName(s.Populations, number)
}

// Judged reports whether the data were long enough to give the cells standard errors.
func (s Spectrum) Judged() bool {
	return s.SpectrumFit != nil && slices.ContainsFunc(s.Cells, func(c fit.SpectrumCell) bool { return c.StandardError > 0 })
}

// deviations says by how many standard errors each cell is off. Linked sites come in clumps, and a cell that
// happens to have few shows too small an error. So its variance per site is taken to be at least the median.
func (s Spectrum) deviations() (deviations []float64) {
	perSite := func(c fit.SpectrumCell) float64 { return c.StandardError * c.StandardError / max(c.Observed, 1) }
	var clumps []float64
	for _, c := range s.Cells {
		clumps = append(clumps, max(perSite(c), 1))
	}
	median := slices.Sorted(slices.Values(clumps))[len(clumps)/2]
	for i, c := range s.Cells {
		deviations = append(deviations, math.Abs(c.Observed-c.Expected)/math.Sqrt(max(clumps[i], median)*max(c.Observed, c.Expected, 1)))
	}
	return deviations
}

// Misfits numbers the cells that clearly misfit, the clearest first.
func (s Spectrum) Misfits() (cells []int) {
	if !s.Judged() {
		return nil
	}
	deviations := s.deviations()
	for i, c := range s.Cells {
		if deviations[i] > MisfitErrors && math.Abs(c.Observed-c.Expected) > MisfitShare*c.Expected {
			cells = append(cells, i)
		}
	}
	slices.SortStableFunc(cells, func(a, b int) int { return cmp.Compare(deviations[b], deviations[a]) })
	return cells
}

// Describe gives the size of the spectrum and its weight, as a phrase.
func (s Spectrum) Describe() string {
	var sizes []string
	for _, number := range s.Sampled() {
		sizes = append(sizes, strconv.Itoa(s.Haplotypes[number]))
	}
	return fmt.Sprintf("%s of %s haplotypes, folded, with a weight of %g", english.Plural(len(s.Cells), "cell", ""), strings.Join(sizes, "+"), s.Weight)
}

// Finding says in a sentence how well the spectrum is fitted.
func (s Spectrum) Finding() string {
	rule := fmt.Sprintf("off by over %d standard errors and over %g%%", MisfitErrors, 100*MisfitShare)
	misfits := s.Misfits()
	switch {
	case !s.Judged():
		return "The data are too short to give the spectrum standard errors, so its fit is not judged."
	case len(misfits) == 0:
		return "The spectrum shows no clear misfit: no cell is " + rule + "."
	}
	worst := s.Cells[misfits[0]]
	var counts []string
	for _, number := range s.Sampled() {
		counts = append(counts, fmt.Sprintf("%d in %s", worst.Counts[number], textio.Printable(s.Name(number))))
	}
	return fmt.Sprintf("The spectrum is NOT fitted: %d of its %d cells %s %s. Sites at which the rarer allele has the count %s number %s, against %s expected.",
		len(misfits), len(s.Cells), english.PluralWord(len(misfits), "is", "are"), rule,
		english.WordSeries(counts, "and"), humanize.Commaf(math.Round(worst.Observed)), humanize.Commaf(math.Round(worst.Expected)))
}

// SpectrumMisfits reports whether the fit is phase-free, and some cell of its spectrum clearly misfits.
func (r *Result) SpectrumMisfits() bool {
	return r.SearchConverged() && len(r.NamedSpectrum().Misfits()) > 0
}

// SpectrumVerdict has a line for the finding, and then any advice. It is empty unless a phase-free search converged.
func (r *Result) SpectrumVerdict() []string {
	if r.Spectrum == nil || !r.SearchConverged() {
		return nil
	}
	s := r.NamedSpectrum()
	lines := []string{s.Finding()}
	if !r.SpectrumMisfits() {
		return lines
	}
	causes := "Likely causes: changes of size or structure that the model lacks, relatives or inbreeding in the sample, or miscalled rare variants."
	if len(s.Sampled()) > 1 {
		causes = "The model check sees only each diploid by itself, so a wrong history between the populations shows only here. " +
			"Likely causes: gene flow or changes of size that the model lacks, relatives or inbreeding in the sample, or miscalled rare variants."
	}
	lines = append(lines, causes)
	if !r.CheckFailed() && r.Advice != nil && r.Advice.Command != "" {
		lines = append(lines, "Try next: "+r.Advice.Command)
	}
	return lines
}

func (s Spectrum) table() *Table {
	var header []string
	for _, number := range s.Sampled() {
		header = append(header, "count_"+PlainText(strings.ReplaceAll(s.Name(number), " ", "_")))
	}
	table, misfits := NewTable(append(header, "observed", "standard_error", "expected", "ratio", "misfit")...), s.Misfits()
	judged := s.Judged()
	for i, c := range s.Cells {
		var row []string
		for _, number := range s.Sampled() {
			row = append(row, strconv.Itoa(c.Counts[number]))
		}
		standardError, ratio, misfit := missing, missing, missing
		if judged {
			standardError, misfit = Exact(c.StandardError), strconv.FormatBool(slices.Contains(misfits, i))
		}
		if quotient := c.Observed / c.Expected; c.Expected > 0 && !math.IsInf(quotient, 0) {
			ratio = Exact(quotient)
		}
		table.Row(append(row, Exact(c.Observed), standardError, Exact(c.Expected), ratio, misfit))
	}
	return table
}
