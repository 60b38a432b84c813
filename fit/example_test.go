package fit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/fit"
)

// The example data were simulated with a split at 0.001 and a recomb_rate of 0.4.
func ExampleRun() {
	ctx := context.Background()
	paths := []string{"../configs/example.multihetsep.txt.gz"}
	data, err := align.Load(ctx, paths, align.Options{BlockSize: align.DefaultBlockSize})
	if err != nil {
		log.Fatal(err)
	}
	template, err := modelfile.Load("../configs/models/isolation.yaml", modelfile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	// With a coordinator.Pool, add Backend: fit.OnWorkers(pool).
	r, err := fit.Run(ctx, data, template.Model, fit.Options{Parameters: template.Parameters, Replicas: 16})
	if err != nil {
		log.Fatal(err)
	}
	if !r.Converged() {
		log.Fatal(r.Stop, r.Unfinished)
	}
	fmt.Println("the model check", r.Check.Status)
	e := r.Estimate("recomb_rate")
	fmt.Printf("MLE %.2f, corrected %.2f (%.2f to %.2f)\n", e.MLE, e.Value, e.Interval.Low, e.Interval.High)
	// Output:
	// the model check passed
	// MLE 0.36, corrected 0.42 (0.37 to 0.48)
}
