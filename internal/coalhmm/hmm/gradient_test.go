package hmm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

// nudge changes every number of a model by a random share, times step.
func (m testModel) nudge(seed uint64, step float64) testModel {
	random, n := rand.New(rand.NewPCG(seed, 0)), len(m.pDifferent)
	out := testModel{slices.Clone(m.joint), slices.Clone(m.pDifferent), m.deadTime}
	total := 0.0
	for i := range n {
		out.pDifferent[i] *= 1 + step*random.NormFloat64()
		for j := range i + 1 {
			out.joint[i*n+j] *= 1 + step*random.NormFloat64()
			out.joint[j*n+i] = out.joint[i*n+j]
		}
	}
	for _, p := range out.joint {
		total += p
	}
	for i := range out.joint {
		out.joint[i] /= total
	}
	return out
}

// The textbook pass takes central differences, and so a longer step.
const testStep, shortStep = 1e-5, 1e-7

func (m testModel) gradient(tb testing.TB, kernel *Kernel, directions int) *Gradient {
	tb.Helper()
	model, err := New(m.joint, m.pDifferent, m.deadTime, kernel)
	if err != nil {
		tb.Fatal(err)
	}
	var all []Direction
	for seed := range uint64(directions) {
		moved := m.nudge(seed, shortStep)
		all = append(all, Direction{moved.joint, moved.pDifferent, shortStep})
	}
	return model.Gradient(all)
}

// slopes insists on the backward pass, and on the same bits from every kernel.
func (m testModel) slopes(t *testing.T, kernels []*Kernel, p *Program, directions int) (first []float64) {
	t.Helper()
	for _, kernel := range kernels {
		values, slopes := make([]float64, p.Chains()), make([]float64, p.Chains()*directions)
		if !m.gradient(t, kernel, directions).double[p.shape]().slopes(p, values, slopes) {
			t.Fatalf("%s did not use the backward pass", kernel.Name)
		}
		if want := m.score(t, kernel, p); !slices.Equal(values, want) {
			t.Errorf("%s: the values are %v with slopes and %v without", kernel.Name, values, want)
		}
		if first == nil {
			first = slopes
		} else if !slices.Equal(slopes, first) {
			t.Errorf("%s gives %v, but %s gives %v", kernel.Name, slopes, kernels[0].Name, first)
		}
	}
	return first
}

func (m testModel) checkSlopes(t *testing.T, slopes []float64, sequences ...[]byte) {
	t.Helper()
	directions := len(slopes) / len(sequences)
	for i, got := range slopes {
		sites, seed := sequences[i/directions], uint64(i%directions)
		want := (m.nudge(seed, testStep).forward(sites) - m.nudge(seed, -testStep).forward(sites)) / (2 * testStep)
		// The textbook pass rounds at every site, which its differences magnify.
		if !scalar.EqualWithinAbsOrRel(got, want, 1e-6+2e-9*float64(len(sites)), 1e-6) {
			t.Errorf("chain %d, direction %d: the slope is %v, want %v", i/directions, seed, got, want)
		}
	}
}

func TestSlopesMatchDifferencesOfTheTextbookPass(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 16))
	for _, n := range []int{1, 2, 3, 7, 10, 13, 24, 33, 48, 50, 73, 130} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			sequences := [][]byte{{missing, missing}}
			for range 1 + random.IntN(min(MaxChains-1, 200/n)) {
				sequences = append(sequences, randomSites(random, random.IntN(1200), 10, 0.6*float64(random.IntN(2))))
			}
			m := randomModel(random, n, 1e-2)
			m.checkSlopes(t, m.slopes(t, Kernels(), compileSites(sequences...), 2), sequences...)
		})
	}
}

func TestSlopesInMoreDirectionsThanAPanelHolds(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 22))
	var sequences [][]byte
	for range MaxChains {
		sequences = append(sequences, randomSites(random, 200, 10, 0.6))
	}
	m := randomModel(random, 5, 1e-2)
	for _, directions := range []int{panelColumns + 1, 2*panelColumns + 7} {
		m.checkSlopes(t, m.slopes(t, Kernels(), compileSites(sequences...), directions), sequences...)
	}
}

func TestSlopesOnLongRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 18))
	m, sites := randomModel(random, 3, 1e-3), extremeSites(random)
	m.checkSlopes(t, m.slopes(t, Kernels(), compileSites(sites), 1), sites)
}

func TestSlopesOfAProgramLongerThanTheTape(t *testing.T) {
	const n = 40
	m := randomModel(rand.New(rand.NewPCG(19, 20)), n, 1e-3)
	p, _, _ := genomeLike(MaxChains, 0.6)
	if len(p.ops)*8*n < 2*tapeBytes {
		t.Fatal("the program is too short for this test")
	}
	values, want := make([]float64, p.Chains()), make([]float64, p.Chains())
	if err := m.gradient(t, Kernels()[0], 1).byDifferences(p, values, want); err != nil {
		t.Fatal(err)
	}
	for chain, got := range m.slopes(t, Kernels()[:1], p, 1) {
		if !scalar.EqualWithinAbsOrRel(got, want[chain], 1e-2, 1e-5) {
			t.Errorf("chain %d: the slope is %v, want %v", chain, got, want[chain])
		}
	}
}

func TestSlopesWhereTheEigenbasisFails(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 22))
	m, sites := randomModel(random, 3, 1e-40), extremeSites(random)
	values, slopes := []float64{0}, []float64{math.NaN()}
	if err := m.gradient(t, Kernels()[0], 1).Slopes(compileSites(sites), values, slopes); err != nil {
		t.Fatal(err)
	}
	want := (m.nudge(0, testStep).forward(sites) - m.nudge(0, -testStep).forward(sites)) / (2 * testStep)
	if !scalar.EqualWithinRel(slopes[0], want, 1e-3) {
		t.Errorf("the slope is %v, want %v", slopes[0], want)
	}
}

// BenchmarkGradient reports the cost of five slopes in forward passes.
func BenchmarkGradient(b *testing.B) {
	for _, n := range []int{16, 24, 32, 48} {
		for chains, maskedShare := range map[int]float64{8: 0, 16: 0.6} {
			b.Run(fmt.Sprintf("states=%d/masked=%g", n, maskedShare), func(b *testing.B) {
				g := randomModel(rand.New(rand.NewPCG(1, 1)), n, 1e-3).gradient(b, Kernels()[0], 5)
				p, _, _ := genomeLike(chains, maskedShare)
				values, slopes := make([]float64, chains), make([]float64, 5*chains)
				// The fastest of each is the least disturbed.
				forward, both := math.Inf(1), math.Inf(1)
				for b.Loop() {
					began := b.Elapsed()
					g.model.fast().logLikelihoods(p, values)
					middle := b.Elapsed()
					g.double[p.shape]().slopes(p, values, slopes)
					forward, both = min(forward, float64(middle-began)), min(both, float64(b.Elapsed()-middle))
				}
				b.ReportMetric(forward/float64(len(p.ops)), "ns/step")
				b.ReportMetric(both/forward, "passes")
			})
		}
	}
}
