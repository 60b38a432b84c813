package simulators

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/internal/sim/summary"
)

const length = 1000

var wholeLocus = []summary.Locus{{Copies: 1, Callable: []int64{0, length}}}

// onePopulation is `ms -t theta -r rho`.
func onePopulation(theta, rho float64) demography.Demography {
	return demography.Demography{RecombRate: rho / theta, Epochs: []demography.Epoch{{CoalRates: []float64{2 * length / theta}}}}
}

// imExample is `ms 50 1 -t 300 -I 2 25 25 2 -ej 0.5 1 2 -r rho`.
func imExample(rho float64) (summary.Design, demography.Demography) {
	const unit = 300.0 / length
	return summary.Design{Haplotypes: []int{25, 25}, Statistics: []string{"theta_W", "theta_W1", "theta_W2", "F_ST"}, Loci: wholeLocus},
		demography.Demography{RecombRate: rho / 300, Epochs: []demography.Epoch{
			{CoalRates: []float64{2 / unit, 2 / unit}, Migration: [][]float64{{0, 2 / unit}, {2 / unit, 0}}},
			{Start: unit / 2, CoalRates: []float64{2 / unit}},
		}}
}

// open returns a function from a seed to summaries, which it overwrites.
func open(tb testing.TB, design summary.Design, history demography.Demography, thinning int) func(seed int) []float64 {
	tb.Helper()
	check := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	tally, err := design.Tally()
	check(err)
	settings, err := json.Marshal(design)
	check(err)
	simulator, err := Builtin(Coalescent)(aml.Request{Summaries: tally.Names(), Settings: settings})
	check(err)
	values, summaries := AppendDraw(nil, history, thinning), make([]float64, len(tally.Names()))
	return func(seed int) []float64 {
		check(simulator.Simulate(tb.Context(), values, uint64(seed), summaries))
		return summaries
	}
}

// wantMeans allows 4.5 standard errors.
func wantMeans(t *testing.T, design summary.Design, history demography.Demography, want ...float64) {
	t.Helper()
	const replicates = 10_000
	simulate, sums, squares := open(t, design, history, 1), make([]float64, len(want)), make([]float64, len(want))
	for seed := range replicates {
		for j, value := range simulate(seed)[:len(want)] {
			sums[j], squares[j] = sums[j]+value, squares[j]+value*value
		}
	}
	for j := range want {
		mean := sums[j] / replicates
		if math.Abs(mean-want[j]) > 4.5*math.Sqrt((squares[j]/replicates-mean*mean)/replicates) {
			t.Errorf("summary %d of %v has mean %.4g, want %.4g", j, design.Statistics, mean, want[j])
		}
	}
}

func TestMeansAgreeWithTheoryAndMsprime(t *testing.T) {
	design := summary.Design{Haplotypes: []int{20}, Statistics: []string{"S", "pi", "tajima_D", "sfs"}, Loci: wholeLocus}
	wantMeans(t, design, onePopulation(5, 0), 17.7387, 5, -0.0819, 5, 2.5, 5.0/3)
	design, history := imExample(0)
	wantMeans(t, design, history, 492.8, 399.1, 399.1)
}

func TestMasksAndMissingCallsThinTheSites(t *testing.T) {
	// Two loci keep 30% of their bases. Half of the sites lack two of four
	// haplotypes, and a fifth have no ancestral allele.
	design := summary.Design{
		Haplotypes: []int{4}, Statistics: []string{"theta_W", "pi", "S", "sfs"}, Missing: []sim.Set{nil, {0b0101}}, Unpolarised: 0.2,
		Loci: []summary.Locus{{Copies: 2, Callable: []int64{0, 100, 800, length}}},
	}
	for _, rho := range []float64{0, 5} {
		wantMeans(t, design, onePopulation(10, rho), 3, 3, 3*(11.0/6+1), 0.8*3, 0.8*(1.5+3), 0.8*1)
	}
}

func TestThinningKeepsTheMeansAndMultipliesTheVariances(t *testing.T) {
	const replicates, thinning = 2000, 4
	design := summary.Design{Haplotypes: []int{3, 3}, Statistics: []string{"S", "theta_W", "pi1", "dxy", "tajima_D", "sfs"}}
	for i := range 21 {
		design.Loci = append(design.Loci, summary.Locus{Copies: 1 + i%3, Callable: []int64{0, int64(10 + 7*i%20)}})
	}
	_, history := imExample(0)
	columns := func(thinning, firstSeed int) map[int][]float64 {
		simulate, columns := open(t, design, history, thinning), map[int][]float64{}
		for seed := range replicates {
			for j, value := range simulate(firstSeed + seed) {
				columns[j] = append(columns[j], value)
			}
		}
		return columns
	}
	thinned := columns(thinning, replicates)
	for j, whole := range columns(1, 0) {
		mean, variance := stat.MeanVariance(whole, nil)
		thinnedMean, thinnedVariance := stat.MeanVariance(thinned[j], nil)
		if math.Abs(thinnedMean-mean) > 4.5*math.Sqrt((variance+thinnedVariance)/replicates) {
			t.Errorf("summary %d has mean %.4g when thinned, and %.4g when whole", j, thinnedMean, mean)
		}
		if ratio := thinnedVariance / variance / thinning; ratio < 0.8 || ratio > 1.25 {
			t.Errorf("summary %d has %.2f of the variance that thinning should give", j, ratio)
		}
	}
}

func TestHistoriesSurviveFlattening(t *testing.T) {
	_, history := imExample(3)
	history.Epochs[0].GrowthRates, history.Epochs[1].Origins = []float64{1, 0}, [][]float64{{1}, {1}}
	history.Epochs[0].Linear[0] = true
	var reader historyReader
	values := appendHistory(nil, history)
	if got, err := reader.read(values); err != nil || !reflect.DeepEqual(got, history) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := reader.read(values[:len(values)-1]); err == nil {
		t.Error("a history that was cut short was accepted")
	}
}

func BenchmarkIMExample(b *testing.B) {
	for name, rho := range map[string]float64{"rho=0": 0, "rho=300": 300} {
		b.Run(name, func(b *testing.B) {
			design, history := imExample(rho)
			simulate := open(b, design, history, 1)
			for seed := 0; b.Loop(); seed++ {
				simulate(seed)
			}
		})
	}
}
