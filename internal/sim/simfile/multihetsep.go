package simfile

import (
	"context"
	"io"
	"strconv"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// hetRows writes one chromosome in MSMC's format, which counts the called sites
// before each row without saying where they are. So besides the segregating
// sites, both ends of each called run have a row: that keeps the mask exact.
type hetRows struct {
	*chromosome
	haplotypes int
	// open holds the called runs, or what is left of them, that no row covers yet.
	open []region.Interval
	next int64
}

func writeMultihetsep(_ context.Context, w io.Writer, _ *Job, chromosomes func(io.Writer) error) error {
	return chromosomes(w)
}

func renderMultihetsep(j *Job) func(*chromosome) error {
	haplotypes := len(j.populations())
	return func(c *chromosome) error {
		rows := hetRows{chromosome: c, haplotypes: haplotypes, open: c.called}
		err := c.variants(rows.addVariant)
		rows.closeRuns(c.End)
		return err
	}
}

func (r *hetRows) addVariant(position int64, v *sim.Variant) {
	r.closeRuns(position)
	r.openRun(position)
	start, next := len(r.text), r.next
	alleles, base := r.addRow(position)
	for haplotype, change := range v.Changes() {
		alleles[haplotype] = letters[base^change]
	}
	for _, allele := range alleles {
		if allele != alleles[0] {
			return
		}
	}
	r.text, r.next = r.text[:start], next // repeated mutation made all agree
}

// closeRuns finishes the called runs that end by a position.
func (r *hetRows) closeRuns(position int64) {
	for ; len(r.open) > 0 && r.open[0].End <= position; r.open = r.open[1:] {
		if end := r.open[0].End; r.next < end {
			r.openRun(end - 1)
			r.addRow(end - 1)
		}
	}
}

// openRun marks the first base of a called run, if masked sites precede it and its next row lies further on.
func (r *hetRows) openRun(nextRow int64) {
	if start := r.open[0].Start; 0 < r.next && r.next < start && start < nextRow {
		r.addRow(start)
	}
}

// addRow writes a row in which every allele is the ancestral base, and returns both.
func (r *hetRows) addRow(position int64) (alleles []byte, base uint8) {
	text := strconv.AppendInt(append(append(r.text, r.name...), '\t'), position+1, 10)
	text = strconv.AppendInt(append(text, '\t'), position+1-max(r.next, r.open[0].Start), 10)
	text, base = append(text, '\t'), ancestralBase(r.ancestor, position)
	for range r.haplotypes {
		text = append(text, letters[base])
	}
	end := len(text)
	text = append(text, '\n')
	r.text, r.next = text, position+1
	return text[end-r.haplotypes : end], base
}
