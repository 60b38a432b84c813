package sfs

import (
	"math"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// Where two paralogues collapse, everyone is heterozygous. Such sites fall in the middle of the spectrum, which
// populations that have long been apart leave almost empty, and so they pass for gene flow. Sites with that many
// heterozygotes are left out. Those with the same counts weigh more for it, as random mating implies.

// paralogousShare of the individuals leaves room for some missed heterozygotes.
const paralogousShare = 0.8

// paralogueFilter holds the chance that a true site is left out, by its diploids and its count among them, in each population.
type paralogueFilter map[[2 * demography.MaxPopulations]int]float64

// weigh is 0 for a site that is left out.
func (f paralogueFilter) weigh(s *site) float64 {
	diploids, possible := sum(s.diploids), 0
	var key [2 * demography.MaxPopulations]int
	for k, count := range s.inDiploids {
		minor := min(count, 2*s.diploids[k]-count)
		key[2*k], key[2*k+1] = s.diploids[k], minor
		possible += minor
	}
	tooMany := int(math.Ceil(paralogousShare * float64(diploids)))
	if possible < max(tooMany, 1) {
		return 1
	}
	chance, known := f[key]
	if !known {
		chance = chanceOfHeterozygotes(key, tooMany)
		f[key] = chance
	}
	const nearlyAlways = 0.9
	switch {
	case chance > nearlyAlways:
		return 1
	case s.heterozygotes >= tooMany:
		return 0
	}
	return 1 / (1 - chance)
}

// filtersParalogues is false if no population has two diploids. A true site in the middle then looks just like theirs.
func (p Projection) filtersParalogues() bool {
	var diploids [demography.MaxPopulations]int
	for first := 0; first < 2*p.Diploids; first += 2 {
		diploids[p.Populations[first]]++
		if diploids[p.Populations[first]] > 1 {
			return true
		}
	}
	return false
}

// holdsParalogues reports whether their sites stay, and all fall in the middle cell.
func (p Projection) holdsParalogues() bool {
	return !p.filtersParalogues() && 2*p.Diploids == sum(p.Haplotypes)
}

// MayBeParalogues reports whether they could make up much of the middle cell of an observed spectrum.
// They give about 1% of the differences. A search has yet to fit them, and would take them for gene flow.
func (p Projection) MayBeParalogues(observed []float64) bool {
	const ample = 0.05
	return p.holdsParalogues() && observed[len(observed)/2] < ample*numeric.Sum(observed)
}

// chanceOfHeterozygotes is that of at least so many, if each population's alleles are paired at random.
func chanceOfHeterozygotes(key [2 * demography.MaxPopulations]int, least int) (chance float64) {
	// With more diploids the chance is below 1e-3.
	const mostDiploids = 40
	if key[0]+key[2]+key[4] > mostDiploids {
		return 0
	}
	chances := []float64{1}
	for k := 0; k < len(key); k += 2 {
		diploids, minor := key[k], key[k+1]
		next := make([]float64, len(chances)+minor)
		for own := minor % 2; own <= minor; own += 2 {
			ways := binomial(diploids, own) * binomial(diploids-own, (minor-own)/2) * math.Ldexp(1, own)
			for before, weight := range chances {
				next[before+own] += weight * ways / binomial(2*diploids, minor)
			}
		}
		chances = next
	}
	for _, more := range chances[least:] {
		chance += more
	}
	return chance
}
