package fit

import (
	"context"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// holding is an objective of the coordinates other than k, which it holds at unit.
func holding(objective search.Objective, k int, unit float64) search.Objective {
	without := func(row []float64) []float64 { return slices.Delete(slices.Clone(row), k, k+1) }
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		whole := search.Batch{WantSlopes: batch.WantSlopes}
		for _, point := range batch.Points {
			whole.Points = append(whole.Points, slices.Insert(slices.Clone(point), k, unit))
		}
		scores, err := objective(ctx, whole)
		for i := range scores {
			if scores[i].Stiffness != nil {
				scores[i].Stiffness = slices.Delete(scores[i].Stiffness, k, k+1)
			}
			for _, rows := range [][][]float64{scores[i].Slopes, scores[i].Stiffness} {
				for j, row := range rows {
					rows[j] = without(row)
				}
			}
		}
		return scores, err
	}
}

// ascendFromLeast climbs with some coordinates, given in order, held at their lower bounds. The result has all the coordinates.
func (m mixedPrecision) ascendFromLeast(
	ctx context.Context, start []float64, held []int, climber func(start []float64) search.Strategy,
) (search.Result, error) {
	start = slices.Clone(start)
	for _, k := range slices.Backward(held) {
		m, start = m.holding(k, 0), slices.Delete(start, k, k+1)
	}
	top, err := m.ascend(ctx, climber(start))
	for i := 0; i < len(held) && err == nil; i++ {
		top.Best = slices.Insert(top.Best, held[i], 0)
	}
	return top, err
}

// levelledAscent ends early, once it is clear on which side of a level its top lies.
type levelledAscent struct {
	*newton.Climber
	level float64
	// toTop goes on above the level.
	toTop bool
	steps int
}

func untilSideIsClear(climber *newton.Climber, level float64) search.Strategy {
	return &levelledAscent{Climber: climber, level: level}
}

func untilOutOfReach(climber *newton.Climber, level float64) search.Strategy {
	return &levelledAscent{Climber: climber, level: level, toTop: true}
}

func (a *levelledAscent) Tell(scores []search.Score) {
	// Far below a top, the first steps expect much less than they gain.
	const patience, leastSteps = 10, 4
	a.Climber.Tell(scores)
	a.steps++
	lead := a.Score().Value - a.level
	if patience*a.Pace() < math.Abs(lead) && (lead > 0 && !a.toTop || lead < 0 && a.steps >= leastSteps) {
		a.Stop()
	}
}
