package replica

import (
	"context"
	"errors"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Request names one replica. Equal requests give equal data, wherever they are simulated.
type Request struct {
	Truth demography.Demography `json:"truth"`
	Seed  uint64                `json:"seed"`
	// OneIn, if above 1, asks a [Scorer] for only one place in so many. The others score 0.
	OneIn int `json:"one_in,omitempty"`
}

// Includes reports whether a place is simulated. Places are taken in runs that fill a kernel's lanes.
func (r Request) Includes(place int) bool {
	const run = 8
	return r.OneIn < 2 || place/run%r.OneIn == 0
}

// Scorer answers one query, which it was made with, on replicas of one layout.
type Scorer interface {
	// Score returns a result for each request. Its blocks are the layout's places.
	Score(context.Context, []Request) ([]likelihood.Result, error)
}

// ErrInfeasible means that a Scorer's query has no likelihood.
var ErrInfeasible = errors.New("replicas cannot be scored under an infeasible history")

// Local is a Scorer that runs in this process.
type Local struct {
	layout  *Layout
	parts   []*Part
	scorer  *likelihood.Scorer
	threads int
}

// NewLocal prepares to score on the given number of threads, or on all processors if that is 0.
func NewLocal(layout *Layout, query likelihood.Query, opts likelihood.Options, threads int) (*Local, error) {
	scorer, err := likelihood.NewScorer(query, opts)
	return &Local{layout, layout.Parts(), scorer, threads}, err
}

// Score implements [Scorer].
func (l *Local) Score(ctx context.Context, requests []Request) ([]likelihood.Result, error) {
	results, directions := make([]likelihood.Result, len(requests)), l.scorer.Directions()
	for i := range results {
		results[i] = likelihood.NewResult(len(l.layout.Bases), directions)
	}
	return results, parallel.Each(ctx, l.threads, len(requests)*len(l.parts), func(cell int) error {
		request, part := cell/len(l.parts), l.parts[cell%len(l.parts)]
		scored, err := part.ScoreContext(ctx, requests[request], l.scorer)
		if err == nil && !scored.Feasible {
			return ErrInfeasible
		}
		copy(results[request].PerBlock[part.First():], scored.PerBlock)
		copy(results[request].Slopes[part.First()*directions:], scored.Slopes)
		return err
	})
}
