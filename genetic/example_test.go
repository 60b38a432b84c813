package genetic_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/genetic"
	"github.com/coalswarm/coalswarm/search"
)

func Example() {
	hill := search.Pointwise(func(p []float64) float64 { return -5000 * ((p[0]-0.3)*(p[0]-0.3) + (p[1]-0.7)*(p[1]-0.7)) })
	settings := genetic.DefaultSettings()
	strategy, err := genetic.New(2, nil, 1, settings)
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
