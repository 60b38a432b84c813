package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/base/version"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/internal/sim/simfile"
)

// simulateFlags are the settings that only this verb has.
type simulateFlags struct {
	output, format, mutation string
	length, window           config.Length
	chromosomes              int
	haplotypes               []int
	meanTime                 float64
	command                  *cobra.Command
}

func simulateCommand() *cobra.Command {
	var f simulateFlags
	f.command = verb(&cobra.Command{
		Use:   "simulate [DATA... | RUN.yaml] -o FILE",
		Short: "Write data under a model",
		Long: `Simulate haplotypes under the coalescent with recombination. The suffix of the
output chooses its format; a further .gz compresses it.

  .ms               ms output, a replicate for each chromosome
  .vcf              the variants; REF is the ancestral base
  .fa               an alignment, with the chromosomes end to end
  .multihetsep.txt  MSMC's input
  .csw              every pair of haplotypes, in the packed format

Give either --length, or real data whose contigs and missing sites to copy.
The genome is ideal, unless --genome realistic gives it typical uneven rates, hotspots,
paralogues and clustered mutations; --nuisances changes those values.
With --listen, --nats or --join, workers simulate the chromosomes. A seed gives the same
bytes on any number of threads and workers.`,
		Example: `  coalswarm simulate --model isolation --set split_time=0.001,coal_rate=1000,recomb_rate=0.4 --length 100Mb -o pair.csw
  coalswarm simulate RUN.yaml --length 10Mb --chromosomes 22 --haplotypes 4,4 -o sample.vcf.gz
  coalswarm simulate RUN.yaml --length 50Mb --genome realistic --false-hets 1e-5 -o noisy.csw
  coalswarm simulate RUN.yaml --pair 0,4 chr*.multihetsep.txt.gz -o masked.csw`,
	}, f.run, config.ValueFlags, config.UnitFlags, config.NuisanceFlags, config.ClusterFlags, "seed",
		"pair", "include", "exclude", "all-callable", "region", "overwrite")
	flags := f.command.Flags()
	flags.VarP((*config.Path)(&f.output), "output", "o", "the `FILE` to write, or - for standard output")
	flags.StringVar(&f.format, "output-format", "", "the `FORMAT`: ms, vcf, fasta, multihetsep or packed (default: from the suffix)")
	flags.Var(&f.length, "length", "the `LENGTH` of each chromosome, such as 100Mb")
	flags.IntVar(&f.chromosomes, "chromosomes", 1, "simulate `N` independent chromosomes")
	flags.IntSliceVar(&f.haplotypes, "haplotypes", nil, "haplotypes from each population, as `N,N` (default: 1 from each, or 2 from the only one)")
	flags.StringVar(&f.mutation, "mutation", "", "mutation `MODEL`: jukes-cantor or infinite-sites (default: jukes-cantor, but for ms)")
	flags.Var(&f.window, "window", "keep linkage exact over `LENGTH` bases (default: 16/(4 Ne r), or all of a short sequence)")
	flags.Float64Var(&f.meanTime, "mean-time", 0, "the mean coalescence `TIME` that places the epochs of size-history (default: the data's, or 0.0005)")
	config.Regroup(flags, config.MainFlags, "model", "set", "seed", "output", "length", "chromosomes", "haplotypes")
	return f.command
}

func (f *simulateFlags) run(ctx context.Context, v *invocation) error {
	job := &simfile.Job{Haplotypes: f.haplotypes, Window: int64(f.window), Seed: v.Seed, Threads: v.Threads}
	format, err := f.chooseFormat(job)
	if err != nil {
		return usageError(err)
	}
	if f.output != "-" {
		if err := v.guard.Check(f.output); err != nil {
			return err
		}
	}
	model, parameters, err := v.LoadSimulatedModel()
	if err != nil {
		return err
	}
	var values []float64
	for _, p := range parameters {
		if !p.HasValue {
			return fmt.Errorf("no value for %s; give each of %s with --set name=value", p.Name, strings.Join(model.Names(), ", "))
		}
		values = append(values, p.Value)
	}
	data, err := f.chooseLayout(ctx, v, job)
	if err != nil {
		return err
	}
	model, err = f.placeEpochs(model, data)
	if err != nil {
		return err
	}
	if err := setModel(job, model, values); err != nil {
		return err
	}
	if err := setGenome(job, v); err != nil {
		return err
	}
	if len(model.Populations) > 1 {
		v.log.Info("sampling", "populations", strings.Join(model.Populations, ","), "haplotypes", fmt.Sprint(job.Haplotypes))
	}
	remote, leave, err := v.joinIfAsked(ctx, "simulate "+model.Name)
	if err != nil {
		return err
	}
	defer leave()
	job.Remote = remote
	job.Progress = func(done int) {
		v.progress("simulating", done, job.Chromosomes, "chromosomes_done", done, "of", job.Chromosomes)
	}
	defer v.endProgress()
	if f.output == "-" {
		return format.Write(ctx, v.stdout, job)
	}
	mode := atomicfile.Public
	if data != nil { // the output shows where their genotypes are missing
		mode = atomicfile.ModeFor(v.DataFiles())
	}
	if err := format.Save(ctx, f.output, job, v.guard, mode); err != nil {
		return err
	}
	v.endProgress()
	v.log.Info("saved", "file", f.output)
	if format == simfile.VCF && job.Masked() {
		v.log.Info("saved the mask, for --include", "file", simfile.CallablePath(f.output))
	}
	return nil
}

// chooseFormat also sets the model of mutation, whose default follows the format.
func (f *simulateFlags) chooseFormat(job *simfile.Job) (*simfile.Format, error) {
	format := simfile.FormatOf(f.output)
	if f.format != "" {
		format = simfile.Named(f.format)
	}
	switch {
	case f.output == "":
		return nil, errors.New("name the file to write, as with -o data.vcf")
	case format == nil:
		return nil, errors.New("end the output's name in .ms, .vcf, .fa, .multihetsep.txt or .csw, or set --output-format to ms, vcf, fasta, multihetsep or packed")
	}
	switch mutation := strings.ReplaceAll(strings.ToLower(f.mutation), "_", "-"); {
	case mutation == "infinite-sites", mutation == "" && format == simfile.MS:
		job.Mutation = sim.InfiniteSites
	case mutation != "jukes-cantor" && mutation != "":
		return nil, fmt.Errorf("--mutation is jukes-cantor or infinite-sites, not %q", f.mutation)
	}
	return format, nil
}

// chooseLayout returns the data whose mask the job copies, if any. Like any
// flag, --length wins over a run file's data.
func (f *simulateFlags) chooseLayout(ctx context.Context, v *invocation, job *simfile.Job) (data *align.Dataset, err error) {
	flags := f.command.Flags()
	switch hasData := slices.ContainsFunc(flags.Args(), func(arg string) bool { return !config.IsRunFile(arg) }); {
	case flags.Changed("length") && !hasData && !slices.ContainsFunc([]string{"include", "exclude", "region"}, flags.Changed):
		job.Layout, err = simfile.EqualChromosomes(f.chromosomes, int64(f.length))
		if err != nil {
			return nil, usageError(err)
		}
		return nil, nil
	case flags.Changed("length"), flags.Changed("chromosomes"), len(v.Data) == 0 && len(v.PairFiles) == 0:
		return nil, usageError(errors.New("give either --length, as in --length 100Mb --chromosomes 2, or data whose contigs and mask to copy; masks and regions need data"))
	}
	if f.output == "-" && simfile.Named(f.format) == simfile.VCF {
		return nil, usageError(errors.New("a VCF under a mask needs a file name, so that its callable sites can be saved beside it"))
	}
	data, err = v.loadMask(ctx)
	if err != nil {
		return nil, err
	}
	v.log.Info("copying the mask", "pair", data.Tracks[0].Name)
	job.Layout, err = simfile.MaskOf(&data.Tracks[0])
	return data, err
}

// placeEpochs puts the epochs of a model that follows the data's time scale
// where a fit to those data has them.
func (f *simulateFlags) placeEpochs(model *demography.Model, data *align.Dataset) (*demography.Model, error) {
	switch {
	case f.command.Flags().Changed("mean-time"):
		if !(f.meanTime > 0) {
			return nil, usageError(fmt.Errorf("--mean-time must be above 0, not %g", f.meanTime))
		}
		return model.ForMeanTime(f.meanTime), nil
	case data == nil || model.Scaled == nil:
		return model, nil
	}
	meanTime, err := fit.MeanTime(data)
	return model.ForMeanTime(meanTime), err
}

func setModel(job *simfile.Job, model *demography.Model, values []float64) (err error) {
	job.Demography, err = model.Resolve(values)
	if err != nil {
		return err
	}
	if populations := job.Demography.Epochs[0].Populations(); job.Haplotypes == nil {
		job.Haplotypes = slices.Repeat([]int{max(1, 2/populations)}, populations)
	}
	job.PopulationNames = model.Populations
	job.Source = fmt.Sprintf("coalswarm %s simulate, model %q, seed %d", version.String(), model.Name, job.Seed)
	for i, name := range model.Names() {
		job.Source += fmt.Sprintf(", %s=%g", name, values[i])
	}
	return nil
}

// setGenome gives the job's history the stated nuisances, and typical values for the others if the genome is realistic.
func setGenome(job *simfile.Job, v *invocation) error {
	var genome demography.Genome
	v.SettleGenome(config.IdealGenome)
	if v.Realistic() {
		simulator, err := sim.New(job.Demography, job.Haplotypes)
		if err == nil {
			genome, err = simulator.TypicalGenome()
		}
		if err != nil {
			return err
		}
	}
	genome = v.StatedOver(genome)
	if err := genome.Validate(); err != nil {
		return usageError(fmt.Errorf("--nuisances: %w", err))
	}
	if genome.NeedsTriples() {
		return usageError(errors.New("--nuisances: simulate writes no outgroup, and so has no fast sites, transition_bias or lengths of tips"))
	}
	job.Demography.Genome = genome
	var values []string
	for _, n := range demography.Nuisances() {
		if value := *n.In(&genome); value != 0 {
			values = append(values, fmt.Sprintf("%s=%g", n.Name, value))
		}
	}
	if len(values) > 0 {
		job.Source += ", " + strings.Join(values, ", ")
		v.log.Info("genome", "nuisances", strings.Join(values, ","))
	}
	return nil
}
