package observed

import (
	"math/rand/v2"
	"slices"

	"github.com/coalswarm/coalswarm/internal/sim"
)

// samplerSize is the most sets in a sample. It is at least about half as large.
const samplerSize = 1 << 14

// sampler draws sets of missing haplotypes from a stream, in proportion to
// their weights. The draws are a Poisson process, thinned whenever it fills up.
type sampler struct {
	random        *rand.Rand
	spacing, next float64
	sets          []sim.Set
}

func newSampler() sampler { return sampler{random: rand.New(rand.NewPCG(1, 1)), spacing: 1e-6} }

// add takes nil for a complete site. It copies any other set that it keeps.
func (s *sampler) add(missing sim.Set, weight float64) {
	if s.next < weight {
		missing = slices.Clone(missing)
	}
	for ; s.next < weight; s.next += s.spacing * s.random.ExpFloat64() {
		s.sets = append(s.sets, missing)
		if len(s.sets) == samplerSize {
			s.sets = slices.DeleteFunc(s.sets, func(sim.Set) bool { return s.random.IntN(2) == 0 })
			s.spacing *= 2
		}
	}
	s.next -= weight
}

func (s *sampler) sample() []sim.Set {
	if !slices.ContainsFunc(s.sets, func(set sim.Set) bool { return set != nil }) {
		return nil
	}
	return s.sets
}
