package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/search"
)

// quantity is a free parameter, or a derived one.
type quantity struct {
	name   string
	at     func(point []float64) float64
	limits search.Bound
	// reachesZero means that the lower limit only stands in for 0.
	reachesZero bool
}

// quantities lists the free parameters, in order, and then what derives from them.
func (s *space) quantities() (all []quantity) {
	for k, i := range s.free {
		p := s.parameters[i]
		at := func(point []float64) float64 { return s.box[k].FromUnit(point[k]) }
		all = append(all, quantity{p.Name, at, s.box[k], (p.Bound == nil || p.Bound.Low == 0) && p.Check(0) == nil})
	}
	for _, d := range s.model.Derived {
		at := func(point []float64) float64 { return d.Value(s.values(point)) }
		// The corners at which each coordinate does its least and its most.
		centre := slices.Repeat([]float64{0.5}, len(s.free))
		lowest, highest := make([]float64, len(centre)), make([]float64, len(centre))
		for k := range centre {
			if highest[k] = 1; at(moved(centre, k, 0.25)) < at(centre) {
				lowest[k], highest[k] = 1, 0
			}
		}
		if low, high := at(lowest), at(highest); low < high {
			all = append(all, quantity{d.Name, at, search.Bound{Low: low, High: high, Log: low > 0}, false})
		}
	}
	return all
}

// standardError is the delta method.
func (q quantity) standardError(point []float64, covariance mat.Matrix) float64 {
	const step = 1e-8
	slope := mat.NewVecDense(len(point), nil)
	for k := range point {
		inwards := math.Copysign(step, 0.5-point[k])
		slope.SetVec(k, (q.at(moved(point, k, inwards))-q.at(point))/inwards)
	}
	return math.Sqrt(mat.Inner(slope, covariance, slope))
}
