package fit

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

// watched is a backend that notes the precisions that are asked of it, and gives single only if allowed.
func watched(allowSingle bool, asked *sync.Map) Backend {
	local := InProcess(1)
	granted := func(grid likelihood.Options) likelihood.Options {
		asked.Store(grid.Single, true)
		grid.Single = grid.Single && allowSingle
		return grid
	}
	return Backend{
		Evaluator: func(blocks []align.Block, grid likelihood.Options) (likelihood.Evaluator, error) {
			return local.Evaluator(blocks, granted(grid))
		},
		Replicator: func(layout *replica.Layout, query likelihood.Query, grid likelihood.Options) (replica.Scorer, error) {
			return local.Replicator(layout, query, granted(grid))
		},
	}
}

func TestSinglePrecisionLeavesAFitAsItIs(t *testing.T) {
	data := testdataset.Spec{History: demography.Isolation().Build([]float64{1e-3, 1000, 0.4}), Blocks: 40, Masked: true}.Simulate(t)
	for _, grid := range []likelihood.Grid{likelihood.GridAuto, likelihood.GridPaper} {
		var asked sync.Map
		opts := Options{Seed: 1, Uncorrected: true, Genome: ideal, Grid: likelihood.Options{Grid: grid, States: 16}}
		opts.Profile = []string{"split_time"}
		opts.Backend = watched(false, new(sync.Map))
		want := testenv.Must(Run(t.Context(), data, demography.Isolation(), opts))
		opts.Backend = watched(true, &asked)
		got := testenv.Must(Run(t.Context(), data, demography.Isolation(), opts))
		if _, single := asked.Load(true); single != (grid != likelihood.GridPaper) {
			t.Errorf("%s grid: asked for single precision is %v", grid, single)
		}
		for i, e := range got.Estimates {
			w := want.Estimates[i]
			moves := []float64{e.MLE - w.MLE, e.Interval.Low - w.Interval.Low, e.Interval.High - w.Interval.High}
			if width := w.Interval.High - w.Interval.Low; max(slices.Max(moves), -slices.Min(moves)) > 0.005*width {
				t.Errorf("%s grid: %s and its limits move by %v, in an interval of %g", grid, e.Name, moves, width)
			}
		}
		profile, wanted := got.Estimate("split_time").Profile.Points, want.Estimate("split_time").Profile.Points
		if !slices.EqualFunc(profile, wanted, func(a, b ProfilePoint) bool { return math.Abs(a.LogLikelihood-b.LogLikelihood) < 0.02 }) {
			t.Errorf("%s grid: the profile is %v, and %v in double precision", grid, profile, wanted)
		}
		exact := testenv.Must(likelihood.NewLocal(data.Blocks(), opts.Grid, 1))
		value := testenv.Must(exact.Evaluate(t.Context(), []demography.Demography{got.MLEHistory}))[0].Total()
		if math.Abs(got.LogLikelihood-value) > 1e-6 {
			t.Errorf("%s grid: the log-likelihood is %.7f, but %.7f in double precision", grid, got.LogLikelihood, value)
		}
	}
}
