package genetic

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/searchkit"
)

// Selection names a way to choose breeders. Infeasible individuals never breed.
type Selection string

const (
	// TournamentSelection takes the best of a random subset, for each breeder.
	TournamentSelection Selection = "tournament"
	// RouletteSelection draws breeders independently, in proportion to how far
	// they score above the worst individual.
	RouletteSelection Selection = "roulette"
	// StochasticUniversalSelection has the odds of RouletteSelection, but
	// spins the wheel once and reads it at evenly spaced pointers.
	StochasticUniversalSelection Selection = "stochastic_universal"
	// TruncationSelection takes the best individuals, once each.
	TruncationSelection Selection = "truncation"
)

// selectBreeders returns indices into ranked, which holds one or more feasible
// individuals, the best first.
func (s Settings) selectBreeders(random *rand.Rand, ranked []searchkit.Scored) []int {
	count := s.shareOfPopulation(s.SelectionRatio)
	switch s.Selection {
	case TournamentSelection:
		size := min(s.shareOfPopulation(s.TournamentRatio), len(ranked))
		return collect(count, func(int) int { return slices.Min(random.Perm(len(ranked))[:size]) })
	case RouletteSelection:
		slots := newWheel(ranked)
		return collect(count, func(int) int { return slots.at(random.Float64()) })
	case StochasticUniversalSelection:
		slots, spin := newWheel(ranked), random.Float64()
		return collect(count, func(i int) int { return slots.at((spin + float64(i)) / float64(count)) })
	default:
		return collect(min(count, len(ranked)), func(i int) int { return i })
	}
}

// shareOfPopulation is at least 2, the fewest that can compete or breed.
func (s Settings) shareOfPopulation(ratio float64) int {
	return max(2, int(math.Round(ratio*float64(s.PopulationSize))))
}

func collect(count int, choose func(int) int) []int {
	chosen := make([]int, count)
	for i := range chosen {
		chosen[i] = choose(i)
	}
	return chosen
}

// wheel holds the cumulative widths of the individuals' slots.
type wheel []float64

// newWheel measures fitness from the worst individual, because a
// log-likelihood is negative and has no natural zero.
func newWheel(ranked []searchkit.Scored) wheel {
	best, worst := ranked[0].Score.Value, ranked[len(ranked)-1].Score.Value
	widths := make([]float64, len(ranked))
	for i, individual := range ranked {
		widths[i] = 1
		if best > worst {
			widths[i] = individual.Score.Value - worst
		}
	}
	return floats.CumSum(widths, widths)
}

// at returns the individual found a given fraction of the way round.
func (w wheel) at(fraction float64) int {
	return sort.SearchFloat64s(w, fraction*w[len(w)-1])
}
