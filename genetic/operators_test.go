package genetic

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/internal/testkit/searchtest"
)

const draws = 20_000

// checkFrequencies allows each outcome four standard errors.
func checkFrequencies[T comparable](t *testing.T, outcomes []T, want map[T]float64) {
	t.Helper()
	got := map[T]float64{}
	for _, outcome := range outcomes {
		if want[outcome] == 0 {
			t.Fatalf("impossible outcome %v", outcome)
		}
		got[outcome]++
	}
	n := float64(len(outcomes))
	for outcome, p := range want {
		if math.Abs(got[outcome]/n-p) > 4*math.Sqrt(p*(1-p)/n) {
			t.Errorf("%v has frequency %.4f, want %.4f", outcome, got[outcome]/n, p)
		}
	}
}

func checkMoments(t *testing.T, sample []float64, mean, sigma float64) {
	t.Helper()
	gotMean, gotSigma := stat.MeanStdDev(sample, nil)
	if slack := 4 * sigma / math.Sqrt(float64(len(sample))); math.Abs(gotMean-mean) > slack || math.Abs(gotSigma-sigma) > slack {
		t.Errorf("got %.5f +- %.5f, want %.5f +- %.5f", gotMean, gotSigma, mean, sigma)
	}
}

func rankedByValue(values ...float64) []searchkit.Scored {
	ranked := make([]searchkit.Scored, len(values))
	for i, value := range values {
		ranked[i].Score = searchtest.Feasible(value)
	}
	return ranked
}

func TestSelectionOdds(t *testing.T) {
	unequal, equal := rankedByValue(-100, -102, -103, -105), rankedByValue(-7, -7, -7, -7)
	for _, c := range []struct {
		selection Selection
		ranked    []searchkit.Scored
		want      map[int]float64
	}{
		// Of the six pairs, the best individual wins three and the worst none.
		{TournamentSelection, unequal, map[int]float64{0: 3.0 / 6, 1: 2.0 / 6, 2: 1.0 / 6}},
		{RouletteSelection, unequal, map[int]float64{0: 0.5, 1: 0.3, 2: 0.2}},
		{RouletteSelection, equal, map[int]float64{0: 0.25, 1: 0.25, 2: 0.25, 3: 0.25}},
		{StochasticUniversalSelection, unequal, map[int]float64{0: 0.5, 1: 0.3, 2: 0.2}},
		{TruncationSelection, unequal, map[int]float64{0: 1.0 / 3, 1: 1.0 / 3, 2: 1.0 / 3}},
	} {
		t.Run(string(c.selection), func(t *testing.T) {
			settings := Settings{PopulationSize: 4, Selection: c.selection, SelectionRatio: 0.75, TournamentRatio: 0.5}
			random := searchkit.NewRand(1)
			var chosen []int
			for range draws {
				chosen = append(chosen, settings.selectBreeders(random, c.ranked)...)
			}
			if len(chosen) != 3*draws {
				t.Fatalf("chose %d breeders, want %d", len(chosen), 3*draws)
			}
			checkFrequencies(t, chosen, c.want)
		})
	}
}

func TestStochasticUniversalSelectionHasNoSamplingNoise(t *testing.T) {
	settings := Settings{PopulationSize: 10, Selection: StochasticUniversalSelection, SelectionRatio: 1}
	for seed := range uint64(20) {
		got := settings.selectBreeders(searchkit.NewRand(seed), rankedByValue(5, 3, 2, 0))
		if want := []int{0, 0, 0, 0, 0, 1, 1, 1, 2, 2}; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestCrossoverPatterns(t *testing.T) {
	for _, c := range []struct {
		crossover     Crossover
		genes         int
		equallyLikely []string
	}{
		{OnePointCrossover, 4, []string{"[0 1 1 1]", "[0 0 1 1]", "[0 0 0 1]"}},
		{OnePointCrossover, 1, []string{"[0]"}},
		{TwoPointCrossover, 4, []string{"[0 1 0 0]", "[0 1 1 0]", "[0 0 1 0]"}},
		{TwoPointCrossover, 2, []string{"[0 1]"}},
		{UniformCrossover, 2, []string{"[0 0]", "[0 1]", "[1 0]", "[1 1]"}},
	} {
		t.Run(fmt.Sprint(c.crossover, c.genes), func(t *testing.T) {
			random := searchkit.NewRand(1)
			zeros, ones := make([]float64, c.genes), slices.Repeat([]float64{1}, c.genes)
			children := make([]string, draws)
			for i := range children {
				children[i] = fmt.Sprint(c.crossover.child(random, zeros, ones))
			}
			want := map[string]float64{}
			for _, pattern := range c.equallyLikely {
				want[pattern] = 1 / float64(len(c.equallyLikely))
			}
			checkFrequencies(t, children, want)
		})
	}
}

func TestMutationRateAndDistribution(t *testing.T) {
	const gene = 0.3
	for mutation, want := range map[Mutation]struct{ mean, sigma float64 }{
		GaussianMutation: {gene + 0.02, 0.01},
		UniformMutation:  {0.5, math.Sqrt(1.0 / 12)},
		BoundaryMutation: {0.5, 0.5}, // no other distribution on [0, 1] is this wide
	} {
		t.Run(string(mutation), func(t *testing.T) {
			settings := DefaultSettings()
			settings.Mutation, settings.MutationMean = mutation, 0.02
			genes := slices.Repeat([]float64{gene}, draws)
			settings.mutate(searchkit.NewRand(1), genes)
			var changed []bool
			for _, after := range genes {
				changed = append(changed, after != gene)
			}
			checkFrequencies(t, changed, map[bool]float64{true: 0.15, false: 0.85})
			checkMoments(t, slices.DeleteFunc(genes, func(after float64) bool { return after == gene }), want.mean, want.sigma)
		})
	}
}

func TestInitialDistribution(t *testing.T) {
	for initialisation, want := range map[Initialisation]struct{ mean, sigma float64 }{
		UniformInitialisation:  {0.5, math.Sqrt(1.0 / 12)},
		GaussianInitialisation: {0.3, 0.05},
	} {
		settings := Settings{PopulationSize: draws, Initialisation: initialisation, InitialSigma: 0.05}
		founders := settings.founders(searchkit.NewRand(1), []float64{0.3})
		checkMoments(t, slices.Concat(founders...), want.mean, want.sigma)
	}
}
