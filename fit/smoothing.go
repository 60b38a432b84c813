package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/internal/uncertainty"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// The stages of the search of a model with absolute differences.
const (
	stageRough  = "rough fit"
	stageSmooth = "smoothing"
)

// An ascent ends on a gain below these, in the log-likelihood of independent sites.
const (
	sampleGain = 1
	roughGain  = 5
	smoothGain = 0.1
)

// finalGain is smoothGain at the default tolerance, and falls with a lower one.
func (p *problem) finalGain() float64 {
	return smoothGain * min(p.opts.Search.Tolerance/auto.DefaultSettings().Tolerance, 1)
}

// adaptation is how a penalty of absolute differences was fitted to the data.
type adaptation struct {
	// dependence is how many times the log-likelihood counts the same information.
	dependence float64
	// information is that of the log-likelihood alone, at the maximum.
	information *mat.SymDense
}

// adapts reports whether a model's penalty is one that the fit adapts to the data.
func adapts(model *demography.Model) bool {
	return slices.ContainsFunc(model.Penalty, func(d demography.Difference) bool { return d.Absolute })
}

// overcount guesses the dependence: pairs among n haplotypes grow as n squared, and what they tell about as n.
func (p *problem) overcount() float64 { return math.Sqrt(float64(len(p.data.Tracks))) }

// smooth first fits with squared differences, which shows where the epochs belong and how dependent
// the data are. It ends with absolute ones, which let a curve take a few large steps and keep it level between them.
func (s *searcher) smooth(ctx context.Context) error {
	p := s.problem
	top, err := s.climbSample(ctx, p.roughStarts())
	if err != nil {
		return err
	}
	top, err = s.adaptAndClimb(ctx, top, ascent{stage: stageRough, dependence: p.overcount(), leastGain: roughGain})
	if err != nil {
		return err
	}
	dependence, err := s.measureDependence(ctx, top)
	if err != nil {
		return err
	}
	_, err = s.adaptAndClimb(ctx, top, ascent{stage: stageSmooth, dependence: dependence, absolute: true, leastGain: p.finalGain()})
	return err
}

// refitSmooth keeps the squared differences and the epochs, so that its penalty does not depend on what it finds.
func (s *searcher) refitSmooth(ctx context.Context, simpler *Result) error {
	p := s.problem
	top, err := s.climbSample(ctx, p.space.roughStarts(simpler))
	if err != nil {
		return err
	}
	plan := ascent{stage: stageRough, scope: allData, space: p.space, dependence: p.overcount(), leastGain: p.finalGain()}
	_, err = s.scoreUp(ctx, plan, top.point)
	return err
}

// climbSample climbs on a sample from each start, and returns the highest.
func (s *searcher) climbSample(ctx context.Context, starts [][]float64) (best summit, err error) {
	p := s.problem
	plan := ascent{stage: stageRough, scope: largeSample, space: p.space, dependence: p.overcount(), leastGain: sampleGain}
	for _, start := range starts {
		top, err := s.scoreUp(ctx, plan, start)
		if err != nil && !errors.Is(err, errInfeasible) {
			return summit{}, err
		}
		if err == nil && (best.point == nil || top.value > best.value) {
			best = top
		}
	}
	if best.point == nil {
		return summit{}, search.ErrNoFeasiblePoint
	}
	return best, nil
}

// adaptAndClimb lays out the epochs for an earlier summit, and climbs from it on all the data.
func (s *searcher) adaptAndClimb(ctx context.Context, from summit, plan ascent) (top summit, err error) {
	p, history := s.problem, from.space.history(from.point)
	rough := demography.RoughFit{Params: from.space.values(from.point), CoalRates: func(population int, breaks []float64) []float64 {
		return ctmc.CoalRates(history, [2]int{population, population}, breaks)
	}}
	model, values := from.space.model.ForData(p.meanTimes, &rough)
	absolute := *model
	absolute.Penalty = p.space.model.Penalty
	plan.scope = allData
	plan.space, err = newSpace(&absolute, p.opts.Parameters, p.space.meanTime)
	if err != nil {
		return summit{}, err
	}
	plan.space.separations = p.space.separations
	plan.space = plan.space.inGenome(p.space.genome, nil)
	return s.scoreUp(ctx, plan, plan.space.point(values))
}

// roughStarts adds, for phase-free data, a model's own guess. Their spectrum shows only ratios of
// divergences, and so a climb from the usual start can take a late split for an early one with a recent pulse.
func (p *problem) roughStarts() [][]float64 {
	starts := p.space.roughStarts(nil)
	if _, guess := p.space.model.ForData(p.meanTimes, nil); guess != nil && p.spectrum != nil {
		starts = append(starts, p.space.point(guess))
	}
	return starts
}

// roughStarts has one start for a smooth model. With named events there may be several peaks,
// so it adds an early start and, with gene flow, those of [space.startsNear].
func (s *space) roughStarts(simpler *Result) [][]float64 {
	const earlier = 8
	if s.model.IsSmooth() {
		return [][]float64{s.start()}
	}
	if simpler != nil {
		return s.startsNear(simpler)
	}
	early := s.values(s.start())
	for _, i := range s.free {
		if s.parameters[i].Kind == demography.Time {
			early[i] /= earlier
		}
	}
	if !slices.ContainsFunc(s.free, s.isFlow) {
		return [][]float64{s.start(), s.point(early)}
	}
	return append(s.startsNear(&Result{}), s.start(), s.point(early))
}

// measureDependence compares the variance of the score with the information, along the directions that the data fix.
func (s *searcher) measureDependence(ctx context.Context, rough summit) (float64, error) {
	p := s.problem
	if p.fewRegions() {
		return p.overcount(), nil
	}
	at := maximum{space: rough.space, best: Round{Values: rough.space.values(rough.point)}}
	score, _, err := p.scoreAt(ctx, at, byRegion, p.inSingle(p.grid))
	if err != nil {
		return 0, err
	}
	covariance := rough.space.laplace(rough.point, rough.information, p.overcount())
	shape := termShape{rough.information, uncertainty.RegionVariance(score.Slopes).Matrix}
	return max(shape.dependence(covariance), 1), nil
}

// withPenalty changes each absolute difference of the model's penalty, and drops those that have no weight or an unused parameter.
func (s *space) withPenalty(change func(demography.Difference) demography.Difference) *space {
	model := *s.model
	model.Penalty = slices.DeleteFunc(slices.Clone(model.Penalty), func(d demography.Difference) bool {
		return d.Weight == 0 || slices.Contains(model.Unused, d.Parameters[0]) || slices.Contains(model.Unused, d.Parameters[1])
	})
	for i, d := range model.Penalty {
		if d.Absolute {
			model.Penalty[i] = change(d)
		}
	}
	changed := *s
	changed.model = &model
	return &changed
}

// loosened squares each absolute difference, with the same typical size.
func (s *space) loosened(dependence float64) *space {
	return s.withPenalty(func(d demography.Difference) demography.Difference {
		return demography.Difference{Parameters: d.Parameters, Weight: dependence * d.Weight * d.Weight / 2}
	})
}

// rounded scales each absolute difference, and rounds its kink by its own standard error. A
// step that the data cannot resolve is then spread over the epochs in which it may lie.
func (s *space) rounded(dependence float64, covariance mat.Matrix) *space {
	const leastWidth = 0.1 // of a typical difference
	return s.withPenalty(func(d demography.Difference) demography.Difference {
		contrast := mat.NewVecDense(len(s.free), nil)
		for side, sign := range []float64{1, -1} {
			if k := slices.Index(s.free, d.Parameters[side]); k >= 0 {
				contrast.SetVec(k, sign*s.logSpan(k))
			}
		}
		d.Width = math.Hypot(math.Sqrt(max(mat.Inner(contrast, covariance, contrast), 0)), leastWidth/d.Weight)
		d.Weight *= dependence
		return d
	})
}

// squaredAt turns each absolute difference into the square that has its slope at a point.
func (s *space) squaredAt(point []float64) *space {
	values := s.values(point)
	return s.withPenalty(func(d demography.Difference) demography.Difference {
		return demography.Difference{Parameters: d.Parameters, Weight: d.Weight / (2 * math.Hypot(d.LogRatio(values), d.Width))}
	})
}

// cubePrecision is that of an even spread over the unit cube. No coordinate is less certain than its bounds make it.
const cubePrecision = 12

// stiffness is the curvature of the penalty, and of the bounds.
func (s *space) stiffness(point []float64, dependence float64) *mat.Dense {
	_, hessian := s.penaltyDerivatives(point)
	// Smoothed sizes move together, so their bounds count once among them.
	sizes := slices.DeleteFunc(slices.Clone(s.free), func(i int) bool {
		return s.parameters[i].Kind != demography.CoalRate || !s.model.IsSmoothed(i)
	})
	for k, i := range s.free {
		precision := dependence * cubePrecision
		if slices.Contains(sizes, i) {
			precision /= float64(len(sizes))
		}
		hessian.Set(k, k, hessian.At(k, k)+precision)
	}
	return hessian
}

// laplace is the covariance that the information and a penalty of squares imply.
func (s *space) laplace(point []float64, information mat.Matrix, dependence float64) *mat.Dense {
	covariance := s.stiffness(point, dependence)
	covariance.Add(covariance, information)
	_ = covariance.Inverse(covariance) // its only error is a warning of the condition, which cubePrecision bounds
	covariance.Scale(dependence, covariance)
	return covariance
}
