package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/internal/config"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker"
)

func workerCommand() *cobra.Command {
	return verb(&cobra.Command{
		Use:   "worker --nats URL",
		Short: "Serve evaluations for the fits on a NATS server",
		Long: `Serve evaluations for the fits on a NATS server, until stopped.

A worker needs no files: it fetches its part of the data from each fit. On Ctrl-C
or SIGTERM it finishes the tasks that it has started and leaves.`,
		Example: "  coalswarm worker --nats nats://127.0.0.1:4222 --threads 8",
		Args:    cobra.NoArgs,
	}, runWorker, config.ClusterFlags)
}

func runWorker(ctx context.Context, v *invocation) error {
	if v.NATS == "" {
		return usageError(errors.New("--nats is required"))
	}
	if err := likelihood.CheckKernel(); err != nil {
		return err
	}
	connection, err := v.connect(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	return worker.Serve(ctx, connection, worker.Options{Threads: v.Threads, Pool: v.Pool, Logger: v.log})
}
