package main

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/internal/cli/config"
)

func statusCommand() *cobra.Command {
	return verb(&cobra.Command{
		Use:   "status --join FILE | status --nats URL",
		Short: "List the workers and running fits on a server",
		Long: `List the workers and running fits that answer within half a second.

  chunks    pieces of data that the worker holds, and their size
  cells/s   pairs of a history and a chunk that it scored in the last second
  load      the share of its threads' time that this took`,
		Example: `  coalswarm status --join coalswarm.join
  coalswarm status --nats nats://127.0.0.1:4222 --json`,
		Args: cobra.NoArgs,
	}, runStatus, config.ConnectionFlags, "json")
}

func runStatus(ctx context.Context, v *invocation) error {
	connection, err := v.connect(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	status, err := coordinator.Status(ctx, connection, v.Pool)
	if err != nil {
		return err
	}
	if v.JSON {
		return v.printJSON(status)
	}
	return printStatus(v.stdout, status)
}

func printStatus(out io.Writer, status coordinator.PoolStatus) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	heading := func(rows int, columns, ifNone string) {
		if rows == 0 {
			columns = ifNone
		}
		fmt.Fprintln(w, columns)
	}
	heading(len(status.Workers), "worker\thost\tstate\tthreads\tkernel\tchunks\tcells/s\tload", "No workers.")
	for _, worker := range status.Workers {
		state := "serving"
		if worker.Draining {
			state = "draining"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%s\t%d (%s)\t%.0f\t%.0f%%\n", worker.ID, worker.Host, state, worker.Threads, worker.Kernel,
			worker.Chunks, humanize.IBytes(uint64(max(worker.ChunkBytes, 0))), worker.CellsPerSecond, 100*worker.Load)
	}
	fmt.Fprintln(w)
	heading(len(status.Fits), "fit\tcommand\trunning for\tworkers\tevaluations", "No running fits.")
	for _, fit := range status.Fits {
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%d\n", fit.ID, fit.Label, time.Duration(fit.Seconds)*time.Second, fit.Workers, fit.Evaluations)
	}
	return w.Flush()
}
