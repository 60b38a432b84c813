package differential_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/differential"
)

func Example() {
	hill := search.Pointwise(func(p []float64) float64 { return -5000 * ((p[0]-0.3)*(p[0]-0.3) + (p[1]-0.7)*(p[1]-0.7)) })
	strategy, err := differential.New(2, nil, 1, differential.DefaultSettings())
	if err != nil {
		log.Fatal(err)
	}
	result, err := search.Maximize(context.Background(), strategy, hill, search.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v at %.2f\n", result.Stop, result.Best)
	// Output: converged at [0.30 0.70]
}
