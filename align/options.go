package align

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	// DefaultBlockSize is the usual value of Options.BlockSize.
	DefaultBlockSize = 1_000_000
	// DefaultBinSize is the bin that PSMC's tools write unless told otherwise.
	DefaultBinSize = 100
)

// Options says what Load reads and how it cuts it.
type Options struct {
	// Format is one of Formats. If it is empty, each file's content decides.
	Format string

	// Pair names two haplotypes as "A,B": record, taxon, genome or file names,
	// columns counted from 0, or SAMPLE:0 and SAMPLE:1. One diploid's name stands
	// for both its haplotypes, and two diploids are taken as two populations. It may be empty when each file holds one pair.
	Pair string
	// Populations asks instead for pairs within and between populations: all of up to
	// eight haplotypes or under AllPairs, and otherwise a number that is linear in the sample.
	Populations []Population
	AllPairs    bool
	// PopulationsFromTable says that they may list more than is used. Members that the data lack are then
	// skipped. So are the populations that PopulationNames lacks, if all that it has are listed.
	PopulationsFromTable bool
	// PairFiles takes the place of Load's paths, for files that each hold one pair.
	PairFiles []PairFiles
	// PopulationNames fixes the numbering of populations, and Pair is then from
	// the first two. Without it they are numbered in the order of Populations.
	// A packed file that has none of these names keeps its own, which stand for them in order.
	PopulationNames []string

	Masks
	Filters
	KnownRates

	// Phased trusts the phase of diploids, and Unphased ignores it. Otherwise the data decide; see [Phasing].
	// Unphased also accepts pseudo-haploid samples, whose pairs rest on drawn alleles.
	Phased, Unphased bool
	// DrawPhase keeps the pairs between individuals, however much of their phase has to be drawn. Such pairs suit no fit.
	DrawPhase bool
	// ForPacking keeps the pairs of a stated phase, and leaves its test to whoever loads the packed file.
	ForPacking bool
	// PhaseSeed decides the phases that a file leaves open.
	PhaseSeed uint64
	// ContigLengths is the path of a .fai file, for a VCF without lengths.
	ContigLengths string
	// Reference is the genome of a MAF file whose coordinates are used. It defaults
	// to the file's first genome if that is chosen, and else to the first chosen.
	Reference string
	// BinSize is the bases to a letter of a psmcfa file; 0 means DefaultBinSize.
	BinSize int64
	// LocusLength is the bases in a replicate of ms output without -r.
	LocusLength int64

	// BlockSize cuts each contig at its multiples; 0 keeps contigs whole.
	BlockSize int64
	// SkipHashes leaves Input.SHA256 empty. Hashing can take longer than reading.
	SkipHashes bool
	// Threads is the most files read at once, up to 8; 0 means one per CPU.
	Threads int
}

// Masks choose contigs and sites by their coordinates, in any format.
type Masks struct {
	// Include lists BED files, and a site must be in all of them. Files of one
	// contig each are a mask cut into parts, and speak only for their own contig.
	Include []string `json:"include,omitempty"`
	// SampleMasks gives samples of a VCF their own callable regions. A sample's files combine as those of Include do, and mask it alone.
	SampleMasks map[string][]string `json:"sample_masks,omitempty"`
	// Exclude lists BED files, and a site must be in none.
	Exclude []string `json:"exclude,omitempty"`
	// IncludeRows and ExcludeRows choose the rows of those files that have over three
	// columns. A row must meet every condition, such as "4=PASS,CALLABLE" or "4>=10".
	IncludeRows []string `json:"include_rows,omitempty"`
	ExcludeRows []string `json:"exclude_rows,omitempty"`
	// Regions, such as "chr1" or "chr1:1001-2000", are all that is read.
	Regions []string `json:"region,omitempty"`
	// AllContigs keeps contigs named X, Y, Z, W, M or MT, with or without "chr",
	// and long ones that lack heterozygosity throughout.
	AllContigs bool `json:"all_contigs,omitempty"`
	// MinContigLength leaves out contigs of which the data span fewer bases.
	MinContigLength int64 `json:"min_contig_length,omitempty"`
	// AllCallable says that every site without a record in a VCF of variants is identical.
	AllCallable bool `json:"all_callable,omitempty"`
	// Trust names the checks of the input not to make, such as "phase", or "all".
	Trust []string `json:"trust,omitempty"`
}

// Filters mask sites by what a file says of them. Zero turns one off, and Load
// refuses one that suits none of its files.
type Filters struct {
	// MinQual, MinGQ, MinDepth and MaxDepth bound a VCF's QUAL, GQ and DP.
	// MinQual also bounds the qualities of a FASTQ consensus, for which zero means 20.
	MinQual  float64 `json:"min_qual,omitempty"`
	MinGQ    float64 `json:"min_gq,omitempty"`
	MinDepth int64   `json:"min_depth,omitempty"`
	MaxDepth int64   `json:"max_depth,omitempty"`
	// MaskLowerCase masks bases in lower case.
	MaskLowerCase bool `json:"mask_lower_case,omitempty"`
	// IndelMargin masks this many bases on each side of an indel in MAF or AXT.
	IndelMargin int64 `json:"indel_margin,omitempty"`
	// MinAlignmentLength masks MAF and AXT blocks with fewer reference bases.
	MinAlignmentLength int64 `json:"min_alignment_length,omitempty"`
	// TransversionsOnly counts every transition as identical, so that time is measured in
	// transversions per site. Load refuses it unless all the files have bases.
	TransversionsOnly bool `json:"transversions_only,omitempty"`
}

// Validate reports the settings that are wrong whatever the data.
func (o *Options) Validate() error {
	switch {
	case o.Format != "" && !slices.Contains(Formats(), o.Format):
		return fmt.Errorf("unknown format %q: the formats are %s", o.Format, textio.List(Formats()))
	case min(o.BlockSize, o.MinContigLength, o.MinDepth, o.MaxDepth, o.IndelMargin, o.MinAlignmentLength) < 0 || !(o.MinQual >= 0 && o.MinGQ >= 0):
		return errors.New("a length, depth or quality is negative")
	case len(o.SampleMasks) > 0 && len(o.PairFiles) > 0:
		return errors.New("a sample's own mask needs --pop or --pair, and not --pair-files")
	case o.Phased && o.Unphased:
		return errors.New("--phased trusts the phase, and --unphased ignores it: leave one out")
	case o.MaxDepth > 0 && o.MaxDepth < o.MinDepth:
		return fmt.Errorf("--max-depth %d is below --min-depth %d", o.MaxDepth, o.MinDepth)
	case o.Outgroup != "" && len(o.MutationMap) > 0 && len(o.populationNames()) < 3:
		return errTwoMutationMaps
	case o.BinSize < 0 || o.BinSize > maxBinSize:
		return fmt.Errorf("--bin-size is 1 to 2^20 bases, not %d", o.BinSize)
	case o.LocusLength < 0 || o.LocusLength > textio.MaxClaimed:
		return fmt.Errorf("--locus-length is 1 to 2^36 bases, not %d", o.LocusLength)
	}
	return cmp.Or(doubt.Trust(o.Trust).Validate(), o.validatePairs())
}

func (o *Options) trusts(check doubt.Check) bool { return doubt.Trust(o.Trust).Has(check) }

// checkUsed refuses a setting that the user expects to act, but that suits none of the files.
func (o *Options) checkUsed(inputs []Input) error {
	for _, setting := range []struct {
		set     bool
		flags   string
		formats []string
	}{
		{o.MinQual > 0, "--min-qual", []string{formatVariants, formatAllSites, formatFASTQ}},
		{o.MinGQ > 0, "--min-gq", []string{formatVariants, formatAllSites}},
		{o.MinDepth > 0 || o.MaxDepth > 0, "--min-depth and --max-depth", []string{formatVariants, formatAllSites}},
		{o.MaskLowerCase, "--mask-lower-case", []string{formatFASTA, formatGenomes, formatConsensus, formatFASTQ, formatPHYLIP, formatMAF, formatAXT}},
		{o.IndelMargin > 0 || o.MinAlignmentLength > 0, "--indel-margin and --min-alignment-length", []string{formatMAF, formatAXT}},
		{o.Reference != "", "--reference", []string{formatMAF}},
		{o.BinSize > 0, "--bin-size", []string{formatPSMCFA}},
		{o.LocusLength > 0, "--locus-length", []string{formatMS}},
	} {
		if setting.set && !slices.ContainsFunc(inputs, func(in Input) bool { return slices.Contains(setting.formats, in.Format) }) {
			return fmt.Errorf("%s can act only on %s, but %s is %s", setting.flags, textio.List(setting.formats), inputs[0].Path, inputs[0].Format)
		}
	}
	return nil
}
