package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

// Annotations of commands.
const (
	// readsSavedRun marks one whose other settings come from a result.
	readsSavedRun = "reads a saved run"
	// takesRanges marks one for which --mu and --generation-time may be ranges.
	takesRanges = "takes ranges"
)

// invocation is one use of a verb.
type invocation struct {
	*config.Run
	// guard stands before every file that the verb writes.
	guard  atomicfile.Guard
	stdout io.Writer
	*console
}

// verb completes a command with its flags, the reading of a run file and the
// sorting of its errors. Flags are named singly or by group.
func verb(command *cobra.Command, action func(context.Context, *invocation) error, flags ...string) *cobra.Command {
	return verbWith(command, func(*pflag.FlagSet) {}, action, flags...)
}

// verbWith is verb for a command with flags of its own, which its run file may set too.
func verbWith(command *cobra.Command, addOwn func(*pflag.FlagSet), action func(context.Context, *invocation) error, flags ...string) *cobra.Command {
	run := config.Default()
	_, run.AmendsSaved = command.Annotations[readsSavedRun]
	all := run.Flags()
	command.Flags().SortFlags = false
	addOwn(command.Flags())
	all.AddFlagSet(command.Flags())
	config.Select(command.Flags(), all, append(flags, "threads", "quiet")...)
	_, ranges := command.Annotations[takesRanges]
	if ranges {
		config.DescribeRanges(command.Flags())
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := run.Validate(); err != nil && (len(args) == 0 || !config.IsRunFile(args[0])) {
			return usageError(err)
		}
		if err := run.RefuseRanges(command.Name()); err != nil && !ranges {
			return usageError(err)
		}
		if err := run.TakeArguments(args, all); err != nil {
			return withStatus(run.TraceToTable(err))
		}
		guard := atomicfile.Guard{Inputs: run.InputFiles(args, all), Overwrite: run.Overwrite}
		v := &invocation{run, guard, command.OutOrStdout(), newConsole(run.Quiet)}
		if !ranges {
			v.takeCentres(command)
		}
		return withStatus(run.TraceToTable(action(command.Context(), v)))
	}
	return command
}

// takeCentres drops the ranges of a run file, which may serve fit too.
func (v *invocation) takeCentres(command *cobra.Command) {
	scale := v.Scale()
	if scale.HasRange() && command.Flags().Lookup("mu") != nil {
		v.log.Info("taking the centres of the run file's ranges", "mu", scale.Mu, "generation_time", scale.GenerationTime)
	}
	v.SetScale(scale.Centre())
}

// printResult prints any verb's result, as JSON or for a person.
func (v *invocation) printResult(r interface{ Summarise(io.Writer) error }) error {
	if v.JSON {
		return v.printJSON(r)
	}
	return r.Summarise(v.stdout)
}

func (v *invocation) printJSON(value any) error {
	text, err := result.JSON(value)
	if err != nil {
		return err
	}
	_, err = v.stdout.Write(text)
	return err
}

// withStatus gives a verb's error its exit status, unless it has one.
func withStatus(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return failure{errors.New("interrupted"), exitFailure}
	case err == nil, errors.As(err, new(failure)):
		return err
	case errors.As(err, new(config.FlagError)), errors.Is(err, config.ErrNoModel), errors.Is(err, runfolder.ErrUnnamed):
		return usageError(err)
	}
	return failure{err, exitFailure}
}
