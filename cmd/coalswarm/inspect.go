package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/internal/audit"
	"github.com/coalswarm/coalswarm/internal/config"
)

func inspectCommand() *cobra.Command {
	return verb(&cobra.Command{
		Use:   "inspect DATA... | inspect RUN.yaml",
		Short: "Audit the input before fitting",
		Long: `Count what each pair of haplotypes shows, in all and on each contig.

  same         called sites at which the two haplotypes agree
  different    called sites at which they differ
  missing      sites that are unknown or masked in either
  divergence   different / (same + different)`,
		Example: "  coalswarm inspect --pair 0,4 chr*.multihetsep.txt.gz",
	}, runInspect, config.InputFlags, "json")
}

func runInspect(ctx context.Context, v *invocation) error {
	data, err := v.load(ctx)
	if err != nil {
		return err
	}
	report := audit.New(data)
	if err := data.Informative(); err != nil {
		v.log.Warn("these data cannot be fitted", "cause", err)
	}
	if v.JSON {
		return v.printJSON(report)
	}
	return report.Summarise(v.stdout)
}
