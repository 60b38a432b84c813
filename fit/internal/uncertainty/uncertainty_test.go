package uncertainty

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/search"
)

// toy is a quadratic log-likelihood whose peak is biased, and whose regions'
// gradients vary more, and in other directions, than its curvature implies.
type toy struct {
	random *rand.Rand
	size   float64
}

const toyRegions = 40

var (
	toyCurvature = mat.NewDense(2, 2, []float64{4, 3, 3, 4})
	toyBias      = []float64{0.02, -0.01}
)

// slopes are those at point of a data set drawn under truth.
func (y toy) slopes(truth, point []float64) (regions [][]float64) {
	offset := floats.AddTo(make([]float64, 2), truth, toyBias)
	floats.Sub(offset, point)
	for range toyRegions {
		slope := times(toyCurvature, offset)
		floats.Scale(y.size/toyRegions, slope)
		a, b := y.random.NormFloat64(), y.random.NormFloat64()
		floats.AddScaled(slope, math.Sqrt(y.size/toyRegions), []float64{3 * a, 2*a + 2*b})
		regions = append(regions, slope)
	}
	return regions
}

var usualRounds = Rounds{Replicas: [...]int{1, 1, 2}, FirstOneIn: 1}

func (y toy) fit(t *testing.T, truth []float64, rounds Rounds) (*Peak, Variance, Correction) {
	t.Helper()
	regions := y.slopes(truth, truth)
	var top mat.VecDense
	if err := top.SolveVec(toyCurvature, mat.NewVecDense(2, search.Score{Slopes: regions}.Gradient())); err != nil {
		t.Fatal(err)
	}
	p := &Peak{
		Point: floats.AddScaledTo(make([]float64, 2), truth, 1/y.size, top.RawVector().Data), Gradient: []float64{0, 0},
		LogUnit: []float64{0.1, 0.1}, Held: []bool{false, false}, Feasible: func([]float64) bool { return true },
	}
	each := func(slopes func(point []float64) [][]float64) search.Objective {
		return func(_ context.Context, batch search.Batch) (scores []search.Score, _ error) {
			for _, point := range batch.Points {
				scores = append(scores, search.Score{Feasible: true, Slopes: slopes(point)})
			}
			return scores, nil
		}
	}
	variance := RegionVariance(regions)
	err := p.Measure(t.Context(), each(func(point []float64) [][]float64 {
		slope := times(toyCurvature, floats.SubTo(make([]float64, 2), p.Point, point))
		floats.Scale(y.size, slope)
		return [][]float64{slope}
	}), variance.Matrix, 12)
	if err != nil {
		t.Fatal(err)
	}
	oneIn := rounds.FirstOneIn
	correction, err := p.Correct(t.Context(), each(func(truth []float64) [][]float64 {
		regions := y.slopes(truth, p.Point)[:toyRegions/oneIn]
		for _, slope := range regions {
			floats.Scale(float64(oneIn), slope)
		}
		oneIn = 1
		return regions
	}), rounds, 1, 8)
	if err != nil {
		t.Fatal(err)
	}
	return p, variance, correction
}

func TestCorrectedIntervalsCover(t *testing.T) {
	checkCoverage(t, usualRounds)
	checkCoverage(t, Rounds{Replicas: [...]int{1, 1, 1}, FirstOneIn: 4})
}

func checkCoverage(t *testing.T, rounds Rounds) {
	t.Helper()
	const trials = 2000
	y, truth, covered := toy{rand.New(rand.NewPCG(1, 1)), 1e6}, []float64{0.4, 0.6}, 0
	for range trials {
		_, variance, correction := y.fit(t, truth, rounds)
		covariance := correction.Adjusted.Covariance(variance.Matrix)
		for k, estimate := range correction.Point {
			reach := distuv.StudentsT{Sigma: 1, Nu: float64(variance.DF)}.Quantile(0.975)
			if math.Abs(estimate-truth[k]) < reach*math.Sqrt(covariance.At(k, k)+correction.Noise.At(k, k)) {
				covered++
			}
		}
	}
	if share := float64(covered) / (2 * trials); math.Abs(share-0.95) > 0.015 {
		t.Errorf("%v: %.3f of the intervals cover, with a bias of ten standard errors", rounds, share)
	}
}

func TestAWeakFitIsHardlyMoved(t *testing.T) {
	p, _, correction := toy{rand.New(rand.NewPCG(2, 2)), 20}.fit(t, []float64{0.5, 0.5}, usualRounds)
	if !(floats.Max(correction.Share) <= 0.3 && floats.Distance(correction.Point, p.Point, 2) <= 0.1) {
		t.Errorf("%v moved to %v, with shares %v", p.Point, correction.Point, correction.Share)
	}
}

// The first coordinate is well fixed. Along the second the gradient grows with the cube of the
// distance, so that a full step goes far past its root, and each further one would go further.
func TestACorrectionThatOvershootsIsDamped(t *testing.T) {
	const logUnit, firmBias, weakRoot = 0.1, 0.02, -0.02
	p := &Peak{
		Point: []float64{0.5, 0.5}, LogUnit: []float64{logUnit, logUnit}, Held: []bool{false, false},
		Feasible: func([]float64) bool { return true },
	}
	const firm, weak, bend = 1e7, 2000, 4e7
	p.Assume(mat.NewDiagDense(2, []float64{firm, weak}))
	rise := func(offset float64) float64 { return weak*offset + bend*offset*offset*offset }
	simulated := 0
	replicas := func(_ context.Context, batch search.Batch) (scores []search.Score, _ error) {
		for _, truth := range batch.Points {
			offset := minus(truth, p.Point)
			half := []float64{firm * (offset[0] + firmBias) / 2, (rise(offset[1]) - rise(weakRoot)) / 2}
			scores = append(scores, search.Score{Feasible: true, Slopes: [][]float64{half, half}})
			simulated++
		}
		return scores, nil
	}
	c, err := p.Correct(t.Context(), replicas, usualRounds, 1, 8)
	if err != nil {
		t.Fatal(err)
	}
	moved := minus(c.Point, p.Point)
	if !(math.Abs(moved[0]+firmBias) <= firmBias/20) {
		t.Errorf("the firm coordinate moved by %g, want %g", moved[0], -firmBias)
	}
	if !(moved[1] < 0 && moved[1] >= 1.5*weakRoot && c.Share[1] <= 0.5) {
		t.Errorf("the weak coordinate moved by %g with a share of %g, want a part of %g", moved[1], c.Share[1], weakRoot)
	}
	if c.Replicas != simulated {
		t.Errorf("%d replicas are reported, of %d", c.Replicas, simulated)
	}
}
