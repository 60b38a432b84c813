package genetic

import (
	"math/rand/v2"

	"github.com/coalswarm/coalswarm/internal/searchkit"
)

// Mutation names a way to change a gene.
type Mutation string

const (
	// GaussianMutation adds a normal step, which ends at a bound if it meets one.
	GaussianMutation Mutation = "gaussian"
	// UniformMutation draws the gene afresh from its whole range.
	UniformMutation Mutation = "uniform"
	// BoundaryMutation moves the gene to either bound with equal chance.
	BoundaryMutation Mutation = "boundary"
)

func (s Settings) mutate(random *rand.Rand, genes []float64) {
	for i, gene := range genes {
		if random.Float64() >= s.MutationRate {
			continue
		}
		switch s.Mutation {
		case GaussianMutation:
			genes[i] = searchkit.Clamp(gene + s.MutationMean + s.MutationSigma*random.NormFloat64())
		case UniformMutation:
			genes[i] = random.Float64()
		case BoundaryMutation:
			genes[i] = float64(random.IntN(2))
		}
	}
}
