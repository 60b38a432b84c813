package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/cli/config"
)

func prepareCommand() *cobra.Command {
	var output string
	command := verb(&cobra.Command{
		Use:   "prepare DATA... -o FILE.csw",
		Short: "Save the pair tracks in the packed format",
		Long: `Read the input once, with its masks and filters, and save the pairs in a small
file that every verb reads. The file keeps coordinates and names, so --pair, --pop,
--region, --include, --exclude and --block-size still work on it.

Only you can read the file, unless every user can read the input.`,
		Example: `  coalswarm prepare --include callable.bed --pop-table samples.tsv calls.vcf.gz -o calls.csw
  coalswarm prepare --all-callable --pair NA12878 calls.bcf -o NA12878.csw`,
	}, func(ctx context.Context, v *invocation) error { return runPrepare(ctx, v, output) }, config.DataFlags, "overwrite")
	command.Flags().VarP((*config.Path)(&output), "output", "o", "the packed `FILE` to write")
	config.Regroup(command.Flags(), config.MainFlags, "pop", "pair", "include", "output")
	return command
}

func runPrepare(ctx context.Context, v *invocation, output string) error {
	if output == "" || output == "-" {
		return usageError(errors.New("name the file to write, as with -o data.csw"))
	}
	errRates := errors.New("a packed file holds no rates: give --mutation-map and --recombination-map to the fit, " +
		"and --outgroup with the original data, unless they have three populations and their phase")
	if len(v.MutationMap)+len(v.RecombinationMap) > 0 {
		return usageError(errRates)
	}
	v.SkipHashes, v.ForPacking = true, true
	err := v.guard.Write(output, atomicfile.ModeFor(v.DataFiles()), func(w io.Writer) error {
		data, err := v.loadInformative(ctx)
		if err != nil {
			return err
		}
		if data.Maps.Mutation {
			return usageError(errRates)
		}
		return align.WritePacked(w, data)
	})
	if err != nil {
		return err
	}
	v.log.Info("saved", "file", output)
	return nil
}
