package align

import (
	"encoding/binary"
	"math/bits"
)

// baseKind is what a character of an aligned sequence means.
type baseKind uint8

// The values are such that OR gives a column's kind: a base against a gap is unknown.
const (
	calledBase  baseKind = 0b001
	gapBase     baseKind = 0b010
	unknownBase baseKind = 0b011
	notABase    baseKind = 0b111
)

const (
	lowerCaseBit = 0x20
	eachByte     = 0x0101_0101_0101_0101
)

var baseKinds = func() (kinds [256]baseKind) {
	for c := range kinds {
		kinds[c] = notABase
	}
	for kind, letters := range map[baseKind]string{calledBase: "ACGT", unknownBase: "NRYSWKMBDHVUX?", gapBase: "-"} {
		for _, c := range letters {
			kinds[c], kinds[c|lowerCaseBit] = kind, kind
		}
	}
	return kinds
}()

func columnKind(a, b byte) baseKind { return baseKinds[a] | baseKinds[b] }

// lowerCaseCount is 1 if either letter is in lower case, and otherwise 0.
func lowerCaseCount(a, b byte) int64 { return int64((a | b) & lowerCaseBit / lowerCaseBit) }

// compareBases adds the columns of two equally long aligned sequences to a
// track. It stops at a character that is not DNA, and returns how many it added.
func compareBases(a, b []byte, track *trackBuilder) int {
	done := 0
	for {
		same, lower := identicalBases(a[done:], b[done:])
		track.add(Same, int64(same))
		track.contig.LowerCase += lower
		if done += same; done == len(a) {
			return done
		}
		kind, run := columnKind(a[done], b[done]), 1
		for kind != calledBase && done+run < len(a) && columnKind(a[done+run], b[done+run]) == kind {
			run++
		}
		switch kind {
		case notABase:
			return done
		case gapBase:
			track.dropGapColumns(int64(run))
		case unknownBase:
			track.add(Missing, int64(run))
		case calledBase:
			track.add(Different, 1)
			track.contig.LowerCase += lowerCaseCount(a[done], b[done])
		}
		done += run
	}
}

// identicalBases counts the leading columns that hold the same called base,
// and those of them with a base in lower case.
func identicalBases(a, b []byte) (same int, lower int64) {
	const caseBits = lowerCaseBit * eachByte
	b = b[:len(a)]
	for ; same <= len(a)-8; same += 8 {
		x, y := binary.LittleEndian.Uint64(a[same:same+8]), binary.LittleEndian.Uint64(b[same:same+8])
		if (x^y)&^caseBits|notACGT(x) != 0 {
			break
		}
		lower += int64(bits.OnesCount64((x | y) & caseBits))
	}
	for ; same < len(a) && baseKinds[a[same]] == calledBase && (a[same]^b[same])&^lowerCaseBit == 0; same++ {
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
