package aml_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/search"
)

// segregatingSites draws S for 20 haplotypes: while k lineages remain, the
// number of mutations is geometric.
func segregatingSites(_ context.Context, values []float64, seed uint64, summaries []float64) error {
	random, theta := rand.New(rand.NewPCG(seed, 0)), values[0]
	summaries[0] = 0
	for k := 2.0; k <= 20; k++ {
		summaries[0] += math.Floor(random.ExpFloat64() / math.Log1p((k-1)/theta))
	}
	return nil
}

func thetaProblem(sites float64) aml.Problem {
	return aml.Problem{
		Parameters: []aml.Parameter{{Name: "theta", Bound: search.Bound{Low: 0.1, High: 100, Log: true}}},
		Summaries:  []aml.Summary{{Name: "S", Observed: sites}},
	}
}

// The exact maximum for 23 segregating sites is at 6.84.
func ExampleEstimate() {
	runner := aml.Local{Simulator: aml.SimulatorFunc(segregatingSites), Summaries: 1}
	result, err := aml.Estimate(context.Background(), runner, thetaProblem(23), aml.Options{Seed: 1})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("theta is about %.0f; converged: %t\n", result.Estimates[0].Value, result.Converged)
	// Output: theta is about 7; converged: true
}
