package fit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit/internal/uncertainty"
	"github.com/coalswarm/coalswarm/search"
)

// A pair whose phase was drawn at each site hops between the genealogies of up to four pairs
// of haplotypes. The HMM is then so wrong that its MLE is only a statistic, and a fit holds
// only where simulations with phase drawn alike give the same one.

// DrawnPhaseError refuses a fit of pairs that rest on drawn phase, which cannot be corrected to its fixed point.
type DrawnPhaseError struct {
	// Obstacle is a clause that says why not.
	Obstacle string
	// Uncorrected is true if [Options.Uncorrected] is the only obstacle.
	Uncorrected bool
}

func (e *DrawnPhaseError) Error() string {
	return "some pairs were formed by drawing phase, which biases a fit unless simulation can undo it, but " + e.Obstacle
}

func (p *problem) hasDrawnPhase() bool {
	return slices.ContainsFunc(p.data.Tracks, func(t align.Track) bool { return t.Unphased })
}

// checkDrawnPhase refuses what is known not to reach the fixed point.
func (p *problem) checkDrawnPhase() error {
	switch model := p.space.model; {
	case !p.hasDrawnPhase():
		return nil
	case len(model.Penalty) > 0 || model.Scaled != nil || model.Adapted != nil:
		return &DrawnPhaseError{Obstacle: fmt.Sprintf("model %s has smooth or free sizes, which would take that bias for history", model.Name)}
	case p.opts.Uncorrected:
		return &DrawnPhaseError{Obstacle: "the correction is turned off", Uncorrected: true}
	}
	return nil
}

// toFixedPoint finishes the correction of drawn phase.
func (p *problem) toFixedPoint(
	ctx context.Context, pk peak, replicas search.Objective, rough uncertainty.Correction, size int,
) (uncertainty.Correction, error) {
	space := pk.mle.space
	for k, held := range pk.shape.Held {
		if held && !pk.shape.Nuisance[k] {
			return rough, &DrawnPhaseError{Obstacle: space.name(k) + " ended on a bound, where the likelihood does not follow its true value"}
		}
	}
	solved, err := pk.shape.Solve(ctx, replicas, rough, max(2*size, uncertainty.LeastCentres))
	if errors.Is(err, uncertainty.ErrNoFixedPoint) {
		return rough, &DrawnPhaseError{Obstacle: fmt.Sprintf("in %d rounds %v", uncertainty.MostRounds, err)}
	}
	return solved, err
}
