package newton_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// This example estimates a probability from 3 successes in 10 trials. Each trial
// is a term of the log-likelihood, and gives its own slope.
func Example() {
	trials := []float64{0, 1, 0, 0, 1, 0, 0, 0, 1, 0}
	logLikelihood := func(_ context.Context, batch search.Batch) ([]search.Score, error) {
		scores := make([]search.Score, len(batch.Points))
		for i, point := range batch.Points {
			p := point[0]
			scores[i].Feasible = p > 0 && p < 1
			for _, success := range trials {
				scores[i].Value += success*math.Log(p) + (1-success)*math.Log(1-p)
				scores[i].Slopes = append(scores[i].Slopes, []float64{success/p - (1-success)/(1-p)})
			}
		}
		return scores, nil
	}
	result, err := search.Maximize(context.Background(), newton.New([]float64{0.8}, 1e-6), logLikelihood, search.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v at %.2f\n", result.Stop, result.Best)
	// Output: converged at [0.30]
}
