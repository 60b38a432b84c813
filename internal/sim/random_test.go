package sim

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// matchesCDF compares the share of draws at or below each point with a law.
func matchesCDF(t *testing.T, name string, draw func() float64, cdf func(float64) float64, points ...float64) {
	n, below := float64(replicates(500_000)), make([]float64, len(points))
	for range int(n) {
		x := draw()
		for i, point := range points {
			below[i] += float64(oneIf(x <= point))
		}
	}
	for i, point := range points {
		want := cdf(point)
		agree(t, fmt.Sprintf("P(%s <= %g)", name, point), below[i]/n, math.Sqrt(want*(1-want)/n), want, 0)
	}
}

func TestExponential(t *testing.T) {
	rng := newRandom(1)
	matchesCDF(t, "exponential", rng.exponential, distuv.Exponential{Rate: 1}.CDF, 0, 0.001, 0.03, 0.06, 0.3, 1, 2, 4, 7, 7.7, 9)
}

func TestPoisson(t *testing.T) {
	rng := newRandom(2)
	for _, mean := range []float64{0.1, 3, 11.9, 12, 40, 1e4} {
		sd := math.Sqrt(mean)
		matchesCDF(t, fmt.Sprint("Poisson of mean ", mean), func() float64 { return float64(rng.poisson(mean)) },
			distuv.Poisson{Lambda: mean}.CDF, mean-3*sd, mean-sd, mean, mean+sd, mean+3*sd)
	}
}
