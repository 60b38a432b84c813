// Command estimate fits the model in one file to the data in the others.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/fit"
)

func main() {
	ctx := context.Background()
	template, err := modelfile.Load(os.Args[1], modelfile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	reading := align.Options{BlockSize: align.DefaultBlockSize, PopulationNames: template.Model.Populations}
	data, err := align.Load(ctx, os.Args[2:], reading)
	if err != nil {
		log.Fatal(err)
	}
	r, err := fit.Run(ctx, data, template.Model, fit.Options{Parameters: template.Parameters, Seed: 1})
	switch {
	case err != nil:
		log.Fatal(err)
	case r.Unfinished != nil:
		log.Fatalf("the stage %q did not finish: %v", r.Unfinished.Stage, r.Unfinished.Err)
	case !r.Converged():
		log.Fatal("the search did not converge: ", r.Stop)
	}
	fmt.Println("model check", r.Check.Status)
	for _, e := range r.Estimates {
		fmt.Println(e.Name, e.Value, e.Interval.Low, e.Interval.High)
	}
}
