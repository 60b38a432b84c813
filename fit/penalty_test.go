package fit

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/search/auto"
)

func TestThePenaltyHasExactDerivativesInTheCube(t *testing.T) {
	model := demography.SizeHistory(4)
	model.Penalty = demography.Penalty{
		{Parameters: [2]int{0, 1}, Weight: 3}, {Parameters: [2]int{1, 2}, Weight: 5, Absolute: true},
		{Parameters: [2]int{3, 2}, Weight: 0.5}, {Parameters: [2]int{4, 0}, Weight: 2},
	}
	s := testenv.Must(newSpace(model, fixed(map[string]float64{"coal_rate_4": 700}), 1e-3))
	point := []float64{0.2, 0.7, 0.4, 0.5}
	value := func(point []float64) float64 { return model.Penalty.Value(s.values(point)) }
	var want mat.SymDense
	fd.Hessian(&want, value, point, &fd.Settings{Formula: fd.Central, Step: 1e-4})
	gradient, hessian := s.penaltyDerivatives(point)
	if !floats.EqualApprox(gradient, fd.Gradient(nil, value, point, &fd.Settings{Formula: fd.Central}), 1e-6) {
		t.Errorf("the gradient is %v", gradient)
	}
	if !mat.EqualApprox(hessian, &want, 1e-4) {
		t.Errorf("the Hessian is\n%v\nwant\n%v", mat.Formatted(hessian), mat.Formatted(&want))
	}
}

func TestAnAbsolutePenaltyIsMaximised(t *testing.T) {
	history := demography.SizeHistory(2).Build([]float64{4000, 1500, 0.4})
	data := testdataset.Spec{History: history, Pairs: allPairs[:1], Blocks: 5}.Simulate(t)
	model := demography.SizeHistory(2)
	step := func(weight float64) (logRatio, logLikelihood float64) {
		model.Penalty = demography.Penalty{{Parameters: [2]int{0, 1}, Weight: weight, Absolute: true}}
		r := testenv.Must(Maximize(t.Context(), data, model, Options{Grid: states(12), Search: auto.Settings{Tolerance: 1e-5}}))
		logRatio = math.Log(r.Estimates[0].MLE / r.Estimates[1].MLE)
		// The result has the square with the same slope, which is half as high.
		if math.Abs(r.Penalty-weight*math.Abs(logRatio)/2) > 0.01*weight {
			t.Errorf("the penalty is %v at a step of %v", r.Penalty, logRatio)
		}
		return logRatio, r.LogLikelihood
	}
	free, top := step(0)
	const weight = 10
	shrunk, lower := step(weight)
	// On a parabola, the drop is half the slope times the distance.
	if want := weight * (free - shrunk) / 2; shrunk <= 0 || shrunk >= free || math.Abs((top-lower)/want-1) > 0.25 {
		t.Errorf("the step went from %v to %v at a cost of %v, want %v", free, shrunk, top-lower, want)
	}
	if fused, _ := step(1000); math.Abs(fused) > 0.01 {
		t.Errorf("a heavy penalty leaves a step of %v", fused)
	}
}

func TestAHeavyAbsolutePenaltyFitsAsWellAsAFlatHistory(t *testing.T) {
	data := testenv.Must(align.Load(t.Context(), []string{"../configs/example.multihetsep.txt.gz"}, align.Options{BlockSize: 1e6}))
	model := demography.SizeHistory(6)
	flat := testenv.Must(Maximize(t.Context(), data, demography.SizeHistory(1), Options{Genome: ideal, Grid: states(32)}))
	sizes := map[string]float64{}
	for _, name := range model.Names()[:6] {
		sizes[name] = flat.Estimates[0].MLE
	}
	flat = testenv.Must(Maximize(t.Context(), data, model, Options{Genome: ideal, Grid: states(32), Parameters: fixed(sizes)}))
	for _, weight := range []float64{200, 1000} {
		model.Penalty = nil
		for _, pair := range model.Neighbours {
			model.Penalty = append(model.Penalty, demography.Difference{Parameters: pair, Weight: weight, Absolute: true})
		}
		r := run(t, data, model, Options{Genome: ideal, Grid: states(32), Replicas: 4})
		if behind := flat.LogLikelihood - (r.LogLikelihood - r.Penalty); behind > 0.01 {
			t.Errorf("at the weight %v, the flat history scores %v higher", weight, behind)
		}
		for _, e := range r.Estimates[:6] {
			if math.Abs(math.Log(e.Value/e.MLE)) > 0.1 || e.Interval.High > 1.3*e.Interval.Low {
				t.Errorf("at the weight %v, %s moves from %v to %v, in %v", weight, e.Name, e.MLE, e.Value, *e.Interval)
			}
		}
	}
}

func TestAPenaltyTurnsOffTheSwarmAndTheProfiles(t *testing.T) {
	data := testdataset.Spec{History: isolation, Pairs: allPairs[:1], Blocks: 1, Sites: 200_000}.Simulate(t)
	for _, weight := range []float64{0, 1} {
		r := run(t, data, testenv.Must(demography.SizeHistory(2).Smoothed(weight)), Options{Grid: states(8), Replicas: 4})
		swarmed := slices.ContainsFunc(r.Trace, func(round Round) bool { return round.Stage == "swarm" })
		profiled := slices.ContainsFunc(r.Estimates, func(e Estimate) bool { return e.FromProfile })
		if swarmed != (weight == 0) || profiled != (weight == 0) {
			t.Errorf("at the weight %v, the swarm ran: %v, and profiles: %v", weight, swarmed, profiled)
		}
	}
}
