package hmm

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
)

func someSequences(random *rand.Rand) (sequences [][]byte) {
	for i := range 7 {
		sequences = append(sequences, randomSites(random, 300+400*i, 15, 0.3*float64(i%2)))
	}
	return append(sequences, nil, []byte{missing}, []byte{missing, different, different}, make([]byte, 200))
}

func TestDeadTimeMatchesTheTextbookPass(t *testing.T) {
	random := rand.New(rand.NewPCG(31, 1))
	for _, n := range []int{3, 11, 24} {
		m := randomModel(random, n, 0.02)
		m.deadTime = 10
		sequences := someSequences(random)
		m.check(t, true, sequences...)
		m.checkSlopes(t, m.slopes(t, Kernels(), Compile(m.chains(sequences)), 3), sequences...)
		m.checkPosteriors(t, 7, sequences...)
	}
}

type testMixture struct {
	classes []testModel
	Switching
	window int
}

func randomMixture(random *rand.Rand, classes, states, deadTime, window int) testMixture {
	m := testMixture{window: window}
	for range classes {
		class := randomModel(random, states, 0.02)
		class.deadTime = deadTime
		m.classes, m.First = append(m.classes, class), append(m.First, random.Float64())
		for range classes {
			m.Next = append(m.Next, random.Float64()/float64(classes))
		}
	}
	return m
}

func (m testMixture) nudge(seed uint64, step float64) testMixture {
	random := rand.New(rand.NewPCG(seed, 1))
	out := testMixture{nil, Switching{slices.Clone(m.First), slices.Clone(m.Next)}, m.window}
	for _, class := range m.classes {
		out.classes = append(out.classes, class.nudge(random.Uint64(), step))
	}
	for _, numbers := range [][]float64{out.First, out.Next} {
		for i := range numbers {
			numbers[i] *= 1 + step*random.NormFloat64()
		}
	}
	return out
}

// textbook is the forward algorithm on pairs of a class and a state, one site at a time.
// The site that is forced, if there is one, counts only in one state.
func (m testMixture) textbook(sites []byte, forcedSite, forcedState int) (logLikelihood float64) {
	classes, n := len(m.classes), len(m.classes[0].pDifferent)
	alpha, pi := make([]float64, classes*n), make([]float64, classes*n)
	for i := range pi {
		pi[i] = floats.Sum(m.classes[i/n].joint[i%n*n:][:n])
		alpha[i] = m.First[i/n] * pi[i]
	}
	called := 0
	for _, symbol := range m.classes[0].blind(sites) {
		if symbol < missing && called > 0 && called%m.window == 0 {
			mixed := make([]float64, len(alpha))
			for pair, chance := range m.Next {
				floats.AddScaled(mixed[pair%classes*n:][:n], chance, alpha[pair/classes*n:][:n])
			}
			alpha = mixed
		}
		next := make([]float64, len(alpha))
		for i, a := range alpha {
			floats.AddScaled(next[i/n*n:][:n], a/pi[i], m.classes[i/n].joint[i%n*n:][:n])
		}
		for i := range next {
			if next[i] *= m.classes[i/n].emission(symbol, i%n); symbol < missing && called == forcedSite && i%n != forcedState {
				next[i] = 0
			}
		}
		if symbol < missing {
			called++
		}
		total := floats.Sum(next)
		floats.ScaleTo(alpha, 1/total, next)
		logLikelihood += math.Log(total)
	}
	if called == 0 {
		return 0
	}
	return logLikelihood
}

func (m testMixture) build(t testing.TB, kernel *Kernel) *Mixture {
	t.Helper()
	var classes []*Model
	for _, class := range m.classes {
		model, err := New(class.joint, class.pDifferent, class.deadTime, kernel)
		if err != nil {
			t.Fatal(err)
		}
		classes = append(classes, model)
	}
	return NewMixture(classes, m.Switching)
}

func (m testMixture) direction(seed uint64) MixtureDirection {
	moved := m.nudge(seed, shortStep)
	d := MixtureDirection{Switching: moved.Switching}
	for _, class := range moved.classes {
		d.Classes = append(d.Classes, Direction{class.joint, class.pDifferent, shortStep})
	}
	return d
}

func testMixtures(random *rand.Rand) []testMixture {
	return []testMixture{randomMixture(random, 5, 6, 10, 100), randomMixture(random, 3, 19, 0, 7), randomMixture(random, 1, 4, 3, 1)}
}

func TestMixtureAndItsSlopesMatchTheTextbookPass(t *testing.T) {
	random := rand.New(rand.NewPCG(31, 2))
	for _, m := range testMixtures(random) {
		sequences := someSequences(random)
		p := CompileWindowed(m.classes[0].chains(sequences), int64(m.window))
		directions := []MixtureDirection{m.direction(0), m.direction(1)}
		var first []float64
		for _, kernel := range Kernels() {
			values, slopes := make([]float64, p.Chains()), make([]float64, 2*p.Chains())
			g := m.build(t, kernel).Gradient(directions)
			if !mixtureSlopes(g, g.double(p.shape), p, values, slopes) {
				t.Fatalf("%s did not use the backward pass", kernel.Name)
			}
			if first == nil {
				first = slices.Concat(values, slopes)
			} else if !slices.Equal(first, slices.Concat(values, slopes)) {
				t.Errorf("%s gives other bits than %s", kernel.Name, Kernels()[0].Name)
			}
		}
		for chain, sites := range sequences {
			if want := m.textbook(sites, -1, 0); !scalar.EqualWithinAbsOrRel(first[chain], want, 1e-10, 1e-10) {
				t.Errorf("chain %d: the log-likelihood is %v, want %v", chain, first[chain], want)
			}
			for seed := range uint64(2) {
				want := (m.nudge(seed, testStep).textbook(sites, -1, 0) - m.nudge(seed, -testStep).textbook(sites, -1, 0)) / (2 * testStep)
				if got := first[p.Chains()+2*chain+int(seed)]; !scalar.EqualWithinAbsOrRel(got, want, 2e-5, 1e-5) {
					t.Errorf("chain %d, direction %d: the slope is %v, want %v", chain, seed, got, want)
				}
			}
		}
	}
}

func TestMixturePosteriorMatchesTheTextbookPass(t *testing.T) {
	random := rand.New(rand.NewPCG(31, 3))
	for _, m := range testMixtures(random) {
		sequences := slices.Repeat([][]byte{randomSites(random, 400, 15, 0.3), randomSites(random, 250, 15, 0)}, 5)
		decoder, err := m.build(t, Kernels()[0]).Decoder(int64(m.window))
		if err != nil {
			t.Fatal(err)
		}
		chains, n := m.classes[0].chains(sequences), len(m.classes[0].pDifferent)
		posterior, averaged := decoder.Open(chains), decoder.Open(chains)
		sites, values := []int64{0, 6, 7, 70, 99, 100}, someValues(n)
		for _, chain := range []int{0, 1, 9} {
			got, means := make([]float64, len(sites)*n), make([]float64, len(sites))
			if err := errors.Join(posterior.At(chain, sites, got), averaged.Means(chain, sites, values, means)); err != nil {
				t.Fatal(err)
			}
			for i, mean := range means {
				if want := floats.Dot(got[i*n:][:n], values); !(math.Abs(mean-want) < 1e-9) {
					t.Errorf("chain %d, site %d: the mean is %v, but the probabilities give %v", chain, sites[i], mean, want)
				}
			}
			for i := 0; i < len(got); i += 2 {
				want := math.Exp(m.textbook(sequences[chain], int(sites[i/n]), i%n) - m.textbook(sequences[chain], -1, 0))
				if math.Abs(got[i]-want) > 1e-6 {
					t.Errorf("chain %d, site %d, state %d: the probability is %v, want %v", chain, sites[i/n], i%n, got[i], want)
				}
			}
		}
		posterior.Close()
		averaged.Close()
	}
}

// BenchmarkMixtureGradient times 40 slopes of five classes, with about 20 differences in a window.
func BenchmarkMixtureGradient(b *testing.B) {
	m := randomMixture(rand.New(rand.NewPCG(1, 1)), 5, 24, 0, 5000)
	var directions []MixtureDirection
	for seed := range uint64(40) {
		directions = append(directions, m.direction(seed))
	}
	g := m.build(b, Kernels()[0]).Gradient(directions)
	for _, maskedShare := range []float64{0.03, 0.6} {
		chains, differences, maskedRuns := genomeLikeChains(24, maskedShare)
		p := CompileWindowed(chains, int64(float64(m.window)/(1-maskedShare)))
		values, slopes := make([]float64, p.Chains()), make([]float64, p.Chains()*len(directions))
		for name, score := range map[string]func(*Windowed, []float64, []float64) error{"double": g.Slopes, "single": g.SingleSlopes} {
			b.Run(fmt.Sprintf("masked=%g/%s", maskedShare, name), func(b *testing.B) {
				b.ReportMetric(fastest(b, func() { _ = score(p, values, slopes) })/float64(differences+maskedRuns), "ns/gap")
			})
		}
	}
}
