package modelcheck

import "math"

// Resolution is the relative difference that a class must be able to show, to count towards a [Misfit].
const Resolution = 0.05

// Misfit says how far a curve is from its simulations. With enough data a curve fails however small that is.
type Misfit struct {
	// Largest is observed over simulated, less 1, in the class where that is furthest from 0.
	Largest float64 `json:"largest"`
	// Class is that class, counted from 0.
	Class int `json:"class"`
	// Judged is the number of classes that were compared, and Share their share of the simulated values.
	Judged int     `json:"judged_classes"`
	Share  float64 `json:"judged_share"`
}

// Resolved reports whether chance alone would keep the observed count within [Resolution] of the simulated one.
func (c Class) Resolved() bool {
	// The band is itself an estimate, and can come out narrower than Poisson's.
	return max(c.High-c.Simulated, normal95*math.Sqrt(c.Simulated)) < Resolution*c.Simulated
}

func measureMisfit(classes []Class) *Misfit {
	var m Misfit
	_, all := totals(classes)
	for i, class := range classes {
		if !class.Resolved() {
			continue
		}
		if relative := class.Observed/class.Simulated - 1; math.Abs(relative) >= math.Abs(m.Largest) {
			m.Largest, m.Class = relative, i
		}
		m.Judged++
		m.Share += class.Simulated / all
	}
	if m.Judged == 0 {
		return nil
	}
	return &m
}
