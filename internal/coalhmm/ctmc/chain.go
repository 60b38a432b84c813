package ctmc

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// jukesCantorRate is the rate at which the pair's two bases are randomised.
// After that they differ with probability 3/4.
const jukesCantorRate = 8.0 / 3

// chain is a process within one epoch, uniformised: jumps come at one pace
// and some of them change nothing. Its arithmetic never subtracts, so even
// the smallest probabilities keep their relative accuracy.
type chain struct {
	*space
	pace       float64
	jumps      []jump    // the jumps that change the state
	stay       []float64 // the probability that a jump does not
	term, next []float64 // scratch
	// strides[k] is the matrix for strideJumps times 2^k expected jumps. They are made when first needed.
	strides [][]float64
}

type jump struct {
	from, to    int32
	probability float64
}

func newChain(p process, epoch *demography.Epoch, recombRate float64) *chain {
	rates := [rateCount]float64{recombination: recombRate, mutation: jukesCantorRate}
	for from, rate := range epoch.CoalRates {
		rates[firstCoalescence+from] = rate
		for to := range epoch.Populations() {
			rates[migration(from, to)] = epoch.MigrationRate(from, to)
		}
	}
	s := spaces[p][epoch.Populations()]()
	n := len(s.states)
	buffer := make([]float64, 3*n)
	c := &chain{space: s, jumps: make([]jump, 0, len(s.events)), stay: buffer[:n], term: buffer[n : 2*n], next: buffer[2*n:]}
	leaving := c.term
	for _, e := range s.events {
		if rate := e.ways * rates[e.rate]; rate > 0 {
			c.jumps = append(c.jumps, jump{int32(e.from), int32(e.to), rate})
			leaving[e.from] += rate
		}
	}
	c.pace = floats.Max(leaving)
	for i := range c.jumps {
		c.jumps[i].probability /= c.pace
	}
	for i, rate := range leaving {
		c.stay[i] = (c.pace - rate) / c.pace
	}
	return c
}

// strideJumps is few enough for the Poisson series to end soon.
const strideJumps = 4

// advance moves a distribution on by the given time, which may be infinite.
func (c *chain) advance(distribution []float64, time float64) {
	if math.IsInf(time, 1) {
		c.absorb(distribution)
		return
	}
	// Above this many expected jumps, it pays to make dense matrices.
	sparseLimit := min(4*float64(len(distribution)), 500)
	expected := c.pace * time
	if expected > sparseLimit || c.strides != nil {
		strides := math.Floor(expected / strideJumps)
		expected -= strides * strideJumps
		for k := 0; strides > 0; k++ {
			half := math.Floor(strides / 2)
			if strides > 2*half {
				c.apply(c.stride(k), distribution)
			}
			strides = half
		}
	}
	if expected > 0 {
		c.sumOverJumps(distribution, expected)
	}
}

// sumOverJumps adds up the Poisson series until every entry has converged.
func (c *chain) sumOverJumps(sum []float64, expected float64) {
	const negligible = 0x1p-54
	term := c.term[:len(sum)]
	next := c.next[:len(sum)]
	stay := c.stay[:len(sum)]
	copy(term, sum)
	for jumps, growing := 1.0, true; growing; jumps++ {
		weight := expected / jumps
		for i := range term {
			term[i] *= weight
			next[i] = term[i] * stay[i]
		}
		for _, j := range c.jumps {
			next[j.to] += term[j.from] * j.probability
		}
		growing = false
		for i, v := range next {
			sum[i] += v
			growing = growing || v > negligible*sum[i]
		}
		term, next = next, term
	}
	floats.Scale(math.Exp(-expected), sum)
}

// matrix is the row-major matrix of transition probabilities over a time.
func (c *chain) matrix(time float64) []float64 {
	return c.fromEachState(func(row []float64) { c.advance(row, time) })
}

func (c *chain) fromEachState(move func(distribution []float64)) []float64 {
	n := len(c.states)
	m := make([]float64, n*n)
	for i := range n {
		m[i*n+i] = 1
		if c.states[i].count > 0 {
			move(m[i*n:][:n])
		}
	}
	return m
}

func (c *chain) stride(k int) []float64 {
	n := len(c.states)
	if c.strides == nil {
		c.strides = append(c.strides, c.fromEachState(func(row []float64) { c.sumOverJumps(row, strideJumps) }))
	}
	for len(c.strides) <= k {
		last, square := mat.NewDense(n, n, c.strides[len(c.strides)-1]), mat.NewDense(n, n, nil)
		square.Mul(last, last)
		for i := range n {
			// Otherwise each squaring would double the rounding error.
			row := square.RawRowView(i)
			floats.Scale(1/numeric.Sum(row), row)
		}
		c.strides = append(c.strides, square.RawMatrix().Data)
	}
	return c.strides[k]
}

// apply multiplies a distribution by a matrix of this chain.
func (c *chain) apply(matrix, distribution []float64) {
	n := len(distribution)
	old := c.term[:n]
	copy(old, distribution)
	for to := range distribution {
		sum := 0.0
		for from, mass := range old {
			sum += mass * matrix[from*n+to]
		}
		distribution[to] = sum
	}
}

// absorb runs a distribution to the end of time by removing one state after
// another and passing on what would have entered it. Lineages that can never
// meet keep their mass.
func (c *chain) absorb(distribution []float64) {
	n := len(distribution)
	rows := make([]float64, n*n)
	for _, j := range c.jumps {
		rows[int(j.from)*n+int(j.to)] += j.probability
	}
	for removed := range n {
		exits := rows[removed*n:][:n]
		exits[removed] = 0
		total := numeric.Sum(exits)
		if total == 0 {
			continue
		}
		passOn := func(row []float64) {
			floats.AddScaled(row, row[removed]/total, exits)
			row[removed] = 0
		}
		passOn(distribution)
		for i := removed + 1; i < n; i++ {
			passOn(rows[i*n:][:n])
		}
	}
}
