package vcf

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/bcf"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// binaryRow is the part of a row that comes from BCF. It spells a value only when
// a rule asks for it, so the rules are those of the text, and other values cost nothing.
type binaryRow struct {
	bcf.Record
	// keys are those that format spells.
	keys   []int32
	format []byte
	// spelt holds the values that were asked of this record.
	spelt []byte
}

var missingValue = []byte{'.'}

// eachRecord is textio.Cursor.EachLine for BCF.
func (r *Reader) eachRecord(use func(stored []byte) error) error {
	for number := 1; ; number++ {
		stored, err := r.binary.Next()
		if err == nil {
			err = use(stored)
		} else if textio.EndOfText(err) == nil {
			return nil
		}
		if err != nil {
			return fmt.Errorf("record %d: %w", number, err)
		}
	}
}

// decode is split for a record of BCF.
func (r *Reader) decode(stored []byte, into *row) error {
	if into.binary == nil {
		into.binary = &binaryRow{}
	}
	b := into.binary
	if err := r.binary.Decode(stored, &b.Record); err != nil {
		return err
	}
	if b.Samples != len(r.Samples) {
		return fmt.Errorf("the record has %d samples, but the #CHROM line has %d", b.Samples, len(r.Samples))
	}
	b.spelt = b.spelt[:0]
	into.columns[chromColumn] = b.Contig
	into.columns[refColumn], into.columns[altColumn] = nil, nil
	if len(b.Alleles) > 0 {
		into.columns[refColumn], into.columns[altColumn] = b.Alleles[0], b.list(b.Alleles[1:], ',')
	}
	into.columns[filterColumn] = b.list(b.Filters, ';')
	b.spellFormat()
	into.columns[formatColumn] = b.format
	return nil
}

// spell keeps a text that has been appended to spelt, and returns what is new in it.
func (b *binaryRow) spell(longer []byte) []byte {
	value := longer[len(b.spelt):]
	b.spelt = longer
	return value
}

func (b *binaryRow) list(items [][]byte, separator byte) []byte {
	switch len(items) {
	case 0:
		return missingValue
	case 1:
		return items[0]
	}
	text := b.spelt
	for _, item := range items {
		text = append(append(text, item...), separator)
	}
	return b.spell(text[:len(text)-1])
}

func (b *binaryRow) spellFormat() {
	same := len(b.keys) == len(b.Format)
	for i := 0; same && i < len(b.keys); i++ {
		same = b.keys[i] == b.Format[i].Number
	}
	if same {
		return
	}
	b.keys, b.format = b.keys[:0], b.format[:0]
	for i := range b.Format {
		key := b.Format[i].Key
		if slices.Contains(key, ':') {
			key = missingValue // it would shift the keys after it
		}
		if i > 0 {
			b.format = append(b.format, ':')
		}
		b.keys, b.format = append(b.keys, b.Format[i].Number), append(b.format, key...)
	}
}

func (b *binaryRow) info(key string) []byte {
	for i := range b.Info {
		if f := &b.Info[i]; len(f.Key) == len(key) && hasPrefixFold(f.Key, key) {
			if value := b.spell(f.AppendValue(b.spelt, 0)); !isAbsent(value) {
				return value
			}
		}
	}
	return nil
}

// pick leaves out GT, which row.genotype reads.
func (b *binaryRow) pick(fields []field, sample int, values *[fieldCount][]byte) {
	for i, f := range fields {
		if f != otherField && f != gtField {
			values[f] = b.spell(b.Format[i].AppendValue(b.spelt, sample))
		}
	}
}

// readZygosities takes a record whose FORMAT starts with GT.
func (b *binaryRow) readZygosities(genotypes []zygosity) {
	gt := &b.Format[0]
	for sample := range genotypes {
		if first, second, _, ok := gt.Diploid(sample); ok {
			genotypes[sample] = zygosityOf(dosageOf(first, second))
		} else {
			readZygosities(b.spell(gt.AppendGenotype(b.spelt, sample)), genotypes[sample:sample+1])
		}
	}
}

// hasList is row.hasList.
func (b *binaryRow) hasList() bool {
	for i := range b.Format {
		for sample := range b.Samples {
			if slices.Contains(b.spell(b.Format[i].AppendValue(b.spelt, sample)), ',') && string(b.Format[i].Key) != "GT" {
				return true
			}
		}
	}
	return false
}

// openBinary reads the header of BCF, and returns its text.
func (r *Reader) openBinary() (header *textio.Cursor, err error) {
	r.binary, err = bcf.NewReader(r.text)
	if err != nil {
		return nil, err
	}
	return r.text.Over(bytes.NewReader(r.binary.Header)), nil
}
