package hmm

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// posteriors is the textbook forward-backward algorithm. It has a row for each called site.
func (m testModel) posteriors(sites []byte) (rows [][]float64) {
	n := len(m.pDifferent)
	pi := make([]float64, n)
	for i := range pi {
		pi[i] = floats.Sum(m.joint[i*n:][:n])
	}
	emit, sites := m.emission, m.blind(sites)
	alphas, alpha := make([][]float64, len(sites)), pi
	for t, symbol := range sites {
		next := make([]float64, n)
		for i, a := range alpha {
			floats.AddScaled(next, a/pi[i], m.joint[i*n:][:n])
		}
		for j := range next {
			next[j] *= emit(symbol, j)
		}
		floats.Scale(1/floats.Sum(next), next)
		alphas[t], alpha = next, next
	}
	beta, emitted := slices.Repeat([]float64{1}, n), make([]float64, n)
	for t, symbol := range slices.Backward(sites) {
		if symbol < missing {
			floats.Mul(alphas[t], beta)
			floats.Scale(1/floats.Sum(alphas[t]), alphas[t])
			rows = append(rows, alphas[t])
		}
		for j := range beta {
			emitted[j] = beta[j] * emit(symbol, j)
		}
		for i := range beta {
			beta[i] = floats.Dot(m.joint[i*n:][:n], emitted) / pi[i]
		}
		floats.Scale(1/floats.Sum(beta), beta)
	}
	slices.Reverse(rows)
	return rows
}

func chainOfSites(sites []byte) Chain {
	var gaps [][2]int64
	for len(sites) > 0 {
		run := slices.IndexFunc(sites, func(symbol byte) bool { return symbol != same })
		if run < 0 {
			break
		}
		masked := 0
		for run+masked < len(sites) && sites[run+masked] == missing {
			masked++
		}
		gaps, sites = append(gaps, [2]int64{int64(run), int64(masked)}), sites[run+max(masked, 1):]
	}
	return chainOf(gaps, int64(len(sites)))
}

// someValues gives each of so many states another, of at most 1.
func someValues(states int) (values []float64) {
	for state := range states {
		values = append(values, 1/float64(1+state))
	}
	return values
}

// checkPosteriors asks for the probabilities and a mean at every stride-th called site, and for averages of three in
// every four means: with each kernel, in the exact arithmetic, and with tapes so short that the chains go in pieces.
func (m testModel) checkPosteriors(t *testing.T, stride int, sequences ...[]byte) {
	t.Helper()
	var chains []Chain
	var asked, groups [][]int64
	var want, wantMeans, wantAverages []float64
	values, offsets := someValues(len(m.pDifferent)), []int64{0, int64(stride), 3 * int64(stride)}
	for _, sites := range sequences {
		var list []int64
		for site, row := range m.posteriors(sites) {
			if site%stride == 0 {
				list, want = append(list, int64(site)), append(want, row...)
				wantMeans = append(wantMeans, floats.Dot(row, values))
			}
		}
		var firsts []int64
		for i, means := 0, wantMeans[len(wantMeans)-len(list):]; i+3 < len(list); i += 4 {
			firsts, wantAverages = append(firsts, list[i]), append(wantAverages, (means[i]+means[i+1]+means[i+3])/3)
		}
		chains, asked, groups = append(chains, chainOfSites(m.live(sites))), append(asked, list), append(groups, firsts)
	}
	decode := func(name string, kernel *Kernel, adjust func(*Decoder)) (got []float64) {
		model, err := New(m.joint, m.pDifferent, m.deadTime, kernel)
		if err != nil {
			t.Fatal(err)
		}
		decoder := model.Decoder()
		adjust(decoder)
		posterior, averaged := decoder.Open(chains), decoder.Open(chains)
		defer posterior.Close()
		defer averaged.Close()
		var gotMeans []float64
		for chain, list := range asked {
			for part := range slices.Chunk(list, mostPoints+45) {
				out, means := make([]float64, len(part)*decoder.States()), make([]float64, len(part))
				if err := errors.Join(posterior.At(chain, part, out), averaged.Means(chain, part, values, means)); err != nil {
					t.Fatalf("%s: %v", name, err)
				}
				got, gotMeans = append(got, out...), append(gotMeans, means...)
			}
		}
		got = append(got, gotMeans...)
		grouped := decoder.Open(chains)
		defer grouped.Close()
		for chain, firsts := range groups {
			averages := make([]float64, len(firsts))
			if err := grouped.Averages(chain, firsts, offsets, values, averages); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			got = append(got, averages...)
		}
		if worst := floats.Distance(got, slices.Concat(want, wantMeans, wantAverages), math.Inf(1)); !(worst < 1e-8) {
			t.Errorf("%s, %d states: a probability or a mean is off by %g", name, decoder.States(), worst)
		}
		return got
	}
	plain := decode("plain Go", plainKernel, func(*Decoder) {})
	for _, kernel := range Kernels() {
		if !slices.Equal(decode(kernel.Name, kernel, func(d *Decoder) { d.tapeRows = 7 }), plain) && m.wellConditioned() {
			t.Errorf("%s, in pieces, gives other bits than plain Go", kernel.Name)
		}
	}
	decode("exact", plainKernel, func(d *Decoder) { d.fast, d.tapeRows = nil, 50 })
}

func (m testModel) wellConditioned() bool {
	model, _ := New(m.joint, m.pDifferent, m.deadTime, plainKernel)
	return model.probed == nil
}

func TestPosteriorMatchesForwardBackward(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 4))
	for _, n := range []int{1, 2, 5, 24, 53} {
		sequences := [][]byte{
			{same}, {different}, {missing, different, missing}, {missing}, {different, different, missing, different, missing, same},
		}
		for range 7 {
			sequences = append(sequences, randomSites(random, 1+random.IntN(1500), 1+random.IntN(40), random.Float64()))
		}
		randomModel(random, n, 0.01).checkPosteriors(t, 1, sequences...)
	}
}

func TestPosteriorWithEveryShapeOfRow(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for n := 3; n < 100; n += 4 {
		randomModel(random, n, 0.01).checkPosteriors(t, 3, randomSites(random, 60, 4, 0.3), randomSites(random, 40, 4, 0))
	}
}

func TestPosteriorAtSitesManyMovesApart(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	sequences := [][]byte{randomSites(random, 3000, 2, 0), randomSites(random, 3000, 3, 0.5)}
	for _, stride := range []int{5, 17, 400} {
		randomModel(random, 5, 0.01).checkPosteriors(t, stride, sequences...)
	}
}

func TestPosteriorInRunsLongerThanAMove(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 5))
	run := func(symbol byte, length int) []byte { return slices.Repeat([]byte{symbol}, length) }
	sites := slices.Concat(run(same, 2*maxPower+9), run(different, 400), run(missing, maxPower+1), randomSites(random, 5000, 50, 0.3))
	for _, switching := range []float64{1e-3, 1e-6, 1e-14, 1e-25} {
		randomModel(random, 6, switching).checkPosteriors(t, 97, sites)
	}
}

func TestAveragesOfSitesTooFarApartForOneProduct(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 9))
	sites := slices.Concat(randomSites(random, 500, 20, 0), make([]byte, 100_000), randomSites(random, 500, 20, 0))
	for _, stride := range []int{30, 300, 3000, 23_000} {
		randomModel(random, 6, 0.01).checkPosteriors(t, stride, sites)
	}
}

func TestPosteriorRefusesASiteBeyondTheChain(t *testing.T) {
	m := randomModel(rand.New(rand.NewPCG(7, 6)), 3, 0.01)
	model, _ := New(m.joint, m.pDifferent, m.deadTime, plainKernel)
	if model.Decoder().Open([]Chain{chainOf(nil, 10)}).At(0, []int64{10}, make([]float64, 3)) == nil {
		t.Error("the eleventh of ten sites has a posterior")
	}
}
