package sfs

import (
	"fmt"
	"math"

	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/sfs/internal/moments"
)

// Jacobian is [Expected] for q's history, with a row of the cells' slopes for each of q's directions.
//
// The change in each rate, duration, origin and spread, over the direction's step, is taken as an exact
// tangent. A direction that changes none of them costs nothing. One that changes the number of
// epochs or populations gets a plain difference of two spectra.
func Jacobian(q likelihood.Query, haplotypes []int) (expected []float64, slopes [][]float64, err error) {
	if err := validate(q.History, haplotypes); err != nil {
		return nil, nil, err
	}
	stepped := q.History.Stepped()
	var tangents []moments.Tangent
	hasTangent := make([]bool, len(q.Directions))
	for i, direction := range q.Directions {
		if !(math.Abs(direction.Step) > 0) || math.IsInf(direction.Step, 0) {
			return nil, nil, fmt.Errorf("direction %d cannot have a step of %g", i+1, direction.Step)
		}
		if err := validate(direction.Toward, haplotypes); err != nil {
			return nil, nil, fmt.Errorf("direction %d: %w", i+1, err)
		}
		if tangent, ok := moments.NewTangent(stepped, direction.Toward.Stepped(), direction.Step); ok {
			tangents, hasTangent[i] = append(tangents, tangent), true
		}
	}
	plan, err := moments.NewPlan(stepped, haplotypes, tangents)
	if err != nil {
		return nil, nil, err
	}
	expected, exact := plan.Solve()
	slopes = make([][]float64, len(q.Directions))
	for i, direction := range q.Directions {
		if hasTangent[i] {
			slopes[i], exact = exact[0], exact[1:]
		} else if slopes[i], err = difference(expected, direction, haplotypes); err != nil {
			return nil, nil, fmt.Errorf("direction %d: %w", i+1, err)
		}
	}
	return expected, slopes, nil
}

func difference(expected []float64, direction likelihood.Direction, haplotypes []int) ([]float64, error) {
	slopes, err := Expected(direction.Toward, haplotypes)
	for cell := range slopes {
		slopes[cell] = (slopes[cell] - expected[cell]) / direction.Step
	}
	return slopes, err
}
