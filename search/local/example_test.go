package local_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/local"
)

// hill peaks at (0.3, 0.7).
func hill(_ context.Context, batch search.Batch) ([]search.Score, error) {
	scores := make([]search.Score, len(batch.Points))
	for i, point := range batch.Points {
		x, y := point[0]-0.3, point[1]-0.7
		scores[i] = search.Score{Value: -1e4 * (x*x + x*y + y*y), Feasible: true}
	}
	return scores, nil
}

func Example() {
	settings := local.DefaultNelderMeadSettings()
	strategy, err := local.NewNelderMead(2, []float64{0.4, 0.5}, 1, settings)
	if err != nil {
		log.Fatal(err)
	}
	result, err := search.Maximize(context.Background(), strategy, hill, search.Options{MaxIterations: settings.MaxIterations})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v at %.2f\n", result.Stop, result.Best)
	// Output: converged at [0.30 0.70]
}
