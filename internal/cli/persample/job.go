// Package persample fits a model of one population to each diploid by itself, for fit --per-sample.
package persample

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/base/version"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/fitrun"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/search"
)

// DefaultModel is fitted if none is named.
const DefaultModel = "size-history"

// Job is the fits of a run.
type Job struct {
	*align.Cohort
	// Masks holds the hashes of the files that chose the sites.
	Masks    []align.Input
	Settings *config.Run
	Model    *demography.Model
	// Options are those of every fit, but for Observe and Remember.
	Options fit.Options
	Journal *checkpoint.Journal
	// Observe is told of each round of each diploid's fit.
	Observe func(diploid int, round fit.Round)
}

// Run fits the diploids in order. One that fails is noted and passed over. If ctx ends, the result has those that were begun.
func (j Job) Run(ctx context.Context) (*Result, error) {
	r := &Result{
		Format: result.Format, Verb: result.PerSampleVerb, Model: j.Model.Name,
		Version: version.String(), Seed: j.Settings.Seed, Settings: j.Settings, Inputs: j.Inputs,
	}
	memory := &memory{journal: j.Journal}
	folders := folderNames(j.Diploids)
	var failures []error
	for i, who := range j.Diploids {
		sample := Sample{Name: who.Name, Population: who.Population}
		found, err := j.fitOne(ctx, i, memory)
		switch {
		case memory.fault != nil:
			return nil, memory.fault
		case err == nil:
			sample.describe(found, folders[i])
		case ctx.Err() != nil:
			sample.Stop = fit.StopOf(ctx).String()
		default:
			sample.Error = err.Error()
			failures = append(failures, fmt.Errorf("%q: %w", who.Name, err))
		}
		r.Samples = append(r.Samples, sample)
		if sample.Error == "" && (found == nil || found.CutShort()) {
			r.Stop = sample.Stop
		}
	}
	if memory.broken {
		r.Stop = cmp.Or(r.Stop, search.Failed.String())
	}
	if len(r.Fitted()) == 0 {
		const mostTold = 3
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("no individual could be fitted: %w", errors.Join(failures[:min(len(failures), mostTold)]...)))
	}
	r.Converged = r.Shortfall() == nil
	r.Notes = j.Journal.Notes()
	return r, nil
}

func (j Job) fitOne(ctx context.Context, i int, memory *memory) (*result.Result, error) {
	who := j.Diploids[i]
	if err := cmp.Or(ctx.Err(), who.Err); err != nil {
		return nil, err
	}
	if err := who.Data.Plausible(); err != nil {
		return nil, err
	}
	job := fitrun.Job{Data: who.Data, Model: j.Model, Options: j.Options}
	job.Remember = memory.remember
	job.Observe = func(round fit.Round) { j.Observe(i, round) }
	found, err := job.Run(ctx)
	if err != nil {
		return nil, err
	}
	r := result.New(found, j.Model, who.Data, audit.New(who.Data).Digest(), j.Settings.ForSample(who.Pair, who.Paths))
	r.AddPosterior(found.Posterior, job.Parameters)
	r.Reproducible = j.Journal.Reproducible()
	own := r.Settings.MaskFiles()
	r.Source.Masks = slices.DeleteFunc(slices.Clone(j.Masks), func(mask align.Input) bool {
		return !slices.ContainsFunc(own, func(file align.Input) bool { return file.Path == mask.Path })
	})
	return r, nil
}
