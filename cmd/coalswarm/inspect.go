package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
)

func inspectCommand() *cobra.Command {
	command := verb(&cobra.Command{
		Use:   "inspect DATA... | inspect RUN.yaml",
		Short: "Audit the input before fitting",
		Long: `Count what each pair of haplotypes shows, in all and on each contig.

  same         called sites at which the two haplotypes agree
  different    called sites at which they differ
  missing      sites that are unknown or masked in either
  divergence   different / (same + different)
  ambiguous    sites whose unknown phase was drawn at random
  longest run  the most adjacent bases that are all called and same

Below each table are the missing sites by the mask or filter that removed them,
and the windows whose divergence is over five deviations from the median.
Over ten pairs are summed up by their populations instead. --json lists all of
this for every pair and contig.`,
		Example: `  coalswarm inspect --pair 0,4 chr*.multihetsep.txt.gz
  coalswarm inspect --pair NA12878 --include callable.bed --min-gq 20 calls.vcf.gz
  coalswarm inspect --pair hg38,panTro4 --json apes.maf.gz`,
	}, runInspect, config.DataFlags, "json")
	config.Regroup(command.Flags(), config.MainFlags, "pop", "pair", "include", "json")
	return command
}

func runInspect(ctx context.Context, v *invocation) error {
	v.SkipHashes = true
	data, err := v.load(ctx)
	if err != nil {
		return err
	}
	report := audit.New(data)
	v.warnOf(report)
	if err := data.Plausible(); err != nil {
		v.log.Warn("these data cannot be fitted", "cause", err)
	}
	return v.printResult(&report)
}
