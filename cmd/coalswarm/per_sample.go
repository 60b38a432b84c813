package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/fitrun"
	"github.com/coalswarm/coalswarm/internal/cli/persample"
	"github.com/coalswarm/coalswarm/internal/cli/report"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

func runPerSample(ctx context.Context, v *invocation, output outputFormat) error {
	if !strings.EqualFold(output.name, "table") {
		return usageError(errors.New("--per-sample prints a table or --json: leave out --output-format"))
	}
	v.Model = cmp.Or(v.Model, persample.DefaultModel)
	model, parameters, err := v.ForSample("", nil).LoadModelWithPriors()
	if err != nil {
		return err
	}
	if n := model.Build(slices.Repeat([]float64{1e-3}, len(model.Parameters))).Epochs[0].Populations(); n > 1 {
		return usageError(fmt.Errorf("--per-sample fits one individual at a time, but model %s has %d populations: "+
			"leave out --model, or name one of one population", textio.Printable(model.Name), n))
	}
	job := persample.Job{Settings: v.Run, Model: model, Options: fitrun.OptionsWithPosterior(v.Run, parameters)}
	return runLifecycle(ctx, v, func() (plan *runPlan[persample.Result], err error) {
		job.Cohort, err = v.loadDiploids(ctx, model.Populations)
		if err != nil {
			return nil, err
		}
		all := &align.Dataset{Inputs: job.Inputs}
		for _, who := range job.Diploids {
			if who.Err == nil {
				all.Tracks = append(all.Tracks, who.Data.Tracks...)
			}
		}
		return &runPlan[persample.Result]{
			label: "fit --per-sample " + model.Name, settings: v.Run, data: all,
			work:      func(ctx context.Context, s runServices) (*persample.Result, error) { return v.fitEach(ctx, job, s) },
			timeLimit: v.TimeLimit,
			files:     (*persample.Result).Files,
			draw:      report.OfSamples,
			print:     func(r *persample.Result) error { return v.printResult(r) },
			whole:     (*persample.Result).Whole,
			shortfall: perSampleShortfall,
		}, nil
	})
}

// loadDiploids tells once what the individuals' data have in common, and warns early of those that will not be fitted.
func (v *invocation) loadDiploids(ctx context.Context, populations []string) (*align.Cohort, error) {
	opts, err := v.loadOptions(ctx, populations)
	if err != nil {
		return nil, err
	}
	cohort, err := align.LoadDiploids(ctx, v.Data, opts)
	if err != nil {
		return nil, err
	}
	v.log.Info("read", "diploids", len(cohort.Diploids))
	told := map[string]bool{"": true}
	tell := func(log func(string, ...any), lines ...string) {
		for _, line := range lines {
			if !told[line] {
				told[line] = true
				log(line)
			}
		}
	}
	tell(v.log.Warn, cohort.Warnings...)
	for _, who := range cohort.Diploids {
		err := who.Err
		if err == nil {
			audited := audit.New(who.Data)
			tell(v.log.Warn, audited.Warnings...)
			tell(v.log.Info, audit.MaskLines(who.Data.Masks)...)
			for _, line := range audit.LeftOutLines(who.Data.LeftOut) {
				tell(v.log.Info, "left out, "+line)
			}
			err = who.Data.Plausible()
		}
		if err != nil {
			v.log.Warn("this individual cannot be fitted", "sample", textio.Printable(who.Name), "cause", err)
		}
	}
	return cohort, nil
}

func (v *invocation) fitEach(ctx context.Context, job persample.Job, s runServices) (*persample.Result, error) {
	job.Options.Backend, job.Options.CheckSize = fit.OnWorkers(s.workers.Pool), v.host().Check
	job.Journal, job.Masks = s.journal, s.header.Masks
	job.Observe = func(i int, round fit.Round) {
		stage := fmt.Sprintf("%s (%d of %d)", textio.Printable(job.Diploids[i].Name), i+1, len(job.Diploids))
		v.progress(stage, i, len(job.Diploids), "stage", round.Stage, "evaluations", round.Evaluations)
	}
	r, err := job.Run(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, resumable{errors.New("the time limit came before the first individual had an estimate")}
	}
	return r, err
}

func perSampleShortfall(r *persample.Result) error {
	switch err := r.Shortfall(); {
	case r.Stop != "":
		return resumable{err}
	case err != nil:
		return partial{err}
	}
	return nil
}
