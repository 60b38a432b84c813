package hmm

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
)

func TestPlainGoRoundsASingleSumOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(41, 1))
	roundedTwice := 0
	for i := range 20_000 {
		// The product is just short of half a unit in the last place of c, or lies anywhere.
		nudge := float32(1+random.IntN(200)) * 0x1p-23
		a, b, c := 1+nudge, (1-nudge)*0x1p-24*float32(1-2*random.IntN(2)), 1+random.Float32()
		if i%2 == 1 {
			a, b = float32(random.NormFloat64()), float32(math.Ldexp(random.NormFloat64(), -random.IntN(30)))
		}
		if i%8 == 7 { // subnormal
			b, c = b*0x1p-100*0x1p-30, c*0x1p-100*0x1p-30
		}
		exact := new(big.Float).SetPrec(400).Mul(big.NewFloat(float64(a)), big.NewFloat(float64(b)))
		want, _ := exact.Add(exact, big.NewFloat(float64(c))).Float32()
		got := []float32{c}
		addScaled(got, a, []float32{b})
		if got[0] != want {
			t.Fatalf("%x * %x + %x gives %x, want %x", a, b, c, got[0], want)
		}
		if float32(math.FMA(float64(a), float64(b), float64(c))) != want {
			roundedTwice++
		}
	}
	if roundedTwice == 0 {
		t.Error("no case could tell one rounding from two")
	}
}

// answer is the values of some chains, and then their slopes.
func answer(t *testing.T, chains, directions int, score func(out, slopes []float64) error) []float64 {
	t.Helper()
	numbers := make([]float64, chains*(1+directions))
	if err := score(numbers[:chains], numbers[chains:]); err != nil {
		t.Fatal(err)
	}
	return numbers
}

// checkSingle wants every number near that of double precision, and none equal to it, which would show a fallback.
func checkSingle(t *testing.T, single, double []float64) {
	t.Helper()
	for i, want := range double {
		if !scalar.EqualWithinAbsOrRel(single[i], want, 2e-3, 1e-5) || single[i] == want && want != 0 {
			t.Errorf("number %d of %d is %v in single precision, and %v in double", i, len(double), single[i], want)
		}
	}
}

func TestSinglePrecisionIsNearDoubleWithTheSameBitsInEveryKernel(t *testing.T) {
	random := rand.New(rand.NewPCG(41, 2))
	// These reach every routine of every kernel.
	for _, n := range []int{1, 3, 8, 11, 16, 20, 24, 25, 33, 47, 64, 70, 96, 100, 130, 170} {
		m := randomModel(random, n, 3e-2)
		var sequences [][]byte
		for range 5 {
			sequences = append(sequences, randomSites(random, 100+random.IntN(3000/n), 10, 0.5*float64(random.IntN(2))))
		}
		p := compileSites(sequences...)
		var first []float64
		for _, kernel := range Kernels() {
			g := m.gradient(t, kernel, 1)
			got := answer(t, p.Chains(), 1, func(out, slopes []float64) error { return g.SingleSlopes(p, out, slopes) })
			values := make([]float64, p.Chains())
			g.model.single().logLikelihoods(p, values)
			got = append(got, values...)
			if first == nil {
				first = got
				double := answer(t, p.Chains(), 1, func(out, slopes []float64) error { return g.Slopes(p, out, slopes) })
				checkSingle(t, got, append(double, double[:p.Chains()]...))
			} else if !slices.Equal(got, first) {
				t.Errorf("%d states: %s gives %v, but %s gives %v", n, kernel.Name, got, Kernels()[0].Name, first)
			}
		}
	}
}

func TestMixtureInSinglePrecision(t *testing.T) {
	random := rand.New(rand.NewPCG(41, 3))
	for _, m := range testMixtures(random) {
		p := CompileWindowed(m.classes[0].chains(someSequences(random)[:4]), int64(m.window))
		var first []float64
		for _, kernel := range Kernels() {
			mixture := m.build(t, kernel)
			g := mixture.Gradient([]MixtureDirection{m.direction(0), m.direction(1)})
			got := slices.Concat(
				answer(t, p.Chains(), 2, func(out, slopes []float64) error { return g.SingleSlopes(p, out, slopes) }),
				answer(t, p.Chains(), 0, func(out, _ []float64) error { return mixture.SingleLogLikelihoods(p, out) }))
			if first == nil {
				first = got
				double := answer(t, p.Chains(), 2, func(out, slopes []float64) error { return g.Slopes(p, out, slopes) })
				checkSingle(t, got, append(double, double[:p.Chains()]...))
			} else if !slices.Equal(got, first) {
				t.Errorf("%s gives other bits than %s", kernel.Name, Kernels()[0].Name)
			}
		}
	}
}

func TestOnlyTheUnsafeChainFallsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(41, 4))
	g := randomModel(random, 4, 1e-2).gradient(t, Kernels()[0], 1)
	sequences := [][]byte{randomSites(random, 4*mostSingleMoves, 2, 0.3)}
	for range 6 {
		sequences = append(sequences, randomSites(random, 2000, 20, 0.4*float64(random.IntN(2))))
	}
	p := compileSites(sequences...)
	together := answer(t, p.Chains(), 1, func(out, slopes []float64) error { return g.SingleSlopes(p, out, slopes) })
	double := answer(t, p.Chains(), 1, func(out, slopes []float64) error { return g.Slopes(p, out, slopes) })
	for chain, sites := range sequences {
		got := []float64{together[chain], together[p.Chains()+chain]}
		alone := answer(t, 1, 1, func(out, slopes []float64) error { return g.SingleSlopes(compileSites(sites), out, slopes) })
		if !slices.Equal(got, alone) {
			t.Errorf("chain %d: %v alone, %v in company", chain, alone, got)
		}
		if fellBack := got[0] == double[chain]; fellBack != (chain == 0) {
			t.Errorf("chain %d of %d moves: fell back is %v", chain, p.moves[chain], fellBack)
		}
	}
}

// A value alone is left to double precision. With slopes the pass can see whether its rounding mattered.
func TestRareTransitionsDoNotSpoilSinglePrecision(t *testing.T) {
	random := rand.New(rand.NewPCG(41, 5))
	for _, switching := range slices.Repeat([]float64{1e-9, 1e-12, 1e-40}, 20) {
		g, p := randomModel(random, 4, switching).gradient(t, Kernels()[0], 1), compileSites(randomSites(random, 5000, 50, 0.3))
		got := slices.Concat(
			answer(t, 1, 1, func(out, slopes []float64) error { return g.SingleSlopes(p, out, slopes) }),
			answer(t, 1, 0, func(out, _ []float64) error { return g.model.SingleLogLikelihoods(p, out) }))
		want := answer(t, 1, 1, func(out, slopes []float64) error { return g.Slopes(p, out, slopes) })
		if got[2] != want[0] || !floats.EqualApprox(got[:2], want, 1e-4) {
			t.Errorf("switching %g: got %v, want %v", switching, got, want)
		}
	}
}
