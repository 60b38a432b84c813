package align

import (
	"errors"
	"fmt"
	"io"
)

const (
	// maxRecords bounds the memory spent on names.
	maxRecords = 100_000
	// columnsAtOnce keeps both sequences' buffers in the processor's cache.
	columnsAtOnce = 32 << 10
)

func beginsFASTA(line []byte) bool { return line[0] == '>' }

// fastaReader reads an alignment with a record per genome as one chain. No
// sequence is held in memory: two streams over the file meet column by column.
type fastaReader struct {
	file    *source
	records []*fastaRecord
	byName  map[string]*fastaRecord
}

func readFASTA(file *source, tracks []*trackBuilder) error {
	release, err := file.allowRereading()
	if err != nil {
		return err
	}
	defer release()
	f := fastaReader{file: file, byName: map[string]*fastaRecord{}}
	if err := f.scan(tracks[0]); err != nil {
		return err
	}
	for _, track := range tracks {
		if err := f.checkPair(track); err != nil {
			return err
		}
	}
	if err := f.checkLengths(); err != nil {
		return err
	}
	for _, track := range tracks[1:] {
		first, second := f.recordsOf(track.pair)
		err := file.reread(second.body, func(c *cursor) error {
			_, err := f.compare(first, second, c, track)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// scan lists and measures the records. It fills one track on the way, which
// saves a pass over the file.
func (f *fastaReader) scan(track *trackBuilder) error {
	for {
		record, err := readHeader(f.file.cursor)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := f.list(record); err != nil {
			return err
		}
		if first, second := f.recordsOf(track.pair); second == record {
			if record.length, err = f.compare(first, second, f.file.cursor, track); err != nil {
				return err
			}
		}
		rest, err := skipBases(f.file.cursor)
		if err != nil {
			return err
		}
		record.length += rest
	}
}

func (f *fastaReader) list(record *fastaRecord) error {
	if earlier := f.byName[record.name]; earlier != nil {
		return record.header.errorf("the record name %q is also on line %d", record.name, earlier.header.line)
	}
	if len(f.records) == maxRecords {
		return record.header.errorf("more than %d records, but an alignment has one per genome", maxRecords)
	}
	f.records = append(f.records, record)
	f.byName[record.name] = record
	return nil
}

// recordsOf returns a pair's records in file order, or nils until both are listed.
func (f *fastaReader) recordsOf(p pair) (first, second *fastaRecord) {
	if !p.named() && len(f.records) >= 2 {
		return f.records[0], f.records[1]
	}
	first, second = f.byName[p.haplotypes[0]], f.byName[p.haplotypes[1]]
	switch {
	case first == nil || second == nil:
		return nil, nil
	case first.body.offset > second.body.offset:
		return second, first
	default:
		return first, second
	}
}

// checkPair makes sure that the file holds the track's pair, and names an unnamed one.
func (f *fastaReader) checkPair(track *trackBuilder) error {
	names := make([]string, len(f.records))
	for i, record := range f.records {
		names[i] = record.name
	}
	switch {
	case len(names) == 1:
		return fmt.Errorf("the only record is %s, but an alignment has one per genome: is the file truncated?", names[0])
	case !track.named() && len(names) > 2:
		return fmt.Errorf("the file has %d records (%s): choose two, as with --pair %s,%s", len(names), listNames(names), names[0], names[1])
	case !track.named():
		track.haplotypes = [2]string{min(names[0], names[1]), max(names[0], names[1])}
	}
	for _, name := range track.haplotypes {
		if f.byName[name] == nil {
			return fmt.Errorf("unknown haplotype %q: the file's records are %s", name, listNames(names))
		}
	}
	return nil
}

func (f *fastaReader) checkLengths() error {
	first := f.records[0]
	for _, record := range f.records {
		if record.length == 0 {
			return record.header.errorf("record %s is empty", record.name)
		}
		if record.length != first.length {
			return record.header.errorf("unequal lengths: record %s has %d columns and %s has %d, so the file is truncated or not an alignment",
				record.name, record.length, first.name, first.length)
		}
	}
	return nil
}

// compare fills a track from two records, the second of which is at a cursor.
// It stops where either ends, and returns how many bases it took from the second.
func (f *fastaReader) compare(first, second *fastaRecord, atSecond *cursor, track *trackBuilder) (taken int64, err error) {
	track.startContig(f.file.contigName(), 0)
	bufferA, bufferB := make([]byte, columnsAtOnce), make([]byte, columnsAtOnce)
	err = f.file.reread(first.body, func(atFirst *cursor) error {
		for {
			a, err := readBases(atFirst, bufferA)
			if err != nil || len(a) == 0 {
				return err
			}
			b, err := readBases(atSecond, bufferB[:len(a)])
			if err != nil || len(b) == 0 {
				return err
			}
			if done := compareBases(a[:len(b)], b, track); done < len(b) {
				if baseKinds[a[done]] == notABase {
					return f.notDNA(first, taken+int64(done)+1, a[done])
				}
				return f.notDNA(second, taken+int64(done)+1, b[done])
			}
			taken += int64(len(b))
		}
	})
	return taken, err
}

// notDNA reports a bad character. It reads the record again to find the line,
// so that comparing need not keep track of lines.
func (f *fastaReader) notDNA(record *fastaRecord, column int64, character byte) error {
	return f.file.reread(record.body, func(c *cursor) error {
		buffer := make([]byte, columnsAtOnce)
		for left := column; left > 0; left -= columnsAtOnce {
			if _, err := readBases(c, buffer[:min(left, columnsAtOnce)]); err != nil {
				return err
			}
		}
		return c.errorf("record %s has %q in column %d, which is not DNA: only IUPAC nucleotide codes, - and ? are read, not protein",
			record.name, []byte{character}, column)
	})
}
