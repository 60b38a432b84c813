package fit

import (
	"math"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

func TestASqueezedFitReportsTheExactLikelihoodAndARatePerBase(t *testing.T) {
	const recombRate = 0.8
	history := demography.Isolation().Build([]float64{1e-4, 2000, recombRate})
	data := testdataset.Spec{History: history, Blocks: 60, Masked: true}.Simulate(t)
	opts := Options{Seed: 1, Genome: ideal, Grid: states(16), Replicas: 8}
	r := testenv.Must(Run(t.Context(), data, demography.Isolation(), opts))
	if !slices.Contains(r.Thresholds, standard.leastSqueezed) {
		t.Fatal("a third of the sites are in short masked runs, but they were not squeezed")
	}
	exact := testenv.Must(likelihood.NewLocal(data.Blocks(), opts.Grid, 1))
	want := testenv.Must(exact.Evaluate(t.Context(), []demography.Demography{r.MLEHistory}))[0].Total()
	if math.Abs(r.LogLikelihood-want) > 1e-6 {
		t.Errorf("the log-likelihood is %.7f, but %.7f under the exact masks", r.LogLikelihood, want)
	}
	if got := r.Estimate("recomb_rate").Value; math.Abs(got/recombRate-1) > 0.12 {
		t.Errorf("recomb_rate is %.3f, want %g", got, recombRate)
	}
}

func TestMasksStayExactWhereNoCorrectionUndoesTheSqueeze(t *testing.T) {
	data := testdataset.Spec{History: demography.Isolation().Build([]float64{1e-4, 2000, 0.8}), Blocks: 2, Masked: true}.Simulate(t)
	for name, opts := range map[string]Options{"uncorrected": {Uncorrected: true}, "paper": {Grid: likelihood.Options{Grid: likelihood.GridPaper}}} {
		if p := testenv.Must(newProblem(data, demography.Isolation(), opts)); p.squeezed() != p {
			t.Errorf("%s: the masks were squeezed", name)
		}
	}
}
