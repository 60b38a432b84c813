package auto_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// This example estimates the mean of normal data. Early stages see only some of them.
func ExampleSearch() {
	const variance = 0.01
	data := []float64{0.31, 0.52, 0.44, 0.27, 0.38, 0.49, 0.35, 0.44}
	samples := map[auto.Level][]float64{auto.SmallSample: data[:2], auto.LargeSample: data[:4], auto.AllData: data}

	run := func(ctx context.Context, stage auto.Stage) (search.Result, error) {
		logLikelihood := func(_ context.Context, batch search.Batch) ([]search.Score, error) {
			scores := make([]search.Score, len(batch.Points))
			for i, point := range batch.Points {
				scores[i].Feasible = true
				for _, x := range samples[stage.Level] {
					residual := x - point[0]
					scores[i].Value -= residual * residual / (2 * variance)
					scores[i].Slopes = append(scores[i].Slopes, []float64{residual / variance})
				}
			}
			return scores, nil
		}
		return search.Maximize(ctx, stage.Strategy, logLikelihood, search.Options{MaxIterations: stage.MaxIterations})
	}
	optima, err := auto.Search(context.Background(), run, []float64{0.9}, 1, auto.DefaultSettings())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", optima[0].Point)
	// Output: [0.40]
}
