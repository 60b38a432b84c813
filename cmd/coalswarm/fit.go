package main

import (
	"context"
	"errors"
	"fmt"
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
	command := verbWith(&cobra.Command{
		Use:   "fit DATA... | fit RUN.yaml",
		Short: "Estimate a model's parameters",
		Long: `Estimate a model's parameters by maximum likelihood, correct them for bias by
simulation, give each a 95% interval, and check the model. The results are printed,
and saved in --out as report.html, result.json and tables.

Without --model, fit takes size-history for one diploid or one --pop, and separation for two.
  size-history:K   the size of one population through time: coal_rate_1..K, recomb_rate
  separation:K     smooth sizes and migration of two populations; read it through history.tsv
  isolation        a clean split: split_time, coal_rate, recomb_rate
  iim              gene flow after the split: isolation_period, migration_period, coal_rate,
                   recomb_rate, migration_rate
  epochs:K         as iim, with coal_rate_1..3K and migration_rate_1..K; needs --pop or --pair-files
Time is in substitutions per site. coal_rate is 1/(2 Ne mu), recomb_rate is r/mu and
migration_rate is m/mu. --mu and --generation-time add years and Ne.

The fit allows for uneven rates and the artefacts of real genomes. Diploids without
sound phase are fitted phase-free, with their site-frequency spectrum.

--posterior N adds draws from the posterior, under the priors of --prior or of the
model's file. They change no estimate.

A run file, or a config file of IMCoalHMM, holds the same settings as the flags, and
flags win. Ctrl-C saves the stages that are finished; to continue, repeat the command
with --resume and --out.`,
		Example: `  coalswarm fit --pop Yoruba=0,1 --pop French=4,5 --mu 1.25e-8 --generation-time 29 chr*.multihetsep.txt.gz
  coalswarm fit --model isolation --pair 0,4 --mu 1.25e-8 --generation-time 29 chr*.multihetsep.txt.gz
  coalswarm fit --pair NA12878 --include callable.bed --mu 1.1e-8:1.5e-8 --generation-time 26:30 calls.vcf.gz
  coalswarm fit --model iim --pair human,chimp --fix recomb_rate=0.4 apes.fa
  coalswarm fit --model isolation --pair 0,4 --posterior 1000 --prior split_time=1e-5:1e-2 chr*.multihetsep.txt.gz
  coalswarm fit --per-sample --pop-table samples.tsv --include callable.bed calls.vcf.gz
  coalswarm fit configs/pso.yaml --seed 2`,
		Annotations: map[string]string{takesRanges: ""},
	}, output.addFlags, action, config.DataFlags, config.ModelFlags, config.UnitFlags, config.GenomeFlags, config.LikelihoodFlags,
		config.InferenceFlags, config.SearchFlags, config.OutputFlags, config.ClusterFlags, "per-sample", "resume", "seed")
	config.Regroup(command.Flags(), config.MainFlags, "pop", "pair", "include", "model", "mu", "generation-time", "out")
	config.Regroup(command.Flags(), config.ModelFlags, "per-sample")
	config.Regroup(command.Flags(), config.OutputFlags, "output-format", "header")
	return command
}

func runFit(ctx context.Context, v *invocation, output outputFormat) error {
	v.settleFittedGenome()
	if err := v.CheckPriorsUsed(); err != nil {
		return usageError(err)
	}
	if v.PerSample {
		return runPerSample(ctx, v, output)
	}
	job := fitrun.Job{Model: &demography.Model{}}
	var printResult func(*result.Result) error
	loadModel := func() error {
		model, parameters, err := v.LoadModelWithPriors()
		if err != nil {
			return err
		}
		job.Model, job.Options = model, fitrun.OptionsWithPosterior(v.Run, parameters)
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
	r.AddPosterior(found.Posterior, job.Parameters)
	r.Reproducible, r.Source.Masks = s.journal.Reproducible(), s.header.Masks
	r.Notes = append(r.Notes, s.journal.Notes()...)
	return r, nil
}

func fitShortfall(r *result.Result) error {
	switch {
	case r.CutShort():
		return resumable{fmt.Errorf("the fit is unfinished (%s)", r.Stop)}
	case r.Finished() && r.TooFewDraws():
		return partial{errors.New(r.Posterior.Shortfall())}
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
