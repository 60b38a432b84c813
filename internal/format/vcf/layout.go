package vcf

import (
	"bytes"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// field is a FORMAT key that matters here.
type field uint8

const (
	otherField field = iota
	gtField
	gqField
	// spareGQField is a second key for quality. Merged files give each sample only one.
	spareGQField
	dpField
	minDPField
	ftField
	likelihoodField
	psField
	pslField
	lenField
	fieldCount
)

var fieldsByKey = map[string]field{
	"GT": gtField, "GQ": gqField, "RGQ": gqField, "GQX": gqField,
	"DP": dpField, "MIN_DP": minDPField, "MINDP": minDPField, "FT": ftField,
	"PL": likelihoodField, "LPL": likelihoodField, "GL": likelihoodField,
	"PS": psField, "PSL": pslField, "LEN": lenField,
}

// layout is a FORMAT column, as far as its last key that matters.
type layout struct {
	fields []field
	// eager leaves out likelihoods that end the list after a GQ, which mostly shows that they are not flat.
	eager   []field
	present uint
	gt      int // the place of GT, if it is present
}

func parseLayout(format []byte) (l layout) {
	last := 0
	for key := range bytes.SplitSeq(bytes.ToUpper(textio.Trim(format)), []byte{':'}) {
		f := fieldsByKey[string(key)]
		if f == gqField && l.has(f) {
			f = spareGQField
		}
		if l.has(f) {
			f = otherField
		}
		if f == gtField {
			l.gt = len(l.fields)
		}
		l.fields = append(l.fields, f)
		if f != otherField {
			l.present |= 1 << f
			last = len(l.fields)
		}
	}
	l.fields = l.fields[:last]
	l.eager = l.fields
	if l.has(gqField) && l.fields[last-1] == likelihoodField {
		l.eager = l.fields[:last-1]
		for l.eager[len(l.eager)-1] == otherField {
			l.eager = l.eager[:len(l.eager)-1]
		}
	}
	return l
}

func (l *layout) has(f field) bool { return l.present&(1<<f) != 0 }

// cutValues cuts the first of some sample columns into the values of some
// fields. The bytes that it counts are all within that column.
func cutValues(fields []field, columns []byte, values *[fieldCount][]byte) (used int) {
	start := 0
	for _, f := range fields {
		end := start
		for end < len(columns) && columns[end] != ':' && columns[end] != '\t' {
			end++
		}
		values[f], start = columns[start:end], end
		if end < len(columns) && columns[end] == ':' {
			start++
		}
	}
	return start
}

func isAbsent(value []byte) bool { return len(value) == 0 || string(value) == "." }

func (l *layout) hasDepth() bool { return l.has(dpField) || l.has(minDPField) }

func (l *layout) startsWithGT() bool { return len(l.fields) > 0 && l.fields[0] == gtField }
