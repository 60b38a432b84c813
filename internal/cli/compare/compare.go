// Package compare tests a model against a larger one that holds it. The
// statistic is the likelihood ratio. Its distribution comes from simulation
// under the fitted null, since the HMM only approximates the coalescent and the
// null lies on the edge of the larger model, where chi-square does not hold.
package compare

import (
	"context"
	"fmt"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/fitrun"
	"github.com/coalswarm/coalswarm/replica"
	"github.com/coalswarm/coalswarm/search"
)

// Job is a test to be done on some data.
type Job struct {
	*Test
	Data    *align.Dataset
	Backend fit.Backend
	Journal *checkpoint.Journal
	// CheckSize, if set, may refuse a model whose fits are too large.
	CheckSize func(fit.Size) error
	// Concurrency gives the number of simulations to work on at one time. It cannot change the result.
	Concurrency func() int
	// ObserveFit is told of each round of the null's fit, and Observe of the
	// result so far, before the first simulation and after each.
	ObserveFit func(fit.Round)
	Observe    func(*Result)
}

// Identity is all the settings that can change the result, for a checkpoint's header.
func (t *Test) Identity() (any, error) {
	// A header knows only --model by the content of its file.
	null, err := checkpoint.Describe(config.ModelSettings{Model: t.Null}, nil)
	own := t.Settings
	if null.Model != "" {
		own.Null = "a file with the SHA-256 " + null.Model
	}
	return AllSettings{t.Shared, own}, err
}

// Run does the test. If ctx ends among the simulations, or one fails, the result rests on those that are done.
func (j Job) Run(ctx context.Context) (*Result, error) {
	shape, err := fit.Validate(j.Data, j.alternative.model, j.fitJob(j.alternative).Options)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", j.alternative.model.Name, fitrun.WithAdvice(err))
	}
	j.Data = j.Data.OfTriples()
	genome := j.null.options.Genome
	layout := replica.NewLayout(genome.Treat(j.Data, genome.Stated))
	null, err := j.fitNull(ctx, layout)
	if err != nil {
		return nil, err
	}
	plain := j.newStatistic(null, shape, j.Data)
	statistic := plain.withNuisances(null, j.Data)
	j.ObserveFit(fit.Round{Stage: "observed ratio", LogLikelihood: null.LogLikelihood, Evaluations: null.Evaluations})
	observed, err := statistic.measure(ctx, layout.Observed(), j.Backend, j.Journal.Remember)
	if err != nil {
		return nil, err
	}
	r := j.newResult(null, statistic, observed)
	if null.Genome != nil {
		without := observed
		if len(null.Genome.Nuisances) > 0 {
			if without, err = plain.measure(ctx, layout.Observed(), j.Backend, j.Journal.Remember); err != nil {
				return nil, err
			}
		}
		r.allowFor(null, statistic, without.ratio(), j.Data)
	}
	err = j.calibrate(ctx, r, func(ctx context.Context, index, threads int) (float64, error) {
		return j.simulatedRatio(ctx, layout, statistic, null.Truth, index, threads)
	})
	if err != nil {
		if len(r.Simulated) == 0 {
			return nil, err
		}
		stop := fit.StopOf(ctx)
		r.Stop = stop.String()
		if stop == search.Failed {
			r.Notes = append(r.Notes, "The test failed in "+err.Error())
		}
	}
	r.Reproducible = j.Journal.Reproducible()
	r.Notes = append(r.Notes, j.Journal.Notes()...)
	r.conclude()
	return r, nil
}

func (j Job) fitJob(h hypothesis) fitrun.Job {
	job := fitrun.Job{Data: j.Data, Model: h.model, Options: h.options}
	job.Backend = j.Backend
	job.CheckSize = j.CheckSize
	job.Observe = j.ObserveFit
	return job
}

// Retrace is a checkpoint.Retrace, which finds the null's best point.
func (j Job) Retrace(trail *checkpoint.Trail) (map[string]float64, int) {
	return j.fitJob(j.null).Retrace(trail)
}

// fitNull finds the history to simulate from.
func (j Job) fitNull(ctx context.Context, layout *replica.Layout) (null *fit.Result, err error) {
	job := j.fitJob(j.null).Checkpointed(j.Journal)
	if j.Shared.Realistic() {
		null, err = j.fitInField(ctx, job, layout)
	} else {
		null, err = job.Run(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("fitting the null: %w", err)
	case null.Unfinished != nil:
		return nil, fmt.Errorf("the null's fit could not be finished, so it cannot calibrate the test. The stage %q failed: %w",
			null.Unfinished.Stage, null.Unfinished.Err)
	}
	return null, nil
}
