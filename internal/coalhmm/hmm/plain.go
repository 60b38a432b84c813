package hmm

import "math"

// plainKernel is the readable twin of the generated kernels.
var plainKernel = &Kernel{"go", func(states int) layout { return layout{states, states, (*pass).runPlain} }}

func (p *pass) runPlain() (used int) {
	switch p.job {
	case forward:
		return p.forward()
	case backward:
		p.backward()
	case outer:
		p.outer()
	}
	return 0
}

func (p *pass) row(array []float64, index int) []float64 { return array[index*p.rows:][:p.rows] }

// forward takes the steps in order.
func (p *pass) forward() (used int) {
	for _, s := range p.steps {
		for _, o := range p.ops[used:][:s.ops()] {
			state, next := p.row(p.states, int(o.row)), p.row(p.states, int(o.row^MaxChains))
			if len(p.tape) > 0 {
				copy(p.row(p.tape, used), state)
			}
			if s&rescaleFirst != 0 {
				p.exponents[o.chain()] += rescale(state, state[0])
			}
			p.multiply(next, state, s.matrix())
			p.scaleByPower(next, next, o)
			used++
		}
	}
	return used
}

// backward takes the steps in reverse, given the transposed matrices. A chain's
// first row is its backward state, scaled so that its second, the elementwise
// product of that and the forward state, sums to 1.
func (p *pass) backward() {
	index := len(p.ops)
	for i := len(p.steps) - 1; i >= 0; i-- {
		s := p.steps[i]
		for range s.ops() {
			index--
			o, before, scaled := p.ops[index], p.row(p.tape, index), p.row(p.scaled, index)
			state, posterior := p.row(p.states, o.chain()), p.row(p.states, o.chain()+MaxChains)
			sites := p.digitValues[o.digit[0]] + p.digitValues[o.digit[1]] + p.digitValues[o.digit[2]]
			addScaled(p.row(p.tallies, 2*o.chain()+int(o.digit[0]/rowsPerKind)), sites, posterior)
			p.scaleByPower(scaled, state, o)
			if s&rescaleFirst != 0 {
				rescale(scaled, before[0])
			}
			p.multiply(state, scaled, s.matrix())
			for j := range posterior {
				posterior[j] = before[j] * state[j]
			}
		}
	}
}

// outer adds to products the outer product of each item's rows.
func (p *pass) outer() {
	for _, item := range p.items {
		index := int(item) / p.rowBytes
		for i, factor := range p.row(p.tape, index) {
			addScaled(p.row(p.products, i), factor, p.row(p.scaled, index))
		}
	}
}

func (p *pass) scaleByPower(out, state []float64, o op) {
	low, middle, high := p.row(p.powers, int(o.digit[0])), p.row(p.powers, int(o.digit[1])), p.row(p.powers, int(o.digit[2]))
	for i := range out {
		out[i] = state[i] * (low[i] * middle[i] * high[i])
	}
}

// rescale divides a vector by the power of two in leading, a forward state's
// first component, which cannot vanish. It returns the exponent.
func rescale(state []float64, leading float64) int64 {
	const bias = 1023
	exponent := math.Float64bits(leading) >> 52 & 0x7ff
	factor := math.Float64frombits((2*bias - exponent) << 52)
	for i := range state {
		state[i] *= factor
	}
	return int64(exponent) - bias
}

// multiply sets out to the product of a row vector and a matrix.
func (p *pass) multiply(out, vector []float64, id matrixID) {
	matrix := p.matrices[int(id)*p.rows*p.rows:]
	for j, m := range p.row(matrix, 0) {
		out[j] = vector[0] * m
	}
	for i := 1; i < p.rows; i++ {
		addScaled(out, vector[i], p.row(matrix, i))
	}
}

func addScaled(sums []float64, factor float64, row []float64) {
	for j, entry := range row[:len(sums)] {
		sums[j] = math.FMA(factor, entry, sums[j])
	}
}
