package fit

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/sfs"
)

// spectrum is the term that takes the place of the pairs between individuals, in phase-free data.
type spectrum struct {
	sfs.Term
	// pairs is the term whose groups it follows.
	pairs *pairwise
	// observed holds that of each region. Every problem of a fit has the same.
	observed func() [][]float64
}

// spectrumTerm is that of phase-free data, for histories shaped like one.
func (o Options) spectrumTerm(data *align.Dataset, history demography.Demography) sfs.Term {
	term := sfs.Term{Projection: sfs.Project(data.Genotypes, history.Epochs[0].Populations()), Weight: o.SpectrumWeight}
	if term.Weight == 0 {
		term.Weight = guessWeight(data)
	}
	term.Heterozygosity = heterozygosityOf(data)
	if !o.Genome.Ideal && term.Diploids <= len(term.Haplotypes) {
		term.SkipsMiddle = term.MayBeParalogues(sumOf(replica.NewLayout(data).Spectra(term.Projection)))
	}
	return term
}

func heterozygosityOf(data *align.Dataset) float64 {
	var counts align.Counts
	for i := range data.Tracks {
		if track := &data.Tracks[i]; data.IsDiploid(track) {
			counts = counts.Plus(track.Counts())
		}
	}
	return counts.Divergence()
}

// withSpectrum returns a problem that has the term too. It shares the pairs with p, so only one of them need be closed.
func (p *problem) withSpectrum(term sfs.Term, observed func() [][]float64) *problem {
	q := *p
	if observed == nil {
		observed = sync.OnceValue(func() [][]float64 { return p.regions().spectra(term.Projection) })
	}
	q.spectrum = &spectrum{Term: term, pairs: p.pairs, observed: observed}
	return &q
}

func (r regions) spectra(p sfs.Projection) [][]float64 {
	spectra := slices.Collect(slices.Chunk(make([]float64, r.count*p.Cells()), p.Cells()))
	for place, own := range r.layout.Spectra(p) {
		floats.Add(spectra[r.places.of[place]], own)
	}
	return spectra
}

func sumOf(spectra [][]float64) []float64 {
	total := make([]float64, len(spectra[0]))
	for _, own := range spectra {
		floats.Add(total, own)
	}
	return total
}

func (t *spectrum) onData(scope scope, grid likelihood.Options) (component, error) {
	rows := t.observed()
	if scope != byRegion {
		pairs, err := t.pairs.onData(scope, grid)
		if err != nil {
			return component{}, err
		}
		rows = idealGroups(sumOf(rows), pairs.groups.count, t.Weight*pairs.share)
	}
	groups := grouping{count: len(rows)}
	for row := range rows {
		groups.of = append(groups.of, row)
	}
	evaluator, err := t.pairs.problem.opts.Backend.Spectrum(t.Term, rows)
	t.pairs.beside = append(t.pairs.beside, evaluator)
	return component{evaluator: evaluator, groups: groups, share: 1}, err
}

// idealGroups divides a spectrum among groups. A search takes its curvature from the scatter of their
// slopes, which linkage would inflate. So each cell varies along a cosine of its own, by just what
// makes that scatter the information, once the term has been multiplied by a weight.
func idealGroups(spectrum []float64, count int, weight float64) [][]float64 {
	groups := make([][]float64, count)
	for g := range groups {
		groups[g] = floats.ScaleTo(make([]float64, len(spectrum)), 1/float64(count), spectrum)
		for cell := 1; 2*cell < len(spectrum) && count > 1; cell++ {
			// A cell and its mirror image hold the same sites.
			mirror, frequency := len(spectrum)-1-cell, 1+(cell-1)%(count-1)
			sites := spectrum[cell]
			if mirror != cell {
				sites += spectrum[mirror]
			}
			wave := math.Cos(math.Pi * float64(frequency) * (float64(g) + 0.5) / float64(count))
			deviation := wave * math.Sqrt(2*sites/weight/float64(count))
			groups[g][cell] += deviation / 2
			groups[g][mirror] += deviation / 2
		}
	}
	return groups
}
