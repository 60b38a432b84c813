package sfs

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
)

// The shape shows only ratios of divergences, and an HMM hardly penalises long tracts that the data lack. So a
// recent pulse from a distant population could pass for a later split, though it would multiply the heterozygosity.
// A history is therefore penalised once it expects mostHeterozygosity times what the diploids have.
const mostHeterozygosity = 1.1

// heterozygosityPenalty is the loss in log-likelihood for each site, and its slopes. They are 0 near the truth.
func (t Term) heterozygosityPenalty(q likelihood.Query, spectrum []float64, slopes [][]float64) (loss float64, lossSlopes []float64) {
	lossSlopes = make([]float64, len(slopes))
	kept := func(g demography.Genome) float64 { return (1 - g.IdenticalShare) * (1 - g.MissedHets) }
	shares := t.heterozygousShares()
	expected := dot(shares, spectrum)
	excess := math.Log(expected * kept(q.History.Genome) / (mostHeterozygosity * t.Heterozygosity))
	if t.Heterozygosity == 0 || !(excess > 0) {
		return 0, lossSlopes
	}
	for i, d := range q.Directions {
		lossSlopes[i] = 2 * excess * (dot(shares, slopes[i])/expected + math.Log(kept(d.Toward.Genome)/kept(q.History.Genome))/d.Step)
	}
	return excess * excess, lossSlopes
}

// heterozygousShares gives what each cell of an expected spectrum adds to the mean heterozygosity of the diploids.
func (p Projection) heterozygousShares() []float64 {
	const bases = 4
	weights, shares := make([]float64, len(p.Haplotypes)), make([]float64, p.Cells())
	for who := range p.Diploids {
		weights[p.Populations[2*who]] += bases / float64(p.Diploids)
	}
	for cell := range shares {
		for population, count := range p.Counts(cell) {
			n := p.Haplotypes[population]
			shares[cell] += weights[population] * float64(count*(n-count)) / float64(max(n*(n-1), 1))
		}
	}
	return shares
}
