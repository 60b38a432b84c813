package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/fitrun"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

func loglikCommand() *cobra.Command {
	command := verb(&cobra.Command{
		Use:   "loglik DATA... | loglik RUN.yaml",
		Short: "Print the log-likelihood at given parameter values",
		Long: `Print the log-likelihood at --set, or a line for each row of --points, at full
precision and with nothing else on standard output.

The table of points has parameter names in its header. Tabs, spaces, commas or
semicolons separate its columns. A parameter without a column comes from --set.

The genome is ideal unless --genome realistic or --nuisances says otherwise. A realistic
one counts a cluster of differences as one, and has only the --nuisances that are given.`,
		Example: `  coalswarm loglik --model isolation --set split_time=0.001,coal_rate=1000,recomb_rate=0.4 pair.txt
  coalswarm loglik --model isolation --set recomb_rate=0.4 --points grid.tsv pair.txt`,
	}, runLoglik, config.DataFlags, config.ValueFlags, config.UnitFlags, config.GenomeFlags, config.LikelihoodFlags, config.ClusterFlags,
		"points", "overwrite")
	config.Regroup(command.Flags(), config.MainFlags, "pop", "pair", "include", "model", "set", "points")
	return command
}

func runLoglik(ctx context.Context, v *invocation) error {
	v.SettleGenome(config.IdealGenome)
	genome := v.GenomeOptions()
	if err := genome.Stated.Validate(); err != nil {
		return usageError(fmt.Errorf("--nuisances: %w", err))
	}
	model, parameters, err := v.LoadModel()
	if err != nil {
		return err
	}
	points, err := v.LoadPoints(model, parameters)
	if err != nil {
		return err
	}
	data, err := v.loadInformative(ctx, model.Populations...)
	if err != nil {
		return err
	}
	if model.Scaled != nil {
		meanTime, err := fit.MeanTime(data)
		if err != nil {
			return err
		}
		model = model.ForMeanTime(meanTime)
	}
	if err := fit.CheckPopulations(model, points[0], data); err != nil {
		return fitrun.WithAdvice(err)
	}
	grid := v.Options
	if model.IsSmooth() {
		grid = fit.GridFor(model, model.Build(points[0]), grid)
	}
	v.limitCache(data)
	workers, err := v.joinCluster(ctx, "loglik "+model.Name)
	if err != nil {
		return err
	}
	defer workers.close()
	job := fitrun.Job{Data: data, Model: model, Options: fitrun.Options(v.Run, nil)}
	job.Grid, job.Backend = grid, fit.OnWorkers(workers.Pool)
	values, err := job.LogLikelihoods(ctx, points, func(done int) {
		v.progress("scoring", done, len(points), "points", done)
	})
	v.endProgress()
	if err != nil {
		return err
	}
	var lines strings.Builder
	for _, value := range values {
		lines.WriteString(result.Exact(value) + "\n")
	}
	_, err = io.WriteString(v.stdout, lines.String())
	return err
}
