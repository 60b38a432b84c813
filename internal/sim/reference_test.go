package sim

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var (
	thorough  = flag.Bool("thorough", false, "run the statistical tests with 20 times the replicates")
	firstSeed = flag.Uint64("first-seed", 1, "seed of the first stream of replicates")
)

// seedOf is that of a replicate. Streams count from 1.
func seedOf(stream uint64, replicate int) uint64 { return Seed(*firstSeed+stream-1, replicate) }

// replicates scales the size of a quick test.
func replicates(quick int) int {
	if *thorough {
		return 20 * quick
	}
	return quick
}

type referenceModel struct {
	Name       string
	Samples    []int
	Theta, Rho float64
	Reps       int
	Stats      map[string]struct {
		Mean, SD float64
		MeanSE   float64 `json:"mean_se"`
		SDSE     float64 `json:"sd_se"`
	}
	Exact      map[string]float64
	Spectrum   []float64 `json:"sfs_mean"`
	SpectrumSE []float64 `json:"sfs_mean_se"`
}

func readReference(t *testing.T) (reference struct {
	Models       []referenceModel
	PairVariance map[string]float64 `json:"exact_var_S_n2_theta5_by_rho"`
},
) {
	text, err := os.ReadFile("testdata/msprime.json")
	testenv.NoError(t, err)
	testenv.NoError(t, json.Unmarshal(text, &reference))
	return reference
}

// TestMatchesMsprime runs each model without recombination on both engines: a
// rate too low to show sends it along the sequence.
func TestMatchesMsprime(t *testing.T) {
	for _, m := range readReference(t).Models {
		rates := []float64{m.Rho / m.Theta}
		if m.Rho == 0 {
			rates = append(rates, 1e-20)
		}
		for _, rate := range rates {
			t.Run(fmt.Sprintf("%s/recomb_rate=%g", m.Name, rate), func(t *testing.T) {
				m.check(t, newSimulator(t, referenceHistory(m.Name, rate), m.Samples...))
			})
		}
	}
}

func (m *referenceModel) check(t *testing.T, s *Simulator) {
	reps := replicates(m.Reps / 10)
	stats := map[string]sample{}
	record := func(name string, value float64) { stats[name] = append(stats[name], value) }
	spectrum, sums, squares := make([]float64, len(m.Spectrum)), make([]float64, len(m.Spectrum)), make([]float64, len(m.Spectrum))
	for rep := range reps {
		clear(spectrum)
		testenv.NoError(t, s.Patterns(m.Theta, seedOf(1, rep), func(carriers Set, sites int) { spectrum[m.cell(carriers)] += float64(sites) }))
		for i, sites := range spectrum {
			sums[i] += sites
			squares[i] += sites * sites
		}
		m.summarise(spectrum, record)
		describeTrees(t, s, m.Theta, seedOf(2, rep), record)
	}
	for name, want := range m.Stats {
		stats[name].hasMean(t, name, want.Mean, want.MeanSE)
		stats[name].hasSD(t, name, want.SD, want.SDSE)
	}
	for name, want := range m.Exact {
		stats[name].hasMean(t, "exact "+name, want, 0)
	}
	for i, want := range m.Spectrum {
		// The reference's limit of 5% applies to the smaller of the two runs.
		if n := float64(reps); m.SpectrumSE[i]*math.Sqrt(max(float64(m.Reps)/n, 1)) <= 0.05*want {
			mean := sums[i] / n
			agree(t, fmt.Sprint("spectrum cell ", i), mean, math.Sqrt((squares[i]/n-mean*mean)/n), want, m.SpectrumSE[i])
		}
	}
}

// sizes returns the two sample sizes; the second may be 0.
func (m *referenceModel) sizes() (int, int) {
	if len(m.Samples) == 1 {
		return m.Samples[0], 0
	}
	return m.Samples[0], m.Samples[1]
}

// cell is the place of a site in the joint spectrum, row by row.
func (m *referenceModel) cell(carriers Set) int {
	n1, n2 := m.sizes()
	first := carriers[0] & (1<<n1 - 1)
	return bits.OnesCount64(first)*(n2+1) + bits.OnesCount64(carriers[0]^first)
}

func (m *referenceModel) summarise(spectrum []float64, record func(string, float64)) {
	size1, size2 := m.sizes()
	n1, n2 := float64(size1), float64(size2)
	var dxy float64
	var sites, pi [3]float64 // pooled, first and second
	sizes := [3]float64{n1 + n2, n1, n2}
	for cell, count := range spectrum {
		i, j := float64(cell/(size2+1)), float64(cell%(size2+1))
		for k, derived := range [3]float64{i + j, i, j} {
			if n := sizes[k]; derived > 0 && derived < n {
				sites[k] += count
				pi[k] += count * 2 * derived * (n - derived) / (n * (n - 1))
			}
		}
		dxy += count * (i*(n2-j) + j*(n1-i)) / (n1 * n2)
	}
	for k, suffix := range []string{"", "1", "2"} {
		record("theta_W"+suffix, sites[k]/harmonic(sizes[k], 1))
		record("pi"+suffix, pi[k])
	}
	record("S", sites[0])
	record("dxy", dxy)
	if s, n := sites[0], sizes[0]; s > 0 {
		a1, a2 := harmonic(n, 1), harmonic(n, 2)
		c1 := (n+1)/(3*(n-1)) - 1/a1
		c2 := 2*(n*n+n+3)/(9*n*(n-1)) - (n+2)/(a1*n) + a2/(a1*a1)
		record("tajima_D", (pi[0]-s/a1)/math.Sqrt(c1/a1*s+c2/(a1*a1+a2)*s*(s-1)))
		record("fst_hudson", 1-(pi[1]+pi[2])/(2*dxy))
	}
}

func harmonic(n, power float64) (sum float64) {
	for i := 1.0; i < n; i++ {
		sum += math.Pow(i, -power)
	}
	return sum
}

func describeTrees(t *testing.T, s *Simulator, length float64, seed uint64, record func(string, float64)) {
	var previous []node
	trees := 0.0
	testenv.NoError(t, s.genealogies(length, exactLocus, seed, func(from, _ float64) error {
		if from == 0 {
			record("tmrca_leftmost_tree", s.tree.nodes[s.tree.root].time)
			record("total_length_leftmost_tree", s.tree.length)
		}
		// A recombination that changes the genealogy changes one node's time.
		if !slices.EqualFunc(previous, s.tree.nodes, func(a, b node) bool { return a.time == b.time }) {
			trees++
		}
		previous = append(previous[:0], s.tree.nodes...)
		return nil
	}))
	record("num_trees", trees)
}

// TestPairVariance checks the closed form for the variance of a pair's
// differences, which integrates the covariance of times along the locus.
func TestPairVariance(t *testing.T) {
	for text, variance := range readReference(t).PairVariance {
		rho, err := strconv.ParseFloat(text, 64)
		testenv.NoError(t, err)
		s := newSimulator(t, referenceHistory("single", rho/5), 2)
		sites := make(sample, replicates(int(4e5/(rho+10))))
		for rep := range sites {
			testenv.NoError(t, s.Sites(5, seedOf(3, rep), func(float64, Set) { sites[rep]++ }))
		}
		sites.hasMean(t, "S at rho "+text, 5, 0)
		sites.hasSD(t, "S at rho "+text, math.Sqrt(variance), 0)
	}
}
