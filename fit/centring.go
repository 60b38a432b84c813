package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
)

// The classes have a mean rate of 1, but the windows of one genome need not: its history can be scaled
// up and its windows put in slower classes, at little cost. Users' rates are means over the genome that
// was analysed, so the correction moves the estimates to the posterior mean rates.

// tilted adds a last coordinate, in which the slope of the log-likelihood is the sum of the windows' posterior levels.
func (s *space) tilted() *space {
	set := func(g *demography.Genome, value float64) { g.ClassTilt = math.Log(value) }
	return s.with(s.genome, []nuisance{{"class_tilt", 1, search.Bound{Low: math.Exp(-0.5), High: math.Exp(0.5), Log: true}, set}})
}

func withTilt(point []float64, tilt float64) []float64 { return append(slices.Clip(point), 0.5+tilt) }

// withLevels turns an objective of a tilted space into one of the space itself, whose value is the mean level.
func (p *problem) withLevels(tilted search.Objective) search.Objective {
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		batch.Points = slices.Clone(batch.Points)
		for i, point := range batch.Points {
			batch.Points[i] = withTilt(point, 0)
		}
		scores, err := tilted(ctx, batch)
		for i := range scores {
			scores[i] = p.takeLevel(scores[i])
		}
		return scores, err
	}
}

func (p *problem) takeLevel(tilted search.Score) search.Score {
	score, windows := search.Score{Feasible: tilted.Feasible}, p.countWindows()
	for _, slopes := range tilted.Slopes {
		last := len(slopes) - 1
		score.Value += slopes[last] / windows
		score.Slopes = append(score.Slopes, slopes[:last:last])
	}
	return score
}

// countWindows need only be about right, since the level is near 0.
func (p *problem) countWindows() (windows float64) {
	for _, block := range p.regions().layout.Blocks {
		counts := block.Counts()
		live := float64(counts.Called()) / (1 + float64(block.DeadTime)*counts.Divergence())
		windows += math.Ceil(live / float64(block.Window))
	}
	return windows
}

// scoreAndCentre gives the slopes of the regions at a maximum and, if its correction is to be centred, how.
// With classes they are in double precision, since later stages take small differences from them.
func (p *problem) scoreAndCentre(ctx context.Context, mle maximum) (search.Score, *uncertainty.Centring, error) {
	// Even a class that lasts for thousands of windows feels this tilt only in its first order.
	const tilt = 1e-5
	grid, classes := mle.grid, mle.space.genome.HasClasses()
	if !classes {
		grid = p.inSingle(grid)
	}
	if !classes || p.opts.Uncorrected {
		score, _, err := p.scoreAt(ctx, mle, byRegion, grid)
		return score, nil, err
	}
	data, err := p.composite(byRegion, grid)
	if err != nil {
		return search.Score{}, nil, err
	}
	batch := search.Batch{Points: [][]float64{withTilt(mle.point(), 0), withTilt(mle.point(), tilt)}, WantSlopes: true}
	scores, err := p.opts.Remember(data.logLikelihood(mle.space.tilted()))(ctx, batch)
	if err != nil {
		return search.Score{}, nil, err
	}
	if !scores[0].Feasible || !scores[1].Feasible {
		return search.Score{}, nil, errInfeasible
	}
	score, slope := p.takeLevel(scores[0]), p.takeLevel(scores[1]).Gradient()
	floats.Sub(slope, score.Gradient())
	floats.Scale(1/(tilt*p.countWindows()), slope)
	return score, &uncertainty.Centring{Level: score.Value, Direction: mle.perLevel(), Slope: slope}, nil
}

// perLevel is the step that takes a maximum to the rates of a class one level up.
func (m maximum) perLevel() []float64 {
	s, point := m.space, m.point()
	g := s.history(point).Genome
	inLogs := map[demography.Kind]float64{
		demography.Time:          g.MutationSpread,
		demography.CoalRate:      -g.MutationSpread - g.SizeSpread,
		demography.MigrationRate: -g.MutationSpread,
		demography.RecombRate:    -g.MutationSpread,
	}
	step := make([]float64, len(point))
	for k, i := range s.free {
		if !onBound(point[k]) {
			step[k] = inLogs[s.parameters[i].Kind] / s.logSpan(k)
		}
	}
	return step
}
