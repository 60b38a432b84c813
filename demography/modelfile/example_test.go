package modelfile_test

import (
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/demography/modelfile"
)

func ExampleLoad() {
	template, err := modelfile.Load("ghost-pulse", modelfile.Options{Populations: []string{"Yoruba", "French"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(template.Model.Populations)
	for _, p := range template.Parameters {
		if p.Bound != nil {
			fmt.Println(p.Name, "lies between", p.Bound.Low, "and", p.Bound.High)
		}
	}
	// Output:
	// [Yoruba French]
	// ghost_share lies between 0.0001 and 0.5
}

// A Demes file fixes its numbers, so free those that are to be fitted.
func ExampleTemplate_Free() {
	template, err := modelfile.Load("testdata/split.demes.yaml", modelfile.Options{Mu: 1.25e-8})
	if err != nil {
		log.Fatal(err)
	}
	if err := template.Free("times"); err != nil {
		log.Fatal(err)
	}
	for _, p := range template.Parameters {
		if p.HasValue && !p.Fixed {
			fmt.Printf("%s starts at %.3g\n", p.Name, p.Value)
		}
	}
	// Output:
	// start_time_A starts at 0.001
}
