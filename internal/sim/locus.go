package sim

import "errors"

var errNotIdeal = errors.New("loci are simulated only on the ideal genome")

// Sites simulates a locus of the given length in bases, which need not be
// whole, under infinite-sites mutation. It calls visit for each segregating
// site from left to right, with a position in [0, length) and the haplotypes
// that carry the derived allele. The set is valid, and must be left unchanged,
// during the call. The result depends only on the arguments of Reset and Sites.
// It refuses a history with a Genome.
func (s *Simulator) Sites(length float64, seed uint64, visit func(position float64, carriers Set)) error {
	if s.realistic {
		return errNotIdeal
	}
	return s.genealogies(length, exactLocus, seed, func(from, to float64) error {
		for at := s.nextMutation(from, to); at < to; at = s.nextMutation(at, to) {
			branch, _ := s.tree.pick(&s.rng)
			visit(at, s.tree.carriers(branch))
		}
		return nil
	})
}

// Patterns is Sites for callers that need no positions: it calls visit with a
// set of carriers and a positive number of sites that show it. A set may come
// more than once. Without recombination there is one call for each branch, so
// the cost does not grow with the number of sites.
func (s *Simulator) Patterns(length float64, seed uint64, visit func(carriers Set, sites int)) error {
	if s.recombines() || s.realistic {
		return s.Sites(length, seed, func(_ float64, carriers Set) { visit(carriers, 1) })
	}
	return s.genealogies(length, exactLocus, seed, func(_, _ float64) error {
		for branch := range s.tree.nodes {
			if sites := s.rng.poisson((s.tree.reach[branch+1] - s.tree.reach[branch]) * length); sites > 0 {
				visit(s.tree.carriers(int32(branch)), sites)
			}
		}
		return nil
	})
}
