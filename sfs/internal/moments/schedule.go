package moments

import (
	"math"
	"slices"
)

// leg is a part of an epoch that one Chebyshev series spans. With G the equations' matrix for
// the whole epoch, exp(share G) is the sum of weights[k] T_k(I + G/radius).
type leg struct {
	weights []float64
	repeats int
}

// schedule cuts an epoch into legs.
type schedule struct {
	// radius is half a bound on the size of G's eigenvalues.
	radius float64
	legs   []leg
	// steps counts the products with G.
	steps int
}

const (
	// leastRadius gives an epoch without duration a series, and so a slope in its duration.
	leastRadius = 1e-6
	// calmJumps is the most migrations and mutations that any state may expect in the first leg. They make G
	// far from symmetric, so that the terms of a series can grow, by up to exp(growthPerJump * jumps), before they cancel.
	calmJumps     = 8
	growthPerJump = 0.42
	// tolerance is the size of the first term that is left out.
	tolerance = 1e-16
)

// newSchedule fails if it would need over so many steps.
func newSchedule(s *space, amounts *rates, mostSteps int) (plan schedule, ok bool) {
	var jumps float64
	plan.radius, jumps = s.bounds(amounts)
	if plan.radius > float64(mostSteps)*float64(mostSteps)/50 { // a series has over sqrt(50 radius) terms
		return plan, false
	}
	add := func(share float64, repeats int) {
		weights := chebyshevWeights(share*plan.radius, growthPerJump*min(share*jumps, calmJumps))
		plan.legs = append(plan.legs, leg{weights, repeats})
		plan.steps += repeats * (len(weights) - 1)
	}
	switch {
	case jumps <= calmJumps:
		add(1, 1)
	case amounts.circulates():
		// Complex eigenvalues make even rounding errors grow, so every leg must be short.
		repeats := math.Ceil(jumps / calmJumps)
		add(1/repeats, int(repeats))
	default:
		// What would grow dies out in the first legs, so the later ones can be ever longer.
		for done, next := 0.0, calmJumps/jumps; done < 1; done, next = next, min(3*next, 1) {
			add(next-done, 1)
		}
	}
	return plan, plan.steps <= mostSteps
}

// bounds gives a schedule's radius, and the most jumps that any state expects. G is triangular
// but for migration, so only that widens Gershgorin's discs.
func (s *space) bounds(amounts *rates) (radius, jumps float64) {
	radius = leastRadius
	// Every rate rises with the number of lineages.
	for x := s.levels[len(s.levels)-2]; x < len(s.states); x++ {
		var mutating, coalescing, migrating float64
		for _, m := range s.movesFrom(x) {
			switch amount := m.ways * amounts[m.kind]; {
			case m.kind == mutation:
				mutating += amount
			case int(m.kind) < firstMigration:
				coalescing += amount
			default:
				migrating += amount
			}
		}
		radius = max(radius, (mutating+coalescing)/2+migrating)
		jumps = max(jumps, mutating+migrating)
	}
	return radius, jumps
}

// chebyshevWeights expands exp(z (x - 1)): weight k is 2 exp(-z) I_k(z), and half that for k = 0.
// It keeps enough of them for a matrix under which the sizes of the terms sum to exp(growth).
func chebyshevWeights(z, growth float64) []float64 {
	// The ratios of successive Bessel functions are stable downwards, from any start that is far enough out.
	weights := make([]float64, 30+int(14*math.Sqrt(z)))
	ratio := 0.0
	for k := len(weights) - 1; k > 0; k-- {
		ratio = z / (float64(2*k) + z*ratio)
		weights[k] = ratio
	}
	weights[0] = 2
	for k := 1; k < len(weights); k++ {
		weights[k] *= weights[k-1]
	}
	weights[0] = 1
	total := 0.0
	for _, weight := range slices.Backward(weights) {
		total += weight
	}
	// Term k grows like the k-th power of the summed axes of an ellipse round the eigenvalues.
	axis := 1 + growth/z
	perTerm, size := axis+math.Sqrt(axis*axis-1), 1.0
	for k := range weights {
		weights[k] /= total
		// In a short leg the error must be small beside the change, which is of the order of z.
		if k > 1 && weights[k]*size < tolerance*min(z, 1) {
			return weights[:k]
		}
		size *= perTerm
	}
	return weights
}
