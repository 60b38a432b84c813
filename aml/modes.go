package aml

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// mode is the runs that ended at one place.
type mode struct {
	runs []*chain
	// x is their mean, and spread their standard deviation.
	x, spread []float64
	// sample is simulated at x.
	sample        *mat.Dense
	logLikelihood float64
}

// groupRuns joins the runs that agree within a standard error. Runs that did
// not converge count only if none did.
func groupRuns(runs []*chain) (modes []*mode) {
	if converged := slices.DeleteFunc(slices.Clone(runs), func(c *chain) bool { return !c.converged }); len(converged) > 0 {
		runs = converged
	}
	for _, run := range runs {
		i := slices.IndexFunc(modes, func(m *mode) bool { return m.includes(run.x) })
		if i < 0 {
			i, modes = len(modes), append(modes, &mode{})
		}
		modes[i].add(run)
	}
	for _, m := range modes {
		m.snapToWalls()
	}
	return modes
}

func (m *mode) includes(point []float64) bool {
	// Thinned runs scatter more, and agree within half of a thinned data set's error.
	tolerance := max(1, math.Sqrt(float64(m.runs[0].thinning))/2)
	for i, unit := range point {
		if math.Abs(unit-m.x[i]) > tolerance*m.standardError(i) {
			return false
		}
	}
	return true
}

func (m *mode) add(run *chain) {
	m.runs = append(m.runs, run)
	ends := mat.NewDense(len(m.runs), run.p, nil)
	for i, c := range m.runs {
		ends.SetRow(i, c.x)
	}
	m.x, m.spread = moments(ends)
}

// snapToWalls undoes the effect of averaging on an estimate that lies on a
// wall, where noise can only push inwards.
func (m *mode) snapToWalls() {
	for i, unit := range m.x {
		if wall := math.Round(unit); math.Abs(unit-wall) < min(0.1*m.standardError(i), 0.02) {
			m.x[i] = wall
		}
	}
}

// standardError is that of one coordinate, in the cube.
func (m *mode) standardError(i int) float64 {
	variance := 0.0
	for _, c := range m.runs {
		variance += c.covariance.At(i, i)
	}
	return math.Sqrt(variance / float64(len(m.runs)))
}

// rank simulates at each mode and puts the likeliest first.
func (c *chain) rank(modes []*mode) {
	points := make([][]float64, len(modes))
	for i, m := range modes {
		points[i] = m.x
	}
	samples := c.simulateEach(points, c.budget/len(modes))
	logLikelihoods := make([]float64, len(modes))
	if modes[0].runs[0].isLocal() {
		logLikelihoods = density{kernel: Gaussian, observed: c.observed}.logLikelihoods(samples...)
	} else {
		for i, sample := range samples {
			logLikelihoods[i] = gaussianLogDensity(sample, c.observed)
		}
	}
	for i, m := range modes {
		m.sample, m.logLikelihood = samples[i], logLikelihoods[i]
	}
	slices.SortStableFunc(modes, func(a, b *mode) int { return cmp.Compare(b.logLikelihood, a.logLikelihood) })
}

func gaussianLogDensity(sample *mat.Dense, observed []float64) float64 {
	w := newWhitener(sample)
	residual := w.residual(observed)
	return -(dot(residual, residual) + w.logDeterminant + float64(w.rank)*math.Log(2*math.Pi)) / 2
}

// asUnusual counts the simulations that lie at least as far from their mean as
// the observed summaries do. One half of the sample sets the distance for the other.
func asUnusual(sample *mat.Dense, observed []float64) (count, of int) {
	halves := splitRows(sample, 2)
	for i, half := range halves {
		w := newWhitener(halves[1-i])
		residual, others := w.residual(observed), w.around(half, w.mean)
		distance := dot(residual, residual)
		for row := range others.RawMatrix().Rows {
			of++
			if dot(others.RawRowView(row), others.RawRowView(row)) >= distance*(1-1e-9) {
				count++
			}
		}
	}
	return count, of
}
