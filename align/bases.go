package align

import (
	"encoding/binary"
	"math/bits"
)

// baseKind is what a character of an aligned sequence means. The kinds of a
// column's two characters are combined with OR.
type baseKind uint8

const (
	calledBase baseKind = 1 << iota
	unknownBase
	gapBase
	notABase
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

// compareBases adds the columns of two equally long aligned sequences to a
// track. It stops at a character that is not DNA, and returns how many it added.
func compareBases(a, b []byte, track *trackBuilder) int {
	done := 0
	for {
		same, lower := identicalBases(a[done:], b[done:])
		track.add(Same, int64(same))
		track.contig.LowerCase += int64(lower)
		if done += same; done == len(a) {
			return done
		}
		kind, run := baseKinds[a[done]]|baseKinds[b[done]], 1
		for kind != calledBase && done+run < len(a) && baseKinds[a[done+run]]|baseKinds[b[done+run]] == kind {
			run++
		}
		switch {
		case kind&notABase != 0:
			return done
		case kind == gapBase:
			track.dropGapColumns(int64(run))
		case kind == calledBase:
			track.add(Different, 1)
			track.contig.LowerCase += int64((a[done] | b[done]) & lowerCaseBit / lowerCaseBit)
		default:
			track.add(Missing, int64(run))
		}
		done += run
	}
}

// identicalBases counts the leading columns that hold the same called base,
// and those of them with a base in lower case.
func identicalBases(a, b []byte) (same, lower int) {
	const caseBits = lowerCaseBit * eachByte
	b = b[:len(a)]
	for ; same <= len(a)-8; same += 8 {
		x, y := binary.LittleEndian.Uint64(a[same:same+8]), binary.LittleEndian.Uint64(b[same:same+8])
		if (x^y)&^caseBits|notACGT(x) != 0 {
			break
		}
		lower += bits.OnesCount64((x | y) & caseBits)
	}
	for ; same < len(a) && baseKinds[a[same]] == calledBase && (a[same]^b[same])&^lowerCaseBit == 0; same++ {
		lower += int((a[same] | b[same]) & lowerCaseBit / lowerCaseBit)
	}
	return same, lower
}

// notACGT is zero if each byte of word is A, C, G or T, in either case. Bits 1
// and 2 tell those letters apart; the rest are 0x50 in T and 0x41 in the others.
func notACGT(word uint64) uint64 {
	isT := word >> 2 &^ (word >> 1) & eachByte
	return word&^((lowerCaseBit|0x06)*eachByte) ^ 0x41*eachByte ^ isT*(0x50^0x41)
}
