package moments

import (
	"math"
	"sync"
)

// conversion turns the moments of one population into the chances of each count among n haplotypes.
// The chance of d is choose(n, d) E[((1-s)/2)^d ((1+s)/2)^(n-d)].
type conversion struct {
	// powers[d] has the coefficients of (1-s)^d (1+s)^(n-d). They are integers, and exact.
	powers [][]float64
	scales []float64
	// gains[d] is the most by which the chance of d can magnify errors in the moments.
	gains []float64
}

var conversions = sync.OnceValue(func() (all [MaxHaplotypes + 1]conversion) {
	all[0] = conversion{[][]float64{{1}}, []float64{1}, []float64{1}}
	for n := 1; n < len(all); n++ {
		c := &all[n]
		for d := range n + 1 {
			fewer, sign := all[n-1].powers[min(d, n-1)], 1.0
			if d == n {
				sign = -1
			}
			powers, size := make([]float64, n+1), 0.0
			for i, coefficient := range fewer {
				powers[i] += coefficient
				powers[i+1] += sign * coefficient
			}
			for _, coefficient := range powers {
				size += math.Abs(coefficient)
			}
			c.powers = append(c.powers, powers)
			c.scales = append(c.scales, math.Ldexp(c.powers[0][d], -n))
			c.gains = append(c.gains, size*c.scales[d])
		}
	}
	return all
})

// table lays out the cells of a sample, in row-major order.
type table struct {
	conversions [maxPopulations]conversion
	// places has the state with each cell's counts, and floors the least value of each cell.
	places []int32
	floors []float64
}

// roundingError is about that of an excess at a diversity of 1%.
const roundingError = 1e-18

func newTable(s *space, haplotypes state) *table {
	t := &table{}
	for p, n := range haplotypes {
		t.conversions[p] = conversions()[n]
	}
	for i, first := range t.conversions[0].gains {
		for j, second := range t.conversions[1].gains {
			for k, third := range t.conversions[2].gains {
				t.places = append(t.places, s.place(state{i, j, k}))
				t.floors = append(t.floors, roundingError*first*second*third)
			}
		}
	}
	return t
}

// convert turns an excess for each cell's state, or its slope, into that of the cells. It overwrites its argument.
func (t *table) convert(values []float64) []float64 {
	converted := make([]float64, len(values))
	stride := len(values)
	for _, c := range t.conversions {
		counts := len(c.powers)
		stride /= counts
		if counts == 1 {
			continue
		}
		for cell := range converted {
			d := cell / stride % counts
			first, sum := cell-d*stride, 0.0
			for i, coefficient := range c.powers[d] {
				sum += coefficient * values[first+i*stride]
			}
			converted[cell] = c.scales[d] * sum
		}
		values, converted = converted, values
	}
	return values
}

// finish adds the spectrum in which no site varies, and keeps cells smoothly above their rounding errors.
func (t *table) finish(cells []float64, slopes [][]float64) {
	cells[0] += 0.75
	cells[len(cells)-1] += 0.25
	for cell, raw := range cells {
		cells[cell] = math.Hypot(raw, t.floors[cell])
		for _, row := range slopes {
			row[cell] *= raw / cells[cell]
		}
	}
}
