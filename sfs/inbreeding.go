package sfs

import (
	"math"
	"sync"

	"github.com/coalswarm/coalswarm/demography"
)

// An individual that is autozygous at a site, or whose heterozygote was missed, shows one allele twice.
// So a sample with k such individuals is an ordinary one in which k haplotypes are replaced by copies of k others.

// homozygosity is the chance of that in a population.
func (p Projection) homozygosity(g demography.Genome, population int) float64 {
	var sum, diploids float64
	for who, share := range p.Autozygosity {
		if p.Populations[2*who] == population {
			sum, diploids = sum+g.Autozygous(share), diploids+1
		}
	}
	return 1 - (1-sum/max(diploids, 1)*(1-g.IdenticalResidue))*(1-g.MissedHets)
}

// asCalled gives the spectrum of the genotypes, from that of independent haplotypes.
func (p Projection) asCalled(spectrum []float64, g demography.Genome) []float64 {
	stride := len(spectrum)
	for population, n := range p.Haplotypes {
		stride /= n + 1
		share := p.homozygosity(g, population)
		if share == 0 {
			continue
		}
		moves, called := p.copying(population, share), make([]float64, len(spectrum))
		for cell, chance := range spectrum {
			from := cell / stride % (n + 1)
			for to, moved := range moves[from*(n+1):][:n+1] {
				called[cell+(to-from)*stride] += float64(chance * moved)
			}
		}
		spectrum = called
	}
	return spectrum
}

// copying has the chance that each count in a population's projected sample becomes each other.
func (p Projection) copying(population int, share float64) []float64 {
	n := p.Haplotypes[population]
	moves, whole := make([]float64, (n+1)*(n+1)), p.wholeIndividuals(population)
	for copies, given := range copyTables()[n] {
		chance := 0.0
		for j := copies; j < len(whole); j++ {
			chance += whole[j] * binomial(j, copies) * math.Pow(share, float64(copies)) * math.Pow(1-share, float64(j-copies))
		}
		for i := range moves {
			moves[i] += float64(chance * given[i])
		}
	}
	return moves
}

// wholeIndividuals has the chance that a population's projected sample holds both haplotypes of so many.
func (p Projection) wholeIndividuals(population int) []float64 {
	var diploids, haploids int
	for member, own := range p.Populations {
		switch {
		case own != population:
		case member >= 2*p.Diploids:
			haploids++
		case member%2 == 0:
			diploids++
		}
	}
	n := p.Haplotypes[population]
	chances := make([]float64, n/2+1)
	for whole := range chances {
		for halves := 0; 2*whole+halves <= n; halves++ {
			ways := binomial(diploids, whole) * math.Ldexp(binomial(diploids-whole, halves), halves) * binomial(haploids, n-2*whole-halves)
			chances[whole] += ways / max(binomial(2*diploids+haploids, n), 1)
		}
	}
	return chances
}

// copyTables has the moves among the counts, for each size of sample and each number of copies.
var copyTables = sync.OnceValue(func() (tables [][][]float64) {
	for n := range mostHaplotypes[1] + 1 {
		tables = append(tables, nil)
		for copies := range n/2 + 1 {
			tables[n] = append(tables[n], copyTable(n, copies))
		}
	}
	return tables
})

func copyTable(n, copies int) []float64 {
	moves := make([]float64, (n+1)*(n+1))
	for from := range n + 1 {
		for lost := range min(copies, from) + 1 {
			for doubled := range min(copies, from-lost) + 1 {
				if ways := binomial(copies, lost) * binomial(copies, doubled) * binomial(n-2*copies, from-lost-doubled); ways > 0 {
					moves[from*(n+1)+from-lost+doubled] += ways / binomial(n, from)
				}
			}
		}
	}
	return moves
}
