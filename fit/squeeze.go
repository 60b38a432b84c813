package fit

import (
	"context"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

// slackSpacings is the shortest masked run that always stays, in mean distances between differences. Under a map
// it is mappedSlackSpacings of them in genetic length. Twice that moved recomb_rate by 0.4 standard errors.
const slackSpacings, mappedSlackSpacings = 3, 0.5

// squeezed returns a problem that leaves short masked runs out, if that is worth it and safe. A squeeze lowers the
// MLE of the recombination rate. Replicas pass through the same one, and so only a corrected fit can undo that.
func (p *problem) squeezed() *problem {
	counts := p.data.Counts()
	if p.opts.Uncorrected || p.grid.Grid == likelihood.GridPaper || counts.Missing == 0 {
		return p
	}
	blocks, spacings := p.data.Blocks(), float64(slackSpacings)
	if dilation := blocks[0].Dilation; dilation > 1 {
		spacings = mappedSlackSpacings * float64(dilation)
	}
	squeeze, saved := align.SqueezeFor(blocks, int64(spacings/counts.Divergence()))
	if saved < p.thresholds.leastSqueezed.Value || squeeze.Scale() > p.thresholds.mostStretch.Value {
		return p
	}
	q := *p
	q.squeeze = squeeze
	return q.inGenome(p.space.genome)
}

// onExactMasks gives the finished result of a squeezed problem the log-likelihood that its MLE has without the squeeze.
func (p *problem) onExactMasks(ctx context.Context, r *Result) *Result {
	if p.squeeze == (align.Squeeze{}) || r == nil {
		return r
	}
	r.Thresholds = applied(r.Thresholds).with(p.thresholds.leastSqueezed)
	if r.Unfinished != nil || r.Stop == search.Interrupted || r.Stop == search.TimeLimit {
		return r
	}
	exact, err := p.exactLikelihood(ctx, r)
	if err != nil {
		return r.stoppedIn(ctx, StageLikelihood, err)
	}
	for _, e := range r.Estimates {
		for i := 0; e.Profile != nil && i < len(e.Profile.Points); i++ {
			e.Profile.Points[i].LogLikelihood += exact - r.LogLikelihood
		}
	}
	r.LogLikelihood = exact
	return r
}

func (p *problem) exactLikelihood(ctx context.Context, r *Result) (float64, error) {
	opts := p.opts
	opts.Grid.Grid, opts.Grid.States = p.grid.Grid, r.States
	if p.spectrum != nil {
		opts.SpectrumWeight = p.spectrum.Weight
	}
	evaluator, err := NewEvaluator(p.data, r.MLEHistory, opts)
	if err != nil {
		return 0, err
	}
	defer Release(evaluator)
	results, err := evaluator.Evaluate(ctx, []demography.Demography{r.MLEHistory})
	if err != nil {
		return 0, err
	}
	if !results[0].Feasible {
		return 0, errInfeasible
	}
	return results[0].Total(), nil
}
