package numeric

import (
	"math"
	"math/bits"
)

// MaxTerm bounds the size of what a [Fixed] takes. Over a hundred million such terms still fit.
const MaxTerm = 0x1p48

// highUnit is the value of the lowest bit of Fixed.High.
const highUnit = 0x1p12

// Fixed is a sum in 128-bit two's complement, with 52 bits after the point. Adding
// integers is exact, so neither the order nor the grouping of its terms changes a bit.
type Fixed struct{ High, Low uint64 }

// FixedOf drops the bits below 2^-52 of a term, whose size must be under [MaxTerm].
func FixedOf(term float64) Fixed {
	size := math.Abs(term) / highUnit
	whole := int64(size)
	f := Fixed{High: uint64(whole), Low: uint64((size - float64(whole)) * 0x1p64)}
	if term < 0 {
		return f.negated()
	}
	return f
}

// Plus returns the sum of two.
func (f Fixed) Plus(g Fixed) Fixed {
	low, carry := bits.Add64(f.Low, g.Low, 0)
	return Fixed{High: f.High + g.High + carry, Low: low}
}

// Float rounds the sum.
func (f Fixed) Float() float64 {
	sign := 1.0
	if int64(f.High) < 0 {
		f, sign = f.negated(), -1
	}
	return sign * highUnit * (float64(f.High) + float64(f.Low)/0x1p64)
}

func (f Fixed) negated() Fixed { return Fixed{High: ^f.High, Low: ^f.Low}.Plus(Fixed{Low: 1}) }
