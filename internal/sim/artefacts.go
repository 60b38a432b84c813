package sim

import (
	"math"
	"math/bits"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// A companion lies a geometric number of bases after its mutation, and at most clusterReach.
const clusterScale, clusterReach = 2, 10

// artefacts yields, from left to right, the alleles that the genealogy's own mutations
// do not account for: their companions, the extra sites of outliers, and false alleles.
type artefacts struct {
	// next is the position of the first that has not been taken.
	next float64

	rng        random
	haplotypes int
	length     float64
	// diploids, unless 0, counts the individuals among the first haplotypes. Each is heterozygous at an outlier's sites.
	diploids int
	// carriers is room for those of the one taken last.
	carriers Set

	clustered  float64
	companions []companion

	outliers               stretches
	outlierRate, outlierAt float64
	falseRate, falseAt     float64
}

type companion struct {
	at       float64
	carriers Set
}

func (a *artefacts) begin(g *demography.Genome, l *landscape, haplotypes int, length float64, seed uint64) {
	*a = artefacts{
		rng: newRandom(Seed(seed, artefactStream)), haplotypes: haplotypes, length: length, diploids: a.diploids,
		carriers: resize(a.carriers, (haplotypes+63)/64), clustered: g.ClusteredShare, companions: a.companions[:0],
		outliers: l.stretches(outlierStream, g.OutlierShare, g.OutlierLength),
		// Sites that all haplotypes carry, or none, are left out.
		outlierRate: 2 * g.OutlierExcess * (1 - math.Ldexp(1, 1-haplotypes)),
		falseRate:   g.FalseHets / 2 * float64(haplotypes),
	}
	if a.diploids > 0 {
		a.outlierRate = g.OutlierExcess
	}
	a.drawOutlier()
	a.drawFalse()
	a.findNext()
}

// accompany gives some mutations a companion.
func (a *artefacts) accompany(at float64, carriers Set) {
	if a.rng.uniform() >= a.clustered {
		return
	}
	// Growing over the slice's spare room reuses the sets of earlier companions.
	n := len(a.companions)
	a.companions = slices.Grow(a.companions, 1)[:n+1]
	c := &a.companions[n]
	c.at = math.Floor(at) + min(math.Ceil(clusterScale*a.rng.exponential()), clusterReach)
	c.carriers = append(c.carriers[:0], carriers...)
	a.next = min(a.next, c.at)
}

// take returns the next allele. Some haplotypes carry it, but not all. The set is valid until the next call.
func (a *artefacts) take() (at float64, carriers Set) {
	at = a.next
	switch at {
	case a.falseAt:
		haplotype := a.rng.below(a.haplotypes)
		clear(a.carriers)
		a.carriers[haplotype/64] = 1 << (haplotype % 64)
		a.drawFalse()
	case a.outlierAt:
		a.drawHalf()
		a.makeHeterozygous()
		a.drawOutlier()
	default:
		i, last := slices.IndexFunc(a.companions, func(c companion) bool { return c.at == at }), len(a.companions)-1
		copy(a.carriers, a.companions[i].carriers)
		a.companions[i], a.companions[last] = a.companions[last], a.companions[i]
		a.companions = a.companions[:last]
	}
	a.findNext()
	return at, a.carriers
}

func (a *artefacts) findNext() {
	a.next = min(a.falseAt, a.outlierAt)
	for i := range a.companions {
		a.next = min(a.next, a.companions[i].at)
	}
}

func (a *artefacts) drawFalse() { a.falseAt += a.rng.exponential() / a.falseRate }

func (a *artefacts) drawOutlier() {
	for s := &a.outliers; a.outlierAt < a.length; s.next() {
		if s.inside {
			if at := a.outlierAt + a.rng.exponential()/a.outlierRate; at < s.end {
				a.outlierAt = at
				return
			}
		}
		a.outlierAt = max(a.outlierAt, s.end)
	}
	a.outlierAt = math.Inf(1)
}

// drawHalf makes each haplotype a carrier with chance 1/2, until they are not all alike.
func (a *artefacts) drawHalf() {
	for count := 0; count == 0 || count == a.haplotypes; {
		count = 0
		for i := range a.carriers {
			a.carriers[i] = a.rng.bits() >> max(64*(i+1)-a.haplotypes, 0)
			count += bits.OnesCount64(a.carriers[i])
		}
	}
}

// makeHeterozygous gives the second haplotype of each diploid the other allele than its first.
func (a *artefacts) makeHeterozygous() {
	for first := 0; first < 2*a.diploids; first += 2 {
		word, bit := &a.carriers[first/64], first%64
		*word = *word&^(2<<bit) | ^*word&(1<<bit)<<1
	}
}
