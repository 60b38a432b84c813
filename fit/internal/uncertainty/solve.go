package uncertainty

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/search"
)

// MostRounds bounds the rounds of [Peak.Solve], and LeastCentres is the fewest replicas at the estimate in each.
const (
	MostRounds   = 8
	LeastCentres = 8
)

// ErrNoFixedPoint means that no truth was found whose replicas peak where the data do.
var ErrNoFixedPoint = errors.New("no parameters were found whose simulations fit as the data do")

// Solve carries a correction on to its fixed point, for a likelihood so far from
// the data's that their peak does not follow the truth one to one. It takes Newton's
// steps, with a Jacobian from replicas on either side of the estimate, until the
// replicas at the estimate peak where the data do within their noise.
// The nuisances stay where the rough correction put them.
func (p *Peak) Solve(ctx context.Context, replicas search.Objective, rough Correction, centres int) (Correction, error) {
	const significance = 0.05
	s := newSolver(p, replicas)
	c := Correction{Point: rough.Point, Adjusted: p, Share: slices.Clone(rough.Share), Replicas: rough.Replicas}
	if len(s.sought) == 0 {
		return rough, nil
	}
	limit := distuv.ChiSquared{K: float64(len(s.sought))}.Quantile(1 - significance)
	for round := range MostRounds {
		b, err := simulate(ctx, replicas, c.Point, s.nextBatch(), centres)
		if err != nil {
			return c, err
		}
		c.Variance = replicaVariance([][][][]float64{b.gradients})
		scatter := p.Centring.covariance(sandwich(s.response, p.regularised(c.Variance.Matrix)))
		s.scatter = s.inLogs(scatter)
		probes, err := s.measureJacobian(ctx, c.Point)
		if err != nil {
			return c, err
		}
		c.Replicas += centres + probes

		miss := minus(s.peakOf(b.mean, b.level), s.target)
		c.Point = s.stepFrom(c.Point, miss)
		// The first Jacobian is measured along axes that were only guessed. A miss holds the noise of two rounds.
		if round == 0 || !(floats.Dot(miss, times(inverse(s.scatter), miss))*float64(centres)/2 < limit) {
			continue
		}
		c.Follow = s.follow()
		c.Noise = sandwich(c.Follow, scatter)
		c.Noise.Scale(1/float64(centres), c.Noise)
		for _, k := range s.sought {
			c.Share[k] = 1
		}
		return c, nil
	}
	return c, ErrNoFixedPoint
}

// solver works in the logarithms of the coordinates that are sought.
type solver struct {
	peak     *Peak
	replicas search.Objective
	batches  int
	sought   []int
	response *mat.Dense
	// target is where the data peak.
	target []float64
	// scatter is the covariance of a replica's peak, and jacobian how its mean follows the truth.
	scatter, jacobian *mat.Dense
	// The Jacobian is a regression. These sum the products of each probe's rise, and of its step, with its step.
	rises, steps *mat.Dense
}

func newSolver(p *Peak, replicas search.Objective) *solver {
	s := &solver{peak: p, replicas: replicas, batches: roughRounds, response: p.response(p.Held, 0)}
	s.sought = slices.DeleteFunc(p.Free(), p.isNuisance)
	n := len(s.sought)
	if n == 0 {
		return s
	}
	gradient, level := p.Residual, 0.0
	if gradient == nil {
		gradient = p.Gradient
	}
	if p.Centring != nil {
		level = p.Centring.Level
	}
	s.target = s.peakOf(gradient, level)
	s.jacobian, s.rises, s.steps = identity(n), mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	return s
}

func (s *solver) nextBatch() int {
	s.batches++
	return s.batches
}

// peakOf is how far from the peak one step would take data that have a gradient and a level there.
func (s *solver) peakOf(gradient []float64, level float64) []float64 {
	step := times(s.response, gradient)
	if c := s.peak.Centring; c != nil {
		floats.AddScaled(step, level+floats.Dot(c.Slope, step), c.Direction)
	}
	return s.logsOf(step)
}

func (s *solver) logsOf(step []float64) (logs []float64) {
	for _, k := range s.sought {
		logs = append(logs, step[k]/s.peak.LogUnit[k])
	}
	return logs
}

func (s *solver) inLogs(covariance mat.Matrix) *mat.Dense {
	logs := identity(len(s.sought))
	logs.Apply(func(a, b int, _ float64) float64 {
		i, j := s.sought[a], s.sought[b]
		return covariance.At(i, j) / (s.peak.LogUnit[i] * s.peak.LogUnit[j])
	}, logs)
	return logs
}

// moved adds a multiple of some logarithms to a point, as far as the cube and the model allow.
func (s *solver) moved(point, logs []float64, multiple float64) []float64 {
	step := make([]float64, len(point))
	for a, k := range s.sought {
		step[k] = logs[a] * s.peak.LogUnit[k]
	}
	from := Peak{Point: point, Feasible: s.peak.Feasible}
	return from.Towards(step, multiple)
}

// measureJacobian probes each axis of the estimate's covariance, and returns the number of replicas.
func (s *solver) measureJacobian(ctx context.Context, point []float64) (int, error) {
	const (
		// A probe goes so many standard errors to either side, but no further than longest in logarithms.
		reach, longest = 4, 0.4
		// A shorter one is repeated, to stand as far out of the noise.
		mostRepeats = 4
	)
	n := len(s.sought)
	var eigen mat.EigenSym
	var axes mat.Dense
	if !eigen.Factorize(mat.NewSymDense(n, s.precision(0).RawMatrix().Data), true) {
		return 0, ErrNoFixedPoint
	}
	eigen.VectorsTo(&axes)
	batch := search.Batch{Seed: uint64(s.nextBatch()), WantSlopes: true}
	for a, precision := range eigen.RawValues() {
		axis, wanted := mat.Col(nil, a, &axes), reach/math.Sqrt(max(precision, ridge))
		length := min(wanted, longest)
		for range int(min(math.Round(wanted*wanted/(length*length)), mostRepeats)) {
			batch.Points = append(batch.Points, s.moved(point, axis, -length), s.moved(point, axis, length))
		}
	}
	scores, err := s.replicas(ctx, batch)
	if err != nil {
		return 0, err
	}
	for i := 0; i < len(scores); i += 2 {
		below, above := scores[i], scores[i+1]
		step := mat.NewVecDense(n, s.logsOf(minus(batch.Points[i+1], batch.Points[i])))
		rise := mat.NewVecDense(n, minus(s.peakOf(above.Gradient(), above.Value), s.peakOf(below.Gradient(), below.Value)))
		s.rises.RankOne(s.rises, 1, rise, step)
		s.steps.RankOne(s.steps, 1, step, step)
	}
	s.jacobian.Mul(s.rises, inverse(s.steps))
	return len(scores), nil
}

// precision is that of the estimate, with more in every direction.
func (s *solver) precision(more float64) *mat.Dense {
	precision := sandwich(s.jacobian.T(), inverse(s.scatter))
	for a := range s.sought {
		precision.Set(a, a, precision.At(a, a)+more)
	}
	return precision
}

// stepFrom is Levenberg and Marquardt's step against a miss. It forgets the probes as far as it leaves them behind.
func (s *solver) stepFrom(point, miss []float64) []float64 {
	// In logarithms, the longest step, and the distance over which the Jacobian holds.
	const longest, linear = 0.7, 0.3
	pull := times(s.jacobian.T(), times(inverse(s.scatter), miss))
	step := times(inverse(s.precision(1)), pull)
	for damping := 2.0; floats.Norm(step, 2) > longest; damping *= 2 {
		step = times(inverse(s.precision(damping)), pull)
	}
	kept := math.Exp(-floats.Dot(step, step) / (linear * linear))
	s.rises.Scale(kept, s.rises)
	s.steps.Scale(kept, s.steps)
	return s.moved(point, step, -1)
}

// follow is the inverse of the Jacobian, in the cube.
func (s *solver) follow() *mat.Dense {
	follow, logs := identity(len(s.peak.Point)), inverse(s.jacobian)
	for a, i := range s.sought {
		for b, j := range s.sought {
			follow.Set(i, j, logs.At(a, b)*s.peak.LogUnit[i]/s.peak.LogUnit[j])
		}
	}
	return follow
}

func identity(n int) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

// inverse takes a matrix in logarithms, and is finite even if that is singular.
func inverse(m *mat.Dense) *mat.Dense {
	const least = 1e-12
	n, _ := m.Dims()
	result := identity(n)
	result.Scale(least, result)
	result.Add(result, m)
	_ = result.Inverse(result) // its only error is a warning of the condition
	return result
}
