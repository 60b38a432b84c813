package uncertainty_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/fit/internal/uncertainty"
)

func TestAnAdjustedParabolaHasTheSandwichsPrecision(t *testing.T) {
	curvature := mat.NewDense(2, 2, []float64{4e6, 1e6, 1e6, 2e6})
	variance := mat.NewSymDense(2, []float64{20e6, 3e6, 3e6, 4e6})
	peak := &uncertainty.Peak{Point: []float64{0.5, 0.5}, LogUnit: []float64{1, 1}}
	peak.Assume(curvature)
	var inverse, want mat.Dense
	if err := inverse.Inverse(variance); err != nil {
		t.Fatal(err)
	}
	want.Product(curvature, &inverse, curvature)

	adjustment, random := peak.Adjust(peak.Covariance(variance), 3), rand.New(rand.NewPCG(1, 2))
	narrower := peak.Adjust(mat.NewDiagDense(2, []float64{1e-9, 1e-9}), 1)
	for range 20 {
		step := mat.NewVecDense(2, []float64{random.NormFloat64(), random.NormFloat64()})
		got := adjustment.Scale(step.RawVector().Data) * mat.Inner(step, curvature, step)
		if !(math.Abs(got/mat.Inner(step, &want, step)-1) <= 1e-4) {
			t.Errorf("along %v the precision is %g, want %g", step.RawVector().Data, got, mat.Inner(step, &want, step))
		}
		if scale := narrower.Scale(step.RawVector().Data); !(math.Abs(scale-1) <= 1e-9) {
			t.Errorf("a covariance below that of independent data scales a drop by %g", scale)
		}
	}
}

func TestNoiseAlongARidgeInflatesNothing(t *testing.T) {
	// The sum of the coordinates has an inflation of 2. Their difference is flat, but for a trace in the variance.
	peak := &uncertainty.Peak{Point: []float64{0.5, 0.5}, LogUnit: []float64{1, 1}}
	peak.Assume(mat.NewDense(2, 2, []float64{1e4 + 1e-6, 1e4, 1e4, 1e4 + 1e-6}))
	for _, inflation := range peak.Inflation(mat.NewSymDense(2, []float64{2e4 + 1e-4, 2e4, 2e4, 2e4 + 1e-4}), 8) {
		if !(math.Abs(inflation-2) <= 0.1) {
			t.Errorf("the inflation is %g, want 2", inflation)
		}
	}
}
