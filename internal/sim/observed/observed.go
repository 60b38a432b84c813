// Package observed reduces a user's VCF or ms files to summaries, and to the
// design under which to simulate their like.
package observed

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/bcf"
	"github.com/coalswarm/coalswarm/internal/format/hemizygous"
	"github.com/coalswarm/coalswarm/internal/format/msout"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
	"github.com/coalswarm/coalswarm/internal/sim/summary"
)

// MaxLoci limits the loci of a data set.
const MaxLoci = 1_000_000

// crowded is the share of varying bases at which about one mutation in 20 is a repeat.
const crowded = 0.1

// Options say what to read and what to compute.
type Options struct {
	Statistics []string
	Bins       int
	// Populations lists samples of a VCF, or column numbers of ms output. Without
	// it a VCF is one population, and ms output is split by its -I or else by Haplotypes.
	Populations []align.Population
	Haplotypes  []int
	// FromTable skips the members that a VCF lacks.
	FromTable bool
	// LocusLength cuts a VCF's contigs into loci, and is the length of those in
	// ms output. Without either it or -r, DefaultLength is.
	LocusLength, DefaultLength int64
	// Outgroup is a sample that shows the ancestral allele, in place of INFO/AA.
	Outgroup string
	VCF      vcf.Options
}

// Data is what was read.
type Data struct {
	Design summary.Design
	// Values follow the names of the design's tally.
	Values []float64
	// Nominal means that the loci have DefaultLength, for want of their own.
	Nominal  bool
	Inputs   []align.Input
	Warnings []string
}

// collector gathers the loci of all the files.
type collector struct {
	Options
	Data
	tally *summary.Tally
	loci  int

	contigs     []string
	seen        map[string]bool
	survey      *vcf.Survey
	diploids    []string // the samples of which both haplotypes are chosen
	called      map[string][]hemizygous.Bin
	missing     sampler
	sites       int // that vary in the sample of a VCF
	unpolarised int
	adjacent    bool // whether two loci were cut from one stretch
}

// Read summarises some files of one format.
func Read(ctx context.Context, paths []string, options Options) (*Data, error) {
	c := &collector{Options: options, missing: newSampler(), seen: map[string]bool{}, called: map[string][]hemizygous.Bin{}}
	if c.VCF.Selection == nil {
		c.VCF.Selection = &region.Selection{}
	}
	for _, path := range paths {
		if err := c.readFile(ctx, path); err != nil {
			return nil, err
		}
	}
	if c.Inputs[0].Format == VCF {
		if err := c.VCF.Selection.CheckNames(c.contigs); err != nil {
			return nil, err
		}
	}
	if c.loci == 0 || c.tally == nil {
		return nil, fmt.Errorf("%s: no locus has a callable site", textio.List(paths))
	}
	if c.survey != nil {
		if err := c.judgeVCF(); err != nil {
			return nil, fmt.Errorf("%s: %w", textio.List(paths), err)
		}
	}
	if c.tally.NeedsAncestral() && c.unpolarised > 0 {
		if c.unpolarised == c.sites {
			return nil, errors.New("an unfolded spectrum needs ancestral alleles, and REF is not one: " +
				"no site has INFO/AA or an allele from --outgroup; give either, or use a folded spectrum")
		}
		c.Design.Unpolarised = float64(c.unpolarised) / float64(c.sites)
	}
	if _, bases := c.Design.Size(); float64(c.sites) > crowded*float64(bases) {
		c.Warnings = append(c.Warnings, fmt.Sprintf("there are %.2g mutations per callable base, so repeated ones are hidden in the data "+
			"but not in the simulations, which have infinite sites", float64(c.sites)/float64(bases)))
	}
	if c.adjacent {
		c.Warnings = append(c.Warnings, "adjacent loci are simulated as unlinked, "+
			"so the intervals are too narrow unless linkage decays well within --locus-length")
	}
	c.Design.Missing, c.Values = c.missing.sample(), c.tally.AppendValues(nil)
	return &c.Data, nil
}

// The formats of an input.
const (
	VCF = "vcf"
	MS  = "ms"
)

func (c *collector) readFile(ctx context.Context, path string) (err error) {
	input := align.Input{Path: path}
	input.SHA256, err = textio.ReadData(ctx, path, true, func(text *textio.Cursor) (err error) {
		input.Format, err = c.readText(text)
		return err
	})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(c.Inputs, func(other align.Input) bool { return other.SHA256 == input.SHA256 }); i >= 0 {
		return fmt.Errorf("%s: it is the same as %s, whose loci would count twice", path, c.Inputs[i].Path)
	}
	c.Inputs = append(c.Inputs, input)
	return nil
}

func (c *collector) readText(text *textio.Cursor) (format string, err error) {
	begins := func(line []byte) bool {
		if vcf.Begins(line) {
			format = VCF
		} else if msout.Begins(line) {
			format = MS
		}
		return format != ""
	}
	preamble := textio.Preamble{Begins: begins, IsHeader: vcf.Begins, Formats: "a VCF or ms output, which are what aml reads"}
	if bcf.Begins(text) {
		format = VCF
	} else if err := preamble.Skip(text); err != nil {
		return "", err
	}
	switch {
	case len(c.Inputs) > 0 && c.Inputs[0].Format != format:
		return "", errors.New("VCF and ms output cannot be mixed")
	case format == VCF:
		return format, c.readVCF(text)
	}
	return format, c.readMS(text)
}

// useSample starts the tally, or checks a later file's sample against it.
func (c *collector) useSample(haplotypes []int) (err error) {
	if c.tally != nil {
		if !slices.Equal(haplotypes, c.Design.Haplotypes) {
			return fmt.Errorf("it has %v haplotypes, but %s has %v", haplotypes, c.Inputs[0].Path, c.Design.Haplotypes)
		}
		return nil
	}
	c.Design.Haplotypes = haplotypes
	c.Design.Statistics = c.Statistics
	c.Design.Bins = c.Bins
	c.tally, err = c.Design.Tally()
	if err != nil {
		return err
	}
	for range c.loci { // these had no sites, so they did not show the sample
		c.tally.EndLocus()
	}
	return nil
}

// endLocus takes the starts and ends of its callable stretches, and may change them.
func (c *collector) endLocus(callable []int64) error {
	c.loci++
	if c.loci > MaxLoci {
		return fmt.Errorf("there are over %d loci", MaxLoci)
	}
	if c.tally != nil {
		c.tally.EndLocus()
	}
	for i, first := 0, callable[0]; i < len(callable); i++ {
		callable[i] -= first
	}
	if last := len(c.Design.Loci) - 1; last >= 0 && slices.Equal(c.Design.Loci[last].Callable, callable) {
		c.Design.Loci[last].Copies++
	} else {
		c.Design.Loci = append(c.Design.Loci, summary.Locus{Copies: 1, Callable: slices.Clone(callable)})
	}
	return nil
}

// choose lists the members of the populations in order, and counts those of each.
func choose[H comparable](populations []align.Population, find func(member string) ([]H, error)) (chosen []H, sizes []int, err error) {
	taken := map[H]bool{}
	for _, population := range populations {
		before := len(chosen)
		for _, member := range population.Members {
			haplotypes, err := find(member)
			if err != nil {
				return nil, nil, err
			}
			for _, h := range haplotypes {
				if taken[h] {
					return nil, nil, fmt.Errorf("%s is in the sample twice", textio.Printable(member))
				}
				taken[h], chosen = true, append(chosen, h)
			}
		}
		sizes = append(sizes, len(chosen)-before)
	}
	return chosen, sizes, nil
}
