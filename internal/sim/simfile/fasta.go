package simfile

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
)

const lineLength = 60

// quartets spells the four bases in each byte of an ancestral word.
var quartets = func() (spelt [256]uint32) {
	for i := range spelt {
		spelt[i] = binary.LittleEndian.Uint32([]byte{letters[i&3], letters[i>>2&3], letters[i>>4&3], letters[i>>6]})
	}
	return spelt
}()

// writeFASTA writes an alignment with a record for each haplotype, in which the
// chromosomes follow one another.
func writeFASTA(ctx context.Context, w io.Writer, j *Job, chromosomes func(io.Writer) error) error {
	populations := j.populations()
	if j.Chromosomes > maxHeld/32/len(populations) {
		return errTooLarge
	}
	var kept records
	if err := chromosomes(&kept); err != nil {
		return err
	}
	if len(kept.whole) != j.Chromosomes*len(populations) {
		return errMissingRecords
	}
	out := fastaWriter{Writer: bufio.NewWriterSize(w, chunkSize), ctx: ctx}
	for haplotype, population := range populations {
		fmt.Fprintf(&out, ">%d %s", haplotype, j.populationName(population))
		out.column = lineLength
		for i := range j.Chromosomes {
			if err := out.addChromosome(j.contig(i), j.ancestor(i), kept.whole[i*len(populations)+haplotype]); err != nil {
				return err
			}
		}
		fmt.Fprintln(&out)
	}
	return out.Flush()
}

// renderFASTA gives a record with the changes of each haplotype.
func renderFASTA(j *Job) func(*chromosome) error {
	haplotypes := len(j.populations())
	return func(c *chromosome) error {
		lists, err := c.changes(haplotypes)
		for i := 0; i < len(lists) && err == nil; i++ {
			err = c.addRecord(lists[i].packed)
		}
		return err
	}
}

// fastaWriter spells a sequence a page at a time.
type fastaWriter struct {
	*bufio.Writer
	ctx    context.Context
	column int
	page   [256 * basesPerWord]byte
}

func (f *fastaWriter) addChromosome(c contig, ancestor uint64, changes []byte) error {
	called, rest := c.called, changeReader{rest: changes}
	place, change := rest.next()
	for start := int64(0); start < c.End; start += int64(len(f.page)) {
		end := min(start+int64(len(f.page)), c.End)
		f.spellAncestor(ancestor, start, end)
		for ; place < end; place, change = rest.next() {
			f.page[place-start] = letters[ancestralBase(ancestor, place)^change]
		}
		shown := start
		for ; len(called) > 0 && called[0].Start < end; called = called[1:] {
			f.hide(shown-start, called[0].Start-start)
			shown = called[0].End
			if shown > end {
				break
			}
		}
		f.hide(shown-start, end-start)
		if err := f.wrap(f.page[:end-start]); err != nil {
			return err
		}
	}
	return nil
}

func (f *fastaWriter) spellAncestor(ancestor uint64, start, end int64) {
	for position := start; position < end; position += basesPerWord {
		word, text := ancestralWord(ancestor, position), f.page[position-start:][:basesPerWord]
		for i := range basesPerWord / 4 {
			binary.LittleEndian.PutUint32(text[4*i:], quartets[byte(word>>(8*i))])
		}
	}
}

func (f *fastaWriter) hide(from, to int64) {
	for i := from; i < to; i++ {
		f.page[i] = 'N'
	}
}

// wrap writes bases, starting a line where the last is full.
func (f *fastaWriter) wrap(bases []byte) error {
	text := f.AvailableBuffer()
	for len(bases) > 0 {
		if f.column == lineLength {
			text, f.column = append(text, '\n'), 0
		}
		n := min(len(bases), lineLength-f.column)
		text = append(text, bases[:n]...)
		bases = bases[n:]
		f.column += n
	}
	if _, err := f.Write(text); err != nil {
		return err
	}
	return f.ctx.Err()
}
