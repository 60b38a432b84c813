package amlrun

import (
	"context"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
)

// Inputs lists the data files, if any.
func (j *Job) Inputs() []align.Input {
	if j.data == nil {
		return nil
	}
	return j.data.Inputs
}

// checkpointed returns options that keep the simulations and the best point in a
// journal. If another build began the run, that build's best point is a start.
func (j *Job) checkpointed(journal *checkpoint.Journal) aml.Options {
	options := j.settings.Options
	options.Recall = journal.Recall
	options.Track = func(values []float64) { journal.KeepBest(j.byName(values)) }
	if start := journal.Start(); start != nil {
		for _, p := range j.problem.Parameters {
			options.Start = append(options.Start, start[p.Name])
		}
	}
	return options
}

// Retrace is a checkpoint.Retrace.
func (j *Job) Retrace(trail *checkpoint.Trail) (best map[string]float64, simulations int) {
	options := j.settings.Options
	options.Bootstrap = 0
	options.Observe = func(p aml.Progress) { simulations = max(simulations, p.Done) }
	options.Track = func(values []float64) { best = j.byName(values) }
	options.Recall = func(request []byte, _ func() ([]float64, error)) ([]float64, error) { return trail.Recall(request) }
	_, _ = aml.Estimate(context.Background(), nil, j.problem, options) // it fails where the trail ends
	return best, simulations
}

func (j *Job) byName(free []float64) map[string]float64 {
	named := map[string]float64{}
	for i, p := range j.problem.Parameters {
		named[p.Name] = free[i]
	}
	return named
}
