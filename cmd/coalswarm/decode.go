package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/decode"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
	"github.com/coalswarm/coalswarm/likelihood"
)

func decodeCommand() *cobra.Command {
	opts := decode.Defaults()
	command := verb(&cobra.Command{
		Use:   "decode RUN_DIR [DATA...]",
		Short: "Write posterior coalescence times, or topologies, along the genome",
		Long: `Write posterior coalescence times along the genome, for each pair of a saved fit.

The data are read again with the fit's own settings. If they have moved, name
them after the folder, and moved masks and maps with the fit's flags. Files that differ
from the fit's are refused. The posteriors allow for what the fit did: uneven
rates, clustered differences, paralogues and maps. A phase-free fit has no pairs
between individuals, so each of its diploids is decoded by itself.

Each pair gets a table, bedGraph files and a BED file of tracts that probably
coalesced after the split. The table has a row for each window with called sites:
  contig, start, end   as in BED: from 0, without the end
  called, different    sites in the window
  mean                 posterior mean time, in substitutions per site
  low, high            95% interval for the time at a site of the window
  p_after_split        probability that this time is more recent than the split
Populations that are mixed before they merge are taken to split at separation_time.
Times are also given in generations if the fit had --mu, or in years if it had
--generation-time too. Of a range, the centre is used. Give those flags here for
other units.

A fit of three populations and an outgroup is decoded by triples. In place of the times,
p_ab, p_ac and p_bc give the probability that those two coalesce first, and p_after_split
that they do so more recently than their own split. --pair A,B still gives a pair's times.

--means-only is faster, and writes 4 bytes for each window in place of all those files.

With --listen, --nats or --join, workers decode, and the files have the same bytes.
Only you can read the files, unless every user can read the data.`,
		Example: `  coalswarm decode coalswarm-run
  coalswarm decode coalswarm-run --window 10kb --bedgraph mean,low,high --out tracks
  coalswarm decode coalswarm-run --region chr2:135000001-137000000 --window 1
  coalswarm decode coalswarm-run /archive/chr*.multihetsep.txt.gz`,
		Annotations: map[string]string{readsSavedRun: ""},
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 || config.IsRunFile(args[0]) {
				return errors.New("name the folder in which a fit saved its results")
			}
			for _, name := range []string{"bedgraph", "min-probability", "split-time", "digits", "mu", "generation-time"} {
				if opts.MeansOnly && command.Flags().Changed(name) {
					return errors.New("--means-only writes no text and no tracts, so it cannot take --" + name)
				}
			}
			if command.Flags().Changed("window") {
				opts.TripleWindow = opts.Window
			}
			return opts.Validate()
		},
	}, func(ctx context.Context, v *invocation) error { return runDecode(ctx, v, opts) },
		"include", "exclude", "contig-lengths", "mutation-map", "recombination-map", config.UnitFlags, "out", "overwrite", config.ClusterFlags)
	f := command.Flags()
	f.Lookup("out").Usage = "`DIR` for the files (default: a new folder in RUN_DIR)"
	f.Lookup("include").Usage = "where the fit's --include `BED` files now are (repeatable)"
	f.Lookup("exclude").Usage = "where the fit's --exclude `BED` files now are (repeatable)"
	f.Lookup("contig-lengths").Usage = "where the fit's --contig-lengths `FILE` now is"
	f.Lookup("mutation-map").Usage = "where the fit's --mutation-map `FILE` now is (repeatable)"
	f.Lookup("recombination-map").Usage = "where the fit's --recombination-map `FILE` now is (repeatable)"
	f.Var((*config.Length)(&opts.Window), "window", "the `LENGTH` of a window; for triples the default is 200")
	f.Var((*config.Length)(&opts.Step), "step", "average a window over one site in every `LENGTH` called bases; 1 takes them all (default: half the window, up to 1kb)")
	f.StringSliceVar(&opts.BedGraphs, "bedgraph", opts.BedGraphs, "the `COLUMNS` to write as bedGraph too, of "+strings.Join(decode.Columns, ", "))
	f.Float64Var(&opts.MinProbability, "min-probability", opts.MinProbability, "the least p_after_split `P` of a tract's windows")
	f.Float64Var(&opts.SplitTime, "split-time", 0, "a `TIME`, in substitutions per site, to use in place of the model's split")
	f.StringArrayVar(&opts.Pairs, "pair", nil, "write only the pair `A,B` (repeatable)")
	f.StringArrayVar(&opts.Regions, "region", nil, "write only the windows that meet this `REGION`, as chr1 or chr1:1001-2000 (repeatable)")
	f.BoolVar(&opts.MeansOnly, "means-only", false, "write only the mean of each window, as a float32, and a BED file of where the windows lie")
	f.IntVar(&opts.Digits, "digits", opts.Digits, "write `N` significant digits of times, and N decimals of probabilities")
	config.Regroup(f, config.MainFlags, "out", "window", "pair", "region")
	config.Regroup(f, config.InputFlags, "include", "exclude", "contig-lengths", "mutation-map", "recombination-map")
	return command
}

func runDecode(ctx context.Context, v *invocation, opts decode.Options) error {
	run := v.Data[0]
	saved, err := result.Read(run)
	if err != nil {
		return err
	}
	scale, err := saved.Settings.Scale().Overridden(v.Scale())
	if err != nil {
		return usageError(err)
	}
	for _, doubt := range decode.Doubts(saved) {
		v.log.Warn(doubt)
	}
	if info, err := os.Stat(run); err == nil && !info.IsDir() {
		run = filepath.Dir(run)
	}
	moved := result.Moved{
		Data: v.Data[1:], Include: v.Include, SampleMasks: v.SampleMasks, Exclude: v.Exclude, ContigLengths: v.ContigLengths,
		MutationMap: v.MutationMap, RecombinationMap: v.RecombinationMap,
	}
	paths, err := saved.DataPaths(moved.Data)
	if err != nil {
		return err
	}
	v.guard.Inputs = slices.Concat(v.guard.Inputs, saved.InputFiles(), []string{filepath.Join(run, runfolder.ResultFile)})
	folder, err := decode.OpenFolder(v.Out, run, v.guard, atomicfile.ModeFor(config.FilesIn(paths)))
	if err != nil {
		return err
	}
	defer folder.Close()
	data, err := saved.LoadData(ctx, moved, v.Threads)
	if err != nil {
		return err
	}
	for _, warning := range data.Warnings {
		v.log.Warn(warning)
	}
	remote, leave, err := v.joinIfAsked(ctx, "decode "+run)
	if err != nil {
		return err
	}
	defer leave()
	job := decode.Job{
		Options: opts, History: saved.MLEHistory, Smooth: saved.Smooth, Separations: saved.Separations,
		Grid: likelihood.Options{Grid: saved.Settings.Grid, States: saved.States}, Genome: saved.Settings.GenomeOptions(),
		Scale: scale, Data: data, Threads: v.Threads, Remote: remote, Log: v.log,
		Progress: func(done, all int) { v.progress("decoding", done, all) },
	}
	job.Genome.Pretreat(data, job.History.Genome)
	err = job.Save(ctx, folder)
	v.endProgress()
	if err == nil {
		v.log.Info("saved", "folder", folder.Path)
	}
	return err
}
