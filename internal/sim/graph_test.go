package sim

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// randomHistory draws rates and times from within a factor of spread of the
// usual, with growth, pulses, one-way migration and epochs of no length.
func randomHistory(rng *rand.Rand, spread float64) demography.Demography {
	around := func(usual float64) float64 { return usual * math.Pow(spread, 2*rng.Float64()-1) }
	sometimes := func(value float64) float64 { return value * float64(rng.IntN(2)) }
	for {
		d := demography.Demography{RecombRate: around(0.4)}
		start, before := 0.0, 0
		for range 1 + rng.IntN(5) {
			e, n := demography.Epoch{Start: start}, 1+rng.IntN(demography.MaxPopulations)
			for range n {
				e.CoalRates = append(e.CoalRates, around(1000))
				e.GrowthRates = append(e.GrowthRates, sometimes(around(500))*(1-sometimes(2)))
				e.Migration = append(e.Migration, []float64{sometimes(around(500)), sometimes(around(500)), sometimes(around(500))}[:n])
			}
			for range before {
				origins, share := make([]float64, n), sometimes(rng.Float64())
				origins[rng.IntN(n)] += share
				origins[rng.IntN(n)] += 1 - share
				e.Origins = append(e.Origins, origins)
			}
			d.Epochs, before = append(d.Epochs, e), n
			start += around(5e-4) * float64(min(rng.IntN(8), 1))
		}
		if _, err := New(d, slices.Repeat([]int{2}, d.Epochs[0].Populations())); err == nil {
			return d
		}
	}
}

func randomSample(rng *rand.Rand, d demography.Demography) []int {
	haplotypes := make([]int, d.Epochs[0].Populations())
	for range 2 + rng.IntN(5) {
		haplotypes[rng.IntN(len(haplotypes))]++
	}
	return haplotypes
}

// TestGraphStaysConsistent also feeds the simulator absurd histories, which
// it may refuse but must neither hang nor trip on.
func TestGraphStaysConsistent(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		spread       float64
		histories    int
		mayBeRefused bool
	}{{3, 200, false}, {1e3, 15, true}, {1e12, 30, true}} {
		for i := range replicates(c.histories) {
			d := randomHistory(rng, c.spread)
			s, checks := newSimulator(t, d, randomSample(rng, d)...), 0
			s.Window = float64(rng.IntN(2) * 3000)
			err := s.genealogies(2e4, exactLocus, uint64(i), func(_, _ float64) error {
				if checks++; checks > 2000 && c.mayBeRefused {
					return io.EOF
				} else if checks > 50 && checks&(checks-1) != 0 {
					return nil
				}
				if err := s.walker.audit(); err != nil {
					t.Fatalf("%v under %+v", err, d)
				}
				return nil
			})
			if err != nil && !c.mayBeRefused {
				t.Fatalf("%v under %+v", err, d)
			}
		}
	}
}

// audit checks the links of the graph, and that its local pieces spell the tree.
func (w *walker) audit() error {
	locals := 0
	for cell, list := range w.cells {
		for slot, id := range list {
			p, parent := w.pieces[id], w.pieces[w.pieces[id].parent]
			listed := p.parent == none
			for child := parent.child; !listed && child != none; child = w.pieces[child].next {
				listed = child == id
			}
			switch {
			case int(p.cell) != cell || int(p.slot) != slot || !listed:
				return fmt.Errorf("piece %+v is misfiled", p)
			case !(p.from <= p.to && p.to <= w.slices[cell/cellsPerSlice].end):
				return fmt.Errorf("piece %+v is outside its slice", p)
			case p.parent != none && !(parent.from <= p.to && p.to <= parent.to):
				return fmt.Errorf("piece %+v does not reach its parent %+v", p, parent)
			}
			locals += oneIf(p.lastUsed == local)
		}
	}
	for branch, n := range w.tree.nodes {
		id, t := w.lowest[branch], n.time
		for ; w.pieces[id].branch == int32(branch) && w.pieces[id].from == t; id = w.pieces[id].parent {
			t = w.pieces[id].to
			locals--
		}
		if n.parent == noNode {
			continue
		}
		if id != w.lowest[n.parent] || t != w.tree.nodes[n.parent].time {
			return fmt.Errorf("branch %d does not lead to its parent", branch)
		}
		if below := w.tree.carriers; below(int32(branch))[0]^below(w.tree.sibling(int32(branch)))[0] != below(n.parent)[0] {
			return fmt.Errorf("node %d has the wrong carriers", n.parent)
		}
	}
	if locals != 0 {
		return fmt.Errorf("%d local pieces are on no branch", locals)
	}
	return nil
}

// TestWalkKeepsTheMarginal compares the last genealogy of a walk, with and
// without forgetting, to one drawn directly by the other engine.
func TestWalkKeepsTheMarginal(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range 12 {
		d := randomHistory(rng, 3)
		haplotypes := randomSample(rng, d)
		var lengths, heights [2]sample
		for engine, rate := range []float64{0.4, 0} {
			d.RecombRate = rate
			s := newSimulator(t, d, haplotypes...)
			s.Window = float64(i % 2 * 1000)
			for rep := range replicates(1500) {
				testenv.NoError(t, s.genealogies(5000, exactLocus, Seed(uint64(engine), rep), func(_, _ float64) error { return nil }))
				lengths[engine], heights[engine] = append(lengths[engine], s.tree.length), append(heights[engine], s.tree.nodes[s.tree.root].time)
			}
		}
		for name, samples := range map[string][2]sample{"length": lengths, "height": heights} {
			mean, meanSE, sd, sdSE := samples[1].moments()
			samples[0].hasMean(t, fmt.Sprint(name, " in history ", i), mean, meanSE)
			samples[0].hasSD(t, fmt.Sprint(name, " in history ", i), sd, sdSE)
		}
	}
}
