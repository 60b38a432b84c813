package moments

import (
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// Limits on a sample. Rounding errors in the cells double with every two haplotypes.
const (
	MaxHaplotypes = 48
	MaxStates     = 6000
)

// The reasons for which there is no plan.
var (
	ErrInfeasible = errors.New("the history has no spectrum that can be computed")
	ErrTooLarge   = errors.New("the sample is too large for an exact spectrum")
)

// Plan is a spectrum that is known to be feasible, and the steps that lead to it.
type Plan struct {
	haplotypes state
	epochs     []epoch
	classes    []class
	tangents   []Tangent
	// spaces has an entry for each epoch, and schedules one for each class and each epoch that ends.
	spaces    []*space
	schedules [][]schedule
}

// NewPlan takes a valid history without growth, and a count of haplotypes for each of its present populations.
func NewPlan(stepped demography.Demography, haplotypes []int, tangents []Tangent) (*Plan, error) {
	p := &Plan{classes: classesOf(stepped.Genome), tangents: tangents, epochs: make([]epoch, len(stepped.Epochs))}
	copy(p.haplotypes[:], haplotypes)
	if slices.Max(haplotypes) > MaxHaplotypes || p.haplotypes.lineages() > MaxHaplotypes {
		return nil, fmt.Errorf("%w: %v is over %d haplotypes in all", ErrTooLarge, haplotypes, MaxHaplotypes)
	}
	for i := range p.epochs {
		p.epochs[i] = epochOf(stepped, i)
	}
	for _, sh := range shapesOf(p.epochs, p.haplotypes, tangents) {
		s := spaceOf(sh)
		if s == nil {
			return nil, fmt.Errorf("%w: %v haplotypes need over %d states in this history", ErrTooLarge, haplotypes, MaxStates)
		}
		p.spaces = append(p.spaces, s)
	}
	if !mustMeet(p.epochs, p.haplotypes) {
		return nil, fmt.Errorf("%w: its lineages may never meet", ErrInfeasible)
	}
	for c := range p.classes {
		schedules := make([]schedule, len(p.epochs)-1)
		stepsLeft := p.mostSteps()
		for i := range schedules {
			amounts := p.epochs[i].amounts(&p.classes[c])
			var ok bool
			schedules[i], ok = newSchedule(p.spaces[i], &amounts, stepsLeft)
			if !ok {
				return nil, fmt.Errorf("%w: its rates are too high for the lengths of its epochs", ErrInfeasible)
			}
			stepsLeft -= schedules[i].steps
		}
		p.schedules = append(p.schedules, schedules)
	}
	return p, nil
}

// mostSteps limits the products for one class to some 50 times the usual number, which rises with the sample and the epochs.
func (p *Plan) mostSteps() int {
	return max(p.haplotypes.lineages(), 8) * (400 + 50*len(p.epochs))
}
