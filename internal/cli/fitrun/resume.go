package fitrun

import (
	"context"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

// Checkpointed returns the job with its scores and its best point kept in a
// journal. If another build began the run, that build's best point is the start.
func (j Job) Checkpointed(journal *checkpoint.Journal) Job {
	j.Remember = journal.Remember
	j.Parameters = slices.Clone(j.Parameters)
	for i := range j.Parameters {
		p := &j.Parameters[i]
		if value, known := journal.Start()[p.Name]; known && !p.Fixed {
			p.Value, p.HasValue = value, true
		}
	}
	observe := j.Observe
	var best fit.Round
	j.Observe = func(round fit.Round) {
		if supersedes(round, best) {
			best = round
			journal.KeepBest(j.byName(best.Values))
		}
		if observe != nil {
			observe(round)
		}
	}
	return j
}

// Retrace is a checkpoint.Retrace. It needs no backend.
func (j Job) Retrace(trail *checkpoint.Trail) (map[string]float64, int) {
	var best fit.Round
	evaluations := 0
	j.Observe = func(round fit.Round) {
		evaluations = round.Evaluations
		if supersedes(round, best) {
			best = round
		}
	}
	j.Remember = func(search.Objective) search.Objective { return trail.Score }
	j.Backend.Evaluator = func([]align.Block, likelihood.Options) (likelihood.Evaluator, error) { return nil, nil }
	_, _ = fit.Maximize(context.Background(), j.Data, j.Model, j.Options) // it fails where the trail ends
	if best.Values == nil {
		return nil, 0
	}
	return j.byName(best.Values), evaluations
}

// supersedes reports whether a round has a better point than an earlier one.
// Scores of samples cannot be compared, nor those of stages with other nuisances,
// but each stage starts from the best of the last.
func supersedes(round, earlier fit.Round) bool {
	if round.Values == nil {
		return false
	}
	return len(round.Values) != len(earlier.Values) || earlier.Sampled || !round.Sampled && round.LogLikelihood > earlier.LogLikelihood
}

// byName leaves out any nuisances, which follow the model's parameters.
func (j Job) byName(values []float64) map[string]float64 {
	named := map[string]float64{}
	for i, p := range j.Model.Parameters {
		named[p.Name] = values[i]
	}
	return named
}
