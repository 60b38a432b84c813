// Package newton climbs to the nearest maximum of a log-likelihood by
// quasi-Newton steps within a trust region and the unit cube.
//
// It needs [search.Score.Slopes]. The scatter of those gradients estimates the
// curvature at each point (Fisher scoring), and BFGS updates from the last few
// steps correct that estimate where the model does not fit the data.
package newton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

// Lengths of the trust region, in the unit cube.
const (
	firstRadius   = 0.1
	longestRadius = 0.4
)

// Climber is one ascent. It implements search.Strategy.
type Climber struct {
	tolerance float64
	radius    float64
	point     []float64
	score     search.Score
	gradient  []float64
	curvature *mat.SymDense // of minus the score
	secants   []Secant

	trial    []float64 // nil once converged
	expected float64   // the gain that the curvature predicts for trial
	pace     float64
	stopped  bool
}

// New starts an ascent, which ends when a step is expected to gain less than
// tolerance. It ends at once if start is infeasible.
func New(start []float64, tolerance float64) *Climber {
	return &Climber{tolerance: tolerance, radius: firstRadius, point: start, trial: start}
}

// Next starts an ascent of a score much like c's, such as the next along a profile. It knows what c has learnt of the curvature.
func (c *Climber) Next(start []float64) *Climber {
	next := New(start, c.tolerance)
	next.secants = slices.Clone(c.secants)
	return next
}

// Point is the highest point so far.
func (c *Climber) Point() []float64 { return c.point }

// Score is the score of Point.
func (c *Climber) Score() search.Score { return c.score }

// Joins reports whether c has come so close to another ascent, as measured by
// the curvature at both, that the data cannot tell their points apart.
func (c *Climber) Joins(other *Climber) bool {
	const indistinct = 1
	if !scatters(c.score.Slopes) && min(len(c.secants), len(other.secants)) < len(c.point) && !c.Converged() {
		return false // the curvature is still a guess
	}
	apart := mat.NewVecDense(len(c.point), floats.SubTo(make([]float64, len(c.point)), c.point, other.point))
	return max(mat.Inner(apart, c.curvature, apart), mat.Inner(apart, other.curvature, apart)) < indistinct
}

// Approaches reports whether c is on the slope of a peak that another ascent has reached. It is a
// little below, and its value and gradient are those of a parabola with its top there.
func (c *Climber) Approaches(peak *Climber) bool {
	const furthestBelow, mostError = 8, 0.3
	behind := peak.score.Value - c.score.Value
	if c.Converged() || !peak.Converged() || peak.stopped || !scatters(c.score.Slopes) || behind > furthestBelow {
		return false
	}
	towards := floats.SubTo(make([]float64, len(c.point)), peak.point, c.point)
	rise := (floats.Dot(towards, c.gradient) + floats.Dot(towards, peak.gradient)) / 2
	return math.Abs(rise-behind) < mostError*behind && c.expected < 2*behind
}

// Curvature estimates that of minus the score at Point. It must not be changed.
func (c *Climber) Curvature() *mat.SymDense { return c.curvature }

// Converged reports whether the ascent has ended.
func (c *Climber) Converged() bool { return c.trial == nil }

// Pace is about the most that the ascent has lately expected to gain in a step.
func (c *Climber) Pace() float64 { return c.pace }

// Stop ends the ascent where it is.
func (c *Climber) Stop() { c.trial, c.stopped = nil, c.stopped || c.trial != nil }

// Stopped reports whether Stop ended the ascent before it reached the top.
func (c *Climber) Stopped() bool { return c.stopped }

// Ask returns the next point to try.
func (c *Climber) Ask() search.Batch {
	if c.Converged() {
		return search.Batch{}
	}
	return search.Batch{Points: [][]float64{c.trial}, WantSlopes: true}
}

// Tell moves to the point if it is higher, and plans the next step.
func (c *Climber) Tell(scores []search.Score) {
	score := scores[0]
	score.Feasible = score.Feasible && len(score.Slopes) > 0
	if c.score.Feasible {
		c.learn(score)
	}
	if score.Better(c.score) {
		c.point, c.score, c.gradient = c.trial, score, score.Gradient()
	}
	if !c.score.Feasible || len(c.point) == 0 {
		c.trial = nil
		return
	}
	c.curvature = estimateCurvature(c.score, c.secants)
	c.trial, c.expected = c.plan()
	const fading = 0.6
	c.pace = max(c.expected, fading*c.pace)
	if !(c.expected > c.tolerance) {
		c.trial = nil
	}
}

// learn compares a trial's score with what was expected of it.
func (c *Climber) learn(score search.Score) {
	step := floats.SubTo(make([]float64, len(c.point)), c.trial, c.point)
	length := floats.Norm(step, 2)
	switch achieved := (score.Value - c.score.Value) / c.expected; {
	case !score.Feasible || achieved < 0:
		c.radius = length / 3
	case achieved < 0.25:
		c.radius = length / 2
	case achieved > 0.6:
		c.radius = min(max(c.radius, 2.5*length), longestRadius)
	}
	if score.Better(c.score) {
		drop := floats.SubTo(make([]float64, len(step)), c.gradient, score.Gradient())
		c.secants = append(c.secants, Secant{step, drop})
		if len(c.secants) > remembered(score.Slopes) {
			c.secants = slices.Delete(c.secants, 0, 1)
		}
	}
}
