package fit

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

func withPrior(name string, prior demography.Prior) []Parameter {
	return []Parameter{{Parameter: demography.Parameter{Name: name}, Prior: &prior}}
}

func (r *Result) drawsOf(name string) (values []float64) {
	column := slices.IndexFunc(r.Estimates, func(e Estimate) bool { return e.Name == name })
	for _, draw := range r.Posterior.Draws {
		values = append(values, draw[column])
	}
	return slices.Sorted(slices.Values(values))
}

func TestThePosteriorOfOneParameterMatchesQuadrature(t *testing.T) {
	const steps, step, mean = 400, 1e-6, 4e-5
	history := func(split float64) demography.Demography {
		return demography.Isolation().Build([]float64{split, 1000, 0.4})
	}
	data := testdataset.Spec{History: history(3e-5), Blocks: 1, Sites: 200_000}.Simulate(t)
	parameters := slices.Concat(
		fixed(map[string]float64{"coal_rate": 1000, "recomb_rate": 0.4}),
		withPrior("split_time", demography.Prior{Family: demography.Exponential, Mean: mean}),
	)
	r := run(t, data, demography.Isolation(), Options{
		Genome: ideal, Grid: states(12), Uncorrected: true, Parameters: parameters, Posterior: 2000, Profile: []string{"split_time"},
	})

	splits, histories := make([]float64, steps), make([]demography.Demography, steps)
	for i := range steps {
		splits[i] = (float64(i) + 0.5) * step
		histories[i] = history(splits[i])
	}
	results := testenv.Must(testenv.Must(likelihood.NewLocal(data.Blocks(), states(12), 1)).Evaluate(t.Context(), histories))
	weights := make([]float64, steps)
	for i, result := range results {
		weights[i] = math.Exp((result.Total()-r.LogLikelihood)/r.Estimate("split_time").Profile.Factor - splits[i]/mean)
	}
	floats.CumSum(weights, weights)
	draws := r.drawsOf("split_time")
	for i := 0; i < steps; i += 10 {
		got, want := stat.CDF(splits[i]+step/2, stat.Empirical, draws, nil), weights[i]/weights[steps-1]
		if !(math.Abs(got-want) <= 0.05) {
			t.Errorf("%.3f of the draws are below %g, want %.3f", got, splits[i], want)
		}
	}
}

func TestAWellIdentifiedPosteriorFollowsTheCorrectedIntervals(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 3, Pairs: [][2]int{{0, 0}, {0, 1}, {1, 1}}}.Simulate(t)
	r := run(t, data, demography.Isolation(), Options{Grid: states(12), Posterior: 800})
	for _, e := range r.Estimates {
		draws, width := r.drawsOf(e.Name), e.Interval.High-e.Interval.Low
		low, high := percentiles(draws)
		if math.Abs(low-e.Interval.Low) > 0.15*width || math.Abs(high-e.Interval.High) > 0.15*width {
			t.Errorf("%s ranges from %g to %g, and its interval is %+v", e.Name, low, high, *e.Interval)
		}
	}
	if e := r.Estimate("recomb_rate"); e.MLE > 0.9*e.Value {
		t.Errorf("the correction, from %g to %g, is too small to be seen in the draws", e.MLE, e.Value)
	}
}

func TestDrawsStayWithinAPriorThatTheDataContradict(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 1, Sites: 100_000}.Simulate(t)
	prior := demography.Prior{Family: demography.LogUniform, Low: 2e-3, High: 1e-2}
	r := run(t, data, demography.Isolation(), Options{Grid: states(12), Parameters: withPrior("split_time", prior), Posterior: 100})
	if draws := r.drawsOf("split_time"); draws[0] < prior.Low || draws[len(draws)/2] > 1.1*prior.Low {
		t.Errorf("the draws start at %g, and their median is %g", draws[0], draws[len(draws)/2])
	}
	if estimate := r.Estimate("split_time").Value; estimate > 1.5e-3 {
		t.Errorf("the prior moved the estimate to %g", estimate)
	}
}

func TestAPriorOutsideTheBoundsIsRefused(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 1, Sites: 10_000}.Simulate(t)
	parameters := bounded("split_time", 1e-4, 1e-3)
	parameters[0].Prior = &demography.Prior{Family: demography.Uniform, Low: 0.01, High: 0.1}
	_, err := Validate(data, demography.Isolation(), Options{Parameters: parameters, Posterior: 100})
	if err == nil || !strings.Contains(err.Error(), "the prior of split_time") {
		t.Errorf("the error is %v", err)
	}
}
