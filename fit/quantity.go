package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/search"
)

// quantity is a free parameter, or a derived one.
type quantity struct {
	// index is its place among the estimates.
	index  int
	at     func(point []float64) float64
	limits search.Bound
	// least is the value that the lower limit stands for, since a search in logarithms cannot reach 0.
	least float64
	// A derived quantity has a value, which takes those of all the parameters, and operands.
	value    func([]float64) float64
	operands []operand
}

// operand is a coordinate on which a derived quantity depends.
type operand struct {
	coordinate int
	// rises is true if the quantity rises with the coordinate, and false if it falls.
	rises bool
}

// freeQuantities lists the free parameters, in order.
func (s *space) freeQuantities() (all []quantity) {
	for k, i := range s.free {
		at := func(point []float64) float64 { return s.box[k].FromUnit(point[k]) }
		all = append(all, quantity{index: i, at: at, limits: s.box[k], least: s.least(k)})
	}
	return all
}

// least is the value that the lower bound of a coordinate stands for.
func (s *space) least(k int) float64 {
	p := s.parameters[s.free[k]]
	if (p.Bound == nil || p.Bound.Low == 0) && p.Check(0) == nil {
		return 0
	}
	return s.box[k].Low
}

// derivedQuantities leaves out those that depend on no free parameter.
func (s *space) derivedQuantities() (all []quantity) {
	for i, d := range s.model.Derived {
		if q := s.derive(d, len(s.parameters)+i); len(q.operands) > 0 {
			all = append(all, q)
		}
	}
	return all
}

func (s *space) derive(d demography.Derived, index int) quantity {
	q := quantity{index: index, value: d.Value}
	q.at = func(point []float64) float64 { return d.Value(s.values(point)) }
	centre := slices.Repeat([]float64{0.5}, len(s.free))
	atCentre := q.at(centre)
	for k := range centre {
		change := q.at(moved(centre, k, 0.25)) - atCentre
		if change != 0 {
			q.operands = append(q.operands, operand{k, change > 0})
		}
	}
	lowest, highest := s.corners(q, func(k int) (float64, float64) { return s.box[k].Low, s.box[k].High })
	q.limits = search.Between(q.value(lowest), q.value(highest))
	lowest, _ = s.corners(q, func(k int) (float64, float64) { return s.least(k), s.box[k].High })
	q.least = q.value(lowest)
	return q
}

// corners gives the values of the parameters at which a quantity is lowest and highest, within a range for each operand.
func (s *space) corners(q quantity, rangeOf func(coordinate int) (low, high float64)) (lowest, highest []float64) {
	lowest, highest = s.values(s.start()), s.values(s.start())
	for _, o := range q.operands {
		i := s.free[o.coordinate]
		lowest[i], highest[i] = rangeOf(o.coordinate)
		if !o.rises {
			lowest[i], highest[i] = highest[i], lowest[i]
		}
	}
	return lowest, highest
}

func (q quantity) atEach(points [][]float64) []float64 {
	values := make([]float64, len(points))
	for i, point := range points {
		values[i] = q.at(point)
	}
	return values
}

// standardError is the delta method.
func (q quantity) standardError(point []float64, covariance mat.Matrix) float64 {
	const step = 1e-8
	gradient := mat.NewVecDense(len(point), nil)
	for k := range point {
		inwards := math.Copysign(step, 0.5-point[k])
		gradient.SetVec(k, (q.at(moved(point, k, inwards))-q.at(point))/inwards)
	}
	return math.Sqrt(mat.Inner(gradient, covariance, gradient))
}
