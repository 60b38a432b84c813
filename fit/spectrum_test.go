package fit

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/search"
)

var flowTruth = []float64{5e-4, 2000, 4000, 2000, 0.8, 1000}

func TestAPhaseFreeFitFindsTheTruthWhateverThePhase(t *testing.T) {
	sample := testdataset.Diploids{History: lastingFlow().Build(flowTruth), Each: 2, Contigs: 20, Unphased: 1, Seed: 1}
	opts := Options{Grid: states(16), Replicas: 8}
	result := testenv.Must(Run(t.Context(), sample.Load(t), lastingFlow(), opts))
	for i, name := range lastingFlow().Names() {
		if e := result.Estimate(name); errorsFrom(e, flowTruth[i]) > 3 || e.Interval.High > 2*e.Interval.Low {
			t.Errorf("%s is %v (%v to %v), want %v", name, e.Value, e.Interval.Low, e.Interval.High, flowTruth[i])
		}
	}
	if w := result.Spectrum.Weight; w < 0.01 || w > 0.6 || w == guessWeight(sample.Load(t)) {
		t.Errorf("the spectrum has the weight %v", w)
	}
	for _, cell := range result.Spectrum.Cells {
		if math.Abs(cell.Observed-cell.Expected) > 4*cell.StandardError {
			t.Errorf("the spectrum does not fit at %+v", cell)
		}
	}

	sample.Unphased, sample.Switches = 0, 0.5
	if scrambled := testenv.Must(Run(t.Context(), sample.Load(t), lastingFlow(), opts)); !reflect.DeepEqual(scrambled.Estimates, result.Estimates) {
		t.Error("scrambled phase gives other estimates than none")
	}
}

func TestAnEvaluatorRepeatsAPhaseFreeFitsLikelihood(t *testing.T) {
	data := testdataset.Diploids{History: isolation, Each: 1, Contigs: 2, Unphased: 1}.Load(t)
	opts := Options{Grid: states(12), Uncorrected: true, SpectrumWeight: 0.2, Genome: GenomeOptions{Ideal: true}}
	result := run(t, data, demography.Isolation(), opts)
	var values []float64
	for _, name := range demography.Isolation().Names() {
		values = append(values, result.Estimate(name).MLE)
	}
	history := demography.Isolation().Build(values)
	evaluator := testenv.Must(NewEvaluator(data, history, opts))
	defer Release(evaluator)
	got := testenv.Must(evaluator.Evaluate(t.Context(), []demography.Demography{history}))[0]
	if math.Abs(got.Total()-result.LogLikelihood) > 1e-6 || len(got.PerBlock) != len(data.Blocks())+1 {
		t.Errorf("%d blocks give %v, but the fit %v", len(got.PerBlock), got.Total(), result.LogLikelihood)
	}
}

func TestIdealGroupsKeepTheSpectrumAndScatterAsIndependentSites(t *testing.T) {
	const weight = 0.25
	spectrum, slopes := []float64{0, 300, 70, 20, 70, 300, 0}, []float64{0, 1, -2, 3, -2, 1, 0}
	groups := idealGroups(spectrum, 10, weight)
	if !floats.EqualApprox(sumOf(groups), spectrum, 1e-12) {
		t.Errorf("the groups add up to %v", sumOf(groups))
	}
	var scatter, information float64
	for _, group := range groups {
		scatter += math.Pow(weight*(floats.Dot(group, slopes)-floats.Dot(spectrum, slopes)/10), 2)
	}
	for cell, sites := range spectrum {
		information += weight * sites * slopes[cell] * slopes[cell]
	}
	if math.Abs(scatter/information-1) > 1e-9 {
		t.Errorf("their scatter is %v, and the information %v", scatter, information)
	}
}

func TestTheMeanTimeBetweenPopulationsNeedsNoPhase(t *testing.T) {
	sample := testdataset.Diploids{History: isolation, Each: 2, Contigs: 3}
	phased := sample.Load(t).KindCounts()
	sample.Unphased = 1
	free := sample.Load(t).KindCounts()
	for _, kind := range allPairs {
		if ratio := free[kind].Divergence() / phased[kind].Divergence(); !(math.Abs(ratio-1) <= 0.1) {
			t.Errorf("pairs of kind %v are %v times as divergent without phase", kind, ratio)
		}
	}
}

func TestInbreedingDoesNotMoveAPhaseFreeSplit(t *testing.T) {
	const split = 2e-4
	sample := testdataset.Diploids{History: demography.Isolation().Build([]float64{split, 2000, 0.8}), Each: 1, Contigs: 24, Unphased: 1, Inbred: 0.5}
	data := sample.Load(t)
	if shares := data.Genotypes.Autozygosity; len(shares) != 2 || shares[0] < 1.7 {
		t.Fatalf("the two have the autozygosities %v", shares)
	}
	e := testenv.Must(Run(t.Context(), data, demography.Isolation(), Options{Grid: states(16), Replicas: 8})).Estimate("split_time")
	if errorsFrom(e, split) > 2.5 || math.Abs(e.MLE/split-1) > 0.25 {
		t.Errorf("the split is %v (%v), from an MLE of %v", e.Value, e.Interval, e.MLE)
	}
}

func TestTheSpectrumLeadsTheNuisancesAwayFromLastingStructure(t *testing.T) {
	const split = 7.5e-5
	history := lastingFlow().Build([]float64{split, 2000, 4000, 2000, 0.8, 4000})
	history.Genome = demography.Genome{MutationSpread: 0.2, SizeSpread: 0.3, ClassLength: 2e5}
	data := testdataset.Diploids{History: history, Each: 4, Contigs: 12, Unphased: 1}.Load(t)
	p := prepare(t, data, lastingFlow(), Options{Grid: states(12), SpectrumWeight: 0.4})
	islands := maximum{space: p.space, grid: p.grid, stop: search.Converged, best: Round{Values: []float64{5e-3, 3000, 6000, 1500, 0.7, 8000}}}
	islands.best.LogLikelihood = testenv.Must(p.valueIn(t.Context(), islands, p.space.genome, allData))
	enlarged, best, err := p.fitNuisances(t.Context(), islands)
	if err != nil {
		t.Fatal(err)
	}
	defer enlarged.close()
	if found := best.best.Values[0]; found > 2*split || len(best.optima) != 1 || best.optima[0].Parameters["split_time"] < 10*split {
		t.Errorf("the split is %v, beside the optima %v", found, best.optima)
	}
}
