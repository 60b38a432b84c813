package vcf

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/bcf"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Kind says what a position without a record means.
type Kind uint8

// The kinds of VCF.
const (
	// VariantsOnly files leave out the sites at which all samples match the reference.
	VariantsOnly Kind = iota + 1
	// AllSites files, gVCFs among them, leave out only what is unknown.
	AllSites
)

// The names of the kinds, as formats.
const (
	VariantsOnlyName = "vcf-variants"
	AllSitesName     = "vcf-all-sites"
)

var kindNames = []string{VariantsOnly: VariantsOnlyName, AllSites: AllSitesName}

func (k Kind) String() string { return kindNames[k] }

// unrecorded is the allele at a position without a record.
func (k Kind) unrecorded() Allele {
	if k == VariantsOnly {
		return Reference
	}
	return NoRecord
}

// KindNamed reverses String, and is 0 for any other format.
func KindNamed(format string) Kind { return Kind(max(slices.Index(kindNames, format), 0)) }

const (
	previewRecords = 1000
	// enoughRecords will do where they are long.
	enoughRecords = 100
)

func (r *Reader) lookAhead() error {
	for size := textio.BufferSize; ; size *= 2 {
		ahead, err := r.text.Peek(size)
		if textio.EndOfText(err) != nil {
			if r.binary != nil {
				return errors.Unwrap(err) // it has no lines
			}
			return err
		}
		whole := len(ahead) < size
		r.preview = r.preview[:0]
		if r.binary != nil {
			r.previewRecords(ahead)
		} else {
			r.previewLines(ahead, whole)
		}
		if whole || len(r.preview) == previewRecords || size >= 1<<20 && len(r.preview) >= enoughRecords || size >= r.text.LineLimit {
			return nil
		}
	}
}

func (r *Reader) previewLines(ahead []byte, whole bool) {
	if !whole {
		ahead = ahead[:bytes.LastIndexByte(ahead, '\n')+1]
	}
	for line := range bytes.Lines(ahead) {
		line = textio.Trim(line)
		if len(line) > 0 && line[0] != '#' && len(r.preview) < previewRecords {
			r.preview = append(r.preview, line)
		}
	}
}

func (r *Reader) previewRecords(ahead []byte) {
	for len(ahead) > 0 && len(r.preview) < previewRecords {
		var stored []byte
		stored, ahead = bcf.Cut(ahead)
		if stored != nil {
			r.preview = append(r.preview, stored)
		}
	}
}

// eachPreviewed passes over records that are malformed, which Scan will report.
func (r *Reader) eachPreviewed(use func(*row)) {
	var row row
	for _, line := range r.preview {
		if r.split(line, &row) == nil {
			use(&row)
		}
	}
}

// census counts the signs of a file's kind.
type census struct {
	records   int
	invariant int // with no alternative allele
	adjacent  int // starting where the last one ended
	blocks    int // invariant, with an END
	end       int64
}

func (c *census) add(start, end int64, invariant, block bool) {
	c.records++
	if start == c.end {
		c.adjacent++
	}
	if invariant {
		c.invariant++
	}
	if block {
		c.blocks++
	}
	c.end = end
}

// kind is 0 for a file that could be either. Where records are too few to
// judge by, one invariant site makes it AllSites, which assumes the least,
// unless most are variants and the user says that all sites are callable.
func (c *census) kind(allCallable bool) Kind {
	switch {
	case allCallable && c.blocks == 0 && c.records < enoughRecords && 2*max(c.invariant, c.adjacent) < c.records:
		return VariantsOnly
	case c.blocks > 0, c.invariant > 0 && (c.records < enoughRecords || 2*c.adjacent >= c.records):
		return AllSites
	case c.records >= enoughRecords/5 && 10*c.adjacent >= 9*c.records:
		return AllSites
	case 20*c.invariant > c.records:
		return 0
	}
	return VariantsOnly
}

func (r *Reader) findKind() error {
	var seen census
	genotyped := false
	r.eachPreviewed(func(row *row) {
		position, _ := row.position() // Scan reports a bad one
		layout := parseLayout(row.column(formatColumn))
		invariant := isInvariant(row.column(altColumn))
		block := invariant && (row.info("END") != nil || layout.has(lenField))
		seen.add(position-1, position-1+int64(len(row.column(refColumn))), invariant, block)
		genotyped = genotyped || layout.has(gtField)
	})
	r.Kind = r.opts.Kind
	if r.Kind == 0 {
		r.Kind = seen.kind(r.opts.AllCallable)
	}
	switch {
	case len(r.preview) == 0 && (r.binary == nil || len(r.text.Buffered()) == 0):
		return errors.New("the VCF has no records")
	case seen.records < max(len(r.preview), 1):
		r.Kind, r.malformed = max(r.Kind, VariantsOnly), true
	case !genotyped:
		return fmt.Errorf("the first %d records have no GT field: call genotypes first, as with bcftools call", seen.records)
	case r.Kind == 0:
		return fmt.Errorf("%d of the first %d records have no ALT allele, yet most sites have no record: "+
			"say whether those are unknown (--format vcf-all-sites) or match the reference (--format vcf-variants)", seen.invariant, seen.records)
	case r.Kind == AllSites && r.opts.AllCallable:
		r.Warnings = append(r.Warnings, "the VCF lists invariant sites, so those without a record are missing despite --all-callable; "+
			"--format vcf-variants counts them as same")
	}
	return nil
}
