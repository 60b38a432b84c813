package simfile

import (
	"encoding/binary"
	"math"

	"github.com/coalswarm/coalswarm/internal/sim"
)

const letters = "ACGT"

// ancestor returns the seed of a chromosome's ancestral sequence.
func (j *Job) ancestor(chromosome int) uint64 { return sim.Seed(j.Seed, 2*chromosome+1) }

// basesPerWord is the number of ancestral bases that one hash gives.
const basesPerWord = 32

// ancestralWord holds two bits for each base, from position on to the next
// multiple of basesPerWord. Being a hash, the sequence needs no memory.
func ancestralWord(ancestor uint64, position int64) uint64 {
	return sim.Seed(ancestor, int(position/basesPerWord)) >> (2 * (position % basesPerWord))
}

// ancestralBase is an index into letters.
func ancestralBase(ancestor uint64, position int64) uint8 {
	return uint8(ancestralWord(ancestor, position) & 3)
}

// changeList holds, in about two bytes each, the places at which one haplotype
// differs from the ancestor. It serves the formats that list haplotypes in turn.
type changeList struct {
	packed []byte
	last   int64
}

// record adds a variant to the list of each haplotype, and returns the bytes added.
func record(lists []changeList, place int64, v *sim.Variant) (size int) {
	for haplotype, change := range v.Changes() {
		l := &lists[haplotype]
		size -= len(l.packed)
		l.packed, l.last = binary.AppendUvarint(l.packed, uint64(place-l.last)<<2|uint64(change)), place
		size += len(l.packed)
	}
	return size
}

// changeReader reads a changeList.
type changeReader struct {
	rest  []byte
	place int64
}

// next returns a place and its change, or the largest place after the last.
func (r *changeReader) next() (place int64, change uint8) {
	entry, n := binary.Uvarint(r.rest)
	if n == 0 {
		return math.MaxInt64, 0
	}
	r.rest, r.place = r.rest[n:], r.place+int64(entry>>2)
	return r.place, uint8(entry & 3)
}
