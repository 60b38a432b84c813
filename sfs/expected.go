package sfs

import (
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/sfs/internal/moments"
)

// Limits on a sample, past which the error is [ErrTooLarge].
const (
	// MaxHaplotypes limits the total over all populations. Rounding errors double with every two haplotypes.
	MaxHaplotypes = moments.MaxHaplotypes
	// MaxStates limits the equations of an epoch. Only three populations can pass it: with over 31 haplotypes, if all can mix.
	MaxStates = moments.MaxStates
)

var (
	// ErrInfeasible means that the lineages may never meet, or that the rates are so high
	// for the lengths of the epochs that the spectrum would take some 50 times the usual work.
	ErrInfeasible = moments.ErrInfeasible
	// ErrTooLarge means that the sample is over [MaxHaplotypes] or [MaxStates].
	ErrTooLarge = moments.ErrTooLarge
)

// Expected is the spectrum of a sample with so many haplotypes from each present-day
// population of d. A population may have none.
//
// Every cell is positive. One that is as small as its rounding error is smoothly kept above a floor, which is
// at most 2e-18 for 4+4 haplotypes, 2e-17 for 8+8, 3e-15 for 16+16, and 2e-13 for 40 of one population.
func Expected(d demography.Demography, haplotypes []int) ([]float64, error) {
	if err := validate(d, haplotypes); err != nil {
		return nil, err
	}
	plan, err := moments.NewPlan(d.Stepped(), haplotypes, nil)
	if err != nil {
		return nil, err
	}
	expected, _ := plan.Solve()
	return expected, nil
}

// validate checks only what the spectrum depends on.
func validate(d demography.Demography, haplotypes []int) error {
	const anyLength = 1000
	d.RecombRate = 1
	d.Genome = (demography.Genome{MutationSpread: d.Genome.MutationSpread, SizeSpread: d.Genome.SizeSpread})
	if d.Genome.HasClasses() {
		d.Genome.ClassLength = anyLength
	}
	if err := d.Validate(); err != nil {
		return err
	}
	if populations := d.Epochs[0].Populations(); len(haplotypes) != populations {
		return fmt.Errorf("the history has %d populations, but the sample has %d", populations, len(haplotypes))
	}
	if least := slices.Min(haplotypes); least < 0 {
		return fmt.Errorf("a sample cannot have %d haplotypes", least)
	}
	return nil
}
