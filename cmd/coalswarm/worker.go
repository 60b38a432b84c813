package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cluster/metrics"
	"github.com/coalswarm/coalswarm/internal/sim/program"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/worker"
)

func workerCommand() *cobra.Command {
	var programs program.Set
	command := verb(&cobra.Command{
		Use:   "worker --join FILE | worker --nats URL",
		Short: "Serve evaluations and simulations for the fits on a server",
		Long: `Serve evaluations until stopped, for a fit that was started with --listen or for
the fits on a NATS server. Without --join or --nats, it uses the coalswarm.join
that a fit has written in this folder.

A worker needs no data files: it fetches its part of the data from each fit, and
keeps it only in memory. On Ctrl-C or SIGTERM it finishes the tasks that it has
started and leaves. If it loses the server, it waits for it to return.

It runs a simulator of your own only if --program names it here.`,
		Example: `  coalswarm worker --join coalswarm.join
  coalswarm worker --nats nats://127.0.0.1:4222 --threads 8 --cache-size 4GiB
  coalswarm worker --nats tls://nats.example.org:4222 --tls-ca ca.pem --creds worker.creds`,
		Args: cobra.NoArgs,
	}, func(ctx context.Context, v *invocation) error {
		v.Programs = programs
		defer programs.Close()
		return runWorker(ctx, v)
	}, config.WorkerFlags, "overwrite")
	addProgramFlag(command.Flags(), &programs)
	return command
}

func runWorker(ctx context.Context, v *invocation) error {
	if err := likelihood.CheckKernel(); err != nil {
		return err
	}
	connection, err := v.connect(ctx)
	if errors.Is(err, context.Canceled) {
		return nil // a signal is how a worker is meant to end
	} else if err != nil {
		return err
	}
	defer connection.Close()
	var counters worker.Counters
	stop, err := v.serveMetrics(connection, metrics.OfWorker(counters.Stats))
	if err != nil {
		return err
	}
	defer stop()
	return worker.Serve(ctx, connection, worker.Options{
		Threads: v.Threads, CacheBytes: int64(v.CacheSize), Pool: v.Pool, Logger: v.log, Counters: &counters,
		Simulators: v.Programs.Factories(),
	})
}
