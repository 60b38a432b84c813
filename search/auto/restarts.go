package auto

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/newton"
)

// Lengths in the unit cube, where a parameter spans about ten factors of e.
const (
	// A peak with a standard error above wide may have rivals that a sample cannot see.
	wide = 0.015
	// A parameter is adrift if even with the others held it is less certain than this.
	adrift      = 0.05
	longestLeap = 0.06
)

const (
	// concurrency is the number of restarts that climb at one time.
	concurrency = 4
	// A restart has succeeded if it beats the leader by worthwhile. A peak that
	// is lower by more than that, but less than rivalry, is a rival.
	worthwhile, rivalry = 0.2, 15
	// Each rival shows that there are more peaks to find, and allows up to this many more failures, by the number of parameters.
	failuresPerRival = 4
)

// restarts is a race that keeps adding ascents, from leaps along the flat
// directions of its best peaks, until many in a row have gained nothing.
type restarts struct {
	*race
	// neutral is where a parameter that is adrift starts again.
	neutral []float64
	random  *rand.Rand
	// steps is how many more points may be scored before the last restart.
	steps    int
	record   float64
	failures int
}

func (r *restarts) Ask() search.Batch {
	leader := r.climbers[0].Score().Value
	if leader > r.record+worthwhile {
		r.record, r.failures = leader, 0
	}
	var peaks []*newton.Climber
	allowed := max(concurrency, len(r.neutral)-3) // more parameters hide more peaks
	for _, c := range r.climbers {
		if c.Converged() {
			peaks = append(peaks, c)
			if behind := leader - c.Score().Value; behind > worthwhile && behind < rivalry {
				allowed = min(allowed+min(failuresPerRival, (len(r.neutral)+1)/3), 2*len(r.neutral)+concurrency)
			}
		}
	}
	for len(peaks) > 0 && len(r.climbers) < len(peaks)+concurrency && r.failures < allowed && r.steps > 0 {
		from := peaks[min(r.random.IntN(3), r.random.IntN(3), len(peaks)-1)]
		boldness := 4 * math.Exp2(3*r.random.Float64())
		r.climbers = append(r.climbers, newton.New(r.leap(from, boldness), roughTolerance))
		r.failures++ // until it proves otherwise
	}
	batch := r.race.Ask()
	r.steps -= len(batch.Points)
	return batch
}

// isWide reports whether the data leave room for other peaks near this one.
func isWide(peak *newton.Climber) bool {
	return slices.ContainsFunc(axes(peak.Curvature()), func(a axis) bool { return a.spread > wide })
}

// leap is a random point about boldness standard errors away along each axis.
func (r *restarts) leap(from *newton.Climber, boldness float64) []float64 {
	point := slices.Clone(from.Point())
	for i, neutral := range r.neutral {
		if from.Curvature().At(i, i)*adrift*adrift < 1 {
			point[i] = neutral
		}
	}
	for _, axis := range axes(from.Curvature()) {
		floats.AddScaled(point, r.random.NormFloat64()*min(boldness*axis.spread, longestLeap), axis.direction)
	}
	return searchkit.Mapped(point, searchkit.Clamp)
}

// axis is a principal direction of a peak, and the standard error along it.
type axis struct {
	direction []float64
	spread    float64
}

func axes(curvature *mat.SymDense) (all []axis) {
	var eigen mat.EigenSym
	var vectors mat.Dense
	if eigen.Factorize(curvature, true) {
		eigen.VectorsTo(&vectors)
		for k, value := range eigen.RawValues() {
			all = append(all, axis{mat.Col(nil, k, &vectors), 1 / math.Sqrt(max(value, 0))})
		}
	}
	return all
}
