// Package simulators holds the simulators that every worker has.
package simulators

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/coalswarm/coalswarm/aml"
)

// Names of the simulators. No program can have them, as they hold a colon.
const (
	// Coalescent takes a Design as its settings, and values from AppendDraw.
	Coalescent = "builtin:coalescent"
	// Normal is the ten-dimensional test problem of Bertl, Ewing and Futschik.
	Normal = "builtin:normal"
)

// Builtin returns the factory of a simulator, or nil.
func Builtin(name string) aml.Factory {
	return map[string]aml.Factory{Coalescent: newCoalescent, Normal: newNormal}[name]
}

// NormalSize is the number of parameters of Normal, and of its summaries.
const NormalSize = 10

func newNormal(aml.Request) (aml.Simulator, error) {
	source := &rand.PCG{}
	random := rand.New(source)
	return aml.SimulatorFunc(func(_ context.Context, means []float64, seed uint64, summaries []float64) error {
		if len(means) != NormalSize || len(summaries) != NormalSize {
			return fmt.Errorf("the normal model has %d parameters and as many summaries", NormalSize)
		}
		source.Seed(seed, 0)
		var x [NormalSize]float64 // each the mean of 100 draws of unit variance
		for i, mean := range means {
			x[i] = mean + random.NormFloat64()/10
		}
		copy(summaries, []float64{x[0], x[1] + x[2], x[1] - x[2], x[3] + x[4], x[4] + x[5], x[5] + x[3], x[6], x[6] + x[7], x[8] + x[9], x[8] * x[9]})
		return nil
	}), nil
}
