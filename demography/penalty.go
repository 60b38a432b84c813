package demography

import (
	"cmp"
	"fmt"
	"math"
)

// Penalty is a sum of weighted differences between the logarithms of parameters.
// Its methods take the values of all of a model's parameters.
type Penalty []Difference

// Difference penalises the difference between the logarithms of two parameters.
type Difference struct {
	// Parameters holds their indices.
	Parameters [2]int
	Weight     float64
	// Absolute takes the absolute value of the difference d in place of its square. A search
	// cannot follow a kink, so that is rounded: the value is sqrt(d² + Width²) - Width.
	//
	// A fit adapts such a difference to the data. It takes Weight to suit independent sites and
	// scales it for their dependence, and it sets Width to the uncertainty of d.
	Absolute bool
	// Width is 0.01 if it is 0.
	Width float64
}

func (d Difference) width() float64 { return cmp.Or(d.Width, 0.01) }

// LogRatio is the difference, given the values of all of a model's parameters.
func (d Difference) LogRatio(params []float64) float64 {
	return math.Log(params[d.Parameters[0]] / params[d.Parameters[1]])
}

// Check reports a weight that is out of range, or a parameter that is missing or has no logarithm.
func (p Penalty) Check(params []float64) error {
	for _, d := range p {
		if err := within("a weight of the penalty", d.Weight, 0, MaxRate); err != nil {
			return err
		}
		for _, i := range d.Parameters {
			if i < 0 || i >= len(params) || !(params[i] > 0) {
				return fmt.Errorf("the penalty needs a parameter with the index %d and a value above 0", i)
			}
		}
	}
	return nil
}

// Value is the penalty.
func (p Penalty) Value(params []float64) (total float64) {
	for _, d := range p {
		step := d.LogRatio(params)
		if d.Absolute {
			total += d.Weight * (math.Hypot(step, d.width()) - d.width())
		} else {
			total += d.Weight * step * step
		}
	}
	return total
}

// LogDerivatives are the exact derivatives in the logarithms of the parameters.
func (p Penalty) LogDerivatives(params []float64) (gradient []float64, hessian [][]float64) {
	gradient = make([]float64, len(params))
	for range params {
		hessian = append(hessian, make([]float64, len(params)))
	}
	for _, d := range p {
		step := d.LogRatio(params)
		first, second := 2*d.Weight*step, 2*d.Weight
		if d.Absolute {
			length := math.Hypot(step, d.width())
			first = d.Weight * step / length
			second = d.Weight * d.width() * d.width() / (length * length * length)
		}
		a, b := d.Parameters[0], d.Parameters[1]
		gradient[a] += first
		gradient[b] -= first
		hessian[a][a] += second
		hessian[b][b] += second
		hessian[a][b] -= second
		hessian[b][a] -= second
	}
	return gradient, hessian
}
