package vcf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// The columns before the samples'.
const (
	chromColumn = iota
	posColumn
	_
	refColumn
	altColumn
	qualColumn
	filterColumn
	infoColumn
	formatColumn
	fixedColumns
)

// row is a record of text or of BCF, as the rules read it.
type row struct {
	// Of BCF's columns, POS, QUAL and INFO are only behind their methods.
	columns [fixedColumns][]byte
	// binary is nil for text.
	binary *binaryRow
	// text has the samples' columns. Rest starts with that of one sample, of which some bytes were picked.
	text, rest     []byte
	sample, picked int
}

func (r *row) column(i int) []byte { return r.columns[i] }

func (r *row) position() (int64, error) {
	if r.binary != nil {
		return r.binary.Position, nil
	}
	return textio.ParseCount("POS", r.columns[posColumn], 0)
}

func (r *row) quality() []byte {
	if b := r.binary; b != nil {
		return b.spell(b.AppendQuality(b.spelt))
	}
	return r.columns[qualColumn]
}

// info returns nil if a key is absent.
func (r *row) info(key string) []byte {
	if r.binary != nil {
		return r.binary.info(key)
	}
	for rest := r.columns[infoColumn]; len(rest) > len(key); {
		var entry []byte
		entry, rest, _ = bytes.Cut(rest, []byte{';'})
		if len(entry) > len(key) && entry[len(key)] == '=' && hasPrefixFold(entry, key) && !isAbsent(entry[len(key)+1:]) {
			return entry[len(key)+1:]
		}
	}
	return nil
}

// hasList reports whether some sample has a value with several parts.
func (r *row) hasList() bool {
	if r.binary != nil {
		return r.binary.hasList()
	}
	return bytes.IndexByte(r.text, ',') >= 0
}

// pick reads a sample's values of the first fields of the layout. Samples must not fall from one call to the next.
func (r *row) pick(fields []field, sample int, values *[fieldCount][]byte) {
	if r.binary != nil {
		r.binary.pick(fields, sample, values)
		return
	}
	if sample > r.sample {
		r.rest, r.sample = skipColumns(r.rest[r.picked:], sample-r.sample), sample
	}
	r.picked = cutValues(fields, r.rest, values)
}

// genotypeText is the GT of the sample just picked.
func (r *row) genotypeText(l *layout, sample int, values *[fieldCount][]byte) []byte {
	if b := r.binary; b != nil && l.has(gtField) {
		return b.spell(b.Format[l.gt].AppendGenotype(b.spelt, sample))
	}
	return values[gtField]
}

// split cuts a record, and makes sure that it has a column for every sample.
func (r *Reader) split(line []byte, into *row) error {
	if r.binary != nil {
		return r.decode(line, into)
	}
	want := fixedColumns + len(r.Samples)
	if bytes.Count(line, []byte{'\t'})+1 != want {
		fields := bytes.Fields(line)
		if len(fields) != want {
			return fmt.Errorf("the record has %d columns, but the #CHROM line has %d", len(fields), want)
		}
		line = bytes.Join(fields, []byte{'\t'})
	}
	found, start, at := 0, 0, 0
	for ; found < fixedColumns && at+8 <= len(line); at += 8 {
		for tabs := matches(line[at:], '\t'); tabs != 0 && found < fixedColumns; tabs &= tabs - 1 {
			end := at + bits.TrailingZeros64(tabs)/8
			into.columns[found] = line[start:end]
			found, start = found+1, end+1
		}
	}
	for ; found < fixedColumns; at++ {
		if line[at] == '\t' {
			into.columns[found] = line[start:at]
			found, start = found+1, at+1
		}
	}
	into.text, into.rest = line[start:], line[start:]
	into.sample, into.picked = 0, 0
	return nil
}

// matches sets the top bit of each of the first eight bytes that is c.
func matches(text []byte, c byte) uint64 {
	const eachByte, low = 0x0101_0101_0101_0101, 0x7f7f_7f7f_7f7f_7f7f
	word := binary.LittleEndian.Uint64(text) ^ eachByte*uint64(c)
	return ^((word&low + low) | word | low)
}

// cut splits text at a separator. Fields are too short to repay a call of IndexByte.
func cut(text []byte, separator byte) (before, after []byte) {
	for i, c := range text {
		if c == separator {
			return text[:i], text[i+1:]
		}
	}
	return text, nil
}

// skipColumns drops n columns, counting tabs in bulk while many are left.
func skipColumns(text []byte, n int) []byte {
	for n > 8 {
		// A stride is short enough to hold fewer than n tabs, unless columns are tiny.
		stride := min(4*n-4, len(text))
		tabs := bytes.Count(text[:stride], []byte{'\t'})
		if tabs >= n {
			stride = n - 1
			tabs = bytes.Count(text[:stride], []byte{'\t'})
		}
		text, n = text[stride:], n-tabs
	}
	for n > 0 && len(text) >= 8 {
		if tabs := matches(text, '\t'); tabs == 0 {
			text = text[8:]
		} else {
			text, n = text[bits.TrailingZeros64(tabs)/8+1:], n-1
		}
	}
	for range n {
		_, text = cut(text, '\t')
	}
	return text
}
