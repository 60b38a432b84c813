package fasta

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// maxRecords bounds the memory spent on names.
const maxRecords = 5_000_000

// File is a FASTA file whose records can be read in any order, and several at once.
type File struct {
	Records []*Record
	// OnlyTKN is true if no other letter occurs, as in a psmcfa; HasK, if K then does.
	OnlyTKN, HasK bool

	byName  map[string]int
	ends    []int64 // the offset at which each record ends
	content *os.File
	copying bool // content is a temporary file
}

// Index lists and measures the records at the cursor, which reads the file at
// path. If that is compressed or a pipe, the records that keep accepts are
// copied to a temporary file, and only those can be read afterwards.
func Index(c *textio.Cursor, path string, keep func(name string) bool) (*File, error) {
	f := &File{OnlyTKN: true, byName: map[string]int{}}
	if err := f.openContent(c, path); err != nil {
		return nil, err
	}
	if err := textio.EndOfText(f.scan(c, keep)); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) openContent(c *textio.Cursor, path string) (err error) {
	if info, statErr := os.Stat(path); path != textio.Stdin && statErr == nil && info.Mode().IsRegular() {
		f.content, err = os.Open(path)
		if err != nil {
			return err
		}
		// The file serves if it stores the text just as the cursor gives it.
		ahead, _ := c.Peek(1)
		stored := make([]byte, len(ahead))
		if _, err := f.content.ReadAt(stored, c.Offset); err == nil && bytes.Equal(stored, ahead) {
			return nil
		}
		f.content.Close()
	}
	f.content, err = os.CreateTemp("", "coalswarm-*")
	if err != nil {
		return fmt.Errorf("compressed or piped FASTA needs a temporary file: %w", err)
	}
	f.copying = true
	return os.Remove(f.content.Name()) // without a name, it cannot outlive the process
}

func (f *File) scan(c *textio.Cursor, keep func(name string) bool) error {
	for {
		record, err := ReadHeader(c)
		if err != nil {
			return err
		}
		if earlier := f.Record(record.Name); earlier != nil {
			return record.Header.Errorf("the record name %q is also on line %d", record.Name, earlier.Header.Line)
		}
		if len(f.Records) == maxRecords {
			return record.Header.Errorf("more than %d records", maxRecords)
		}
		if err := f.measure(c, record, f.copying && keep(record.Name)); err != nil {
			return err
		}
		f.byName[record.Name] = len(f.Records)
		f.Records, f.ends = append(f.Records, record), append(f.ends, c.Offset)
	}
}

func (f *File) measure(c *textio.Cursor, record *Record, copying bool) error {
	for {
		text, err := peekSequence(c, textio.BufferSize)
		if len(text) == 0 {
			return err
		}
		if copying {
			if _, err := f.content.WriteAt(text, c.Offset); err != nil {
				return fmt.Errorf("copying the sequence to a temporary file (set TMPDIR to move it): %w", errors.Unwrap(err))
			}
		}
		if f.OnlyTKN {
			f.OnlyTKN = len(bytes.TrimLeft(text, "TKNtkn \t\r\n")) == 0
			f.HasK = f.HasK || bytes.ContainsAny(text, "Kk")
		}
		lines := textio.CountLines(text)
		record.Length += int64(len(text)-countBlanks(text)) - lines
		c.Consume(len(text), lines)
	}
}

// Record finds a record by name, and is nil if there is none.
func (f *File) Record(name string) *Record {
	if i, found := f.byName[name]; found {
		return f.Records[i]
	}
	return nil
}

// Names lists the records' names in order.
func (f *File) Names() []string {
	names := make([]string, len(f.Records))
	for i, record := range f.Records {
		names[i] = record.Name
	}
	return names
}

// Seek sets a cursor at the start of a record's sequence.
func (f *File) Seek(c *textio.Cursor, record *Record) {
	start := record.Body.Offset
	c.Reset(io.NewSectionReader(f.content, start, f.ends[f.byName[record.Name]]-start), record.Body)
}

// Locate sets a cursor just past a column of a record, counted from 1, to find its line.
func (f *File) Locate(c *textio.Cursor, record *Record, column int64) error {
	f.Seek(c, record)
	buffer := make([]byte, textio.BufferSize)
	for left := column; left > 0; left -= textio.BufferSize {
		if _, err := ReadBases(c, buffer[:min(left, textio.BufferSize)]); err != nil {
			return err
		}
	}
	return nil
}

// Close releases the file, or its copy.
func (f *File) Close() { f.content.Close() }
