package sim

import (
	"fmt"
	"hash/fnv"
	"math"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func constant(coalRate, recombRate float64) demography.Demography {
	return demography.Demography{RecombRate: recombRate, Epochs: []demography.Epoch{{CoalRates: []float64{coalRate}}}}
}

// TestLinkageWithinTheWindow checks the correlation of a pair's times along a
// long sequence against Hudson's closed form, (rho+18)/(rho²+13rho+18). SMC'
// fails it: at 4 it gives 0.23 for 0.256.
func TestLinkageWithinTheWindow(t *testing.T) {
	const length = 4000 // a base is one unit of rho, and the mean time is 1
	s := newSimulator(t, constant(1, 0.5), 2)
	products := map[int]sample{1: nil, 4: nil, 16: nil}
	for rep := range replicates(500) {
		times := make([]float64, 0, length)
		testenv.NoError(t, s.genealogies(length, exactLocus, seedOf(4, rep), func(_, to float64) error {
			for float64(len(times)) < to {
				times = append(times, s.tree.length/2-1)
			}
			return nil
		}))
		for rho := range products {
			sum := 0.0
			for i := rho; i < length; i++ {
				sum += times[i] * times[i-rho]
			}
			products[rho] = append(products[rho], sum/float64(length-rho))
		}
	}
	for distance, got := range products {
		rho := float64(distance)
		got.hasMean(t, fmt.Sprint("covariance at rho ", rho), (rho+18)/(rho*rho+13*rho+18), 0)
	}
}

func TestDefaultWindow(t *testing.T) {
	// The mean time of a pair, which is 2 Ne mu, is 0.00025 + 0.00075/e.
	expansion := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
		{CoalRates: []float64{4000}}, {Start: 0.00025, CoalRates: []float64{1000}},
	}}
	unequal := isolation()
	unequal.Epochs[0].CoalRates[1] = 1e4
	for name, c := range map[string]struct {
		history           demography.Demography
		haplotypes        []int
		length, low, high float64
	}{
		"isolation":             {isolation(), []int{1, 1}, 1e8, 20e3, 20e3},
		"migration":             {iim(250), []int{3, 3}, 1e8, 20e3, 20e3},
		"two sizes":             {expansion, []int{2}, 1e8, 38e3, 55e3},
		"the smaller of two":    {unequal, []int{2, 2}, 1e8, 199e3, 250e3},
		"an exact short locus":  {isolation(), []int{1, 1}, 1e6, 1e6, 1e6},
		"a locus just too long": {isolation(), []int{1, 1}, 1.3e6, 20e3, 20e3},
	} {
		plan, err := newSimulator(t, c.history, c.haplotypes...).planFor(c.length, exactLocus)
		if err != nil || plan.window < c.low*(1-1e-6) || plan.window > c.high*(1+1e-6) {
			t.Errorf("%s: window %g, error %v; want %g to %g", name, plan.window, err, c.low, c.high)
		}
	}
}

// TestLargeSample checks that a site has i carriers with mean count theta/i,
// where the sets take several words.
func TestLargeSample(t *testing.T) {
	const n, theta = 150, 20
	for _, recombRate := range []float64{0, 0.5} {
		s := newSimulator(t, constant(2, recombRate), n)
		singletons, sites, last := make(sample, replicates(500)), make(sample, replicates(500)), make(sample, replicates(500))
		for rep := range sites {
			previous := 0.0
			testenv.NoError(t, s.Sites(theta, seedOf(5, rep), func(position float64, carriers Set) {
				count := 0
				for i := range n {
					count += oneIf(has(carriers, i))
				}
				if position < previous || position >= theta || count == 0 || count == n {
					t.Fatalf("a site at %g after %g has %d carriers", position, previous, count)
				}
				previous = position
				sites[rep]++
				singletons[rep] += float64(oneIf(count == 1))
				last[rep] += float64(oneIf(has(carriers, n-1)))
			}))
		}
		sites.hasMean(t, "sites", theta*harmonic(n, 1), 0)
		singletons.hasMean(t, "singletons", theta, 0)
		last.hasMean(t, "derived alleles of one haplotype", theta*(1-1.0/n), 0)
	}
}

func digest(t *testing.T, s *Simulator) string {
	hash := fnv.New32()
	testenv.NoError(t, s.Sites(2e6, 7, func(position float64, carriers Set) { fmt.Fprint(hash, math.Float64bits(position), carriers) }))
	return fmt.Sprintf("%08x", hash.Sum32())
}

// TestSameBits pins a result, which must not depend on the processor or on what
// the simulator did before. A change to the order of the draws changes it.
func TestSameBits(t *testing.T) {
	used := newSimulator(t, zigzag(5), 70)
	digest(t, used)
	testenv.NoError(t, used.Reset(iim(250), []int{2, 3}))
	for _, s := range []*Simulator{used, newSimulator(t, iim(250), 2, 3)} {
		if got, want := digest(t, s), "835bec0c"; got != want {
			t.Errorf("digest %s, want %s", got, want)
		}
	}
}

func TestLociAllocateNothing(t *testing.T) {
	for _, recombRate := range []float64{0, 0.1} {
		var s Simulator
		d, haplotypes := referenceHistory("talk_im", recombRate), []int{25, 25}
		if allocations := testing.AllocsPerRun(10, func() {
			testenv.NoError(t, s.Reset(d, haplotypes))
			testenv.NoError(t, s.Patterns(300, 1, func(Set, int) {}))
		}); allocations > 0 {
			t.Errorf("recomb_rate %g: %g allocations for a locus", recombRate, allocations)
		}
	}
}

func TestBottleneck(t *testing.T) {
	// Every pair that is left coalesces at 0.001, in an instant.
	d := constant(1000, 0.4)
	d.Epochs = append(d.Epochs, demography.Epoch{Start: 0.001, CoalRates: []float64{demography.MaxRate}})
	s := newSimulator(t, d, 6)
	differences := make(sample, replicates(200))
	for rep := range differences {
		testenv.NoError(t, s.Sites(1e5, seedOf(6, rep), func(_ float64, carriers Set) {
			differences[rep] += float64(oneIf(has(carriers, 0) != has(carriers, 5)))
		}))
	}
	differences.hasMean(t, "differences", 200*-math.Expm1(-1), 0)
}

func TestRefusals(t *testing.T) {
	apart := demography.Demography{RecombRate: 0.4, Epochs: isolation().Epochs[:1]}
	endless := iim(demography.MaxRate)
	endless.RecombRate = 0
	for _, c := range []struct {
		history    demography.Demography
		haplotypes []int
		length     float64
		want       string
	}{
		{isolation(), []int{1}, 1e6, "2 to 20000 haplotypes"},
		{isolation(), []int{3, -1}, 1e6, "population 2 cannot give -1"},
		{isolation(), []int{1, math.MaxInt}, 1e6, "2 to 20000 haplotypes"},
		{isolation(), []int{1, 1, 1}, 1e6, "population 3, but the model has 2"},
		{isolation(), []int{1, 1}, math.NaN(), "NaN bases"},
		{demography.Demography{}, []int{2}, 1e6, "epochs"},
		{apart, []int{1, 1}, 1e6, "never coalesce"},
		{iim(demography.MaxRate), []int{1, 1}, 1e6, "migrate"},
		{endless, []int{1, 1}, 1e6, "migrate"},
		{iim(1e7), []int{1, 1}, 1e6, "migrates over 2000 times"},
		{constant(1000, demography.MaxRate), []int{2}, 1e6, "recombinations per base"},
		{constant(1000, 4000), []int{20}, 1e6, "usual work per base"},
		{constant(demography.MinRate, 0.4), []int{2}, 1e6, "mutations per base"},
		{constant(demography.MinRate, 0), []int{2}, 1e6, "mutations per base"},
	} {
		s, err := New(c.history, c.haplotypes)
		if err == nil {
			err = s.Sites(c.length, 1, func(float64, Set) {})
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v, want one with %q", err, c.want)
		}
	}
}

func has(s Set, haplotype int) bool { return s[haplotype/64]>>(haplotype%64)&1 == 1 }
