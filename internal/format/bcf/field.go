package bcf

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
)

// kind is the type of a vector's values.
type kind uint8

const (
	integer8  kind = 1
	integer16 kind = 2
	integer32 kind = 3
	float     kind = 5
	character kind = 7
)

// Each type reserves a value for ".", and one that pads a short vector.
const (
	missingInteger = math.MinInt32
	paddingInteger = math.MinInt32 + 1
	missingFloat   = 0x7f80_0001
	paddingFloat   = 0x7f80_0002
)

var sizes = [16]int{integer8: 1, integer16: 2, integer32: 4, float: 4, character: 1}

// size is 0 for a type that has no values.
func (k kind) size() int { return sizes[k&0xf] }

func (k kind) isInteger() bool { return integer8 <= k && k <= integer32 }

// integer widens one of some values, the reserved ones included.
func (k kind) integer(data []byte, i int) int32 {
	var value, least int32
	switch k {
	case integer8:
		value, least = int32(int8(data[i])), math.MinInt8
	case integer16:
		value, least = int32(int16(binary.LittleEndian.Uint16(data[2*i:]))), math.MinInt16
	default:
		return int32(binary.LittleEndian.Uint32(data[4*i:]))
	}
	if value <= least+1 {
		return value - least + missingInteger
	}
	return value
}

// Field is a key of INFO with its vector, or one of FORMAT with a vector for each sample.
type Field struct {
	Key []byte
	// Number stands for the key throughout the file.
	Number int32

	kind   kind
	length int // of each vector
	data   []byte
}

func (f *Field) vector(sample int) []byte {
	size := f.length * f.kind.size()
	return f.data[sample*size:][:size]
}

// AppendValue spells a sample's vector as VCF does. That of INFO is sample 0's.
func (f *Field) AppendValue(text []byte, sample int) []byte {
	if f.length == 1 && f.kind.isInteger() {
		return appendInteger(text, f.kind.integer(f.data, sample))
	}
	vector, start := f.vector(sample), len(text)
	switch f.kind {
	case character:
		letters, _, _ := bytes.Cut(vector, []byte{0})
		text = append(text, letters...)
	case float:
		text = appendFloats(text, vector)
	default:
		for i := 0; i < f.length && f.kind.integer(vector, i) != paddingInteger; i++ {
			if i > 0 {
				text = append(text, ',')
			}
			text = appendInteger(text, f.kind.integer(vector, i))
		}
	}
	if len(text) == start {
		return append(text, '.')
	}
	return text
}

func appendInteger(text []byte, value int32) []byte {
	if value <= paddingInteger {
		return append(text, '.')
	}
	// Most depths and qualities have a digit or two.
	switch {
	case uint32(value) < 10:
		return append(text, '0'+byte(value))
	case uint32(value) < 100:
		return append(text, '0'+byte(value/10), '0'+byte(value%10))
	}
	return strconv.AppendInt(text, int64(value), 10)
}

func appendFloats(text, vector []byte) []byte {
	for at := 0; at < len(vector); at += float.size() {
		bits := binary.LittleEndian.Uint32(vector[at:])
		if bits == paddingFloat {
			break
		}
		if at > 0 {
			text = append(text, ',')
		}
		if bits == missingFloat {
			text = append(text, '.')
		} else {
			text = strconv.AppendFloat(text, float64(math.Float32frombits(bits)), 'f', -1, 32)
		}
	}
	return text
}

// AppendQuality spells QUAL.
func (rec *Record) AppendQuality(text []byte) []byte { return appendFloats(text, rec.quality) }

// Diploid gives a sample's value of GT without spelling it, if that is two called alleles of the usual size.
func (f *Field) Diploid(sample int) (first, second int64, phased, ok bool) {
	if f.kind != integer8 || f.length != 2 {
		return 0, 0, false, false
	}
	a, b := int8(f.data[2*sample]), int8(f.data[2*sample+1])
	return int64(a>>1) - 1, int64(b>>1) - 1, (a|b)&1 == 1, min(a, b) >= 2
}

// IsReference reports whether a sample's GT is 0/0 or 0|0, in values of the usual size.
func (f *Field) IsReference(sample int) bool {
	return f.kind == integer8 && f.length == 2 && binary.LittleEndian.Uint16(f.data[2*sample:])&^0x0101 == 0x0202
}

// AppendGenotype is AppendValue for GT. Each of its values is an allele's number
// plus 1, or 0 for ".", and then a bit that says whether it is phased.
func (f *Field) AppendGenotype(text []byte, sample int) []byte {
	if !f.kind.isInteger() {
		return f.AppendValue(text, sample)
	}
	vector, ploidy := f.vector(sample), 0
	for ploidy < f.length && f.kind.integer(vector, ploidy) != paddingInteger {
		ploidy++
	}
	if ploidy == 0 {
		return append(text, '.')
	}
	for i := range ploidy {
		value := f.kind.integer(vector, i)
		// The first allele's mark is written only if the second's does not imply it.
		if i > 0 || value&1 == 1 && ploidy > 1 && f.kind.integer(vector, 1)&1 == 0 {
			text = append(text, "/|"[value&1])
		}
		if value>>1 == 0 || value == missingInteger {
			text = append(text, '.')
		} else {
			text = appendInteger(text, value>>1-1)
		}
	}
	return text
}
