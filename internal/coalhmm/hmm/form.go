package hmm

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// symmetricForm is a model in coordinates that make its transitions symmetric.
type symmetricForm struct {
	kernel *Kernel
	// drift is D^(-1/2) J D^(-1/2) - I, for the joint distribution J with row
	// sums D. Leaving out I keeps the digits that matter.
	drift                         *mat.SymDense
	joint, pDifferent             []float64
	rootPi, rootSame, perRootSame []float64
	// emissions is as in New. Odds has the same rows, each over the chance of an identical site.
	emissions []float64
	odds      [][]float64
	// skip is H S^deadTime H^-1, in the terms of eigenbasis, or nil if there is no dead time.
	deadTime int
	skip     *mat.Dense
	// A chain's likelihood is start, times its steps, times end.
	start, end []float64
}

// sumOfRows adds up rows of n numbers.
func sumOfRows(rows []float64, n int) []float64 {
	sum := make([]float64, n)
	for row := range slices.Chunk(rows, n) {
		floats.Add(sum, row)
	}
	return sum
}

func (f *symmetricForm) states() int { return len(f.pDifferent) }

// matrices bounds the matrixID of the model's programs.
func (f *symmetricForm) matrices() matrixID { return identity + matrixID(len(f.odds)) }

func (f *symmetricForm) oddsOf(probabilities []float64) []float64 {
	odds := make([]float64, len(probabilities))
	for i, p := range probabilities {
		odds[i] = p / (1 - f.pDifferent[i])
	}
	return odds
}

// linksAll reports whether the transition between each two states reaches some least value.
// One that is ruled out counts as what two steps give: that renews a state only a site later.
func (f *symmetricForm) linksAll(least func(i, j int) float64) bool {
	for i := range f.states() {
		for j := range i {
			transition := f.drift.At(j, i)
			if transition == 0 {
				for k := range f.states() {
					transition += f.drift.At(i, k) * f.drift.At(k, j)
				}
			}
			if transition < least(i, j) {
				return false
			}
		}
	}
	return true
}

// skipping is skip for some drift and roots of P(identical).
func (f *symmetricForm) skipping(drift mat.Matrix, rootSame []float64) *mat.Dense {
	step := mat.DenseCopyOf(drift)
	for i := range rootSame {
		step.Set(i, i, max(1+step.At(i, i), 0))
	}
	power := f.kernel.power(step, f.deadTime)
	for i, root := range rootSame {
		row := power.RawRowView(i)
		floats.Scale(root, row)
		floats.Div(row, rootSame)
	}
	return power
}
