package fit

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/likelihood"
)

// SpectrumFit is the site-frequency spectrum of a phase-free fit, at the MLE.
type SpectrumFit struct {
	// Weight multiplies its log-likelihood.
	Weight float64 `json:"weight"`
	// Haplotypes is the number that each population was projected to.
	Haplotypes []int `json:"haplotypes"`
	// Cells lists those that were fitted, folded.
	Cells []SpectrumCell `json:"cells"`
}

// SpectrumCell holds the sites at which the rarer allele has some count in each population.
type SpectrumCell struct {
	Counts   []int   `json:"counts"`
	Observed float64 `json:"observed"`
	// Expected has the same total over the cells.
	Expected float64 `json:"expected"`
	// StandardError is that of Observed, given that total. It is 0 if the regions are too few to show it.
	StandardError float64 `json:"standard_error,omitempty"`
}

// spectrumFit is nil if there is no spectrum, or none under the history.
func (p *problem) spectrumFit(history demography.Demography) *SpectrumFit {
	t := p.spectrum
	if t == nil {
		return nil
	}
	shape, err := t.Shape(likelihood.Query{History: history})
	if err != nil {
		return nil
	}
	fit, regions := &SpectrumFit{Weight: t.Weight, Haplotypes: t.Haplotypes}, t.observed()
	sites := make([]float64, len(regions))
	for cell := range shape.Shares {
		for r := 0; r < len(regions) && t.Uses(cell); r++ {
			sites[r] += regions[r][cell]
		}
	}
	observed, total := sumOf(regions), numeric.Sum(sites)
	for cell := range shape.Shares {
		mirror := len(shape.Shares) - 1 - cell
		own, other := numeric.Sum(floatsOf(t.Counts(cell))), numeric.Sum(floatsOf(t.Counts(mirror)))
		if !t.Uses(cell) || own > other || own == other && cell > mirror {
			continue
		}
		folded := func(spectrum []float64) float64 {
			if mirror == cell {
				return spectrum[cell]
			}
			return spectrum[cell] + spectrum[mirror]
		}
		c := SpectrumCell{Counts: t.Counts(cell), Observed: folded(observed), Expected: total * folded(shape.Shares)}
		for r := 0; r < len(regions) && !p.fewRegions() && total > 0; r++ {
			c.StandardError = math.Hypot(c.StandardError, folded(regions[r])-sites[r]*c.Observed/total)
		}
		fit.Cells = append(fit.Cells, c)
	}
	return fit
}

func floatsOf(counts []int) (values []float64) {
	for _, count := range counts {
		values = append(values, float64(count))
	}
	return values
}
