package hmm

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Beyond these limits a tangent has lost too many digits to cancellation.
const (
	fastestRotation = 1e7
	leastEigenvalue = 1e-9
)

// tangent is the derivative of an eigenbasis's tables in one direction.
type tangent struct {
	start, end []float64
	logValues  [2][]float64 // for called sites, and for masked ones
	matrices   [identity]*mat.Dense
}

// newTangent applies first-order perturbation theory to the difference between
// two nearby models. It reports false if eigenvalues are too close for that.
func (e *eigenbasis) newTangent(d Direction, masked bool) (t tangent, ok bool) {
	n := len(e.start)
	from, to := e.form, d.Toward.form
	if len(to.odds) != n {
		return t, false
	}
	change := func(from, to []float64) []float64 {
		slope := floats.SubTo(make([]float64, n), to, from)
		floats.Scale(1/d.Step, slope)
		return slope
	}
	var called, mask *mat.Dense
	t.logValues[0], called, ok = e.called.perturb(func(i, j int) float64 {
		return (to.calledDrift(i, j, 0) - from.calledDrift(i, j, 0)) / d.Step
	})
	v := e.called.vectors
	t.start, t.end = product(change(from.start, to.start), v), product(change(from.end, to.end), v)
	floats.Add(t.start, product(e.start, called))
	floats.Add(t.end, product(e.end, called))
	t.matrices[difference] = rotate(sandwich(v, change(from.odds, to.odds), v), called, e.dense[difference], called)
	if masked && ok {
		t.logValues[1], mask, ok = e.masked.perturb(func(i, j int) float64 {
			return (to.drift.At(i, j) - from.drift.At(i, j)) / d.Step
		})
		u := e.masked.vectors
		t.matrices[enterMask] = rotate(sandwich(v, change(from.rootSame, to.rootSame), u), called, e.dense[enterMask], mask)
		t.matrices[leaveMask] = rotate(sandwich(u, change(from.perRootSame, to.perRootSame), v), mask, e.dense[leaveMask], called)
	}
	return t, ok
}

// perturb gives the derivatives of the log eigenvalues, and the rotation R for
// which the eigenvectors V change by V R, when the matrix changes by slope.
func (s spectrum) perturb(slope func(i, j int) float64) (logValues []float64, rotation *mat.Dense, ok bool) {
	n := len(s.drifts)
	var half mat.Dense
	half.Mul(mat.DenseCopyOf(symmetric(n, slope)), s.vectors)
	logValues, rotation, ok = make([]float64, n), &mat.Dense{}, true
	rotation.Mul(s.vectors.T(), &half)
	for i, drift := range s.drifts {
		row := rotation.RawRowView(i)
		logValues[i], row[i] = row[i]/(1+drift), 0
		ok = ok && math.Abs(1+drift) > leastEigenvalue
		for j := i + 1; j < n; j++ {
			if row[j] != 0 {
				row[j] /= s.drifts[j] - drift
			}
			rotation.Set(j, i, -row[j])
			ok = ok && math.Abs(row[j]) < fastestRotation
		}
	}
	return logValues, rotation, ok
}

// rotate adds to slope the change in m that comes from turning the bases on its two sides.
func rotate(slope, left *mat.Dense, m mat.Matrix, right *mat.Dense) *mat.Dense {
	var term mat.Dense
	term.Mul(left.T(), m)
	slope.Add(slope, &term)
	term.Mul(m, right)
	slope.Add(slope, &term)
	return slope
}

// slope is the derivative of a chain's log-likelihood, after a backward pass.
func (t *tangent) slope(b *backwardPass, chain int) float64 {
	dot := func(row, array []float64, index int) float64 {
		return floats.Dot(row, b.wideRow(array, index)[:len(row)])
	}
	slope := dot(t.start, b.states, chain) + dot(t.end, b.endSlopes, chain) +
		dot(t.logValues[0], b.tallies, 2*chain) + dot(t.logValues[1], b.tallies, 2*chain+1)
	for id, matrix := range t.matrices {
		if matrix != nil {
			slopes := b.matrixSlope(chain, matrixID(id))
			for i := range b.rows {
				slope += dot(matrix.RawRowView(i), slopes, i)
			}
		}
	}
	return slope
}
