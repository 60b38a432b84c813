package swarm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/internal/searchtest"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/swarm"
)

func Example() {
	hill := searchtest.Bowl(0.3, 0.7).Objective // any search.Objective
	settings := swarm.DefaultSettings()
	strategy, err := swarm.New(2, nil, 1, settings)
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
