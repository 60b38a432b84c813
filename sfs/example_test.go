package sfs_test

import (
	"fmt"
	"log"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/sfs"
)

// The spectrum of one diploid from each of two populations that have split.
func ExampleExpected() {
	history := demography.Demography{Epochs: []demography.Epoch{
		{CoalRates: []float64{2000, 4000}},
		{Start: 0.00025, CoalRates: []float64{1000}},
	}}
	cells, err := sfs.Expected(history, []int{2, 2})
	if err != nil {
		log.Fatal(err)
	}
	for first := range 3 {
		fmt.Printf("%.6f\n", cells[3*first:3*first+3])
	}
	// Output:
	// [0.749063 0.000225 0.000310]
	// [0.000364 0.000074 0.000363]
	// [0.000310 0.000225 0.249064]
}
