package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/configs"
)

func examplesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "examples [DIR]",
		Short: "Write example data, run files and model files",
		Long: `Write the examples that are built in to a new or empty folder. It defaults to
configs, where the other verbs' help expects them.

  example.yaml    a fit to 10 Mbp of simulated data, which are written beside it
  pso.yaml, ...   every setting of each optimiser
  models/         model files to start your own from
  aml/            run files for approximate maximum likelihood
  snakemake/      a workflow for several pairs and models`,
		Example: `  coalswarm examples
  coalswarm fit configs/example.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, _ []string) error {
			folder := cmp.Or(command.Flags().Arg(0), "configs")
			if err := configs.Write(folder); err != nil {
				return failure{err, exitFailure}
			}
			fmt.Fprintf(command.ErrOrStderr(), "The examples are in %s. Start by fitting %s.\n", folder, filepath.Join(folder, "example.yaml"))
			return nil
		},
	}
}
