package config

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// Input says how to turn files into blocks.
type Input struct {
	Format          string      `json:"format,omitempty"`
	Pair            string      `json:"pair,omitempty"`
	Populations     Populations `json:"pop,omitempty"`
	PopulationTable string      `json:"-"`
	PairFiles       PairFiles   `json:"-"`
	align.Masks
	align.Filters
	align.KnownRates
	AllPairs      bool   `json:"all_pairs,omitempty"`
	Phased        bool   `json:"phased,omitempty"`
	Unphased      bool   `json:"unphased,omitempty"`
	PhaseSeed     uint64 `json:"phase_seed"`
	ContigLengths string `json:"contig_lengths,omitempty"`
	Reference     string `json:"reference,omitempty"`
	BinSize       Length `json:"bin_size,omitempty"`
	LocusLength   Length `json:"locus_length,omitempty"`
	BlockSize     Length `json:"block_size"`
	// SkipHashes is set by verbs that do not record the files' hashes.
	SkipHashes bool `json:"-"`
	// ForPacking is set by prepare.
	ForPacking bool `json:"-"`

	table populationTable
}

// FlagsOfVCFOptions names the flags that VCFOptions reads.
var FlagsOfVCFOptions = []string{
	VCFFlags, "format", "include", "exclude", "include-rows", "exclude-rows", "region", "all-contigs", "phase-seed", "trust",
}

func defaultInput() Input { return Input{BlockSize: align.DefaultBlockSize, PhaseSeed: 1} }

func (in *Input) addFlags(f *pflag.FlagSet) {
	group(f, InputFlags, func() {
		f.Var(&in.Populations, "pop", "a population and its samples or columns, as `NAME=A,B,...`; with --pop-table, NAME alone (repeatable)")
		f.Var((*onePair)(&in.Pair), "pair", "two haplotypes `A,B`, by name, by column from 0 or as SAMPLE:0; or one or two diploid samples")
		pathFlag(f, &in.PopulationTable, "pop-table", "a table `FILE` of samples and their populations, and perhaps their masks")
		f.Var(&in.PairFiles, "pair-files", "files that each hold one pair, as `12=GLOB` for populations 1 and 2 (repeatable)")
		f.StringVar(&in.Outgroup, "outgroup", "", "the `NAME` of an outgroup in the data; it polarises the sites of three populations, or else shows the local mutation rate")
		f.Var((*keyword)(&in.Format), "format", "the input's `FORMAT`: "+strings.Join(align.Formats(), ", ")+" (default: from its content)")
		f.BoolVar(&in.Phased, "phased", false, "trust the phase of diploids, without testing it")
		f.BoolVar(&in.Unphased, "unphased", false, "ignore the phase of diploids, and accept pseudo-haploid samples")
		f.Uint64Var(&in.PhaseSeed, "phase-seed", in.PhaseSeed, "the `SEED` for drawing unknown phases")
		f.BoolVar(&in.AllPairs, "all-pairs", false, "use every pair, even of over eight haplotypes")
		f.StringVar(&in.Reference, "reference", "", "the `GENOME` of a MAF file whose coordinates are used")
		f.Var(&in.BinSize, "bin-size", "the `LENGTH` of a psmcfa file's bins (default 100)")
		f.Var(&in.LocusLength, "locus-length", "the `LENGTH` of each replicate of ms output (default: from its -r)")
		f.StringSliceVar(&in.Trust, "trust", nil, "overrule a `CHECK` of the input: "+strings.Join(doubt.Names(), ", "))
	}, DataFlags)
	group(f, MaskFlags, func() {
		f.Var((*includes)(in), "include", "use only the sites in this `BED` file; SAMPLE=BED masks that sample alone (repeatable)")
		f.Var((*paths)(&in.Exclude), "exclude", "mask the sites in this `BED` file (repeatable)")
		f.Var((*texts)(&in.IncludeRows), "include-rows", "use only the rows of --include that meet a `CONDITION` on a column, as 4=PASS or '4>=10' (repeatable)")
		f.Var((*texts)(&in.ExcludeRows), "exclude-rows", "such a `CONDITION` for the rows of --exclude (repeatable)")
		f.Var((*texts)(&in.Regions), "region", "read only this `REGION`, as chr1 or chr1:1001-2000 (repeatable)")
		f.BoolVar(&in.AllContigs, "all-contigs", false, "keep the contigs X, Y, Z, W, M and MT, and those that lack heterozygosity")
		f.Var((*Length)(&in.MinContigLength), "min-contig-length", "leave out contigs shorter than `LENGTH`")
		f.BoolVar(&in.MaskLowerCase, "mask-lower-case", false, "mask bases in lower case")
		f.Var((*Length)(&in.IndelMargin), "indel-margin", "in MAF and AXT, mask `LENGTH` bases on each side of an indel")
		f.Var((*Length)(&in.MinAlignmentLength), "min-alignment-length", "mask MAF and AXT blocks shorter than `LENGTH`")
	}, DataFlags)
	group(f, VCFFlags, func() {
		f.BoolVar(&in.AllCallable, "all-callable", false, "in a VCF of variants, count every site without a record as identical")
		pathFlag(f, &in.ContigLengths, "contig-lengths", "a .fai `FILE`, for a VCF whose header has no contig lengths")
		f.Float64Var(&in.MinQual, "min-qual", 0, "mask records with a QUAL under `Q`; also the bases of a FASTQ consensus, there by default under 20")
		f.Float64Var(&in.MinGQ, "min-gq", 0, "mask genotypes with a GQ under `Q`")
		f.Int64Var(&in.MinDepth, "min-depth", 0, "mask genotypes with a DP under `N`")
		f.Int64Var(&in.MaxDepth, "max-depth", 0, "mask genotypes with a DP over `N`")
	}, DataFlags)
	group(f, GenomeFlags, func() {
		f.Var((*paths)(&in.MutationMap), "mutation-map", "relative mutation rates, as a bedGraph `FILE` (repeatable)")
		f.Var((*paths)(&in.RecombinationMap), "recombination-map", "relative recombination rates, as a bedGraph, HapMap or PLINK map `FILE` (repeatable)")
		f.BoolVar(&in.TransversionsOnly, "transversions-only", false, "count transitions as identical, as for ancient DNA; --mu is then the rate of transversions")
	}, DataFlags)
	group(f, LikelihoodFlags, func() {
		f.Var(&in.BlockSize, "block-size", "restart the chain every `LENGTH` bases; 0 keeps each sequence whole")
	}, DataFlags)
}

func (in *Input) validate() error {
	_, err := region.Parse(in.Regions)
	_, rowsErr := region.ParseConditions(slices.Concat(in.IncludeRows, in.ExcludeRows))
	opts := in.options()
	if in.PopulationTable != "" {
		opts.Populations = nil // they are only names until the table is read
	} else if bare := in.Populations.checkMembers(); bare != nil {
		return errors.Join(err, rowsErr, bare)
	}
	return errors.Join(err, rowsErr, opts.Validate())
}

func (in *Input) options() align.Options {
	return align.Options{
		Format: in.Format, Pair: in.Pair, Populations: in.Populations, PairFiles: in.PairFiles, Masks: in.Masks, Filters: in.Filters,
		PopulationsFromTable: in.table.path != "",
		KnownRates:           in.KnownRates, AllPairs: in.AllPairs, Phased: in.Phased, Unphased: in.Unphased, ForPacking: in.ForPacking,
		PhaseSeed: in.PhaseSeed, ContigLengths: in.ContigLengths, Reference: in.Reference,
		BinSize: int64(in.BinSize), LocusLength: int64(in.LocusLength), BlockSize: int64(in.BlockSize), SkipHashes: in.SkipHashes,
	}
}

// LoadOptions are the settings that align.Load takes. It reads the population table, if that is still to do.
func (r *Run) LoadOptions(ctx context.Context) (align.Options, error) {
	err := r.ReadPopulationTable(ctx)
	opts := r.options()
	opts.Threads = r.Threads
	return opts, err
}

// VCFOptions reads the masks, for a verb that scans VCF itself.
func (in *Input) VCFOptions(ctx context.Context) (opts vcf.Options, err error) {
	if len(in.SampleMasks) > 0 {
		return opts, errors.New("this verb takes no masks of single samples: give each with plain --include, so that a site must be in all")
	}
	opts = vcf.Options{
		Filters: vcf.Filters{MinQual: in.MinQual, MinGQ: in.MinGQ, MinDepth: in.MinDepth, MaxDepth: in.MaxDepth},
		Kind:    vcf.KindNamed(in.Format), AllCallable: in.AllCallable, PhaseSeed: in.PhaseSeed,
	}
	opts.Selection, err = region.Select(ctx, region.Request{
		Include: in.Include, Exclude: in.Exclude, IncludeRows: in.IncludeRows, ExcludeRows: in.ExcludeRows,
		Regions: in.Regions, AllContigs: in.AllContigs, Trust: in.Trust,
	})
	if err == nil && in.ContigLengths != "" {
		opts.Lengths, err = region.ReadLengths(ctx, in.ContigLengths)
	}
	return opts, err
}

// onePair is the value of --pair. A second would silently replace the first.
type onePair string

func (p *onePair) Set(text string) error {
	if *p != "" && string(*p) != text {
		return fmt.Errorf("--pair is already %q, and takes one pair: name more samples with --pop NAME=A,B", string(*p))
	}
	*p = onePair(text)
	return nil
}
func (p *onePair) String() string { return string(*p) }
func (*onePair) Type() string     { return "string" }
