package local_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/local"
)

func Example() {
	hill := search.Pointwise(func(p []float64) float64 { return -5000 * ((p[0]-0.3)*(p[0]-0.3) + (p[1]-0.7)*(p[1]-0.7)) })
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
