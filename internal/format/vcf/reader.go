// Package vcf reads a VCF or BCF as what it says of each position: for some chosen
// haplotypes, an allele or the reason why there is none. It hides the
// differences between files of variants, of all sites and of reference blocks,
// and settles records that overlap.
//
//	r, err := vcf.NewReader(cursor, vcf.Options{AllCallable: true})
//	chosen, err := r.Haplotypes("NA12878")
//	err = r.Scan(chosen, func(s *vcf.Stretch) error { ... })
package vcf

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/bcf"
	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const longestLine = 256 << 20

// Filters mask genotypes. Zero turns one off.
type Filters struct {
	MinQual  float64
	MinGQ    float64
	MinDepth int64
	MaxDepth int64
}

// Options says how to read a VCF.
type Options struct {
	Filters
	// Selection may be nil, to take every autosome whole. Its Trust holds here too.
	Selection *region.Selection
	// Kind is found from the first records unless it is set.
	Kind Kind
	// AllCallable lets a file of variants be read without an include mask.
	AllCallable bool
	// Lengths overrule those in the header.
	Lengths   region.Lengths
	PhaseSeed uint64
	// Trails lets a stretch carry those that follow it, which halves their number.
	Trails bool
	// Ancestral asks for Stretch.Ancestral.
	Ancestral bool
}

// Reader reads one VCF or BCF, or the files of [Join] as one.
type Reader struct {
	// Samples are the names in the header.
	Samples []string
	// Kind is VariantsOnly or AllSites.
	Kind Kind
	// Contigs lists those that Scan met, the ones left out included.
	Contigs []string
	// Warnings is complete after Scan.
	Warnings []string
	// Survey is set by Scan.
	Survey *Survey

	opts      Options
	text      *textio.Cursor
	binary    *bcf.Reader // nil for text
	lengths   region.Lengths
	listed    []string // the contigs that the header gives a length
	history   history
	preview   [][]byte // the first records, which Scan will read again
	malformed bool     // whether Scan will stop at one of those
	files     []*File  // those of Join, in place of text
	// These are made when first needed.
	columns map[string]int // by sample
	haploid []bool
}

// ListedContigs is the number of contigs that the header gives a length.
func (r *Reader) ListedContigs() int { return len(r.listed) }

// Begins reports whether a line can be the first of a VCF.
func Begins(line []byte) bool {
	return hasPrefixFold(line, "##fileformat=VCF") || hasPrefixFold(line, "##contig=<") || isHeaderRow(line)
}

func isHeaderRow(line []byte) bool {
	fields := bytes.Fields(line[:min(len(line), 256)])
	return len(fields) > refColumn && bytes.EqualFold(fields[0], []byte("#CHROM")) && bytes.EqualFold(fields[refColumn], []byte("REF"))
}

func hasPrefixFold(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}

// NewReader reads the header, and looks at the first records to find the file's kind.
func NewReader(text *textio.Cursor, opts Options) (*Reader, error) {
	r, err := newReader(text, opts)
	if err == nil && r.Kind == VariantsOnly && !r.malformed && !opts.AllCallable && len(r.opts.Selection.Include) == 0 {
		return nil, errors.New("the VCF lists only variants, so a site without a record may be identical or unknown: " +
			"give the callable regions with --include BED, or --all-callable if every site was callable")
	}
	return r, err
}

func newReader(text *textio.Cursor, opts Options) (*Reader, error) {
	if opts.Selection == nil {
		opts.Selection = &region.Selection{}
	}
	text.LineLimit = longestLine
	r := &Reader{opts: opts, text: text, lengths: region.Lengths{}}
	if err := r.readHeader(); err != nil {
		return nil, err
	}
	if err := r.lookAhead(); err != nil {
		return nil, err
	}
	return r, r.findKind()
}

// Selection is that of the options. After a Scan of joined files, it also masks the sites at which no chosen sample is callable.
func (r *Reader) Selection() *region.Selection { return r.opts.Selection }

func (r *Reader) trusts(check doubt.Check) bool { return r.opts.Selection.Trust.Has(check) }

// Haplotype is one chromosome copy of one sample.
type Haplotype struct {
	// Sample indexes Reader.Samples. Copy is 0 or 1.
	Sample, Copy int
}

// Name spells a haplotype as SAMPLE:0 or SAMPLE:1.
func (r *Reader) Name(h Haplotype) string { return fmt.Sprintf("%s:%d", r.Samples[h.Sample], h.Copy) }

// Haplotypes gives the one that SAMPLE:0 or SAMPLE:1 names, or all those of a SAMPLE.
func (r *Reader) Haplotypes(name string) ([]Haplotype, error) {
	if r.columns == nil {
		r.columns = make(map[string]int, len(r.Samples))
		for column, sample := range r.Samples {
			r.columns[sample] = column
		}
	}
	if sample, known := r.columns[name]; known {
		return []Haplotype{{sample, 0}, {sample, 1}}[:r.ploidy(sample)], nil
	}
	for number, suffix := range []string{":0", ":1"} {
		if sample, known := r.columns[strings.TrimSuffix(name, suffix)]; known {
			return []Haplotype{{sample, number}}, nil
		}
	}
	return nil, textio.UnknownName("haplotype", name,
		"write SAMPLE, SAMPLE:0 or SAMPLE:1, where the samples are %s", textio.List(r.Samples))
}
