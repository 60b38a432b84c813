package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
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
	matrices   [mostMatrices]*mat.Dense
	// rotations holds how fast each of the two bases turns, at most.
	rotations [2]float64
}

// formSlope is the derivative of a symmetricForm. It follows by the chain rule
// from differences of the joint distribution and the emissions. A difference of
// two forms would not keep the leading eigenvalue at 1, and every site of the
// genome would magnify that error.
type formSlope struct {
	drift                              *mat.SymDense
	pDifferent, logRootPi, logRootSame []float64
	odds                               [][]float64
}

func (f *symmetricForm) slope(d Direction) formSlope {
	n := f.states()
	s := formSlope{drift: mat.NewSymDense(n, nil), logRootPi: make([]float64, n), logRootSame: make([]float64, n)}
	emissions := floats.SubTo(make([]float64, len(f.emissions)), d.Emissions, f.emissions)
	for i := range emissions {
		emissions[i] /= d.Step
	}
	s.pDifferent = sumOfRows(emissions, n)
	s.odds = slices.Collect(slices.Chunk(emissions, n))
	for symbol, row := range s.odds {
		for i, p := range f.pDifferent {
			row[i] = (row[i] + f.odds[symbol][i]*s.pDifferent[i]) / (1 - p)
		}
	}
	joint := floats.SubTo(make([]float64, n*n), d.Joint, f.joint)
	floats.Scale(1/d.Step, joint)
	for i, p := range f.pDifferent {
		row, pi := joint[i*n:][:n], f.rootPi[i]*f.rootPi[i]
		leaving := numeric.Sum(row[:i]) + numeric.Sum(row[i+1:])
		s.logRootPi[i], s.logRootSame[i] = (leaving+row[i])/(2*pi), -s.pDifferent[i]/(2*(1-p))
		s.drift.SetSym(i, i, -leaving/pi-2*f.drift.At(i, i)*s.logRootPi[i])
		for j := range i {
			s.drift.SetSym(j, i, row[j]/f.rootPi[i]/f.rootPi[j]-f.drift.At(j, i)*(s.logRootPi[i]+s.logRootPi[j]))
		}
	}
	return s
}

// newTangent applies first-order perturbation theory. It reports false if
// eigenvalues are too close for that.
func (e *eigenbasis) newTangent(d Direction, of shape) (t tangent, ok bool) {
	f, k, v := e.form, e.form.kernel, e.called.vectors
	if len(d.Emissions) != len(f.emissions) {
		return t, false
	}
	s := f.slope(d)
	// The form's vectors are products of powers of rootPi and rootSame.
	change := func(values []float64, ofPi, ofSame float64) []float64 {
		slope := make([]float64, len(values))
		for i, value := range values {
			slope[i] = value * (ofPi*s.logRootPi[i] + ofSame*s.logRootSame[i])
		}
		return slope
	}
	var called, mask *mat.Dense
	t.logValues[0], called, ok = e.called.perturb(k, func(i, j int) float64 {
		slope := (s.drift.At(i, j) + f.drift.At(i, j)*(s.logRootSame[i]+s.logRootSame[j])) * f.rootSame[i] * f.rootSame[j]
		if i == j {
			slope -= s.pDifferent[i]
		}
		return slope
	})
	t.rotations[0] = floats.Max(called.RawMatrix().Data)
	t.start, t.end = product(change(f.start, 1, -1), v), product(change(f.end, 1, 1), v)
	floats.Add(t.start, product(e.start, called))
	floats.Add(t.end, product(e.end, called))
	e.addDifferenceSlopes(&t, s, called, d.Step)
	if of.windowed {
		e.addWindowSlopes(&t, s, called)
	}
	if of.masked && ok {
		u := e.masked.vectors
		t.logValues[1], mask, ok = e.masked.perturb(k, s.drift.At)
		t.rotations[1] = floats.Max(mask.RawMatrix().Data)
		t.matrices[enterMask] = k.rotate(k.sandwich(v, change(f.rootSame, 0, 1), u), called, e.dense[enterMask], mask)
		t.matrices[leaveMask] = k.rotate(k.sandwich(u, change(f.perRootSame, 0, -1), v), mask, e.dense[leaveMask], called)
	}
	return t, ok
}

// addDifferenceSlopes adds that of each symbol's matrix, given the rotation of the basis.
func (e *eigenbasis) addDifferenceSlopes(t *tangent, s formSlope, rotation *mat.Dense, step float64) {
	f, v := e.form, e.called.vectors
	var skipSlope *mat.Dense
	if f.skip != nil {
		drift, rootSame := mat.DenseCopyOf(s.drift), slices.Clone(f.rootSame)
		drift.Scale(step, drift)
		drift.Add(drift, mat.DenseCopyOf(f.drift))
		for i := range rootSame {
			rootSame[i] *= 1 + step*s.logRootSame[i]
		}
		change := f.skipping(drift, rootSame)
		change.Sub(change, f.skip)
		change.Scale(1/step, change)
		skipSlope = f.kernel.times(change, v)
	}
	for symbol, odds := range f.odds {
		slope, id := scaleRows(s.odds[symbol], e.afterOdds), matrixOf(symbol)
		if skipSlope != nil {
			slope.Add(slope, scaleRows(odds, skipSlope))
		}
		t.matrices[id] = f.kernel.rotate(f.kernel.transposeTimes(v, slope), rotation, e.dense[id], rotation)
	}
}

// addWindowSlopes adds the ways into and out of a window. Such a chain starts from
// probabilities and ends in their sum.
func (e *eigenbasis) addWindowSlopes(t *tangent, s formSlope, rotation *mat.Dense) {
	f, v, turned := e.form, e.called.vectors, e.form.kernel.times(e.called.vectors, rotation)
	entering, leaving := f.entering(), slices.Clone(f.end)
	enter, leave := scaleRows(entering, turned), scaleRows(leaving, turned)
	for i, root := range f.rootPi {
		pi := root * root
		entering[i] *= -s.logRootSame[i] - s.logRootPi[i]*pi/(pi+rarestEntered)
		leaving[i] *= s.logRootSame[i] + s.logRootPi[i]
		t.start[i], t.end[i] = 2*pi*s.logRootPi[i], 0
	}
	enter.Add(enter, scaleRows(entering, v))
	leave.Add(leave, scaleRows(leaving, v))
	t.matrices[enterWindow], t.matrices[leaveWindow] = enter, mat.DenseCopyOf(leave.T())
}

// perturb gives the derivatives of the log eigenvalues, and the rotation R for
// which the eigenvectors V change by V R, when the matrix changes by slope.
func (s spectrum) perturb(k *Kernel, slope func(i, j int) float64) (logValues []float64, rotation *mat.Dense, ok bool) {
	n := len(s.drifts)
	change := mat.NewDense(n, n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			entry := slope(i, j)
			change.RawRowView(i)[j], change.RawRowView(j)[i] = entry, entry
		}
	}
	logValues, ok = make([]float64, n), true
	rotation = k.transposeTimes(s.vectors, k.transposeTimes(change, s.vectors))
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
func (k *Kernel) rotate(slope, left, m, right *mat.Dense) *mat.Dense {
	floats.Add(slope.RawMatrix().Data, k.transposeTimes(left, m).RawMatrix().Data)
	floats.Add(slope.RawMatrix().Data, k.times(m, right).RawMatrix().Data)
	return slope
}

// rounding is the tangent that leads from the matrices in single precision back to the true ones.
func (e *eigenbasis) rounding(of shape) (t tangent) {
	n := len(e.start)
	t.start, t.end, t.logValues[0] = make([]float64, n), make([]float64, n), make([]float64, n)
	if of.masked {
		t.logValues[1] = make([]float64, n)
	}
	for id := range e.form.matrices() {
		if of.uses(id) {
			t.matrices[id] = mat.DenseCopyOf(e.dense[id])
			entries := t.matrices[id].RawMatrix().Data
			for i, entry := range entries {
				entries[i] -= float64(float32(entry))
			}
		}
	}
	return t
}
