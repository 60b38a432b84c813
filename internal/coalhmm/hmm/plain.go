package hmm

import "math"

// plainKernel is the readable twin of the generated kernels.
var plainKernel = &Kernel{
	Name:   "go",
	double: []routine[float64]{{run: (*pass[float64]).runPlain}},
	single: []routine[float32]{{run: (*pass[float32]).runPlain}},
}

func (p *pass[T]) runPlain() (used int) {
	switch p.job {
	case forward:
		return p.forward()
	case backward:
		p.backward()
	case outer:
		p.outer()
	case weigh, combine:
		p.meet()
	}
	return 0
}

func (p *pass[T]) row(array []T, index int) []T {
	width := p.rowBytes / sizeOf[T]()
	return array[index*width:][:width]
}

// forward takes the steps in order.
func (p *pass[T]) forward() (used int) {
	for _, s := range p.steps {
		for _, o := range p.ops[used:][:s.ops()] {
			state, next := p.row(p.states, int(o.row)), p.row(p.states, int(o.row^MaxChains))
			if len(p.tape) > 0 {
				copy(p.row(p.tape, used), state)
			}
			p.multiply(next, state, s.matrix())
			if p.rescales(s) {
				p.exponents[o.chain()] += rescale(next, state[0])
			}
			if len(p.trail) > 0 {
				copy(p.row(p.trail, p.trailOffsets[o.chain()]/p.rowBytes), next)
				p.trailOffsets[o.chain()] += p.trailStride
			}
			p.scaleByPower(next, o.digit)
			used++
		}
	}
	return used
}

// rescales is always true in single precision. Its range is so short that the
// bits would otherwise depend on when the other chains call for a rescaling.
func (p *pass[T]) rescales(s step) bool { return isSingle[T]() || s&rescaling != 0 }

// backward takes the steps in reverse, given the transposed matrices. A chain's
// first row is its backward state, scaled so that its second, the elementwise
// product of that and the forward state, sums to 1.
func (p *pass[T]) backward() {
	index := len(p.ops)
	for i := len(p.steps) - 1; i >= 0; i-- {
		s := p.steps[i]
		for range s.ops() {
			index--
			o, before, scaled := p.ops[index], p.row(p.tape, index), p.row(p.scaled, index)
			state, posterior := p.row(p.states, o.chain()), p.row(p.states, o.chain()+MaxChains)
			sites := p.digitValues[o.digit[0]] + p.digitValues[o.digit[1]] + p.digitValues[o.digit[2]]
			addScaled(p.row(p.tallies, 2*o.chain()+int(o.digit[0]/rowsPerKind)), sites, posterior)
			copy(scaled, state)
			if p.rescales(s) {
				rescale(scaled, before[0])
			}
			p.scaleByPower(scaled, o.digit)
			p.multiply(state, scaled, s.matrix())
			for j := range posterior {
				posterior[j] = before[j] * state[j]
			}
		}
	}
}

// outer adds to products the outer product of each item's rows. It takes only the first p.rows numbers of the tape's.
func (p *pass[T]) outer() {
	for _, item := range p.items {
		index := int(item) / p.rowBytes
		for i, factor := range p.row(p.tape, index)[:p.rows] {
			addScaled(p.row(p.products, i), factor, p.row(p.scaled, index))
		}
	}
}

// meet takes the states from both trails to each point. Its result is the left state times the first matrix,
// times the right state one by one. To combine, the right state goes through the matrix too, and products gets the result.
func (p *pass[T]) meet() {
	before, after, weighed := p.row(p.states, 0), p.row(p.scaled, 0), p.row(p.overlaps, 0)
	for i, point := range p.points {
		copy(before, p.row(p.leftTrail, int(point.row)))
		copy(after, p.row(p.rightTrail, int(point.row)))
		p.scaleByPower(before, point.digits(left))
		p.scaleByPower(after, point.digits(right))
		copy(weighed, after)
		p.sums[i].overlap = multiplyAndSum(weighed, before)

		result := after
		if p.job == combine {
			result = p.row(p.products, i)
			p.multiply(result, after, 0)
		}
		p.multiply(weighed, before, 0)
		p.sums[i].result = multiplyAndSum(result, weighed)
	}
}

// multiplyAndSum multiplies a row by some factors, one by one, and adds up the products.
func multiplyAndSum[T number](row, factors []T) (sums partialSums[T]) {
	for j := range row {
		row[j] = T(row[j] * factors[j]) //nolint:unconvert // it keeps Go from fusing this with the sum
		sums[j%len(sums)] += row[j]
	}
	return sums
}

func (p *pass[T]) scaleByPower(state []T, digit [digits]uint8) {
	low, middle, high := p.row(p.powers, int(digit[0])), p.row(p.powers, int(digit[1])), p.row(p.powers, int(digit[2]))
	for i := range state {
		state[i] *= low[i] * middle[i] * high[i]
	}
}

// rescale divides a vector by the power of two in leading, a forward state's
// first component, which cannot vanish. It returns the exponent.
func rescale[T number](state []T, leading T) int64 {
	exponent, factor := reciprocalPower(leading)
	for i := range state {
		state[i] *= factor
	}
	return exponent
}

// reciprocalPower gives the binary exponent of a number, and two to the power of minus that.
func reciprocalPower[T number](value T) (exponent int64, reciprocal T) {
	if isSingle[T]() {
		const bias = 127
		biased := math.Float32bits(float32(value)) >> 23 & 0xff
		return int64(biased) - bias, T(math.Float32frombits((2*bias - biased) << 23))
	}
	const bias = 1023
	biased := math.Float64bits(float64(value)) >> 52 & 0x7ff
	return int64(biased) - bias, T(math.Float64frombits((2*bias - biased) << 52))
}

// multiply sets out to the product of a row vector and a matrix. In single precision the even rows
// and the odd ones are summed apart, since its few vectors would not hide the latency of one sum.
func (p *pass[T]) multiply(out, vector []T, id matrixID) {
	matrix := p.matrices[int(id)*p.matrixRows*len(out):]
	sumRows := func(sums []T, first, stride int) {
		for j, m := range p.row(matrix, first) {
			sums[j] = vector[first] * m
		}
		for i := first + stride; i < p.rows; i += stride {
			addScaled(sums, vector[i], p.row(matrix, i))
		}
	}
	if !isSingle[T]() || p.rows == 1 {
		sumRows(out, 0, 1)
		return
	}
	var odd [MaxStates]T
	sumRows(out, 0, 2)
	sumRows(odd[:len(out)], 1, 2)
	for j := range out {
		out[j] += odd[j]
	}
}

// addScaled rounds each sum once, as a fused multiply-add does.
func addScaled[T number](sums []T, factor T, row []T) {
	for j, entry := range row[:len(sums)] {
		if isSingle[T]() {
			// The product of two singles is exact in double precision.
			sums[j] = T(sumForSingle(float64(factor)*float64(entry), float64(sums[j])))
		} else {
			sums[j] = T(math.FMA(float64(factor), float64(entry), float64(sums[j])))
		}
	}
}

// sumForSingle is a + b, moved if need be so that it rounds to single precision as the exact sum would.
// That can differ only if the first rounding lands halfway between two singles.
func sumForSingle(a, b float64) float64 {
	const belowHalfway = 1<<28 - 1
	sum := a + b
	if math.Float64bits(sum)&belowHalfway != 0 {
		return sum
	}
	fromB := sum - a
	lost := (a - (sum - fromB)) + (b - fromB)
	if math.Abs(lost) > 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}
