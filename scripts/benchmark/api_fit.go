package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// throughAPI is the route of a Go program that does what the verb fit does, without saving it.
func (b *bench) throughAPI(arguments ...string) usage {
	return b.verbOf(script.Must(os.Executable()), append([]string{apiVerb}, arguments...))
}

// apiFit is the flags of a job, in the terms of the public packages.
type apiFit struct {
	paths                []string
	reading              align.Options
	model, genome        string
	freeSizes, perSample bool
}

func parseFit(arguments []string) (a apiFit) {
	a.reading = align.Options{BlockSize: align.DefaultBlockSize, PhaseSeed: 1}
	flags, r := flag.NewFlagSet("fit", flag.ContinueOnError), &a.reading
	flags.String("out", "", "")
	flags.StringVar(&a.model, "model", "", "")
	flags.StringVar(&a.genome, "genome", "", "")
	flags.BoolVar(&a.freeSizes, "free-sizes", false, "")
	flags.BoolVar(&a.perSample, "per-sample", false, "")
	flags.IntVar(&r.Threads, "threads", 1, "")
	flags.StringVar(&r.Pair, "pair", "", "")
	flags.StringVar(&r.Outgroup, "outgroup", "", "")
	flags.BoolVar(&r.AllCallable, "all-callable", false, "")
	flags.BoolVar(&r.AllPairs, "all-pairs", false, "")
	flags.BoolVar(&r.Phased, "phased", false, "")
	flags.Func("include", "", appendTo(&r.Include))
	flags.Func("mutation-map", "", appendTo(&r.MutationMap))
	flags.Func("recombination-map", "", appendTo(&r.RecombinationMap))
	flags.Func("pop", "", func(text string) error {
		name, members, _ := strings.Cut(text, "=")
		r.Populations = append(r.Populations, align.Population{Name: name, Members: strings.Split(members, ",")})
		return nil
	})
	// Parse stops at each file.
	for script.Require(flags.Parse(arguments)); flags.NArg() > 0; {
		a.paths = append(a.paths, flags.Arg(0))
		script.Require(flags.Parse(flags.Args()[1:]))
	}
	return a
}

func appendTo(list *[]string) func(string) error {
	return func(text string) error {
		*list = append(*list, text)
		return nil
	}
}

func (a apiFit) run(ctx context.Context) error {
	template := script.Must(modelfile.Load(a.model, modelfile.Options{}))
	if a.freeSizes {
		script.Require(template.FreeSizes())
	}
	options := fit.Options{Parameters: template.Parameters, Seed: 1, Threads: a.reading.Threads}
	options.Genome.Ideal = a.genome == "ideal"
	for _, data := range a.load(ctx) {
		if u := script.Must(fit.Run(ctx, data, template.Model, options)).Unfinished; u != nil {
			return fmt.Errorf("the stage %q did not finish: %w", u.Stage, u.Err)
		}
	}
	return nil
}

func (a apiFit) load(ctx context.Context) (all []*align.Dataset) {
	if !a.perSample {
		return append(all, script.Must(align.Load(ctx, a.paths, a.reading)))
	}
	for _, who := range script.Must(align.LoadDiploids(ctx, a.paths, a.reading)).Diploids {
		script.Require(who.Err)
		all = append(all, who.Data)
	}
	return all
}
