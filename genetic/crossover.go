package genetic

import (
	"math/rand/v2"
	"slices"
)

// Crossover names a way to combine two parents.
type Crossover string

const (
	// OnePointCrossover takes the genes after a random cut from the second parent.
	OnePointCrossover Crossover = "one_point"
	// TwoPointCrossover takes the genes between two random cuts from the second
	// parent. Two genes leave room for only one cut.
	TwoPointCrossover Crossover = "two_point"
	// UniformCrossover takes each gene from either parent with equal chance.
	UniformCrossover Crossover = "uniform"
)

func (c Crossover) child(random *rand.Rand, first, second []float64) []float64 {
	child := slices.Clone(first)
	places := len(child) - 1 // a cut falls between two genes
	switch {
	case c == UniformCrossover:
		for i := range child {
			if random.IntN(2) == 1 {
				child[i] = second[i]
			}
		}
	case c == TwoPointCrossover && places >= 2:
		cuts := random.Perm(places)[:2]
		from, to := 1+slices.Min(cuts), 1+slices.Max(cuts)
		copy(child[from:to], second[from:to])
	case places >= 1:
		from := 1 + random.IntN(places)
		copy(child[from:], second[from:])
	}
	return child
}
