package align

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// KnownRates say how rates vary along the genome. Each is relative: only its ratio to its mean
// over the called bases counts, and that mean holds wherever it has no value.
type KnownRates struct {
	// MutationMap lists bedGraph files that together are one map.
	MutationMap []string `json:"mutation_map,omitempty"`
	// RecombinationMap is the same, but its files may also be genetic maps of HapMap or PLINK.
	RecombinationMap []string `json:"recombination_map,omitempty"`
	// Outgroup names a haplotype or sample of the data that is in no pair.
	// With three populations it makes [Triples]. Otherwise its local divergence takes the place of a mutation map.
	Outgroup string `json:"outgroup,omitempty"`
}

// Any reports whether some rate is known.
func (k *KnownRates) Any() bool {
	return len(k.MutationMap)+len(k.RecombinationMap) > 0 || k.Outgroup != ""
}

const (
	// Shares of the called bases. A map is refused below the first, and draws a warning below the second.
	leastCovered, wellCovered = 0.5, 0.95
	// mostImpossible is the share of differences that may lie where the mutation rate is 0.
	mostImpossible = 0.01
	// greatestRelativeRate and longestMapped keep the changed coordinates, and the work of finding them, in bounds.
	greatestRelativeRate = 1e4
	longestMapped        = 1 << 33
)

var errTwoMutationMaps = errors.New("--outgroup and --mutation-map each give the local mutation rate: leave one out")

// readMaps comes before the data, so that a faulty map is refused at once.
func (r *request) readMaps() (err error) {
	if len(r.MutationMap) > 0 {
		r.mutation, err = region.ReadBedGraphs(r.ctx, r.MutationMap)
	}
	if err == nil && len(r.RecombinationMap) > 0 {
		r.recombination, err = region.ReadGeneticMaps(r.ctx, r.RecombinationMap)
	}
	return err
}

// attachMaps checks the maps against the finished tracks, and gives the data their change of coordinates.
func (j *joiner) attachMaps() (err error) {
	data := j.data
	known := j.KnownRates
	if data.Triples != nil {
		known.Outgroup = ""
	}
	if known.Outgroup != "" && j.mutation != nil {
		return errTwoMutationMaps
	}
	if !known.Any() || data.Informative() != nil {
		return nil //nolint:nilerr // such data have a better message coming
	}
	m := &mapping{spans: spansOf(data), binSize: data.Tracks[0].BinSize()}
	var contigs []string
	for name, span := range m.spans {
		contigs = append(contigs, name)
		if span.End-span.Start > longestMapped {
			return fmt.Errorf("a map can act on contigs of up to 2^33 bases, but %s is longer", textio.Printable(name))
		}
	}
	slices.Sort(contigs)
	switch {
	case j.mutation != nil && m.binSize > 1:
		return errors.New("--mutation-map needs single bases, since a bin's chance of a difference is not in proportion to the rate: " +
			"give the data that the bins were made from")
	case j.mutation != nil:
		m.mutation, err = j.relative("--mutation-map", j.mutation, contigs, true)
	case known.Outgroup != "":
		var rates *region.Rates
		rates, err = j.outgroupRates(contigs, m.spans)
		if err == nil {
			m.mutation, err = j.relative("--outgroup", rates, contigs, true)
		}
	}
	if err == nil && j.recombination != nil {
		m.recombination, err = j.relative("--recombination-map", j.recombination, contigs, false)
	}
	if err != nil {
		return err
	}
	m.settle(data)
	data.mapping = m
	data.Maps = Maps{Mutation: m.mutation != nil, Recombination: m.recombination != nil, Outgroup: known.Outgroup}
	return nil
}

// spansOf bounds the contigs of each name, over all tracks and files.
func spansOf(data *Dataset) map[string]region.Interval {
	spans := map[string]region.Interval{}
	for i := range data.Tracks {
		for k := range data.Tracks[i].Contigs {
			contig := &data.Tracks[i].Contigs[k]
			span, known := spans[contig.Name]
			if !known {
				span.Start = contig.Start
			}
			spans[contig.Name] = region.Interval{Start: min(span.Start, contig.Start), End: max(span.End, contig.End)}
		}
	}
	return spans
}

// relative checks a map, and divides it by its mean.
func (j *joiner) relative(flag string, rates *region.Rates, contigs []string, mutation bool) (map[string]cumulative, error) {
	if err := rates.CheckNames(contigs, j.Trust); err != nil {
		return nil, fmt.Errorf("%s %w", flag, err)
	}
	c := measureCover(j.data, rates)
	name, share := flag+" "+rates.Source, c.covered/c.called
	cover := fmt.Sprintf("%s covers %.1f%% of the called bases", name, 100*share)
	if bare := slices.DeleteFunc(slices.Clone(contigs), func(contig string) bool { return len(rates.Steps(contig)) > 0 }); len(bare) > 0 {
		cover += ", and nothing of " + textio.List(bare)
	}
	differences := j.data.Counts().Different
	switch trusted := j.trusts(doubt.Maps); {
	case share == 0, share < leastCovered && !trusted:
		return nil, doubt.Maps.Errorf("%s: give the whole map, on the data's assembly, or choose what it covers with --region or --include",
			cover)
	case c.sum == 0:
		return nil, fmt.Errorf("%s has a rate of 0 at every called base that it covers", name)
	case mutation && float64(c.differencesAtZero) > mostImpossible*float64(differences) && !trusted:
		return nil, doubt.Maps.Errorf("%s has a rate of 0 at %d of the %d differences: if 0 means unknown, leave those rows out",
			name, c.differencesAtZero, differences)
	case share < wellCovered:
		j.data.Warnings = append(j.data.Warnings, cover+"; the rest is taken to have the mean rate")
	}
	curves := map[string]cumulative{}
	for _, contig := range contigs {
		curves[strings.ToLower(contig)] = accumulate(rates.Steps(contig), c.sum/c.covered)
	}
	return curves, nil
}

// cover is how a map meets the called bases of all pairs.
type cover struct {
	called, covered float64
	// sum adds up the rates of the covered bases.
	sum               float64
	differencesAtZero int64
}

func measureCover(data *Dataset, rates *region.Rates) (c cover) {
	for i := range data.Tracks {
		bin := data.Tracks[i].BinSize()
		for contig, blocks := range data.Tracks[i].ByContig() {
			steps := rates.Steps(contig.Name)
			for k := range blocks {
				for symbol, sites := range contig.placedRuns(&blocks[k]) {
					if symbol != Missing {
						steps = c.add(steps, symbol, sites.Start*bin, sites.End*bin)
					}
				}
			}
		}
	}
	return c
}

// add takes some called bases, and returns the steps that are not yet passed.
func (c *cover) add(steps []region.Step, symbol Symbol, from, to int64) []region.Step {
	c.called += float64(to - from)
	for from < to && len(steps) > 0 {
		step := steps[0]
		if step.End <= from {
			steps = steps[1:]
			continue
		}
		bases := min(to, step.End) - from
		from += bases
		if !math.IsNaN(step.Rate) {
			c.covered += float64(bases)
			c.sum += float64(bases) * step.Rate
		}
		if symbol == Different && step.Rate == 0 {
			c.differencesAtZero++
		}
	}
	return steps
}
