package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// ascent is a climb by Fisher scoring, for a model with absolute differences or with nuisances.
type ascent struct {
	stage string
	scope scope
	space *space
	// dependence scales the penalty and leastGain.
	dependence float64
	// absolute is false to square the differences.
	absolute bool
	// leastGain ends the ascent.
	leastGain float64
}

// foothold is the log-likelihood at a point, and its shape there.
type foothold struct {
	point         []float64
	logLikelihood float64
	gradient      []float64
	information   *mat.SymDense
}

// summit is where an ascent ended. Its space has squared differences, under which it is the maximum too.
type summit struct {
	foothold
	curvature *mat.SymDense
	space     *space
	// value is the log-likelihood less the penalty.
	value float64
}

// scoreUp needs few gradients, since between two it solves the whole penalised problem on a quadratic
// model of the log-likelihood. It keeps the searcher's maximum at the last point that it has reached.
func (s *searcher) scoreUp(ctx context.Context, plan ascent, start []float64) (summit, error) {
	grid := s.problem.inSingle(s.found.grid)
	here, err := s.footholdAt(ctx, plan, grid, start)
	if err != nil {
		return summit{}, err
	}
	squared := plan.space.loosened(plan.dependence)
	damping := 0.3
	var secants []newton.Secant
	limit := s.problem.opts.Search.MaxIterations
	for iteration := 1; ; iteration++ {
		penalised := squared
		if plan.absolute {
			const reweightings = 3
			for range reweightings {
				penalised = plan.space.rounded(plan.dependence, squared.laplace(here.point, here.information, plan.dependence))
				squared = penalised.squaredAt(here.point)
			}
		}
		curvature := here.curvature(secants)
		trial, expected, err := here.step(ctx, penalised, curvature, damping*plan.dependence)
		// The last steps, and the last value, are in double precision.
		goesOn := expected > max(plan.leastGain*plan.dependence, s.problem.leastSingleGain()) && iteration < limit
		if err == nil && !goesOn && grid.Single && plan.scope == allData {
			grid = s.found.grid
			here.logLikelihood, err = s.problem.valueOf(ctx, plan.space, allData, grid, here.point)
		}
		if err != nil {
			return summit{}, err
		}
		top := summit{here, curvature, squared, here.logLikelihood - squared.penaltyAt(here.point)}
		s.reach(plan, top, iteration)

		if !(expected > plan.leastGain*plan.dependence) {
			s.found.stop = search.Converged
			return top, nil
		}
		if iteration == limit {
			s.found.stop = search.IterationLimit
			return top, nil
		}
		next, err := s.footholdAt(ctx, plan, grid, trial)
		if err != nil && !errors.Is(err, errInfeasible) {
			return summit{}, err
		}
		gain := next.logLikelihood - penalised.penaltyAt(trial) - here.logLikelihood + penalised.penaltyAt(here.point)
		if secant, parabolic := here.secantTo(next); parabolic {
			secants = append(secants[max(len(secants)-remembered+1, 0):], secant)
		}
		switch {
		case err != nil || !(gain > 0):
			damping = 4*damping + 0.5
		case gain > expected/2:
			here, damping = next, damping/4
		default:
			here, damping = next, 2*damping+0.05
		}
	}
}

// reach records a round. Its values cannot be compared with those of another, since the penalty moves.
func (s *searcher) reach(plan ascent, top summit, iteration int) {
	round := Round{
		Stage: plan.stage, Iteration: iteration, Limit: s.problem.opts.Search.MaxIterations, Evaluations: s.found.evaluations,
		Sampled: plan.scope != allData, LogLikelihood: top.value, Values: top.space.values(top.point),
	}
	s.found.space, s.found.best = top.space, Round{}
	s.found.adaptation = &adaptation{plan.dependence, top.curvature}
	s.record(round)
}

func (s *space) penaltyAt(point []float64) float64 { return s.model.Penalty.Value(s.values(point)) }

// footholdAt takes the information from the scatter of the gradients of blocks, or of short pieces if blocks are few.
func (s *searcher) footholdAt(ctx context.Context, plan ascent, grid likelihood.Options, point []float64) (foothold, error) {
	p := s.problem
	at := maximum{space: plan.space, grid: grid, best: Round{Values: plan.space.values(point)}}
	s.found.evaluations++
	score, share, err := p.scoreAt(ctx, at, plan.scope, at.grid)
	if err != nil {
		return foothold{}, err
	}
	f := foothold{point: point, logLikelihood: score.Value, gradient: score.Gradient(), information: newton.Scatter(score.Slopes)}
	if plan.scope != largeSample && len(score.Slopes) < 2*len(point) {
		if f.information, err = p.varianceOfPieces(ctx, at); err == nil {
			f.information.ScaleSym(share, f.information)
		}
	}
	return f, err
}

// remembered is the number of secants that correct the information.
const remembered = 10

// secantTo also reports whether the log-likelihood is near a parabola on the way, by the trapezoid rule.
func (f foothold) secantTo(next foothold) (secant newton.Secant, parabolic bool) {
	const mostError = 0.1
	if next.point == nil {
		return secant, false
	}
	secant.Step = floats.SubTo(make([]float64, len(f.point)), next.point, f.point)
	secant.Drop = floats.SubTo(make([]float64, len(f.point)), f.gradient, next.gradient)
	bend := floats.Dot(secant.Step, secant.Drop)
	trapezoid := floats.Dot(secant.Step, f.gradient) - bend/2
	return secant, math.Abs(next.logLikelihood-f.logLikelihood-trapezoid) < mostError*bend
}

// curvature corrects the information by secants. The two differ by a factor of two or so where the
// HMM does not hold. The log-likelihood is not concave everywhere, so a share of the information always stays.
func (f foothold) curvature(secants []newton.Secant) *mat.SymDense {
	const keptShare = 0.25
	var kept, learnt mat.SymDense
	learnt.ScaleSym(1, f.information)
	for _, secant := range secants {
		secant.Update(&learnt)
	}
	kept.ScaleSym(keptShare, f.information)
	learnt.ScaleSym(1-keptShare, &learnt)
	learnt.AddSym(&learnt, &kept)
	return &learnt
}

// step maximises the quadratic model less a penalty, and returns the gain that it expects.
// Damping is a precision, in logarithms, that holds the step back.
func (f foothold) step(ctx context.Context, penalised *space, learnt *mat.SymDense, damping float64) (trial []float64, gain float64, err error) {
	const longest = 1.5 // in logarithms
	n := len(f.point)
	curvature := mat.DenseCopyOf(learnt)
	for k := range n {
		curvature.Set(k, k, curvature.At(k, k)+damping*math.Pow(penalised.logSpan(k), 2))
	}
	objective := penalised.penalised(f.parabola(curvature), 1)
	withCurvature := func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		scores, err := objective(ctx, batch)
		for i := range scores {
			if scores[i].Stiffness == nil {
				scores[i].Stiffness = slices.Collect(slices.Chunk(make([]float64, n*n), n))
			}
			for k, row := range scores[i].Stiffness {
				floats.Add(row, curvature.RawRowView(k))
			}
		}
		return scores, err
	}
	top, err := ascend(ctx, withCurvature, newton.New(f.point, ascentTolerance))
	if err != nil {
		return nil, 0, err
	}

	step := floats.SubTo(make([]float64, n), top.Best, f.point)
	share := 1.0
	for k, change := range step {
		share = min(share, longest/math.Abs(change*penalised.logSpan(k)))
	}
	trial = slices.Clone(top.Best)
	if share < 1 {
		floats.AddScaledTo(trial, f.point, share, step)
	}
	undamped, err := f.parabola(learnt)(ctx, search.Batch{Points: [][]float64{trial}})
	return trial, undamped[0].Value - penalised.penaltyAt(trial) + penalised.penaltyAt(f.point), err
}

// parabola is the rise of the log-likelihood from the foothold, if it has a constant curvature.
func (f foothold) parabola(curvature mat.Matrix) search.Objective {
	return func(_ context.Context, batch search.Batch) (scores []search.Score, err error) {
		n := len(f.point)
		for _, point := range batch.Points {
			step := floats.SubTo(make([]float64, n), point, f.point)
			var fall mat.VecDense
			fall.MulVec(curvature, mat.NewVecDense(n, step))
			gradient := floats.SubTo(make([]float64, n), f.gradient, fall.RawVector().Data)
			rise := (floats.Dot(f.gradient, step) + floats.Dot(gradient, step)) / 2
			scores = append(scores, search.Score{Value: rise, Feasible: true, Slopes: [][]float64{gradient}})
		}
		return scores, nil
	}
}
