package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/base/homedir"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/report"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

func reportCommand() *cobra.Command {
	run := config.Default()
	run.AmendsSaved = true
	command := &cobra.Command{
		Use:   "report RUN_DIR",
		Short: "Redraw the report of a saved run, in other units if you like",
		Long: `Redraw the report of a saved fit or aml run, and print its path. The data are
not needed. A unit that is left out keeps the value that the run had.

It rewrites report.html and figures/, and for a fit also estimates.tsv and
model.demes.yaml. All of these follow from result.json and trace.tsv, which never
change, so the same command without flags brings back the run's own units.`,
		Example: `  coalswarm report coalswarm-run --mu 1.25e-8 --generation-time 29
  coalswarm report coalswarm-run`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := run.Validate(); err != nil {
				return usageError(err)
			}
			dir, err := redraw(homedir.Expand(args[0]), run.Scale(), run.Overwrite)
			if err != nil {
				return failure{err, exitFailure}
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), filepath.Join(dir, report.File))
			return err
		},
	}
	config.Select(command.Flags(), run.Flags(), "mu", "generation-time", "overwrite", "quiet")
	return command
}

// redraw takes a run's folder or its result.json, and returns the folder.
func redraw(dir string, scale scaling.Scale, overwrite bool) (string, error) {
	if filepath.Base(dir) == runfolder.ResultFile {
		dir = filepath.Dir(dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no folder %s: name the one that fit or aml saved its results in", dir)
	}
	guard := atomicfile.Guard{Overwrite: overwrite}
	if saved, err := result.Read(dir); err == nil { // Redraw deals with any other
		guard.Inputs = saved.InputFiles()
		if scale.Mu != 0 && !saved.OwnsDemesFile(dir) {
			if err := guard.Check(filepath.Join(dir, result.DemesFile)); err != nil {
				return "", err
			}
		}
	}
	return dir, runfolder.Rewrite(dir, guard, func() ([]runfolder.File, error) { return report.Redraw(dir, scale) })
}
