package sim

import (
	"iter"
	"math"
	"math/bits"
)

// Mutation is a model of mutation along a chromosome.
type Mutation int

// The models of mutation.
const (
	// JukesCantor lets a base mutate any number of times, to any other base.
	JukesCantor Mutation = iota
	// InfiniteSites gives each mutation a base of its own. One that falls on a
	// base already taken moves right to the next that is free.
	InfiniteSites
)

// Variant is a base at which some mutation happened. After several, the
// haplotypes may all agree again.
type Variant struct {
	// Position is counted from 0.
	Position int64
	// changes holds the two bits of each haplotype's change.
	changes [2]Set
}

// Changes yields each haplotype whose base differs from the ancestral one, and
// the change: the exclusive or of the two bases, numbered 0 to 3.
func (v *Variant) Changes() iter.Seq2[int, uint8] {
	return func(yield func(haplotype int, change uint8) bool) {
		for i, low := range v.changes[0] {
			high := v.changes[1][i]
			for rest := low | high; rest != 0; rest &= rest - 1 {
				bit := bits.TrailingZeros64(rest)
				if !yield(64*i+bit, uint8(low>>bit&1|high>>bit&1<<1)) {
					return
				}
			}
		}
	}
}

// mutate applies a change to some haplotypes. Exclusive or with 1, 2 or 3 turns
// any base into each of the others, and the order of such changes does not matter.
func (v *Variant) mutate(carriers Set, change int) {
	low, high := -uint64(change&1), -uint64(change>>1)
	for i, word := range carriers {
		v.changes[0][i] ^= word & low
		v.changes[1][i] ^= word & high
	}
}

// change is that of one haplotype, or 0.
func (v *Variant) change(haplotype int) uint64 {
	word, bit := haplotype/64, haplotype%64
	return v.changes[0][word]>>bit&1 | v.changes[1][word]>>bit&1<<1
}

func (v *Variant) setChange(haplotype int, change uint64) {
	word, bit := haplotype/64, haplotype%64
	flips := change ^ v.change(haplotype)
	v.changes[0][word] ^= flips & 1 << bit
	v.changes[1][word] ^= flips >> 1 << bit
}

// Variants simulates a chromosome, with all that the history's Genome describes, and calls visit
// for each base that mutated, from left to right. It stops at visit's first error. The variant
// is valid during the call. Memory does not grow with the length.
func (s *Simulator) Variants(length int64, mutation Mutation, seed uint64, visit func(*Variant) error) error {
	s.landscape = newLandscape(seed)
	if s.genome.MissedHets == 0 {
		return s.variants(length, exactChromosome, mutation, seed, visit)
	}
	return s.variants(length, exactChromosome, mutation, seed, func(v *Variant) error {
		if !s.missHets(v, s.Haplotypes()) && mutation == InfiniteSites {
			return nil // under this model, every variant segregates
		}
		return visit(v)
	})
}

// variants is Variants on s.landscape, and misses no heterozygotes.
func (s *Simulator) variants(length int64, exactUpTo float64, mutation Mutation, seed uint64, visit func(*Variant) error) error {
	v, extra := &s.variant, &s.artefacts
	v.Position = -1
	v.changes = [2]Set{resize(v.changes[0], s.tree.words), resize(v.changes[1], s.tree.words)}
	finish := func() error {
		if v.Position < 0 || v.Position >= length {
			return nil
		}
		return visit(v)
	}
	// open makes v the base of a mutation.
	open := func(at float64) (err error) {
		if position := int64(at); position > v.Position || mutation == InfiniteSites {
			err = finish()
			v.Position = max(position, v.Position+1)
			for i := range v.changes[0] {
				v.changes[0][i], v.changes[1][i] = 0, 0
			}
		}
		return err
	}
	addArtefacts := func(before float64) error {
		for extra.next < before {
			at, carriers := extra.take()
			if err := open(at); err != nil {
				return err
			}
			v.mutate(carriers, 1+extra.rng.below(3))
		}
		return nil
	}
	extra.begin(&s.genome, &s.landscape, s.Haplotypes(), float64(length), seed)
	err := s.genealogies(float64(length), exactUpTo, seed, func(from, to float64) error {
		// A base has the genealogy of its left edge.
		from, to = math.Ceil(from), math.Ceil(to)
		for at := s.nextMutation(from, to); at < to; at = s.nextMutation(at, to) {
			if extra.next < at {
				if err := addArtefacts(at); err != nil {
					return err
				}
			}
			if err := open(at); err != nil {
				return err
			}
			branch, _ := s.tree.pick(&s.rng)
			v.mutate(s.tree.carriers(branch), 1+s.rng.below(3))
			if extra.clustered > 0 {
				extra.accompany(at, s.tree.carriers(branch))
			}
		}
		return nil
	})
	if err == nil {
		err = addArtefacts(float64(length))
	}
	if err != nil {
		return err
	}
	return finish()
}

// appendPairDifferences is variants under Jukes-Cantor for a sample of two, which
// needs only the bases that differ, and not the branch of each mutation.
func (s *Simulator) appendPairDifferences(positions []int64, length int64, seed uint64) ([]int64, error) {
	last := int64(-1) // the base that differs, if the latest mutation left one
	mutate := func(at float64) {
		if int64(at) != last {
			positions, last = append(positions, int64(at)), int64(at)
		} else if s.rng.below(3) == 0 {
			positions, last = positions[:len(positions)-1], -1
		}
	}
	extra := &s.artefacts
	addArtefacts := func(before float64) {
		for extra.next < before {
			at, _ := extra.take()
			mutate(at)
		}
	}
	extra.begin(&s.genome, &s.landscape, 2, float64(length), seed)
	err := s.genealogies(float64(length), alwaysWindow, seed, func(from, to float64) error {
		from, to = math.Ceil(from), math.Ceil(to)
		for at := s.nextMutation(from, to); at < to; at = s.nextMutation(at, to) {
			addArtefacts(at)
			mutate(at)
			if extra.clustered > 0 {
				extra.accompany(at, s.tree.carriers(0))
			}
		}
		return nil
	})
	if err != nil {
		return positions, err
	}
	addArtefacts(float64(length))
	return positions, nil
}
