package fit

import (
	"context"
	"slices"

	"github.com/coalswarm/coalswarm/align"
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
	var best Round
	j.Observe = func(round Round) {
		if round.supersedes(best) {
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
	var best Round
	evaluations := 0
	j.Observe = func(round Round) {
		evaluations = round.Evaluations
		if round.supersedes(best) {
			best = round
		}
	}
	j.Remember = func(search.Objective) search.Objective { return trail.Score }
	j.Backend = func([]align.Block, likelihood.Options) (likelihood.Evaluator, error) { return nil, nil }
	settings := *j.Settings
	settings.TimeLimit = 0
	j.Settings = &settings
	if f, err := j.newFitter(); err == nil {
		_ = f.search(context.Background()) // it fails where the trail ends
	}
	if best.Values == nil {
		return nil, 0
	}
	return j.byName(best.Values), evaluations
}

// supersedes reports whether a round has a better point than an earlier one.
// Scores of samples cannot be compared, but each stage starts from the best of the last.
func (r Round) supersedes(earlier Round) bool {
	if r.Values == nil {
		return false
	}
	return earlier.Values == nil || earlier.Sampled || !r.Sampled && r.LogLikelihood > earlier.LogLikelihood
}

func (j Job) byName(values []float64) map[string]float64 {
	return (&space{parameters: j.Parameters}).named(values)
}
