package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

// differenceStep is the step, in the unit cube, over which matrices are differenced.
const differenceStep = 1e-7

// composite is the sum of all the terms in one scope. It has the groups of the first.
type composite struct {
	components []component
	// share is the part of the data that it stands for. Each component is scaled to it.
	share float64
	// weights, unless nil, holds the weight of each group.
	weights []float64
}

func (p *problem) composite(scope scope, grid likelihood.Options) (composite, error) {
	sum := composite{share: 1}
	for _, t := range p.terms() {
		c, err := t.onData(scope, grid)
		if err != nil {
			return composite{}, err
		}
		sum.components = append(sum.components, c)
	}
	if scope == smallSample || scope == largeSample || scope == someBlocks {
		sum.share = sum.components[0].share
	}
	return sum, nil
}

// score adds up the sums of each component.
func (c composite) score(sums []likelihood.Sums, dimensions int) search.Score {
	if slices.ContainsFunc(sums, func(s likelihood.Sums) bool { return !s.Feasible }) {
		return search.Score{}
	}
	score := search.Score{Feasible: true}
	groups := c.components[0].groups.count
	if len(sums[0].Slopes) > 0 {
		score.Slopes = slices.Collect(slices.Chunk(make([]float64, groups*dimensions), dimensions))
	}
	for i, part := range c.components {
		if c.weights == nil {
			score.Value += c.share / part.share * sums[i].All
		}
		for row, value := range sums[i].PerBlock {
			group := row * groups / part.groups.count
			weight := c.share / part.share
			if c.weights != nil {
				weight *= c.weights[group]
				score.Value += weight * value
			}
			if score.Slopes != nil {
				floats.AddScaled(score.Slopes[group], weight, sums[i].BlockSlopes(row))
			}
		}
	}
	return score
}

// scores asks the components side by side, and adds up the answers to each query.
func (c composite) scores(ctx context.Context, queries []likelihood.Query, dimensions int) ([]search.Score, error) {
	answers := make([][]likelihood.Sums, len(c.components))
	err := parallel.Each(ctx, len(answers), len(answers), func(i int) (err error) {
		var groups likelihood.Groups
		if own := c.components[i].groups; c.weights != nil || len(queries) > 0 && len(queries[0].Directions) > 0 {
			groups = likelihood.Groups{Of: own.of, Count: own.count}
		}
		answers[i], err = likelihood.Sum(ctx, c.components[i].evaluator, queries, groups)
		return err
	})
	if err != nil {
		return nil, err
	}
	scores, sums := make([]search.Score, len(queries)), make([]likelihood.Sums, len(answers))
	for j := range scores {
		for i := range sums {
			sums[i] = answers[i][j]
		}
		scores[j] = c.score(sums, dimensions)
	}
	return scores, nil
}

// logLikelihood scores points of a space. One that describes no valid history is infeasible.
func (c composite) logLikelihood(s *space) search.Objective {
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		var queries []likelihood.Query
		var asked []int
		for i, point := range batch.Points {
			if query, err := s.query(point, batch.WantSlopes); err == nil {
				queries = append(queries, query)
				asked = append(asked, i)
			}
		}
		answers, err := c.scores(ctx, queries, len(s.free))
		scores := make([]search.Score, len(batch.Points))
		for j, answer := range answers {
			scores[asked[j]] = answer
		}
		return scores, err
	}
}

// objective is what a search maximises.
func (p *problem) objective(s *space, c composite) search.Objective {
	return s.penalised(p.opts.Remember(c.logLikelihood(s)), c.share)
}

// objectiveOn is the objective of some of the data.
func (p *problem) objectiveOn(s *space, scope scope, grid likelihood.Options) (search.Objective, error) {
	data, err := p.composite(scope, grid)
	if err != nil {
		return nil, err
	}
	return p.objective(s, data), nil
}

// query steps backwards in a coordinate where it cannot step forwards.
func (s *space) query(point []float64, withGradient bool) (q likelihood.Query, err error) {
	q.History, err = s.model.Resolve(s.values(point))
	for k := 0; k < len(point) && withGradient && err == nil; k++ {
		d := likelihood.Direction{Step: differenceStep}
		d.Toward, err = s.model.Resolve(s.values(moved(point, k, d.Step)))
		if err != nil || point[k]+d.Step > 1 {
			d.Step = -differenceStep
			d.Toward, err = s.model.Resolve(s.values(moved(point, k, d.Step)))
		}
		q.Directions = append(q.Directions, d)
	}
	return q, err
}

func moved(point []float64, coordinate int, step float64) []float64 {
	point = slices.Clone(point)
	point[coordinate] += step
	return point
}
