package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/base/homedir"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/report"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

func reportCommand() *cobra.Command {
	run, style := config.Default(), &report.Style{}
	run.AmendsSaved = true
	command := &cobra.Command{
		Use:   "report RUN_DIR...",
		Short: "Redraw a saved run in other units or for a paper, or overlay several",
		Long: `Redraw the report of a saved run, and print its path. The data are not needed.
A unit that is left out keeps the value that the run had. A range LOW:HIGH widens
the intervals in years and Ne, and one number drops the run's range.

It rewrites report.html and figures/, and for a fit also estimates.tsv, history.tsv,
model.demes.yaml and the columns of posterior.tsv that are in your units. All of these
follow from result.json, trace.tsv and the draws, which never change, so the same command
without flags brings back the run's own files. For a run of fit --per-sample, it rewrites
the overlay and each individual's files.

With several fits, or with --out, it draws their curves on the same axes, in a
folder of its own. Each run is called by its folder's name.`,
		Example: `  coalswarm report coalswarm-run --mu 1.25e-8 --generation-time 29
  coalswarm report coalswarm-run --mu 1.1e-8:1.5e-8 --generation-time 26:30
  coalswarm report coalswarm-run --format pdf,png --width 85mm --font-size 8 --time-range 10k:2M
  coalswarm report yri fra --label yri=Yoruba --label fra=French --out both`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := errors.Join(run.Validate(), style.Validate()); err != nil {
				return usageError(err)
			}
			dir, err := drawRuns(args, run, style)
			if err != nil {
				return failure{err, exitFailure}
			}
			_, err = fmt.Fprintln(command.OutOrStdout(), filepath.Join(dir, report.File))
			return err
		},
	}
	f := command.Flags()
	f.SortFlags = false
	config.Select(f, run.Flags(), config.UnitFlags, "out", "overwrite", "quiet")
	config.DescribeRanges(f)
	f.Lookup("out").Usage = "`DIR` for an overlay (default for several runs: a new folder here)"
	f.StringSliceVar(&style.Formats, "format", nil, "write the figures in these `FORMATS` besides SVG: pdf, png")
	f.Var(&style.TimeRange, "time-range", "the time axis, as `LOW:HIGH` in its unit, such as 10k:2M (default: what the data inform)")
	f.Var(&style.SizeRange, "size-range", "the axis of sizes, as `LOW:HIGH`")
	f.Var(&style.MigrationRange, "migration-range", "the axis of migration rates, as `LOW:HIGH`")
	f.Var(&style.Labels, "label", "call a run or a population by another name in the figures, as `NAME=LABEL` (repeatable)")
	f.StringVar(&style.Title, "title", "", "`TEXT` above each figure of the history")
	f.StringVar(&style.TimeLabel, "time-label", "", "`TEXT` for the time axis")
	f.StringVar(&style.SizeLabel, "size-label", "", "`TEXT` for the axis of sizes")
	f.Var(&style.Width, "width", "the `LENGTH` across each figure of the history, such as 85mm or 7in (default: 120mm)")
	f.Var(&style.Height, "height", "the `LENGTH` down each figure of the history (default: as its panels need)")
	f.Float64Var(&style.FontSize, "font-size", chart.FontSize, "the size of their lettering, in `POINTS`")
	return command
}

// drawRuns takes runs' folders or their result.json, and returns the folder of the report.
func drawRuns(paths []string, run *config.Run, style *report.Style) (string, error) {
	var dirs []string
	for _, path := range paths {
		dir := homedir.Expand(path)
		if filepath.Base(dir) == runfolder.ResultFile {
			dir = filepath.Dir(dir)
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return "", fmt.Errorf("there is no folder %s: name the one that a run saved its results in", dir)
		}
		dirs = append(dirs, dir)
	}
	guard := atomicfile.Guard{Overwrite: run.Overwrite}
	if len(dirs) == 1 && run.Out == "" {
		return dirs[0], redraw(dirs[0], run.Scale(), style, guard)
	}
	files, err := report.Overlay(dirs, run.Scale(), style)
	if err != nil {
		return "", err
	}
	for _, dir := range dirs {
		if saved, err := result.Read(dir); err == nil {
			guard.Inputs = append(guard.Inputs, saved.InputFiles()...)
		}
	}
	return runfolder.Export(run.Out, guard, files)
}

func redraw(dir string, scale scaling.Scale, style *report.Style, guard atomicfile.Guard) error {
	if saved, err := result.Read(dir); err == nil { // Redraw deals with any other
		guard.Inputs = saved.InputFiles()
		if scale.Mu != 0 && !saved.OwnsDemesFile(dir) {
			if err := guard.Check(filepath.Join(dir, result.DemesFile)); err != nil {
				return err
			}
		}
	}
	return runfolder.Rewrite(dir, guard, func() ([]runfolder.File, error) { return report.Redraw(dir, scale, style) })
}
