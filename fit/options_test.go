package fit

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/search/auto"
)

func TestBadOptionsAreRefused(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 1, Sites: 100_000}.Simulate(t)
	for want, opts := range map[string]Options{
		`Parameters: model isolation has no parameter "split"`: {Parameters: bounded("split", 1, 2)},
		"need 0 <= low < high":                                 {Parameters: bounded("split_time", 2, 1)},
		"Parameters: coal_rate":                                {Parameters: fixed(map[string]float64{"coal_rate": -1})},
		"Parameters: split_time is fixed, but":                 {Parameters: fixed(map[string]float64{"split_time": 0})},
		"Parameters: split_time is 20000 subs":                 {Parameters: fixed(map[string]float64{"split_time": 20000})},
		"Parameters: split_time is 1000 subs":                  {Parameters: bounded("split_time", 1000, 1e5)},
		"Parameters: recomb_rate":                              {Parameters: bounded("recomb_rate", 0.1, math.Inf(1))},
		"Optimizer: it needs New":                              {Optimizer: &Optimizer{Name: "x"}},
		"Profile: model isolation":                             {Profile: []string{"x"}},
		"Replicas: ":                                           {Replicas: -1},
		"Bootstrap: it needs 40":                               {Bootstrap: 5},
		"tolerance":                                            {Search: auto.Settings{Tolerance: -1}},
		"states":                                               {Grid: states(1000)},
	} {
		_, err := Run(t.Context(), data, demography.Isolation(), opts)
		testenv.WantError(t, err, want)
	}
	model := demography.Isolation()
	model.Penalty = demography.Penalty{{Parameters: [2]int{0, 3}, Weight: 1}}
	_, err := Run(t.Context(), data, model, Options{})
	testenv.WantError(t, err, "the index 3")
	model = demography.Isolation()
	model.Build = func(p []float64) demography.Demography {
		return demography.Isolation().Build([]float64{p[0], p[1], -p[2]})
	}
	_, err = Run(t.Context(), data, model, Options{})
	testenv.WantError(t, err, "no feasible point")
	_, err = Run(t.Context(), &align.Dataset{}, demography.Isolation(), Options{})
	testenv.WantError(t, err, "no pair of haplotypes")
}

func TestDataThatTheCommandRefusesAreRefused(t *testing.T) {
	data := testdataset.Spec{History: isolation, Pairs: allPairs, Blocks: 1, Sites: 100_000}.Simulate(t)
	model := demography.Isolation()
	model.Populations = []string{"A", "B"}
	data.Populations = []string{"A", "B"}
	testenv.Must(Validate(data, model, Options{}))
	data.Populations = []string{"B", "A"}
	_, err := Run(t.Context(), data, model, Options{})
	testenv.WantError(t, err, `in the order ["B" "A"]`)

	distant := demography.Isolation().Build([]float64{0.3, 1000, 0.4})
	far := testdataset.Spec{History: distant, Pairs: allPairs[1:2], Blocks: 1, Sites: 1000}.Simulate(t)
	data.Tracks[1] = far.Tracks[0]
	_, err = Validate(data, demography.Isolation(), Options{})
	testenv.WantError(t, err, "saturated in pair")
}

func TestACancelBeforeTheFirstRoundIsTheContextsError(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 1, Sites: 100_000}.Simulate(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, data, demography.Isolation(), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

type countedEvaluator struct {
	likelihood.Evaluator
	open *int
}

func (c countedEvaluator) Close() { *c.open-- }

type countedScorer struct {
	replica.Scorer
	open *int
}

func (c countedScorer) Close() { *c.open-- }

// countingPool counts what it has made, and what is still open.
type countingPool struct{ made, open int }

func (p *countingPool) Evaluator(blocks []align.Block, grid likelihood.Options) (countedEvaluator, error) {
	p.made++
	p.open++
	evaluator, err := likelihood.NewLocal(blocks, grid, 1)
	return countedEvaluator{evaluator, &p.open}, err
}

func (p *countingPool) Replicator(layout *replica.Layout, query likelihood.Query, grid likelihood.Options) (countedScorer, error) {
	p.made++
	p.open++
	scorer, err := replica.NewLocal(layout, query, grid, 1)
	return countedScorer{scorer, &p.open}, err
}

func TestAFitClosesWhatItOpens(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 2, Sites: 100_000}.Simulate(t)
	for _, stopAt := range []string{"never", "ascents", StageCorrection} {
		ctx, cancel := context.WithCancel(t.Context())
		pool := &countingPool{}
		testenv.Must(Run(ctx, data, demography.Isolation(), Options{Replicas: 4, Backend: OnWorkers(pool), Observe: func(round Round) {
			if round.Stage == stopAt {
				cancel()
			}
		}}))
		cancel()
		if pool.made == 0 || pool.open != 0 {
			t.Errorf("stopped at %s, %d of %d are open", stopAt, pool.open, pool.made)
		}
	}
}
