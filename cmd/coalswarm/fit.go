package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/fitrun"
	"github.com/coalswarm/coalswarm/internal/cli/report"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

func fitCommand() *cobra.Command {
	var output outputFormat
	action := func(ctx context.Context, v *invocation) error { return runFit(ctx, v, output) }
	return verbWith(&cobra.Command{
		Use:   "fit DATA... | fit RUN.yaml",
		Short: "Estimate a model's parameters",
		Long: `Estimate a model's parameters by maximum likelihood, correct them for bias by
simulation, and give each a 95% interval.

By default the fit allows for uneven rates, clustered differences, paralogues and long
identical stretches, and lists their parameters apart; --genome ideal allows for none.

Diploids whose phase is unknown or shows switch errors are fitted phase-free: each by
itself, together with their site-frequency spectrum. The summary says which and why.
--per-sample instead gives each diploid its own size history, and overlays them.

A run file holds the same settings as the flags, and flags win; a config file of
IMCoalHMM's heuristic-optimiser.py serves as one. The estimates are printed with the
outcome of a model check, and saved in --out as report.html, result.json and
estimates.tsv. Ctrl-C stops the fit and saves the stages that are finished.
To continue a run that was stopped or killed, repeat it with --resume and --out.

Time is in substitutions per site. coal_rate is 1/(2 Ne mu), recomb_rate is r/mu
and migration_rate is m/mu. The models' parameters are:
  isolation        split_time, coal_rate, recomb_rate
  iim              isolation_period, migration_period, coal_rate, recomb_rate, migration_rate
  epochs:K         as iim, with coal_rate_1..3K and migration_rate_1..K; needs --pop or --pair-files
  size-history:K   coal_rate_1..K and recomb_rate, for one population
  separation:K     smooth sizes and migration of two populations; read it through history.tsv
Without --model, fit takes size-history for one diploid or one --pop, and separation for two.
--model also takes a model file, a Demes file or a shipped model such as secondary-contact.`,
		Example: `  coalswarm fit --pop Yoruba=0,1 --pop French=4,5 --mu 1.25e-8 --generation-time 29 chr*.multihetsep.txt.gz
  coalswarm fit --model isolation --pair 0,4 --mu 1.25e-8 --generation-time 29 chr*.multihetsep.txt.gz
  coalswarm fit --model iim --pair human,chimp --fix recomb_rate=0.4 apes.fa
  coalswarm fit --per-sample --pop-table samples.tsv --include callable.bed calls.vcf.gz
  coalswarm fit configs/pso.yaml --seed 2`,
		Annotations: map[string]string{takesRanges: ""},
	}, output.addFlags, action, config.InputFlags, config.ModelFlags, config.GenomeFlags, config.GridFlags, config.SearchFlags,
		config.InferenceFlags, config.ClusterFlags, "spectrum-weight", "per-sample",
		"seed", "mu", "generation-time", "out", "resume", "overwrite", "json")
}

func runFit(ctx context.Context, v *invocation, output outputFormat) error {
	v.settleFittedGenome()
	if v.PerSample {
		return runPerSample(ctx, v, output)
	}
	job := fitrun.Job{Model: &demography.Model{}}
	var printResult func(*result.Result) error
	loadModel := func() error {
		model, parameters, err := v.LoadModel()
		if err != nil {
			return err
		}
		job.Model, job.Options = model, fitrun.Options(v.Run, parameters)
		printResult, err = output.printer(v, model)
		return err
	}
	// A named model is checked before the data are read. The default follows from them.
	if v.Model != "" {
		if err := loadModel(); err != nil {
			return err
		}
	} else if err := v.CheckDefaultModel(); err != nil {
		return err
	}
	return runLifecycle(ctx, v, func() (plan *runPlan[result.Result], err error) {
		var audited *audit.Digest
		job.Data, audited, err = v.loadPlausible(ctx, job.Model.Populations...)
		if err != nil {
			return nil, err
		}
		if v.Model == "" {
			if v.Model, err = config.DefaultModel(job.Data); err != nil {
				return nil, err
			}
			if err = loadModel(); err == nil && numbersOtherwise(job.Model.Populations, job.Data) {
				job.Data, audited, err = v.loadPlausible(ctx, job.Model.Populations...)
			}
			if err != nil {
				return nil, err
			}
		}
		job.Observe = v.observe
		return &runPlan[result.Result]{
			label: "fit " + job.Model.Name, settings: v.Run, data: job.Data, retrace: job.Retrace,
			work:      func(ctx context.Context, s runServices) (*result.Result, error) { return v.fit(ctx, job, audited, s) },
			timeLimit: v.TimeLimit,
			files:     (*result.Result).Files,
			draw:      report.OfFit,
			print:     printResult,
			whole:     (*result.Result).Whole,
			shortfall: fitShortfall,
		}, nil
	})
}

func (v *invocation) fit(ctx context.Context, job fitrun.Job, audited *audit.Digest, s runServices) (*result.Result, error) {
	job.Backend = fit.OnWorkers(s.workers.Pool)
	job.Pretreat(job.Data)
	job.CheckSize = v.host().Check
	v.progress("search", 0, 0)
	found, err := job.Checkpointed(s.journal).Run(ctx)
	if err != nil {
		return nil, err
	}
	r := result.New(found, job.Model, job.Data, audited, v.Run)
	r.Reproducible, r.Source.Masks = s.journal.Reproducible(), s.header.Masks
	r.Notes = append(r.Notes, s.journal.Notes()...)
	return r, nil
}

func fitShortfall(r *result.Result) error {
	switch {
	case r.CutShort():
		return resumable{fmt.Errorf("the fit is unfinished (%s)", r.Stop)}
	case !r.Converged:
		return fmt.Errorf("the search did not converge (%s)", r.Stop)
	}
	return nil
}

func (v *invocation) observe(round fit.Round) {
	score := "log_likelihood"
	if round.Sampled {
		score = "on_sample"
	}
	details := []any{"evaluations", round.Evaluations, score, strconv.FormatFloat(round.LogLikelihood, 'f', 2, 64)}
	if round.Limit > 1 {
		details = append(details, "step", fmt.Sprint(round.Iteration, "/", round.Limit))
	}
	v.progress(round.Stage, round.Iteration, round.Limit, details...)
}

// printResult prints any verb's result, as JSON or for a person.
func (v *invocation) printResult(r interface{ Summarise(io.Writer) error }) error {
	if v.JSON {
		return v.printJSON(r)
	}
	return r.Summarise(v.stdout)
}

func (v *invocation) printJSON(value any) error {
	encoder := json.NewEncoder(v.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
