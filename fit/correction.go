package fit

import (
	"context"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/internal/uncertainty"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/search"
)

// correction is a maximum moved against its bias, and its covariances in the unit cube.
type correction struct {
	point     []float64
	estimates []Estimate
	// history is that at point, and truth the same as it is simulated.
	history, truth demography.Demography
	replicas       int

	// sampling is the Godambe covariance of point. Noise is what the simulations
	// add to it, or nil if there was no correction.
	sampling, noise *mat.Dense
	// follow turns a move of the peak into one of point. It is nil unless the data have drawn phase.
	follow *mat.Dense
	// inflation holds, for each coordinate, the ratio of the MLE's Godambe
	// variance to the inverse information. Dependence adds no information, so none is below 1.
	inflation []float64
	// weak marks the coordinates along which the peak is no parabola.
	weak []bool
	// weakInflation is the greatest of a weak coordinate. It holds far from the peak, where they all move together.
	// Among nine epochs the greatest was 1.8 times the median, so more than twice that is taken for a badly measured curvature.
	weakInflation float64
	// df is the degrees of freedom of the variance of the score.
	df      int
	applied applied
}

// correct does all that needs replicas: the correction, and the variance of the
// score where the data are too short to show it.
func (p *problem) correct(ctx context.Context, pk peak) (correction, error) {
	var c correction
	moved := uncertainty.Correction{Point: pk.shape.Point, Adjusted: pk.shape}
	if !p.opts.Uncorrected || p.fewRegions() {
		size, budgeted := p.batchSize(pk.mle)
		if budgeted {
			c.applied = c.applied.with(p.thresholds.replicaEvents)
		}
		var err error
		moved, err = p.simulate(ctx, pk, size)
		if err != nil {
			return correction{}, err
		}
	}
	variance := pk.variance
	if p.fewRegions() {
		variance = moved.Variance
		c.applied = c.applied.with(p.thresholds.leastRegions)
	}

	space := pk.mle.space
	c.point, c.replicas = moved.Point, moved.Replicas
	c.history, c.truth = space.history(c.point), space.truth(c.point)
	c.sampling, c.noise = moved.Covariance(variance.Matrix), moved.Noise
	c.df, c.follow = variance.DF, moved.Follow
	c.inflation = pk.shape.Inflation(variance.Matrix, p.thresholds.damping.Value*p.overcount())
	c.weak, c.weakInflation = p.weakCoordinates(pk, c.sampling), c.usualInflation()
	for k, i := range space.free {
		if c.weak[k] && space.parameters[i].Kind != demography.OfGenome {
			c.weakInflation = max(c.weakInflation, min(c.inflation[k], 2*c.usualInflation()))
		}
	}

	c.estimates = estimatesAt(pk.mle)
	for _, q := range slices.Concat(space.freeQuantities(), space.derivedQuantities(), space.historyQuantities()) {
		c.estimates[q.index].Value = q.at(c.point)
	}
	for k, share := range moved.Share {
		const nearlyAll = 0.8
		e := &c.estimates[space.free[k]]
		switch {
		case share == 0:
			e.Correction = NotCorrected
		case share < nearlyAll:
			e.Correction = PartlyCorrected
			c.applied = c.applied.with(p.thresholds.damping)
		case onBound(c.point[k]):
			e.Correction = PartlyCorrected
		default:
			e.Correction = FullyCorrected
		}
	}
	return c, nil
}

// covariance is that of the corrected point, with the noise of the simulations.
func (c correction) covariance() *mat.Dense {
	total := mat.DenseCopyOf(c.sampling)
	if c.noise != nil {
		total.Add(total, c.noise)
	}
	return total
}

// errorUnder gives the greatest standard error that a quantity has at the corrected point, under some covariances.
func (c correction) errorUnder(covariances ...mat.Matrix) func(quantity) float64 {
	return func(q quantity) (greatest float64) {
		for _, covariance := range covariances {
			greatest = max(greatest, q.standardError(c.point, covariance))
		}
		return greatest
	}
}

// apply moves a point near the peak as the correction moved the peak, and
// stretches its distance to allow for the correction's noise. A coordinate on a
// bound stays there.
func (c correction) apply(shape *uncertainty.Peak, point []float64) []float64 {
	if c.noise == nil {
		return point
	}
	step := floats.SubTo(make([]float64, len(point)), point, shape.Point)
	if c.follow != nil {
		moved := mat.NewVecDense(len(step), step)
		moved.MulVec(c.follow, moved)
	}
	for k := range step {
		if onBound(point[k]) {
			step[k] = 2 * (point[k] - shape.Point[k]) // well past the bound, so that it ends exactly on it
			continue
		}
		stretch := math.Sqrt(1 + min(c.noise.At(k, k)/c.sampling.At(k, k), 1))
		reach := criticalRoot * math.Sqrt(c.sampling.At(k, k)) // the noise is no greater for a point that lies far off
		step[k] += (stretch-1)*min(max(step[k], -reach), reach) + c.point[k] - shape.Point[k]
	}
	return shape.Towards(step, 1)
}

// simulate scores the rounds of a correction, or three batches if they are only to show a variance. Drawn phase takes more.
func (p *problem) simulate(ctx context.Context, pk peak, size int) (uncertainty.Correction, error) {
	rounds := p.correctionRounds(pk, size)
	total := rounds.Total()
	if p.opts.Uncorrected {
		total = 3 * size
	}
	p.announce(pk.mle, StageCorrection, 0, total)
	space, point := pk.mle.space, pk.shape.Point
	if pk.shape.Centring != nil {
		space, point = space.tilted(), withTilt(point, 0)
	}
	query, err := space.query(point, true)
	if err != nil {
		return uncertainty.Correction{}, err
	}
	layout := p.regions().layout
	if p.spectrum != nil {
		layout = layout.WithSpectrum(p.spectrum.Term)
	}
	scorer, err := p.opts.Backend.Replicator(layout, query, p.inSingle(pk.mle.grid))
	if err != nil {
		return uncertainty.Correction{}, err
	}
	defer Release(scorer)
	objective := p.opts.Remember(p.replicaScores(space, scorer, rounds.FirstOneIn))
	if pk.shape.Centring != nil {
		objective = p.withLevels(objective)
	}
	done := 0
	replicas := func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		p.announce(pk.mle, StageCorrection, done, total)
		done += len(batch.Points)
		return objective(ctx, batch)
	}
	if p.opts.Uncorrected {
		variance, err := pk.shape.ReplicaVariance(ctx, replicas, total)
		return uncertainty.Correction{Point: pk.shape.Point, Adjusted: pk.shape, Variance: variance}, err
	}
	moved, err := pk.shape.Correct(ctx, replicas, rounds, p.overcount(), p.thresholds.damping.Value)
	if err != nil || !p.hasDrawnPhase() {
		return moved, err
	}
	total = 0 // it is not known how many more it will take
	return p.toFixedPoint(ctx, pk, replicas, moved, size)
}

// correctionRounds has one, one and two batches. Data so large that a part of one replica gets
// near have that part, and then one replica twice. Their intervals are 6% wider for it.
func (p *problem) correctionRounds(pk peak, size int) uncertainty.Rounds {
	const nearEnough = 0.025 // the standard error, in logarithms, that the first round may then have
	whole := uncertainty.Rounds{Replicas: [...]int{size, size, 2 * size}, FirstOneIn: 1}
	if size > 1 || p.opts.Replicas > 0 || p.regions().count < p.thresholds.mostRegions.count()/2 {
		return whole
	}
	covariance, oneIn := pk.shape.Covariance(pk.variance.Matrix), float64(mostThinning)
	for _, k := range pk.shape.Free() {
		allowed := nearEnough * pk.shape.LogUnit[k]
		oneIn = min(oneIn, allowed*allowed/covariance.At(k, k))
	}
	if !(oneIn >= 2) {
		return whole
	}
	return uncertainty.Rounds{Replicas: [...]int{1, 1, 1}, FirstOneIn: int(oneIn)}
}

// replicaScores simulates a replica at each point that it is given, and returns the gradients of its regions.
func (p *problem) replicaScores(s *space, scorer replica.Scorer, firstOneIn int) search.Objective {
	places := p.regions().places
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		var request replica.Request
		if batch.Seed == 0 {
			request.OneIn = firstOneIn
		}
		requests := make([]replica.Request, len(batch.Points))
		for i, point := range batch.Points {
			request.Truth, request.Seed = s.truth(point), sim.Seed(sim.Seed(p.opts.Seed, int(batch.Seed)), i)
			requests[i] = request
		}
		results, err := scorer.Score(ctx, requests)
		if err != nil {
			return nil, err
		}
		sum := composite{components: []component{{groups: places, share: p.regions().shareIn(request)}}, share: 1}
		scores := make([]search.Score, len(results))
		for i := range results {
			sums, err := results[i].Sums(likelihood.Groups{Of: places.of, Count: places.count})
			if err != nil {
				return nil, err
			}
			scores[i] = sum.score([]likelihood.Sums{sums}, len(s.free))
		}
		return scores, nil
	}
}

// truthDigits is the precision of the values that are simulated from.
const truthDigits = 5

// truth is the history to simulate for a feasible point. Processors differ in the
// last digits of a fit, and a simulator turns any difference into another random
// draw, so the free parameters are rounded, unless that leaves the model.
func (s *space) truth(point []float64) demography.Demography {
	values := s.values(point)
	for _, i := range s.free {
		values[i] = toDigits(values[i], truthDigits)
	}
	history, err := s.model.Resolve(values)
	if err != nil {
		history = s.history(point)
	}
	history.Genome = withoutTraces(history.Genome)
	return history
}

func toDigits(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // it was just written
	return rounded
}

// batchSize is a quarter of the number of replicas. Small data get many, since
// they are cheap, and since their replicas must also estimate a variance.
func (p *problem) batchSize(mle maximum) (size int, budgeted bool) {
	largest := p.thresholds.largestBatch.count()
	if p.opts.Replicas > 0 {
		return (p.opts.Replicas + 3) / 4, false
	}
	// Simulation follows recombinations, where there are more of those than mutations.
	events := float64(p.data.Counts().Different) * replica.MaskedWork(p.data) * max(mle.space.model.Build(mle.best.Values).RecombRate, 1)
	size = min(int(math.Round(p.thresholds.replicaEvents.Value/events)), largest)
	if p.fewRegions() {
		size = max(size, p.thresholds.leastRegionDraws.count()/p.regions().count)
	}
	if p.data.HoldsTriples() { // for a quarter more time, their intervals are 6% narrower
		size = max(size, 2)
	}
	return max(size, 1), size < largest
}
