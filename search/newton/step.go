package newton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// plan finds the best step of the quadratic model within the trust region and
// the cube. It walks towards that optimum; a coordinate that meets a wall stays
// there, and the others are solved again.
func (c *Climber) plan() (trial []float64, gain float64) {
	trial = slices.Clone(c.point)
	var free []int
	for i, x := range c.point {
		if pushedOut := x == 0 && c.gradient[i] <= 0 || x == 1 && c.gradient[i] >= 0; !pushedOut {
			free = append(free, i)
		}
	}
	for len(free) > 0 {
		target := c.solve(trial, free)
		share, blocked := 1.0, -1
		for k, i := range free {
			if wall := min(max(target[k], 0), 1); wall != target[k] {
				if reach := (wall - trial[i]) / (target[k] - trial[i]); reach <= share {
					share, blocked = reach, k
				}
			}
		}
		for k, i := range free {
			trial[i] = min(max(trial[i]+share*(target[k]-trial[i]), 0), 1)
		}
		if blocked < 0 {
			break
		}
		trial[free[blocked]] = math.Round(trial[free[blocked]])
		free = slices.Delete(free, blocked, blocked+1)
	}
	step := mat.NewVecDense(len(trial), floats.SubTo(make([]float64, len(trial)), trial, c.point))
	return trial, floats.Dot(c.gradient, step.RawVector().Data) - mat.Inner(step, c.curvature, step)/2
}

// solve returns the best values of the free coordinates, given the others in trial.
func (c *Climber) solve(trial []float64, free []int) []float64 {
	gradient := mat.NewVecDense(len(free), nil)
	for k, i := range free {
		slope := c.gradient[i]
		for j := range trial {
			if !slices.Contains(free, j) {
				slope -= c.curvature.At(i, j) * (trial[j] - c.point[j])
			}
		}
		gradient.SetVec(k, slope)
	}
	var curvature mat.SymDense
	curvature.SubsetSym(c.curvature, free)
	target := dampedStep(&curvature, gradient, c.radius)
	for k, i := range free {
		target[k] += c.point[i]
	}
	return target
}

// dampedStep solves (curvature + damping I) step = gradient, with about the
// least damping that keeps the step within radius.
func dampedStep(curvature *mat.SymDense, gradient *mat.VecDense, radius float64) []float64 {
	n := gradient.Len()
	step := mat.NewVecDense(n, nil)
	var eigen mat.EigenSym
	enough := mat.Norm(gradient, 2) / radius
	if !(enough > 0) || !eigen.Factorize(curvature, true) {
		return step.RawVector().Data
	}
	var axes mat.Dense
	var pull mat.VecDense
	eigen.VectorsTo(&axes)
	pull.MulVec(axes.T(), gradient)
	along := mat.NewVecDense(n, nil)
	for damping := enough * 0x1p-40; ; damping *= 1.25 {
		for i, value := range eigen.RawValues() {
			along.SetVec(i, pull.AtVec(i)/(max(value, 0)+damping))
		}
		if mat.Norm(along, 2) <= radius || !(damping < enough) {
			break
		}
	}
	step.MulVec(&axes, along)
	return step.RawVector().Data
}
