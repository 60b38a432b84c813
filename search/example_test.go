package search_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/local"
)

// This example estimates the rate of an exponential distribution.
func Example() {
	const events, totalTime = 1000, 4.0
	rates := search.Box{{Low: 1, High: 1e5, Log: true}}
	logLikelihood := func(_ context.Context, batch search.Batch) ([]search.Score, error) {
		scores := make([]search.Score, len(batch.Points))
		for i, point := range batch.Points {
			rate := rates.FromUnit(point)[0]
			scores[i] = search.Score{Value: events*math.Log(rate) - rate*totalTime, Feasible: true}
		}
		return scores, nil
	}

	strategy, err := local.NewSPSA(1, rates.ToUnit([]float64{10}), 1, local.DefaultSPSASettings())
	if err != nil {
		log.Fatal(err)
	}
	result, err := search.Maximize(context.Background(), strategy, logLikelihood, search.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v at %.0f\n", result.Stop, rates.FromUnit(result.Best))
	// Output: converged at [250]
}
