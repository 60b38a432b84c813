package sfs

import (
	"errors"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

// Projection says how the genotypes of a sample become a spectrum of fewer haplotypes.
type Projection struct {
	// Populations holds that of each member of the sample. Members 2i and 2i+1 are an individual, for each i below Diploids.
	Populations []int `json:"populations"`
	Diploids    int   `json:"diploids"`
	// Haplotypes is the size of the spectrum in each population. A site with fewer called is left out.
	Haplotypes []int `json:"haplotypes"`
	// Autozygosity is that of [align.Sample].
	Autozygosity []float64 `json:"autozygosity,omitempty"`
}

// mostHaplotypes limits each population, by their number. Twice as many cost 10 to 30 times as much, and narrow intervals by about 10%.
var mostHaplotypes = [demography.MaxPopulations + 1]int{1: 32, 2: 8, 3: 4}

// Project chooses the sizes that are expected to keep most segregating sites, for a history
// with so many populations. One of a single population pools the sample.
func Project(g *align.Genotypes, populations int) Projection {
	p := Projection{Diploids: g.Diploids, Autozygosity: g.Autozygosity, Haplotypes: make([]int, populations)}
	for _, m := range g.Members {
		p.Populations = append(p.Populations, min(m.Population, populations-1))
	}
	most := mostHaplotypes[populations]
	sitesWith := slices.Collect(slices.Chunk(make([]float64, populations*(most+1)), most+1))
	site := newSite(p)
	for i := range g.Contigs {
		for _, alleles := range g.Contigs[i].All(len(g.Members)) {
			site.read(alleles)
			for k, called := range site.called {
				sitesWith[k][min(called, most)]++
			}
		}
	}
	for k := range p.Haplotypes {
		kept, best := 0.0, 0.0
		for n := most; n > 0; n-- {
			kept += sitesWith[k][n]
			if segregating := kept * treeLength(n); segregating > best {
				best, p.Haplotypes[k] = segregating, n
			}
		}
	}
	return p
}

// treeLength is Watterson's sum. A lone haplotype still differs from other populations.
func treeLength(haplotypes int) (sum float64) {
	for i := 1; i < haplotypes; i++ {
		sum += 1 / float64(i)
	}
	return max(sum, 0.5)
}

// Validate refuses what [Project] could not have made.
func (p Projection) Validate() error {
	populations := len(p.Haplotypes)
	if populations == 0 || populations > demography.MaxPopulations || len(p.Populations) == 0 ||
		slices.Min(p.Populations) < 0 || slices.Max(p.Populations) >= populations ||
		slices.Min(p.Haplotypes) < 0 || slices.Max(p.Haplotypes) > mostHaplotypes[populations] {
		return errors.New("the projection of a spectrum does not fit its sample")
	}
	return align.CheckDiploids(len(p.Populations), p.Diploids, p.Autozygosity)
}

// Cells is the length of a spectrum.
func (p Projection) Cells() int {
	cells := 1
	for _, n := range p.Haplotypes {
		cells *= n + 1
	}
	return cells
}

// Counts gives a cell's count in each population.
func (p Projection) Counts(cell int) []int {
	counts := make([]int, len(p.Haplotypes))
	for k, n := range slices.Backward(p.Haplotypes) {
		cell, counts[k] = cell/(n+1), cell%(n+1)
	}
	return counts
}
