package fit

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/replica"
)

// divergence is a second term: the number of differences in each place of one pair, as a Poisson count
// under the isolation model. It expects too many by a factor, so it is biased.
type divergence struct {
	problem *problem
	excess  float64
	closed  bool
}

// divergenceOf scores blocks, or a replica of them.
type divergenceOf struct {
	layout *replica.Layout
	excess float64
	query  likelihood.Query
}

func (d *divergence) onData(scope, likelihood.Options) (component, error) {
	regions := d.problem.regions()
	return component{evaluator: divergenceOf{layout: regions.layout, excess: d.excess}, groups: regions.places, share: 1}, nil
}

func (d *divergence) onReplicas(query likelihood.Query, _ likelihood.Options) (replica.Scorer, error) {
	return divergenceOf{d.problem.regions().layout, d.excess, query}, nil
}

func (d *divergence) close() { d.closed = true }

func (d divergenceOf) answer(query likelihood.Query, blocks []align.Block) (r likelihood.Result) {
	r.Feasible = true
	for _, block := range blocks {
		at := func(h demography.Demography) float64 {
			mean := d.excess * float64(block.Counts().Called()) * 2 * (h.Epochs[1].Start + 1/h.Epochs[1].CoalRates[0])
			return float64(block.Counts().Different)*math.Log(mean) - mean
		}
		r.PerBlock = append(r.PerBlock, at(query.History))
		for _, direction := range query.Directions {
			r.Slopes = append(r.Slopes, (at(direction.Toward)-at(query.History))/direction.Step)
		}
	}
	return r
}

func (d divergenceOf) Differentiate(_ context.Context, queries []likelihood.Query) (results []likelihood.Result, _ error) {
	for _, query := range queries {
		results = append(results, d.answer(query, d.layout.Blocks))
	}
	return results, nil
}

func (d divergenceOf) Evaluate(ctx context.Context, histories []demography.Demography) ([]likelihood.Result, error) {
	return d.Differentiate(ctx, likelihood.Queries(histories))
}

func (d divergenceOf) Score(ctx context.Context, requests []replica.Request) (results []likelihood.Result, _ error) {
	for _, request := range requests {
		data, err := d.layout.Simulate(ctx, request, 1)
		if err != nil {
			return nil, err
		}
		results = append(results, d.answer(d.query, data.Blocks()))
	}
	return results, nil
}

func TestTheBiasOfASecondTermIsCorrected(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 20}.Simulate(t)
	p := prepare(t, data, demography.Isolation(), Options{Grid: states(12), Replicas: 8})
	second := &divergence{problem: p, excess: 1.1}
	p.terms = append(p.terms, second)
	r := finish(t, p)
	split, rate := r.Estimate("split_time"), r.Estimate("coal_rate")
	const trueMeanTime = 2e-3
	if mle := split.MLE + 1/rate.MLE; mle > 0.95*trueMeanTime {
		t.Errorf("the second term left the MLE of the mean time at %v", mle)
	}
	if corrected := split.Value + 1/rate.Value; math.Abs(corrected/trueMeanTime-1) > 0.02 {
		t.Errorf("the corrected mean time is %v", corrected)
	}
	p.close()
	if !second.closed {
		t.Error("the term was not closed")
	}
}

// Terms are added within regions and replicas, so one that repeats another narrows no interval.
func TestARepeatedTermAddsNoInformation(t *testing.T) {
	for _, blocks := range []int{4, 20} { // whose variance comes from replicas, and from regions
		data := testdataset.Spec{History: isolation, Blocks: blocks}.Simulate(t)
		p, once := climbed(t, data, Options{Grid: states(12), Replicas: 4, Uncorrected: true})
		covariance := must(p.correct(t.Context(), once)).sampling
		p.terms = slices.Repeat(p.terms, 2)
		if top := must(p.search(t.Context())).best.LogLikelihood; math.Abs(top-2*once.mle.best.LogLikelihood) > 0.01 {
			t.Errorf("the log-likelihood went from %v to %v", once.mle.best.LogLikelihood, top)
		}
		// The same maximum gives the same replicas.
		twice := must(p.measureCurvature(t.Context(), once.mle, nil))
		doubled := must(p.correct(t.Context(), twice)).sampling
		for k := range isolationTruth {
			// Independent terms would halve it.
			if ratio := doubled.At(k, k) / covariance.At(k, k); math.Abs(ratio-1) > 0.1 {
				t.Errorf("on %d blocks, variance %d changes by a factor of %.2f", blocks, k, ratio)
			}
		}
	}
}
