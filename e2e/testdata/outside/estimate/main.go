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
	data, err := align.Load(ctx, os.Args[2:], align.Options{BlockSize: align.DefaultBlockSize})
	if err != nil {
		log.Fatal(err)
	}
	if err := data.Plausible(); err != nil {
		log.Fatal(err)
	}
	r, err := fit.Run(ctx, data, template.Model, fit.Options{Parameters: template.Parameters, Seed: 1})
	if err != nil || !r.Converged() {
		log.Fatal("the fit did not converge: ", err)
	}
	for _, e := range r.Estimates {
		fmt.Println(e.Name, e.Value, e.Interval.Low, e.Interval.High)
	}
}
