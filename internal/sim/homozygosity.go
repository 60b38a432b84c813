package sim

import "github.com/coalswarm/coalswarm/demography"

// runsOfHomozygosity follows, for each diploid, the stretches in which its second haplotype is a copy of its first.
type runsOfHomozygosity struct {
	runs    []stretches
	residue float64
}

func (h *runsOfHomozygosity) begin(g demography.Genome, autozygosity []float64, l landscape) {
	h.runs, h.residue = h.runs[:0], g.IdenticalResidue
	l.seed = Seed(l.seed, identicalStream)
	for who, multiple := range autozygosity {
		h.runs = append(h.runs, l.stretches(who, g.Autozygous(multiple), g.IdenticalLength))
	}
}

// apply takes the words of each haplotype, and the bit in them of the variant at a position. Positions must not fall.
func (h *runsOfHomozygosity) apply(words [][2]uint64, bit int, position float64, rng *random) {
	for who := range h.runs {
		run := &h.runs[who]
		for run.end <= position {
			run.next()
		}
		if !run.inside || rng.uniform() < h.residue {
			continue
		}
		first, second := &words[2*who], &words[2*who+1]
		for plane := range first {
			second[plane] ^= (first[plane] ^ second[plane]) & (1 << bit)
		}
	}
}
