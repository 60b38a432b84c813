package bcf

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Record is a decoded record. Its slices are those of the stored one and of the header.
type Record struct {
	Contig []byte
	// Position counts from 1, as POS does.
	Position int64
	Samples  int
	// Alleles holds REF and then each ALT.
	Alleles, Filters [][]byte
	// A field of Format has a vector for each sample.
	Info, Format []Field

	quality []byte
}

// The offsets of a record's fixed fields, and of what follows them.
const (
	contigAt    = lengthsSize
	positionAt  = contigAt + 4
	qualityAt   = positionAt + 8
	infoCountAt = qualityAt + 4
	allelesAt   = infoCountAt + 2
	samplesAt   = allelesAt + 2
	formatsAt   = samplesAt + 3
	fixedSize   = formatsAt + 1
)

var errDamaged = errors.New("its values do not fit their types and sizes: is the file damaged?")

// Decode reads a record from [Reader.Next] or [Cut], and reuses the lists of rec.
func (r *Reader) Decode(stored []byte, rec *Record) error {
	siteEnd := lengthsSize + int(binary.LittleEndian.Uint32(stored))
	if siteEnd < fixedSize {
		return errDamaged
	}
	contig := int32(binary.LittleEndian.Uint32(stored[contigAt:]))
	rec.Contig = r.contigs.name(contig)
	if len(rec.Contig) == 0 {
		return fmt.Errorf("the header has no contig number %d", contig)
	}
	rec.Position = int64(int32(binary.LittleEndian.Uint32(stored[positionAt:]))) + 1
	if rec.Position < 0 {
		return fmt.Errorf("the POS is %d, which is negative", rec.Position)
	}
	rec.quality = stored[qualityAt:infoCountAt]
	rec.Samples = int(binary.LittleEndian.Uint32(stored[samplesAt:]) & (1<<24 - 1))

	d := decoder{data: stored[:siteEnd], at: fixedSize}
	d.text() // ID
	rec.Alleles = rec.Alleles[:0]
	for i := binary.LittleEndian.Uint16(stored[allelesAt:]); i > 0 && !d.damaged; i-- {
		rec.Alleles = append(rec.Alleles, d.text())
	}
	if err := r.decodeFilters(&d, rec); err != nil {
		return err
	}
	if err := r.decodeFields(&d, int(binary.LittleEndian.Uint16(stored[infoCountAt:])), 1, &rec.Info); err != nil {
		return err
	}
	d.data, d.at = stored, siteEnd
	return r.decodeFields(&d, int(stored[formatsAt]), rec.Samples, &rec.Format)
}

func (r *Reader) decodeFilters(d *decoder, rec *Record) error {
	kind, count := d.descriptor()
	data := d.take(count * kind.size())
	if d.damaged || count > 0 && !kind.isInteger() {
		return errDamaged
	}
	rec.Filters = rec.Filters[:0]
	for i := range count {
		number := kind.integer(data, i)
		if name := r.words.name(number); name != nil {
			rec.Filters = append(rec.Filters, name)
		} else if number != missingInteger {
			return fmt.Errorf("the header has no FILTER number %d", number)
		}
	}
	return nil
}

// decodeFields reads keys that each have some vectors.
func (r *Reader) decodeFields(d *decoder, count, vectors int, fields *[]Field) error {
	*fields = (*fields)[:0]
	for range count {
		*fields = append(*fields, Field{})
		f := &(*fields)[len(*fields)-1]
		f.Number = d.integer()
		f.kind, f.length = d.descriptor()
		f.data = d.take(vectors * f.length * f.kind.size())
		f.Key = r.words.name(f.Number)
		if d.damaged {
			return errDamaged
		}
		if f.Key == nil {
			return fmt.Errorf("the header has no INFO or FORMAT key number %d", f.Number)
		}
	}
	return nil
}

// decoder walks through typed values. Once it is damaged, what it returns means nothing.
type decoder struct {
	data    []byte
	at      int
	damaged bool
}

func (d *decoder) take(n int) []byte {
	if uint(n) > uint(len(d.data)-d.at) {
		d.damaged = true
		return nil
	}
	d.at += n
	return d.data[d.at-n : d.at]
}

// descriptor reads the type and the length of a vector.
func (d *decoder) descriptor() (k kind, length int) {
	const longVector = 15
	if d.at >= len(d.data) {
		d.damaged = true
		return 0, 0
	}
	k, length = kind(d.data[d.at]&0xf), int(d.data[d.at]>>4)
	d.at++
	if length == longVector {
		length = int(d.integer())
	}
	if length < 0 || length > 0 && k.size() == 0 {
		d.damaged = true
		return 0, 0
	}
	return k, length
}

// integer reads a vector of one.
func (d *decoder) integer() int32 {
	if head := d.take(1); head != nil && head[0]>>4 == 1 {
		k := kind(head[0] & 0xf)
		if data := d.take(k.size()); data != nil && k.isInteger() {
			return k.integer(data, 0)
		}
	}
	d.damaged = true
	return 0
}

func (d *decoder) text() []byte {
	k, length := d.descriptor()
	if length > 0 && k != character {
		d.damaged = true
	}
	return d.take(length)
}
