package demography_test

import (
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/demography"
)

func ExampleNamed() {
	model, err := demography.Named("isolation")
	if err != nil {
		log.Fatal(err)
	}
	history, err := model.Resolve([]float64{0.001, 1000, 0.4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Names())
	for _, epoch := range history.Epochs {
		fmt.Println("from", epoch.Start, "the coalescence rates are", epoch.CoalRates)
	}
	// Output:
	// [split_time coal_rate recomb_rate]
	// from 0 the coalescence rates are [1000 1000]
	// from 0.001 the coalescence rates are [1000]
}

// A model of your own is a list of parameters and a function. In this one, two
// populations have exchanged migrants ever since they split.
func ExampleModel() {
	model := demography.Model{
		Name: "continuous-migration",
		Parameters: []demography.Parameter{
			{Name: "split_time", Kind: demography.Time},
			{Name: "migration_rate", Kind: demography.MigrationRate},
		},
		Build: func(p []float64) demography.Demography {
			split, flow := p[0], p[1]
			return demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
				{CoalRates: []float64{1000, 1000}, Migration: [][]float64{{0, flow}, {flow, 0}}},
				{Start: split, CoalRates: []float64{1000}},
			}}
		},
	}
	history, err := model.Resolve([]float64{0.002, 250})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("migration at rate", history.Epochs[0].MigrationRate(0, 1), "until", history.End(0))
	// Output: migration at rate 250 until 0.002
}
