package replica_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/replica"
)

// This example simulates a data set like a real one, but with an older split.
func ExampleLayout_Simulate() {
	ctx := context.Background()
	data, err := align.Load(ctx, []string{"../configs/example.multihetsep.txt.gz"}, align.Options{BlockSize: align.DefaultBlockSize})
	if err != nil {
		log.Fatal(err)
	}
	older := demography.Isolation().Build([]float64{0.004, 1000, 0.4})
	simulated, err := replica.NewLayout(data).Simulate(ctx, replica.Request{Truth: older, Seed: 1}, 0)
	if err != nil {
		log.Fatal(err)
	}
	for _, counts := range []align.Counts{data.Counts(), simulated.Counts()} {
		called := counts.Same + counts.Different
		fmt.Printf("%d sites, %.1f%% different\n", called, 100*float64(counts.Different)/float64(called))
	}
	// Output:
	// 9995675 sites, 0.4% different
	// 9995675 sites, 1.0% different
}
