package amlrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/internal/sim/observed"
	"github.com/coalswarm/coalswarm/internal/sim/program"
	"github.com/coalswarm/coalswarm/internal/sim/simulators"
	"github.com/coalswarm/coalswarm/internal/sim/summary"
)

// nominalLength stands in for the length of a locus where it cancels out.
const nominalLength = 1_000_000

var errNoObservations = errors.New("nothing is observed: give --observed, or a VCF or ms file and --summaries")

// chosenSummaries are those of --summaries, or else those that have values.
func (s *Settings) chosenSummaries() (names []string) {
	for _, name := range s.Summaries {
		names = append(names, strings.TrimSpace(name))
	}
	for i := 0; len(s.Summaries) == 0 && i < len(s.Observed); i++ {
		names = append(names, s.Observed[i].Name)
	}
	return names
}

// typed finds the value that the user gave a summary.
func (s *Settings) typed(name string, same func(a, b string) bool) (config.Assignment, error) {
	i := slices.IndexFunc(s.Observed, func(item config.Assignment) bool { return same(item.Name, name) })
	if i < 0 {
		return config.Assignment{}, fmt.Errorf("%s has no observed value; give one with --observed", name)
	}
	return s.Observed[i], nil
}

// observeNamed takes the summaries of a simulator that is not the coalescent.
func (j *Job) observeNamed() error {
	if len(j.run.Data) > 0 {
		return fmt.Errorf("%s computes its own summaries, so it takes them from --observed and not from %s", j.model.name, j.run.Data[0])
	}
	if len(j.settings.Haplotypes) > 0 || j.settings.Loci > 0 {
		return fmt.Errorf("%s chooses its own sample, so it takes neither --haplotypes nor --loci", j.model.name)
	}
	names := j.settings.chosenSummaries()
	if j.model.simulator == simulators.Normal {
		var all []string
		for i := range simulators.NormalSize {
			all = append(all, "s"+strconv.Itoa(i+1))
		}
		if len(names) > 0 && !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(all))) {
			return errors.New("the summaries of the normal model are s1 to s10, all of them and no others")
		}
		names = all
	}
	if len(names) == 0 {
		return errNoObservations
	}
	for i, name := range names {
		same := func(a, b string) bool { return yamlfile.Key(a) == yamlfile.Key(b) }
		if slices.ContainsFunc(names[:i], func(other string) bool { return same(name, other) }) {
			return fmt.Errorf("the summary %s is given twice", name)
		}
		item, err := j.settings.typed(name, same)
		if err != nil {
			return err
		}
		value, err := item.Number()
		err = cmp.Or(err, program.CheckName(item.Name))
		if err != nil {
			return item.Blame("observed", err)
		}
		j.problem.Summaries = append(j.problem.Summaries, aml.Summary{Name: item.Name, Observed: value})
	}
	return nil
}

// observeGenomes takes the design and the summaries of the coalescent.
func (j *Job) observeGenomes(ctx context.Context) (err error) {
	// F_ST as a flag overrides fst in the run file.
	j.settings.Observed = slices.DeleteFunc(slices.Clone(j.settings.Observed), func(item config.Assignment) bool {
		return item.Source != "" && slices.ContainsFunc(j.settings.Observed, func(flag config.Assignment) bool {
			return flag.Source == "" && summary.Same(flag.Name, item.Name)
		})
	})
	names := j.settings.chosenSummaries()
	if len(names) == 0 {
		return errNoObservations
	}
	var defaultLength int64
	if j.model.perLocus != nil {
		defaultLength = nominalLength
	}
	if len(j.run.Data) > 0 {
		j.data, err = j.readData(ctx, names, defaultLength)
	} else {
		j.data, err = j.typedData(names, defaultLength)
	}
	if err != nil {
		return err
	}
	if have, want := len(j.data.Design.Haplotypes), j.model.populations; want > 0 && have != want {
		return fmt.Errorf("model %s has %d population(s), but the sample has %d; give --pop or --haplotypes for each", j.model.name, want, have)
	}
	return nil
}

func (j *Job) typedData(names []string, defaultLength int64) (*observed.Data, error) {
	s := j.settings
	length := cmp.Or(int64(j.run.LocusLength), defaultLength)
	switch {
	case len(j.run.Populations)+len(j.run.Include)+len(j.run.SampleMasks)+len(j.run.Exclude)+len(j.run.Regions) > 0, j.run.AllCallable, s.Outgroup != "":
		return nil, errors.New("populations, masks and --outgroup are for data files, and none is named")
	case len(s.Haplotypes) == 0:
		return nil, errors.New("--observed needs --haplotypes, the size of the sample")
	case length == 0:
		return nil, fmt.Errorf("the rates of model %s are per base, so --observed needs --locus-length", j.model.name)
	}
	data := &observed.Data{Nominal: j.run.LocusLength == 0, Design: summary.Design{
		Haplotypes: s.Haplotypes, Statistics: names, Bins: s.Bins, Loci: []summary.Locus{{Copies: max(s.Loci, 1), Callable: []int64{0, length}}},
	}}
	tally, err := summary.New(s.Haplotypes)
	if err != nil {
		return nil, fmt.Errorf("haplotypes: %w", err)
	}
	for _, name := range names {
		item, err := s.typed(name, summary.Same)
		if err != nil {
			return nil, err
		}
		values, err := item.Numbers()
		err = cmp.Or(tally.Select(name, s.Bins), err)
		if err == nil {
			values, err = tally.Typed(name, values)
		}
		if err != nil {
			return nil, item.Blame("observed", err)
		}
		data.Values = append(data.Values, values...)
	}
	return data, nil
}

// readData overrides a run file's observed values and sample, as any argument does.
func (j *Job) readData(ctx context.Context, names []string, defaultLength int64) (*observed.Data, error) {
	s := j.settings
	if slices.ContainsFunc(s.Observed, func(item config.Assignment) bool { return item.Source == "" }) {
		return nil, errors.New("--observed and data files exclude each other; --summaries names what to compute from the files")
	}
	if j.run.Pair != "" {
		return nil, errors.New("aml takes its sample from pop, not from pair")
	}
	s.Observed = nil
	s.Summaries = names
	s.Loci = 0
	populations, err := j.orderedPopulations()
	if err != nil {
		return nil, err
	}
	options := observed.Options{
		Statistics: names, Bins: s.Bins, Populations: populations, Haplotypes: s.Haplotypes,
		LocusLength: int64(j.run.LocusLength), DefaultLength: defaultLength, Outgroup: s.Outgroup, FromTable: j.run.TablePath() != "",
	}
	options.VCF, err = j.run.VCFOptions(ctx)
	if err != nil {
		return nil, err
	}
	return observed.Read(ctx, j.run.Data, options)
}

// orderedPopulations puts those of --pop in the model's order, if it names its own.
func (j *Job) orderedPopulations() ([]align.Population, error) {
	given := j.run.Populations
	if j.model.history == nil || len(j.model.history.Populations) == 0 || len(given) == 0 {
		return given, nil
	}
	names := j.model.history.Populations
	ordered := make([]align.Population, len(names))
	for _, population := range given {
		i := slices.Index(names, population.Name)
		if i < 0 && j.run.TablePath() != "" && hasAll(given, names) {
			continue
		}
		if i < 0 {
			return nil, fmt.Errorf("model %s has no population %q; %s", j.model.name, population.Name, yamlfile.Suggest(population.Name, names))
		}
		ordered[i] = population
	}
	return ordered, nil
}

func hasAll(populations []align.Population, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(populations, func(p align.Population) bool { return p.Name == name })
	})
}
