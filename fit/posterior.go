package fit

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/internal/uncertainty"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/smc"
)

// MostDraws limits [Options.Posterior].
const MostDraws = 100_000

// Posterior holds draws from the priors times the likelihood, which is adjusted by the sandwich and moved by the correction.
type Posterior struct {
	// Draws has a row for each draw, in random order, and a column for each of the result's Estimates.
	Draws [][]float64
	// Priors holds that of each free parameter, by name.
	Priors map[string]demography.Prior
	// EffectiveSize is the number of independent draws that would be as good, for the parameter that mixes worst.
	EffectiveSize float64
	// Evaluations counts the points that the sampler scored.
	Evaluations int
}

// LeastEffectiveSize is half of the draws, or as many as fix the ends of a 95% range.
func (p *Posterior) LeastEffectiveSize() float64 { return min(float64(len(p.Draws))/2, 400) }

// Enough reports whether the draws have their [Posterior.LeastEffectiveSize].
func (p *Posterior) Enough() bool { return p.EffectiveSize >= p.LeastEffectiveSize() }

// posterior is the density that is sampled. Its points lie in the cube of the priors' support, and are corrected values.
type posterior struct {
	// fitted is the space of the fit, and sampled that of the priors.
	fitted, sampled *space
	priors          []demography.Prior
	// peak and estimate are points of the fitted space, before and after the correction.
	peak, estimate []float64
	adjustment     uncertainty.Adjustment
	// mixedAhead and cleanBehind are those of the intervals.
	mixedAhead, cleanBehind float64
	// flow is that of the estimate.
	flow float64
}

func (p *problem) drawPosterior(ctx context.Context, pk peak, c correction, found intervals) (*Posterior, error) {
	if p.opts.Posterior == 0 {
		return nil, nil
	}
	p.announce(pk.mle, StagePosterior, 0, 0)
	d := posterior{fitted: pk.mle.space, peak: pk.shape.Point, estimate: c.point}
	d.mixedAhead, d.cleanBehind, d.flow = found.mixedAhead, found.cleanBehind, sharedByFlow(c.history)
	d.sampled, d.priors = d.fitted.underPriors(c.point)
	covariance := found.withAllowances(d.fitted, c)
	d.adjustment = pk.shape.Adjust(covariance, c.usualInflation())
	if !p.opts.Uncorrected { // the correction also took the step that the search had left
		d.peak = pk.shape.Converged(p.thresholds.damping.Value * p.overcount())
	}
	objective, err := p.logPosterior(ctx, d, pk.mle.grid)
	if err != nil {
		return nil, err
	}
	start, peaks := d.guesses(found, covariance)
	sampler, err := smc.New(start, peaks, p.opts.Posterior, p.opts.Seed)
	if err != nil {
		return nil, err
	}
	observe := func(progress search.Progress) {
		soFar := pk.mle
		soFar.evaluations += progress.Evaluations
		p.announce(soFar, StagePosterior, progress.Iteration, 0)
	}
	last, err := search.Maximize(ctx, sampler, objective, search.Options{Seed: p.opts.Seed, Observe: observe})
	if errors.Is(err, search.ErrNoFeasiblePoint) {
		return nil, errors.New("the priors hold no history that the model allows")
	} else if err != nil {
		return nil, err
	}
	points, size := sampler.Draws()
	return &Posterior{Draws: d.rows(points, p.opts.Seed), Priors: d.namedPriors(), EffectiveSize: size, Evaluations: last.Evaluations}, nil
}

// logPosterior scores the points of a posterior.
func (p *problem) logPosterior(ctx context.Context, d posterior, grid likelihood.Options) (search.Objective, error) {
	// An error of so much in the log-likelihood changes no draw's weight by more than a tenth.
	const tolerance = 0.3
	if p.leastSingleGain() < tolerance {
		grid = p.inSingle(grid)
	}
	// This space reaches the peak, and each point of the priors' support before the correction.
	wide := *d.fitted
	wide.box = slices.Clone(wide.box)
	for k, own := range d.fitted.box {
		bias := own.FromUnit(d.peak[k]) / own.FromUnit(d.estimate[k])
		wide.box[k].Low, wide.box[k].High = min(own.Low, bias*d.sampled.box[k].Low), max(own.High, bias*d.sampled.box[k].High)
	}
	logLikelihood, err := p.objectiveOn(&wide, allData, grid)
	if err != nil {
		return nil, err
	}
	top, err := valueAt(ctx, logLikelihood, carry(d.peak, d.fitted, &wide))
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		steps, uncorrected := make([][]float64, len(batch.Points)), search.Batch{}
		for i, point := range batch.Points {
			steps[i] = carry(point, d.sampled, d.fitted)
			floats.Sub(steps[i], d.estimate)
			uncorrected.Points = append(uncorrected.Points, carry(floats.AddTo(make([]float64, len(point)), d.peak, steps[i]), d.fitted, &wide))
		}
		scores, err := logLikelihood(ctx, uncorrected)
		if err != nil {
			return nil, err
		}
		for i, point := range batch.Points {
			if scores[i].Feasible {
				scores[i] = d.density(point, steps[i], scores[i].Value-top)
			}
		}
		return scores, nil
	}, nil
}

// density scores a point, given its step from the estimate and how far the log-likelihood rises over that step from the peak.
func (d posterior) density(point, step []float64, rise float64) search.Score {
	values := d.sampled.values(point)
	history, err := d.sampled.model.Resolve(values)
	if err != nil {
		return search.Score{}
	}
	// Gene flow gets no credit for what the likelihood's own errors may give it.
	if d.mixedAhead > 0 && isMixed(history) {
		rise -= d.mixedAhead
	}
	if d.cleanBehind > 0 && d.flow > 0 { // the log-likelihood falls to a clean split as a parabola
		lacking := max(1-sharedByFlow(history)/d.flow, 0)
		rise += d.cleanBehind * lacking * lacking
	}
	score := search.Score{Feasible: true, Value: rise * d.adjustment.Scale(step)}
	for k, prior := range d.priors {
		score.Value += prior.LogDensity(values[d.sampled.free[k]])
	}
	return score
}

// carry gives the same values in a space with another box, even if they lie outside either cube.
func carry(point []float64, from, to *space) []float64 {
	carried := make([]float64, len(point))
	for k, unit := range point {
		carried[k] = (math.Log(from.box[k].Low/to.box[k].Low) + unit*from.logSpan(k)) / to.logSpan(k)
	}
	return carried
}

// guesses starts the sampler from the peak's own shape where that is a parabola within the priors,
// as a penalty makes it. Otherwise the start spans each parameter's interval, and so any ridge.
func (d posterior) guesses(found intervals, ofEstimate mat.Matrix) (start smc.Guess, peaks []smc.Guess) {
	// A guess is no wider than a uniform distribution on the unit interval, nor than a factor e.
	const evenPrecision = 12
	n := len(d.priors)
	precisions, stretch := make([]float64, n), make([]float64, n)
	for k := range n {
		stretch[k] = d.fitted.logSpan(k) / d.sampled.logSpan(k)
		precisions[k] = evenPrecision*stretch[k]*stretch[k] + math.Pow(d.fitted.logSpan(k), 2)
	}
	covariance := uncertainty.Tied(ofEstimate, precisions)
	for k := range n {
		for j := range k + 1 {
			covariance.SetSym(k, j, covariance.At(k, j)*stretch[k]*stretch[j])
		}
	}
	inside := func(point []float64) []float64 { return d.sampled.point(d.fitted.values(point)) }
	for _, point := range append([][]float64{d.estimate}, found.rivals...) {
		peaks = append(peaks, smc.Guess{Centre: inside(point), Covariance: covariance})
	}

	centre, variances, isParabola := make([]float64, n), make([]float64, n), len(found.allowed) == 0
	for k, i := range d.sampled.free {
		e, support := found.estimates[i], d.sampled.box[k]
		low, high := support.ToUnit(e.Interval.Low), support.ToUnit(e.Interval.High)
		if e.Interval.OpenBelow || high == 1 && low == 1 {
			low = 0
		}
		if e.Interval.OpenAbove || high == 0 {
			high = 1
		}
		isParabola = isParabola && (e.Kind == demography.OfGenome || low > 0 && high < 1)
		centre[k], variances[k] = (low+high)/2, max((high-low)*(high-low)/8, covariance.At(k, k))
	}
	if isParabola || len(d.fitted.model.Penalty) > 0 {
		return peaks[0], peaks
	}
	return smc.Guess{Centre: centre, Covariance: mat.NewDiagDense(n, variances)}, peaks
}

// rows gives every estimate at each point. A smooth model's separation times also get their error of placement.
func (d posterior) rows(points [][]float64, seed uint64) [][]float64 {
	s, random := d.sampled, rand.New(rand.NewPCG(seed, 4))
	rows := make([][]float64, len(points))
	for i, point := range points {
		values := s.values(point)
		history, placement := s.model.Build(values), 1.0
		if s.model.IsSmooth() {
			placement = math.Exp(random.NormFloat64() * placementError(history.Genome))
		}
		rows[i] = slices.Clone(values)
		for _, derived := range s.model.Derived {
			rows[i] = append(rows[i], derived.Value(values))
		}
		for _, q := range s.ofHistory() {
			value := q.in(history)
			if q.Kind == demography.Time {
				value *= placement
			}
			rows[i] = append(rows[i], value)
		}
	}
	return rows
}

func (d posterior) namedPriors() map[string]demography.Prior {
	named := map[string]demography.Prior{}
	for k, i := range d.sampled.free {
		if d.sampled.parameters[i].Kind != demography.OfGenome {
			named[d.sampled.name(k)] = d.priors[k]
		}
	}
	return named
}
