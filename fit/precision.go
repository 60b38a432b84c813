package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

// leastSingleGaps is the size of data from which single precision is used. Below it that saves a tenth of a
// second or less, and double precision keeps two processors closer.
const leastSingleGaps = 100_000

// inSingle is a grid for the stages that need slopes, or values only roughly. IMCoalHMM's is always in double precision.
func (p *problem) inSingle(grid likelihood.Options) likelihood.Options {
	grid.Single = grid.Grid != likelihood.GridPaper && countGaps(p.pairs.blocks) >= leastSingleGaps
	return grid
}

// leastSingleGain is the least change in the log-likelihood of all the data that single precision shows clearly.
func (p *problem) leastSingleGain() float64 {
	const clearly = 3
	return clearly * likelihood.SingleError * float64(countGaps(p.pairs.blocks))
}

// valueAt scores one point, without slopes.
func valueAt(ctx context.Context, objective search.Objective, point []float64) (float64, error) {
	scores, err := objective(ctx, search.Batch{Points: [][]float64{point}})
	if err != nil {
		return 0, err
	}
	if !scores[0].Feasible {
		return 0, errInfeasible
	}
	return scores[0].Value, nil
}

// valueOf is the log-likelihood at a point.
func (p *problem) valueOf(ctx context.Context, s *space, scope scope, grid likelihood.Options, point []float64) (float64, error) {
	data, err := p.composite(scope, grid)
	if err != nil {
		return 0, err
	}
	return valueAt(ctx, p.opts.Remember(data.logLikelihood(s)), point)
}

// mixedPrecision is the objective of ascents with slopes. It scores in single precision, but for the
// last steps: those so short, from the best point so far, that its error could hide their gain.
type mixedPrecision struct {
	// single is nil if all steps take double precision.
	single, double search.Objective
	leastGain      float64

	bestPoint []float64
	best      search.Score
	// exact is the value of best in double precision, or 0 until it has been scored so.
	exact float64
}

// mixedPrecision is what an ascent maximises on all the data.
func (p *problem) mixedPrecision(s *space, grid likelihood.Options) (m mixedPrecision, err error) {
	m.leastGain = p.leastSingleGain()
	m.double, err = p.objectiveOn(s, allData, grid)
	if grid = p.inSingle(grid); grid.Single && err == nil {
		m.single, err = p.objectiveOn(s, allData, grid)
	}
	return m, err
}

// holding is for the coordinates other than k, which it holds at unit.
func (m mixedPrecision) holding(k int, unit float64) mixedPrecision {
	held := mixedPrecision{double: holding(m.double, k, unit), leastGain: m.leastGain}
	if m.single != nil {
		held.single = holding(m.single, k, unit)
	}
	return held
}

// within keeps to single precision, if that shows any gain above a tolerance.
func (m mixedPrecision) within(tolerance float64) mixedPrecision {
	if m.single == nil || tolerance < m.leastGain {
		return m
	}
	return mixedPrecision{double: m.single}
}

// ascend climbs from a point near the maximum, whose value it gives in the precision of its last steps.
func (m mixedPrecision) ascend(ctx context.Context, climber search.Strategy) (search.Result, error) {
	top, err := ascend(ctx, m.score, climber)
	if err == nil && m.single != nil {
		top.Score.Value, err = m.bestInDouble(ctx)
	}
	return top, err
}

func (m *mixedPrecision) bestInDouble(ctx context.Context) (value float64, err error) {
	if m.exact == 0 {
		m.exact, err = valueAt(ctx, m.double, m.bestPoint)
	}
	return m.exact, err
}

// isLastStep measures a step by the information, which is the scatter of the slopes.
func (m *mixedPrecision) isLastStep(to []float64) bool {
	if !m.best.Feasible {
		return false
	}
	step, gain := floats.SubTo(make([]float64, len(to)), to, m.bestPoint), 0.0
	for _, slopes := range m.best.Slopes {
		rise := floats.Dot(slopes, step)
		gain += rise * rise / 2
	}
	return gain < m.leastGain
}

// score is a search.Objective.
func (m *mixedPrecision) score(ctx context.Context, batch search.Batch) ([]search.Score, error) {
	if m.single == nil {
		return m.double(ctx, batch)
	}
	last := make([]bool, len(batch.Points))
	for i, point := range batch.Points {
		last[i] = m.isLastStep(point)
	}
	offset := 0.0 // puts values in double precision on the scale of best
	if slices.Contains(last, true) {
		value, err := m.bestInDouble(ctx)
		if err != nil {
			return nil, err
		}
		offset = m.best.Value - value
	}
	single, err := scoreSome(ctx, m.single, batch, func(i int) bool { return !last[i] })
	if err != nil {
		return nil, err
	}
	scores, err := scoreSome(ctx, m.double, batch, func(i int) bool { return last[i] })
	if err != nil {
		return nil, err
	}
	for i := range scores {
		exact := scores[i].Value
		scores[i].Value += offset
		if !last[i] {
			scores[i] = single[i]
		}
		if scores[i].Better(m.best) {
			m.bestPoint, m.best, m.exact = slices.Clone(batch.Points[i]), scores[i], exact
		}
	}
	return scores, nil
}

// scoreSome leaves the scores of the other points empty.
func scoreSome(ctx context.Context, objective search.Objective, batch search.Batch, chosen func(int) bool) ([]search.Score, error) {
	scores, some := make([]search.Score, len(batch.Points)), batch
	var places []int
	some.Points = nil
	for i, point := range batch.Points {
		if chosen(i) {
			some.Points, places = append(some.Points, point), append(places, i)
		}
	}
	if places == nil {
		return scores, nil
	}
	answers, err := objective(ctx, some)
	for j, answer := range answers {
		scores[places[j]] = answer
	}
	return scores, err
}

// runInPrecision runs a stage of a search. The default search scores samples in single precision, and all the data
// in mixed precision. Other optimisers judge by the values alone, and so they and the best value take double precision.
func (s *searcher) runInPrecision(ctx context.Context, scope scope, run func(search.Objective) error) error {
	p, grid := s.problem, s.found.grid
	if p.opts.Optimizer == nil {
		grid = p.inSingle(grid)
	}
	if scope != allData || !grid.Single {
		objective, err := p.objectiveOn(s.found.space, scope, grid)
		if err != nil {
			return err
		}
		return run(objective)
	}
	mixed, err := p.mixedPrecision(s.found.space, s.found.grid)
	if err != nil {
		return err
	}
	if err := run(mixed.score); err != nil {
		return err
	}
	if !slices.Equal(s.found.best.Values, s.found.space.values(mixed.bestPoint)) { // an earlier stage did better
		mixed.bestPoint, mixed.exact = s.found.point(), 0
	}
	value, err := mixed.bestInDouble(ctx)
	if err == nil {
		s.found.best.LogLikelihood = value
	}
	return err
}
