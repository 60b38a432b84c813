package likelihood_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
)

// This example scores three split times on data that were simulated with the second.
func Example() {
	ctx := context.Background()
	data, err := align.Load(ctx, []string{"../configs/example.multihetsep.txt.gz"}, align.Options{BlockSize: align.DefaultBlockSize})
	if err != nil {
		log.Fatal(err)
	}
	evaluator, err := likelihood.NewLocal(data.Blocks(), likelihood.Options{}, 0)
	if err != nil {
		log.Fatal(err)
	}
	splits := []float64{0.0005, 0.001, 0.0015}
	histories := make([]demography.Demography, len(splits))
	for i, split := range splits {
		histories[i] = demography.Isolation().Build([]float64{split, 1000, 0.4})
	}
	results, err := evaluator.Evaluate(ctx, histories)
	if err != nil {
		log.Fatal(err)
	}
	for i, result := range results {
		fmt.Printf("%g: %+.0f\n", splits[i], result.Total()-results[1].Total())
	}
	// Output:
	// 0.0005: -447
	// 0.001: +0
	// 0.0015: -581
}
