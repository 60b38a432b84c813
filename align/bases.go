package align

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// baseKind is what a character of an aligned sequence means. OR gives a column's kind.
type baseKind uint8

const (
	calledBase baseKind = 1 << iota
	softMaskedBase
	nearIndelBase
	heterozygousBase
	unknownBase
	gapBase
	notABase
)

const (
	lowerCaseBit = 0x20
	eachByte     = 0x0101_0101_0101_0101
	// nearIndelMark overwrites bases that are too close to an indel.
	nearIndelMark = 1
)

// alphabet says how sequences are compared.
type alphabet struct {
	kinds [256]baseKind
	// maskedBits are those that keep a word of bases from being called.
	maskedBits uint64
	// bothGaps is the state of a column with a gap in each sequence.
	bothGaps          state
	transversionsOnly bool
}

func newAlphabet(filters Filters, bothGaps state) *alphabet {
	a := &alphabet{bothGaps: bothGaps, transversionsOnly: filters.TransversionsOnly}
	for c := range a.kinds {
		a.kinds[c] = notABase
	}
	for kind, letters := range map[baseKind]string{calledBase: "ACGT", heterozygousBase: "RYSWKM", unknownBase: "NBDHVUX?", gapBase: "-"} {
		for _, c := range letters {
			a.kinds[c], a.kinds[c|lowerCaseBit] = kind, kind
		}
	}
	if filters.TransversionsOnly {
		// The codes of two bases are weighed against the differences, so they too count only as transversions.
		for _, c := range "RYry" {
			a.kinds[c] = unknownBase
		}
	}
	if filters.MaskLowerCase {
		a.maskedBits = lowerCaseBit * eachByte
		for _, c := range "acgt" {
			a.kinds[c] = softMaskedBase
		}
	}
	return a
}

// notDNA describes a character that compare stopped at.
func notDNA(character byte, column int64) error {
	return fmt.Errorf("has %q in column %d, which is not DNA: only IUPAC nucleotide codes, - and ? are read, not protein",
		[]byte{character}, column)
}

// lowerCaseCount is 1 if either letter is in lower case, and otherwise 0.
func lowerCaseCount(a, b byte) int64 { return int64((a | b) & lowerCaseBit / lowerCaseBit) }

// compare appends the columns of two equally long aligned sequences to some runs.
// It stops at a character that is not DNA, and returns how many columns it took.
func (t *alphabet) compare(out runs, a, b []byte) (_ runs, done int) {
	for {
		same, lower := t.identical(a[done:], b[done:])
		out = out.with(run{sameState, int64(same), lower})
		done += same
		if done == len(a) {
			return out, done
		}
		kind, n := t.kinds[a[done]]|t.kinds[b[done]], 1
		if kind == calledBase {
			column := differentState
			if t.transversionsOnly && isTransition(a[done], b[done]) {
				column = sameState
			}
			out = out.with(run{column, 1, lowerCaseCount(a[done], b[done])})
			done++
			continue
		}
		if kind >= notABase {
			return out, done
		}
		for done+n < len(a) && t.kinds[a[done+n]]|t.kinds[b[done+n]] == kind {
			n++
		}
		out = out.with(run{state: t.missingState(kind), length: int64(n)})
		done += n
	}
}

func (t *alphabet) missingState(kind baseKind) state {
	switch {
	case kind == gapBase:
		return t.bothGaps
	case kind > gapBase:
		return state(Indel)
	case kind >= unknownBase:
		return state(MissingInInput)
	case kind >= heterozygousBase:
		return heterozygousState
	case kind >= nearIndelBase:
		return state(NearIndel)
	default:
		return state(SoftMasked)
	}
}

// identical counts the leading columns that hold the same called base, and
// those of them with a base in lower case.
func (t *alphabet) identical(a, b []byte) (same int, lower int64) {
	const caseBits = lowerCaseBit * eachByte
	b = b[:len(a)]
	for masked := t.maskedBits; same <= len(a)-8; same += 8 {
		x, y := binary.LittleEndian.Uint64(a[same:same+8]), binary.LittleEndian.Uint64(b[same:same+8])
		if faults := (x^y)&^caseBits | (x|y)&masked | notACGT(x); faults != 0 {
			good := bits.TrailingZeros64(faults) &^ 7
			return same + good/8, lower + int64(bits.OnesCount64((x|y)&caseBits&(1<<good-1)))
		}
		lower += int64((x | y) & caseBits / lowerCaseBit * eachByte >> 56)
	}
	for ; same < len(a) && t.kinds[a[same]]|t.kinds[b[same]] == calledBase && (a[same]^b[same])&^lowerCaseBit == 0; same++ {
		lower += lowerCaseCount(a[same], b[same])
	}
	return same, lower
}

// notACGT is zero if each byte of word is A, C, G or T, in either case. Bits 1
// and 2 tell those letters apart; the rest are 0x50 in T and 0x41 in the others.
func notACGT(word uint64) uint64 {
	isT := word >> 2 &^ (word >> 1) & eachByte
	return word&^((lowerCaseBit|0x06)*eachByte) ^ 0x41*eachByte ^ isT*(0x50^0x41)
}
