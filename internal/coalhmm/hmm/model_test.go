package hmm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
)

const (
	same = iota
	different
	missing
	dead
)

type testModel struct {
	joint, pDifferent []float64
	deadTime          int
}

// blind replaces the sites in each dead time by a symbol that says nothing.
func (m testModel) blind(sites []byte) []byte {
	sites = slices.Clone(sites)
	for i := range sites {
		for j := i + 1; sites[i] == different && j < min(i+1+m.deadTime, len(sites)); j++ {
			sites[j] = dead
		}
	}
	return sites
}

// live is what a chain is made from.
func (m testModel) live(sites []byte) []byte {
	return slices.DeleteFunc(m.blind(sites), func(symbol byte) bool { return symbol == dead })
}

func (m testModel) emission(symbol byte, state int) float64 {
	return [...]float64{same: 1 - m.pDifferent[state], different: m.pDifferent[state], missing: 1, dead: 1}[symbol]
}

// randomModel switches state with about the given probability per site.
func randomModel(random *rand.Rand, n int, switching float64) testModel {
	m := testModel{joint: make([]float64, n*n), pDifferent: make([]float64, n)}
	for i := range n {
		m.pDifferent[i] = 0.05 * math.Exp(-6*random.Float64())
		m.joint[i*n+i] = random.Float64()
		for j := range i {
			m.joint[i*n+j] = switching * random.Float64() / float64(n)
			m.joint[j*n+i] = m.joint[i*n+j]
		}
	}
	floats.Scale(1/floats.Sum(m.joint), m.joint)
	return m
}

// forward is the textbook algorithm, one site at a time.
func (m testModel) forward(sites []byte) (logLikelihood float64) {
	n := len(m.pDifferent)
	pi, next := make([]float64, n), make([]float64, n)
	for i := range pi {
		pi[i] = floats.Sum(m.joint[i*n:][:n])
	}
	alpha := slices.Clone(pi)
	for _, symbol := range m.blind(sites) {
		clear(next)
		for i, a := range alpha {
			floats.AddScaled(next, a/pi[i], m.joint[i*n:][:n])
		}
		for j := range next {
			next[j] *= m.emission(symbol, j)
		}
		total := floats.Sum(next)
		floats.ScaleTo(alpha, 1/total, next)
		logLikelihood += math.Log(total)
	}
	return logLikelihood
}

func randomSites(random *rand.Rand, length, meanGap int, maskedShare float64) (sites []byte) {
	for len(sites) < length {
		sites = append(sites, make([]byte, int(random.ExpFloat64()*float64(meanGap)))...)
		if random.Float64() < maskedShare {
			sites = append(sites, slices.Repeat([]byte{missing}, 1+random.IntN(3*meanGap))...)
		} else {
			sites = append(sites, different)
		}
	}
	return sites[:length]
}

func (m testModel) chains(sequences [][]byte) (chains []Chain) {
	for _, sites := range sequences {
		chains = append(chains, chainOfSites(m.live(sites)))
	}
	return chains
}

func compileSites(sequences ...[]byte) *Program { return Compile(testModel{}.chains(sequences)) }

func chainOf(gaps [][2]int64, tail int64) Chain {
	return Chain{GapCount: len(gaps), Gaps: func(yield func(int64, int64) bool) {
		for _, gap := range gaps {
			yield(gap[0], gap[1])
		}
		yield(tail, End)
	}}
}

func (m testModel) score(tb testing.TB, kernel *Kernel, p *Program) []float64 {
	tb.Helper()
	model, err := New(m.joint, m.pDifferent, m.deadTime, kernel)
	if err != nil {
		tb.Fatal(err)
	}
	out := make([]float64, p.Chains())
	if err := model.LogLikelihoods(p, out); err != nil {
		tb.Fatal(err)
	}
	return out
}

// check compares every kernel, and the exact pass, with the textbook algorithm.
// It calls the kernels directly too, so that the exact pass cannot cover for them.
func (m testModel) check(t *testing.T, wellConditioned bool, sequences ...[]byte) {
	t.Helper()
	p := Compile(m.chains(sequences))
	plain := m.score(t, plainKernel, p)
	for _, kernel := range Kernels() {
		if got := m.score(t, kernel, p); !slices.Equal(got, plain) {
			t.Errorf("%s gives %v, but plain Go gives %v", kernel.Name, got, plain)
		}
		model, _ := New(m.joint, m.pDifferent, m.deadTime, kernel)
		direct := make([]float64, len(plain))
		if model.fast().logLikelihoods(p, direct); wellConditioned && !slices.Equal(direct, plain) {
			t.Errorf("%s alone gives %v, want %v", kernel.Name, direct, plain)
		}
	}
	model, _ := New(m.joint, m.pDifferent, m.deadTime, plainKernel)
	for chain, sites := range sequences {
		want := m.forward(sites)
		for name, got := range map[string]float64{"kernel": plain[chain], "exact pass": model.exact().logLikelihood(p, chain)} {
			if !scalar.EqualWithinAbsOrRel(got, want, 1e-11, 1e-10) {
				t.Errorf("chain %d of %d sites: the %s gives %v, want %v", chain, len(sites), name, got, want)
			}
		}
	}
}

func TestKernelsMatchTheTextbookPass(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{1, 2, 3, 5, 8, 9, 10, 12, 13, 17, 20, 24, 31, 32, 33, 41, 48, 49, 57, 65, 73, 100, 129, 255, 256} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			var sequences [][]byte
			for range 1 + random.IntN(min(MaxChains, 600/n)) {
				sequences = append(sequences, randomSites(random, random.IntN(1500), 20, 0.6*float64(random.IntN(2))))
			}
			randomModel(random, n, 1e-2).check(t, true, sequences...)
		})
	}
}

func TestEveryStateCountGivesTheSameBits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	p := compileSites(randomSites(random, 300, 10, 0), randomSites(random, 200, 10, 0))
	for n := 1; n <= MaxStates; n += 1 + n/32*2 {
		m := randomModel(random, n, 1e-2)
		want := m.score(t, plainKernel, p)
		for _, kernel := range vectorKernels() {
			if got := m.score(t, kernel, p); !slices.Equal(got, want) {
				t.Errorf("%d states: %s gives %v, want %v", n, kernel.Name, got, want)
			}
		}
	}
}

func TestEveryShortSequence(t *testing.T) {
	m := randomModel(rand.New(rand.NewPCG(7, 8)), 3, 0.5)
	sequences := [][]byte{{}}
	for i := 0; len(sequences[i]) < 4; i++ {
		for symbol := range byte(3) {
			sequences = append(sequences, append(slices.Clone(sequences[i]), symbol))
		}
	}
	for group := range slices.Chunk(sequences, MaxChains) {
		m.check(t, true, group...)
	}
}

func extremeSites(random *rand.Rand) []byte {
	run := func(symbol byte, n int) []byte { return slices.Repeat([]byte{symbol}, n) }
	return slices.Concat(run(missing, 300_000), randomSites(random, 5000, 50, 0.3), run(same, 2*maxPower+1), run(different, 400),
		run(missing, maxPower+1), run(same, maxPower), run(different, 1), run(missing, 600_000))
}

func TestLongRunsAndRareTransitions(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, switching := range []float64{1e-3, 1e-10, 1e-14, 1e-40} {
		randomModel(random, 4, switching).check(t, switching > 1e-5, extremeSites(random), randomSites(random, 5000, 50, 0.3))
	}
}

func TestAChainDoesNotDependOnItsCompany(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	m := randomModel(random, 11, 1e-3)
	var sequences [][]byte
	for range MaxChains {
		sequences = append(sequences, randomSites(random, random.IntN(20_000), 30, 0.5))
	}
	together := m.score(t, Kernels()[0], compileSites(sequences...))
	for i, sites := range sequences {
		if alone := m.score(t, Kernels()[0], compileSites(sites))[0]; alone != together[i] {
			t.Errorf("chain %d: %v alone, %v in company", i, alone, together[i])
		}
	}
}

// genomeLike has a difference or a masked run every 250 sites.
func genomeLike(chains int, maskedShare float64) (p *Program, differences, maskedRuns int) {
	all, differences, maskedRuns := genomeLikeChains(chains, maskedShare)
	return Compile(all), differences, maskedRuns
}

func genomeLikeChains(chains int, maskedShare float64) (all []Chain, differences, maskedRuns int) {
	random := rand.New(rand.NewPCG(13, 14))
	all = make([]Chain, chains)
	for i := range all {
		gaps := make([][2]int64, 3000+random.IntN(2000))
		for j := range gaps {
			gaps[j][0] = int64(250 * random.ExpFloat64())
			if random.Float64() < maskedShare {
				gaps[j][1] = 1 + int64(250*random.ExpFloat64())
				maskedRuns++
			} else {
				differences++
			}
		}
		all[i] = chainOf(gaps, 1)
	}
	return all, differences, maskedRuns
}

func TestScheduleFillsTheLanes(t *testing.T) {
	for _, maskedShare := range []float64{0, 0.01, 0.6} {
		p, _, _ := genomeLike(24, maskedShare)
		if filled := float64(len(p.ops)) / float64(lanes*len(p.steps)); filled < 0.98 {
			t.Errorf("with %g of the gaps masked, %.3f of the lanes are used", maskedShare, filled)
		}
	}
}

// fastest is the nanoseconds of CPU of the least disturbed run.
func fastest(b *testing.B, run func()) float64 {
	used := func() int64 {
		var u syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // fails only for a bad argument
		return u.Utime.Nano() + u.Stime.Nano()
	}
	least := math.Inf(1)
	for b.Loop() {
		began := used()
		run()
		least = min(least, float64(used()-began))
	}
	return least
}

func BenchmarkKernels(b *testing.B) {
	for _, kernel := range Kernels() {
		for _, n := range []int{10, 16, 20, 24, 32, 64} {
			m := randomModel(rand.New(rand.NewPCG(1, 1)), n, 1e-3)
			model, _ := New(m.joint, m.pDifferent, m.deadTime, kernel)
			for _, maskedShare := range []float64{0, 0.6} {
				for name, score := range map[string]func(*Program, []float64){"double": model.fast().logLikelihoods, "single": model.single().logLikelihoods} {
					b.Run(fmt.Sprintf("%s/states=%d/masked=%g/%s", kernel.Name, n, maskedShare, name), func(b *testing.B) {
						p, differences, maskedRuns := genomeLike(24, maskedShare)
						out := make([]float64, p.Chains())
						b.ReportMetric(fastest(b, func() { score(p, out) })/float64(differences+maskedRuns), "ns/gap")
					})
				}
			}
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		genomeLike(24, 0)
	}
}
