package fit

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/search"
)

var (
	thorough  = flag.Bool("thorough", false, "measure what each threshold is worth, which takes minutes")
	firstSeed = flag.Uint64("first-seed", 1, "seed of the first data set of each threshold")
)

// off is a value that no count reaches.
const off = 1e15

// ablation fits the same simulated data with a threshold and with another value in its place.
type ablation struct {
	threshold func(*thresholds) *Threshold
	other     float64
	// scale, if set, changes thresholds in both fits, so that small data meet them as large data do.
	scale func(*thresholds)

	model *demography.Model
	truth []float64
	// data needs no History or Seed. With uneven, each megabase has its own mutation rate, as in a real genome.
	data   testdataset.Spec
	uneven bool
	// genome is that of the data. Where it is ideal, so is the fit's.
	genome demography.Genome
	sets   int
	opts   Options

	// stage is the one that the threshold acts in. Only its work counts.
	stage string
	// worth is what the threshold must do to stay.
	worth func(with, without *outcome) bool
}

// The stages of an ablation that are not those of a fit.
const (
	stageSearch = "search"
	stageRefit  = "refit"
	stageAll    = "all"
)

// outcome is what one side of an ablation gave. The slices run over data sets and then free parameters, in logarithms.
type outcome struct {
	errors, widths, misses []float64
	// behind is, for each data set, how much lower the maximum is than the other side's.
	behind []float64
	// shifts is, for each data set, the shift that a finer grid would still make.
	shifts []float64
	// failures counts the data sets that could not be corrected.
	failures int
	// work counts the gaps scored, each weighted by the square of the grid's size. Gradients counts those that a checkpoint would save.
	work, gradients float64
}

func (o *outcome) error() float64 {
	return math.Sqrt(stat.MomentAbout(2, o.errors, 0, nil))
}

func (o *outcome) width() float64 { return stat.Mean(o.widths, nil) }

func (o *outcome) coverage() float64 {
	covered := 0.0
	for _, miss := range o.misses {
		if miss == 0 {
			covered++
		}
	}
	return covered / float64(len(o.misses))
}

// score is the interval score of Gneiting and Raftery, which is least for the narrowest intervals that cover as they claim.
func (o *outcome) score() float64 { return o.width() + 2/(1-Level)*stat.Mean(o.misses, nil) }

// moved is the most by which a parameter's estimates differ from those of another outcome on average, in the standard errors of that.
func (o *outcome) moved(from *outcome) (most float64) {
	sets := len(o.behind)
	shifts := make([]float64, len(o.errors)/sets)
	for i := range o.errors {
		shifts[i%len(shifts)] += (o.errors[i] - from.errors[i]) / (from.widths[i] / (2 * 1.96)) / float64(sets)
	}
	return max(slices.Max(shifts), -slices.Min(shifts))
}

func (o *outcome) String() string {
	text := fmt.Sprintf("work %.3g, gradients %.0f, behind %.2f, error %.4f", o.work, o.gradients, stat.Mean(o.behind, nil), o.error())
	if o.failures > 0 {
		text += fmt.Sprintf(", %d failed", o.failures)
	}
	if o.shifts != nil {
		text += fmt.Sprintf(", greatest shift %.2f", slices.Max(o.shifts))
	}
	if o.widths != nil {
		text += fmt.Sprintf(", coverage %.1f%%, width %.4f, interval score %.4f", 100*o.coverage(), o.width(), o.score())
	}
	return text
}

// A statistical threshold must gain a tenth. A budget must save a third of its stage's work, and cost at most a quarter.
const (
	leastBenefit = 1.1
	leastSaving  = 1.5
	mostCost     = 1.25
)

func betterIntervals(with, without *outcome) bool { return without.score() > leastBenefit*with.score() }

func betterEstimates(with, without *outcome) bool {
	return without.error() > leastBenefit*with.error()
}

func fineEnough(with, without *outcome) bool {
	return slices.Max(with.shifts) <= 1 && slices.Max(without.shifts) > 1
}

func cheaperIntervals(with, without *outcome) bool {
	return without.work > leastSaving*with.work && with.score() < mostCost*without.score()
}

// mostMoved is in standard errors.
const mostMoved = 1.0 / 3

func cheaperAndUnmoved(with, without *outcome) bool {
	return cheaperIntervals(with, without) && with.moved(without) < mostMoved
}

func smallerCheckpoint(with, without *outcome) bool {
	return without.gradients > leastSaving*with.gradients && with.score() < mostCost*without.score()
}

// cheaperSearch allows a loss of 1 in log-likelihood, half of what a test needs to tell two points apart.
func cheaperSearch(with, without *outcome) bool {
	return without.work > leastSaving*with.work && stat.Mean(with.behind, nil) < 1
}

func ablations() []ablation {
	iimTruth := []float64{1e-3, 4e-3, 1000, 0.4, 250}
	epochsTruth := []float64{1e-3, 4e-3, 0.4, 1600, 1200, 800, 1000, 1250, 1000, 250, 150}
	const epochs = 40
	sizes := demography.SizeHistory(epochs)
	sizes.Penalty = nil // its own adapts to the data, and such a fit measures no axes
	for _, pair := range sizes.Neighbours {
		sizes.Penalty = append(sizes.Penalty, demography.Difference{Parameters: pair, Weight: epochs / 2})
	}
	var sizesTruth []float64
	for i := range epochs {
		sizesTruth = append(sizesTruth, 2000*math.Exp(math.Sin(float64(i)/7)/2))
	}
	sizesTruth = append(sizesTruth, 0.4)
	megabases := func(count int) testdataset.Spec { return testdataset.Spec{Blocks: count} }
	short := testdataset.Spec{Blocks: 1, Sites: 300_000}
	coarse := Options{Grid: states(12)}
	quick := Options{Grid: states(12), Replicas: 8}
	manyEpochs := Options{Grid: states(48), Replicas: 4}
	humanTruth, manyReplicas := []float64{1e-4, 2000, 0.8}, Options{Grid: states(12), Replicas: 24}
	return []ablation{
		{
			threshold: func(t *thresholds) *Threshold { return &t.leastSqueezed }, other: off,
			model: demography.Isolation(), truth: humanTruth, data: testdataset.Spec{Blocks: 30, Masked: true}, sets: 30, opts: manyReplicas,
			stage: stageAll, worth: cheaperAndUnmoved,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.mostStretch }, other: off,
			model: demography.Isolation(), truth: humanTruth, data: testdataset.Spec{Blocks: 100, Masked: true, Called: 30}, sets: 12, opts: quick,
			stage: stageAll, worth: betterEstimates,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.leastGain }, other: off,
			model: demography.Isolation(), truth: []float64{1e-3, 1000, 1e-4}, data: megabases(30), sets: 10, opts: coarse,
			stage: stageSearch, worth: betterEstimates,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.restartGaps }, other: off,
			scale: func(t *thresholds) { t.restartGaps.Value /= 1000 },
			model: demography.Epochs(2), truth: epochsTruth, data: testdataset.Spec{Blocks: 10, Pairs: allPairs}, sets: 16, opts: coarse,
			stage: stageSearch, worth: cheaperSearch,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.refitParameters }, other: 0,
			model: demography.IIM(), truth: []float64{1e-3, 1e-3, 1000, 0.4, 10}, data: megabases(5), sets: 10, opts: coarse,
			stage: stageRefit, worth: cheaperSearch,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.featureGain }, other: off,
			model: demography.Isolation(), truth: apeTruth, data: megabases(10), genome: unevenGenome, sets: 6, opts: Options{Grid: states(16), Replicas: 4},
			stage: StageGenome, worth: betterEstimates,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.leastRegionBases }, other: 1,
			model: demography.Isolation(), truth: isolationTruth, data: testdataset.Spec{Blocks: 200, Sites: 100_000}, uneven: true,
			sets: 30, opts: quick, stage: StageIntervals, worth: betterIntervals,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.mostRegions }, other: off,
			scale: func(t *thresholds) { t.leastRegionBases.Value /= 100 },
			model: demography.Isolation(), truth: isolationTruth, data: testdataset.Spec{Blocks: 1000, Sites: 10_000}, sets: 20, opts: quick,
			stage: StageCorrection, worth: smallerCheckpoint,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.leastRegions }, other: 2,
			model: demography.Isolation(), truth: isolationTruth, data: megabases(3), sets: 40, opts: Options{Grid: states(12), Replicas: 20},
			stage: StageIntervals, worth: betterIntervals,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.regionsPerParameter }, other: 0,
			scale: func(t *thresholds) { t.leastRegions.Value /= 4 }, // as many regions as parameters
			model: demography.IIM(), truth: iimTruth, data: megabases(5), sets: 6, opts: quick,
			stage: StageCurvature, worth: betterIntervals,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.thinningGaps }, other: off,
			scale: func(t *thresholds) { t.thinningGaps.Value /= 100 },
			model: demography.Isolation(), truth: isolationTruth, data: testdataset.Spec{Blocks: 1000, Sites: 25_000}, sets: 10, opts: quick,
			stage: StageCurvature, worth: cheaperIntervals,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.mostAxes }, other: off,
			model: sizes, truth: sizesTruth, data: testdataset.Spec{Blocks: 20, Pairs: allPairs[:1]}, sets: 5, opts: manyEpochs,
			stage: StageCurvature, worth: cheaperIntervals,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.gridShift }, other: off,
			model: demography.IIM(), truth: iimTruth, data: megabases(20), sets: 10, opts: Options{Grid: states(8)},
			stage: StageGrid, worth: fineEnough,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.replicaEvents }, other: 10 * standard.replicaEvents.Value / 100,
			scale: func(t *thresholds) {
				t.replicaEvents.Value /= 100
				t.leastRegionBases.Value /= 100
			},
			model: demography.Isolation(), truth: isolationTruth, data: testdataset.Spec{Blocks: 40, Sites: 30_000}, sets: 100, opts: coarse,
			stage: StageCorrection, worth: cheaperIntervals,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.largestBatch }, other: off,
			model: demography.Isolation(), truth: isolationTruth, data: short, sets: 5, opts: coarse,
			stage: StageCorrection, worth: cheaperIntervals,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.leastRegionDraws }, other: 0,
			scale: func(t *thresholds) { t.replicaEvents.Value /= 100 },
			model: demography.Isolation(), truth: isolationTruth, data: testdataset.Spec{Blocks: 1, Sites: 500_000}, sets: 100, opts: coarse,
			stage: StageCorrection, worth: betterIntervals,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.damping }, other: 0,
			model: demography.IIM(), truth: iimTruth, data: short, sets: 15, opts: quick,
			stage: StageCorrection, worth: betterEstimates,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.weakError }, other: off,
			model: demography.Isolation(), truth: []float64{2e-5, 1000, 0.05}, data: short, sets: 40, opts: Options{Grid: states(12), Replicas: 20},
			stage: StageIntervals, worth: betterIntervals,
		},
		{
			threshold: func(t *thresholds) *Threshold { return &t.flowGain }, other: 0,
			model: demography.IIM(), truth: []float64{5e-4, 1e-3, 1000, 0.4, 5}, data: testdataset.Spec{Blocks: 100}, sets: 6,
			opts: Options{Grid: states(24)}, stage: StageCleanSplit, worth: betterEstimates,
		},
	}
}

func TestEveryThresholdHasAnAblation(t *testing.T) {
	names := map[string]bool{}
	for _, a := range ablations() {
		names[a.threshold(&standard).Name] = true
	}
	if want := reflect.TypeFor[thresholds]().NumField(); len(names) != want {
		t.Errorf("%d of the %d thresholds are measured", len(names), want)
	}
}

func TestEveryThresholdIsWorthHaving(t *testing.T) {
	if !*thorough {
		t.Skip("it needs -thorough")
	}
	for _, a := range ablations() {
		t.Run(a.threshold(&standard).Name, func(t *testing.T) {
			with, without := a.measure(t)
			t.Logf("%d data sets for %s\nwith it: %v\nwithout: %v", a.sets, a.model.Name, with, without)
			if a.stage == stageAll {
				t.Logf("the estimates move by up to %.2f standard errors", with.moved(without))
			}
			if with.failures > without.failures || !a.worth(with, without) {
				t.Error("the measurement does not justify it")
			}
		})
	}
}

func (a ablation) measure(t *testing.T) (with, without *outcome) {
	t.Helper()
	kept := standardThresholds()
	if a.scale != nil {
		a.scale(&kept)
	}
	changed := kept
	a.threshold(&changed).Value = a.other
	with, without = &outcome{}, &outcome{}
	for seed := *firstSeed; seed < *firstSeed+uint64(a.sets); seed++ {
		data := a.simulate(t, seed)
		first := a.fit(t, data, seed, kept, with)
		second := a.fit(t, data, seed, changed, without)
		with.behind = append(with.behind, max(second-first, 0))
		without.behind = append(without.behind, max(first-second, 0))
	}
	return with, without
}

func (a ablation) simulate(t *testing.T, seed uint64) *align.Dataset {
	t.Helper()
	spec := a.data
	spec.History, spec.Seed = a.model.Build(a.truth), seed
	spec.History.Genome = a.genome
	data := spec.Simulate(t)
	if !a.uneven {
		return data
	}
	const deviation = 0.1 // of the logarithm of the mutation rate
	random, track := rand.New(rand.NewPCG(seed, 1)), &data.Tracks[0]
	design := sim.Design{Populations: track.Populations[:]}
	var counts align.Counts
	for megabase := range slices.Chunk(track.Blocks, int(1e6/spec.Sites)) {
		history := a.withMutationRate(math.Exp(deviation * random.NormFloat64()))
		pairs := slices.Repeat([][2]int{{0, 1}}, len(megabase))
		copy(megabase, testenv.Must(sim.Replica(t.Context(), history, megabase, pairs, design, random.Uint64())))
		for _, block := range megabase {
			counts = counts.Plus(block.Counts())
		}
	}
	track.Contigs[0].Counts = counts
	return data
}

// withMutationRate is the truth where mutations are more common by a factor, which is the unit of its times and rates.
func (a ablation) withMutationRate(factor float64) demography.Demography {
	values := slices.Clone(a.truth)
	for i, p := range a.model.Parameters {
		if p.Kind == demography.Time {
			values[i] *= factor
		} else {
			values[i] /= factor
		}
	}
	return a.model.Build(values)
}

// fit adds one data set to an outcome, and returns the maximum of its log-likelihood.
func (a ablation) fit(t *testing.T, data *align.Dataset, seed uint64, thresholds thresholds, o *outcome) float64 {
	t.Helper()
	ctx := t.Context()
	m := &meter{outcome: o, counted: a.stage}
	opts := m.attach(a.opts)
	opts.Seed, opts.Genome.Ideal = seed, a.genome == demography.Genome{}
	model := *a.model
	model.Scaled = nil // the truth has these epochs
	p := testenv.Must(newProblem(data, &model, opts))
	p.thresholds = thresholds
	p = p.squeezed()
	defer p.close()

	var mle maximum
	if a.stage == stageRefit {
		simpler := testenv.Must(Refit(ctx, data, demography.Isolation(), a.opts, nil))
		m.stage = stageRefit
		mle = testenv.Must(p.refit(ctx, simpler))
	} else {
		m.stage = stageSearch
		mle = testenv.Must(p.search(ctx))
	}
	if a.stage == stageSearch || a.stage == stageRefit {
		o.add(a.truth, estimatesAt(mle))
		return mle.best.LogLikelihood
	}

	m.stage = StageCleanSplit
	mle = testenv.Must(p.preferUnmixed(ctx, mle))
	if a.stage == StageCleanSplit {
		o.add(a.truth, estimatesAt(mle))
		return mle.best.LogLikelihood
	}

	m.stage = StageGenome
	p, mle, err := p.fitNuisances(ctx, mle)
	if err != nil {
		t.Fatal(err)
	}
	defer p.close()

	m.stage = StageCurvature
	pk := testenv.Must(p.measureCurvature(ctx, mle, nil))
	if a.stage == StageGrid {
		m.stage = StageGrid
		p.opts.Grid.States = 0 // so it was only where the search started
		pk = testenv.Must(p.refineGrid(ctx, pk)).peak
		m.stage = ""
		check, _, err := p.checkGrid(ctx, pk)
		o.shifts = append(o.shifts, testenv.Must(check, err).Shift)
		o.add(a.truth, estimatesAt(pk.mle))
		return pk.mle.best.LogLikelihood
	}

	m.stage = StageCorrection
	c, err := p.correct(ctx, pk)
	if err != nil {
		o.failures++
		return mle.best.LogLikelihood
	}
	m.stage = StageIntervals
	o.add(a.truth, testenv.Must(p.findIntervals(ctx, pk, c)).estimates)
	return mle.best.LogLikelihood
}

func (o *outcome) add(truth []float64, estimates []Estimate) {
	for i, value := range truth {
		e := estimates[i]
		o.errors = append(o.errors, math.Log(e.Value/value))
		if e.Interval != nil {
			low := max(e.Interval.Low, e.Bounds[0]) // an open end may be 0
			o.widths = append(o.widths, math.Log(e.Interval.High/low))
			o.misses = append(o.misses, max(math.Log(low/value), math.Log(value/e.Interval.High), 0))
		}
	}
}

// meter adds the work of one stage to an outcome.
type meter struct {
	outcome        *outcome
	stage, counted string
}

func (m *meter) attach(opts Options) Options {
	local := InProcess(0)
	cost := func(blocks []align.Block, grid likelihood.Options) float64 {
		gaps := 0
		for i := range blocks {
			gaps += int(blocks[i].Counts().Different) + blocks[i].ScoredRuns()
		}
		return float64(gaps * grid.States * grid.States)
	}
	opts.Backend.Evaluator = func(blocks []align.Block, grid likelihood.Options) (likelihood.Evaluator, error) {
		evaluator, err := local.Evaluator(blocks, grid)
		return meteredEvaluator{evaluator, m, cost(blocks, grid)}, err
	}
	opts.Backend.Replicator = func(layout *replica.Layout, query likelihood.Query, grid likelihood.Options) (replica.Scorer, error) {
		scorer, err := local.Replicator(layout, query, grid)
		return meteredScorer{scorer, m, cost(layout.Blocks, grid)}, err
	}
	opts.Remember = func(objective search.Objective) search.Objective {
		return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
			scores, err := objective(ctx, batch)
			for _, score := range scores {
				m.count(&m.outcome.gradients, float64(len(score.Slopes)))
			}
			return scores, err
		}
	}
	return opts
}

func (m *meter) count(total *float64, more float64) {
	if m.stage == m.counted || m.counted == stageAll {
		*total += more
	}
}

type meteredEvaluator struct {
	likelihood.Evaluator
	meter *meter
	cost  float64
}

func (e meteredEvaluator) Differentiate(ctx context.Context, queries []likelihood.Query) ([]likelihood.Result, error) {
	e.meter.count(&e.meter.outcome.work, e.cost*float64(len(queries)))
	return e.Evaluator.Differentiate(ctx, queries)
}

type meteredScorer struct {
	replica.Scorer
	meter *meter
	cost  float64
}

func (s meteredScorer) Score(ctx context.Context, requests []replica.Request) ([]likelihood.Result, error) {
	s.meter.count(&s.meter.outcome.work, s.cost*float64(len(requests)))
	return s.Scorer.Score(ctx, requests)
}
