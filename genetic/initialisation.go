package genetic

import (
	"math/rand/v2"

	"github.com/coalswarm/coalswarm/internal/searchkit"
)

// Initialisation names a way to draw the first generation.
type Initialisation string

const (
	// UniformInitialisation draws from the whole cube.
	UniformInitialisation Initialisation = "uniform"
	// GaussianInitialisation draws around the start, or around the centre of
	// the cube if there is none.
	GaussianInitialisation Initialisation = "gaussian"
)

func (s Settings) founders(random *rand.Rand, centre []float64) [][]float64 {
	points := make([][]float64, s.PopulationSize)
	for i := range points {
		if s.Initialisation == GaussianInitialisation {
			points[i] = searchkit.GaussianPoint(random, centre, s.InitialSigma)
		} else {
			points[i] = searchkit.UniformPoint(random, len(centre))
		}
	}
	return points
}
