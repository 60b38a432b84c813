package sfs_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/coalswarm/coalswarm/demography"
)

// configuration counts, in each population, the lineages that carry the base and those that do not.
type configuration [demography.MaxPopulations][2]int

// chain is a slow second way to the spectrum of one epoch and a single ancestor. It follows the
// chance of each configuration by uniformisation. That never subtracts, so the tiniest cell is exact.
type chain struct {
	states  []configuration
	places  map[configuration]int
	inflows [][]inflow
	outflow []float64
}

type inflow struct {
	from int
	rate float64
}

func (c *chain) place(x configuration) int {
	if _, known := c.places[x]; !known {
		c.places[x] = len(c.states)
		c.states = append(c.states, x)
	}
	return c.places[x]
}

func (c *chain) addRow(e *demography.Epoch, x configuration) {
	var inflows []inflow
	outflow := 0.0
	for p, coalRate := range e.CoalRates {
		outflow += coalRate * float64(x[p][0]*x[p][1])
		for allele, mutation := range [2]float64{1.0 / 3, 1} {
			n := float64(x[p][allele])
			if n == 0 {
				continue
			}
			fewer := x
			fewer[p][allele]--
			y := fewer
			y[p][1-allele]++
			inflows = append(inflows, inflow{c.place(y), coalRate*n*(n-1)/2 + mutation*n})
			outflow += (4.0/3 - mutation) * n
			for q := range e.CoalRates {
				if rate := e.MigrationRate(p, q); rate > 0 {
					y = fewer
					y[q][allele]++
					inflows = append(inflows, inflow{c.place(y), rate * n})
					outflow += rate * n
				}
			}
		}
	}
	c.inflows, c.outflow = append(c.inflows, inflows), append(c.outflow, outflow)
}

func (c *chain) atRoot(coalRate float64) []float64 {
	chances := make([]float64, len(c.states))
	for i, x := range c.states {
		chance, drawn := 1.0, 0.0
		for allele, prior := range [2]float64{2 / (3 * coalRate), 2 / coalRate} {
			for k := range x[0][allele] + x[1][allele] + x[2][allele] {
				chance *= (prior + float64(k)) / (8/(3*coalRate) + drawn)
				drawn++
			}
		}
		chances[i] = chance
	}
	return chances
}

func (c *chain) after(duration float64, chances []float64) []float64 {
	fastest := 0.0
	for _, outflow := range c.outflow {
		fastest = max(fastest, outflow)
	}
	mean := fastest * duration
	sum, next := make([]float64, len(chances)), make([]float64, len(chances))
	for k := 0.0; k < mean+10*math.Sqrt(mean)+40; k++ {
		logFactorial, _ := math.Lgamma(k + 1)
		weight := math.Exp(k*math.Log(mean) - mean - logFactorial)
		for i, chance := range chances {
			sum[i] += weight * chance
			flow := (fastest - c.outflow[i]) * chance
			for _, in := range c.inflows[i] {
				flow += in.rate * chances[in.from]
			}
			next[i] = flow / fastest
		}
		chances, next = next, chances
	}
	return sum
}

func byConfigurations(d demography.Demography, haplotypes []int) []float64 {
	c := chain{places: map[configuration]int{}}
	var n [demography.MaxPopulations]int
	copy(n[:], haplotypes)
	var cells []float64
	for i := range n[0] + 1 {
		for j := range n[1] + 1 {
			for k := range n[2] + 1 {
				c.place(configuration{{i, n[0] - i}, {j, n[1] - j}, {k, n[2] - k}})
				cells = append(cells, float64(combin.Binomial(n[0], i)*combin.Binomial(n[1], j)*combin.Binomial(n[2], k)))
			}
		}
	}
	for len(c.outflow) < len(c.states) { // a row may add states
		c.addRow(&d.Epochs[0], c.states[len(c.outflow)])
	}
	chances := c.after(d.End(0), c.atRoot(d.Epochs[1].CoalRates[0]))
	for cell := range cells {
		cells[cell] *= chances[cell]
	}
	return cells
}

func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

// randomEpoch closes about a third of the routes, so that one-way flow and cycles are common.
func randomEpoch(random *rand.Rand, populations int) (e demography.Epoch) {
	for p := range populations {
		e.CoalRates = append(e.CoalRates, logUniform(random, 200, 20000))
		e.Migration = append(e.Migration, make([]float64, populations))
		for q := range populations {
			if p != q && random.IntN(3) > 0 {
				e.Migration[p][q] = logUniform(random, 10, 1e5)
			}
		}
	}
	return e
}

func split(first demography.Epoch, time, rootRate float64) demography.Demography {
	return demography.Demography{Epochs: epochs{first, {Start: time, CoalRates: rates{rootRate}}}}
}

func TestExpectedMatchesConfigurations(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, haplotypes := range [][]int{{20}, {6, 6}, {9, 0}, {3, 2, 2}} {
		for range 10 {
			d := split(randomEpoch(random, len(haplotypes)), logUniform(random, 1e-5, 1e-3), 2000)
			checkCells(t, "random", expected(t, d, haplotypes...), byConfigurations(d, haplotypes), 1e-8)
		}
	}
}

func TestHardHistoriesMatchConfigurations(t *testing.T) {
	for _, c := range []struct {
		name       string
		first      demography.Epoch
		time       float64
		haplotypes []int
		tolerance  float64
	}{
		{"fast cycle", demography.Epoch{CoalRates: rates{2000, 2000, 2000}, Migration: matrix{{0, 1e5, 0}, {0, 0, 1e5}, {1e5, 0, 0}}}, 5e-4, []int{3, 3, 2}, 1e-9},
		{"fast flow one way", demography.Epoch{CoalRates: rates{200, 200}, Migration: matrix{{0, 1e5}, {0, 0}}}, 5e-4, []int{16, 2}, 1e-9},
		{"saturated mutation", demography.Epoch{CoalRates: rates{0.1}}, 5, []int{20}, 1e-8},
		{"cells of 1e-13", demography.Epoch{CoalRates: rates{5e5, 5e5}}, 0.002, []int{4, 4}, 1e-4},
	} {
		d := split(c.first, c.time, 2000)
		got, want := expected(t, d, c.haplotypes...), byConfigurations(d, c.haplotypes)
		t.Logf("%s: %.2g", c.name, worstError(got, want))
		checkCells(t, c.name, got, want, c.tolerance)
	}
}
