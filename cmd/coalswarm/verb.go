package main

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/config"
)

// Groups of flags that several verbs take.
var (
	inputFlags   = []string{"pair", "block-size", "phase-seed"}
	modelFlags   = []string{"model", "set", "fix", "grid", "states"}
	clusterFlags = []string{"nats", "pool"}
)

// invocation is one use of a verb.
type invocation struct {
	*config.Run
	stdout io.Writer
	*console
}

// verb completes a command with its flags, the reading of a run file and the
// sorting of its errors.
func verb(command *cobra.Command, action func(context.Context, *invocation) error, flagGroups ...[]string) *cobra.Command {
	run := config.Default()
	all := run.Flags()
	command.Flags().SortFlags = false
	for _, name := range append(slices.Concat(flagGroups...), "threads", "quiet") {
		command.Flags().AddFlag(all.Lookup(name))
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := run.Validate(); err != nil && (len(args) == 0 || !config.IsRunFile(args[0])) {
			return usageError(err)
		}
		err := run.TakeArguments(args, all)
		if err == nil {
			err = action(command.Context(), &invocation{run, command.OutOrStdout(), newConsole(run.Quiet)})
		}
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		if err != nil && !errors.As(err, new(failure)) {
			err = failure{err, exitFailure}
		}
		return err
	}
	return command
}

// load reads the data that the arguments or the run file name.
func (v *invocation) load(ctx context.Context) (*align.Dataset, error) {
	if len(v.Data) == 0 {
		return nil, usageError(errors.New("no data: name some files, or a run file that lists them under data"))
	}
	data, err := align.Load(ctx, v.Data, v.LoadOptions())
	if err != nil {
		return nil, err
	}
	limitMemory(data)
	return data, nil
}

// loadInformative is load for verbs that score the data.
func (v *invocation) loadInformative(ctx context.Context) (*align.Dataset, error) {
	data, err := v.load(ctx)
	if err != nil {
		return nil, err
	}
	for i := range data.Tracks {
		counts := data.Tracks[i].Counts()
		v.log.Info("read", "pair", hclog.Quote(data.Tracks[i].Name), "same", counts.Same, "different", counts.Different, "missing", counts.Missing)
	}
	return data, data.Informative()
}
