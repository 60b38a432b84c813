// Command coalswarm estimates when populations split, how large they were and
// how much they mixed.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/internal/base/version"
)

// Exit statuses.
const (
	exitFailure      = 1
	exitUsage        = 2
	exitNotConverged = 3
)

// failure is an error that is not a misuse of the command line.
type failure struct {
	error
	status int
}

func (f failure) Unwrap() error { return f.error }

// usageError marks an error from a verb as a misuse of the command line.
func usageError(err error) error { return failure{err, exitUsage} }

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	command, err := newRoot().ExecuteContextC(ctx)
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "coalswarm:", err)
	outcome := failure{status: exitUsage} // what cobra itself refuses
	errors.As(err, &outcome)
	if outcome.status == exitUsage {
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
	}
	os.Exit(outcome.status)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "coalswarm",
		Short: "Estimate when populations split, how large they were and how much they mixed",
		Long: `coalswarm fits coalescent hidden Markov models to genomes.

Exit status: 0 done; 1 bad input or failure; 2 wrong usage; 3 finished but not
converged (the results are still written).`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		fitCommand(), compareCommand(), amlCommand(), loglikCommand(), decodeCommand(), reportCommand(),
		inspectCommand(), prepareCommand(), simulateCommand(), examplesCommand(), workerCommand(), statusCommand(),
	)
	for _, command := range root.Commands() {
		command.SetUsageFunc(printUsage)
	}
	completeValues(root)
	return root
}
