// Package wga reads whole-genome alignments, in the MAF and AXT formats, a block at a time.
package wga

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Row is one genome's part in a block.
type Row struct {
	// Source is "genome.contig", or one name that stands for both.
	Source []byte
	// Start counts from 0 on the forward strand, and Size counts bases.
	Start, Size int64
	// Reverse rows run backwards along their contig.
	Reverse bool
	// Text has a letter or "-" for each column.
	Text []byte
}

var accession = regexp.MustCompile(`^GC[AF]_\d+\.\d+\.`)

// Genome is the source up to its first dot, or its second after an accession such as GCA_000001405.15.
func (r *Row) Genome() []byte {
	if prefix := accession.Find(r.Source); prefix != nil {
		return prefix[:len(prefix)-1]
	}
	genome, _, _ := bytes.Cut(r.Source, []byte{'.'})
	return genome
}

// ContigIn gives the row's contig if it is from a genome, whose name may hold dots.
func (r *Row) ContigIn(genome string) (contig []byte, found bool) {
	switch n := len(genome); {
	case len(r.Source) < n || string(r.Source[:n]) != genome:
		return nil, false
	case len(r.Source) == n:
		return r.Source, true
	default:
		return r.Source[n+1:], r.Source[n] == '.'
	}
}

// block collects rows, reusing their memory from one block to the next.
type block struct {
	rows []Row
	at   textio.Place
}

func (b *block) newRow() *Row {
	b.rows = slices.Grow(b.rows, 1)[:len(b.rows)+1]
	row := &b.rows[len(b.rows)-1]
	row.Text = row.Text[:0]
	return row
}

// setText checks a row's text against its size and the first row.
func (b *block) setText(row *Row, text []byte) error {
	row.Text = append(row.Text[:0], text...)
	if first := b.rows[0].Text; len(text) != len(first) {
		return fmt.Errorf("the row has %d columns, but the first of its block has %d: is the file truncated?", len(text), len(first))
	}
	if bytes.IndexByte(text, '.') >= 0 {
		// Some aligners pad a row with dots where it is not aligned.
		row.Text = bytes.ReplaceAll(text, []byte{'.'}, []byte{'-'})
	}
	if bases := len(text) - bytes.Count(row.Text, []byte{'-'}); int64(bases) != row.Size {
		return fmt.Errorf("the row of %s has %d bases, but its coordinates give %d", textio.Excerpt(row.Source), bases, row.Size)
	}
	return nil
}

// announced bounds the length of a line of the block. The format gives a row's
// bases but not its gaps, which are allowed to be seven times as many.
func (b *block) announced(start []byte) (least, most int64) {
	const columnsPerBase = 8
	least = mafRowSize(start)
	most = columnsPerBase * least
	for _, row := range b.rows {
		// AXT gives the sizes of both rows before the text of either.
		most = max(most, columnsPerBase*row.Size)
		if len(row.Text) == 0 {
			least = max(least, row.Size)
		}
	}
	return least, most
}

// scan hands each line that is neither blank nor a comment to add, and each
// finished block to use. Begins tells the lines that open a block.
func scan(c *textio.Cursor, begins func([]byte) bool, add func(*block, []byte) error, use func([]Row) error) error {
	var b block
	c.Announced = b.announced
	var useErr error
	flush := func() {
		if len(b.rows) > 0 {
			if err := use(b.rows); err != nil {
				useErr = b.at.Errorf("%w", err)
			}
		}
	}
	err := c.EachLine(func(line []byte) error {
		if line[0] == '#' {
			return nil
		}
		if begins(line) {
			flush()
			if useErr != nil {
				return useErr
			}
			b.rows, b.at = b.rows[:0], textio.Place{Line: c.LastLine}
		}
		return add(&b, line)
	})
	if err == nil {
		flush()
	}
	if useErr != nil {
		return useErr
	}
	return err
}
