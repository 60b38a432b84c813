package vcf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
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

// row is a record's line, with the places of its first tabs.
type row struct {
	line []byte
	// starts gives where each fixed column begins, and then the first sample's.
	// The spare entries take the tabs that share a word with the last.
	starts [fixedColumns + 8]int
}

func (r *row) column(i int) []byte { return r.line[r.starts[i] : r.starts[i+1]-1] }

func (r *row) samples() []byte { return r.line[r.starts[fixedColumns]:] }

// split cuts a line, and makes sure that it has a column for every sample.
func (r *Reader) split(line []byte, into *row) error {
	want := fixedColumns + len(r.Samples)
	if bytes.Count(line, []byte{'\t'})+1 != want {
		fields := bytes.Fields(line)
		if len(fields) != want {
			return fmt.Errorf("the record has %d columns, but the #CHROM line has %d", len(fields), want)
		}
		line = bytes.Join(fields, []byte{'\t'})
	}
	into.line = line
	found, at := 0, 0
	for ; found < fixedColumns && at+8 <= len(line); at += 8 {
		for tabs := matches(line[at:], '\t'); tabs != 0; tabs &= tabs - 1 {
			found++
			into.starts[found] = at + bits.TrailingZeros64(tabs)/8 + 1
		}
	}
	for ; found < fixedColumns; at++ {
		if line[at] == '\t' {
			found++
			into.starts[found] = at + 1
		}
	}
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
