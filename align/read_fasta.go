package align

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/fasta"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// columnsAtOnce keeps the sequences' buffers in the processor's cache.
const columnsAtOnce = 32 << 10

// readFASTA reads an alignment, with a record per genome, as one chain. A file
// that turns out to be a psmcfa is read as one, and a file that can only be one
// genome is kept for compareGenomes.
func readFASTA(file *source) error {
	isGenome := file.namesFiles || file.Format == formatGenomes
	names := file.names()
	index, err := fasta.Index(file.text, file.input.Path, func(name string) bool {
		return isGenome || len(names) == 0 || slices.Contains(names, name) || name == file.Outgroup
	})
	if err != nil {
		return err
	}
	if file.Format == "" && index.OnlyTKN && (index.HasK || strings.Contains(strings.ToLower(filepath.Base(file.input.Path)), ".psmcfa")) {
		defer index.Close()
		return readIndexedPSMCFA(file, index)
	}
	file.notAlignment = checkAlignment(index)
	if isGenome || file.notAlignment != nil {
		file.genome, file.input.Format = index, formatGenomes
		return nil
	}
	defer index.Close()
	if err := file.choose(namedHaplotypes(index.Names(), "records")); err != nil {
		return err
	}
	if _, err := file.startContig(file.chainName(), 0); err != nil {
		return err
	}
	rows := newFASTARows(file)
	for i, h := range file.chosen {
		rows.files[i], rows.records[i] = index, index.Records[h.index]
	}
	_, err = rows.compare()
	return err
}

// checkAlignment says why a file is not one.
func checkAlignment(index *fasta.File) error {
	first := index.Records[0]
	if len(index.Records) == 1 {
		return fmt.Errorf("the only record is %s, but an alignment has one per genome: "+
			"is the file truncated, or a diploid consensus (--format consensus)?",
			textio.Printable(first.Name))
	}
	for _, record := range index.Records {
		if record.Length == 0 {
			return record.Header.Errorf("record %s is empty", textio.Printable(record.Name))
		}
		if record.Length != first.Length {
			return record.Header.Errorf("unequal lengths: record %s has %d columns and %s has %d, so the file is truncated or not an alignment "+
				"(a diploid consensus needs --format consensus)", textio.Printable(record.Name), record.Length, textio.Printable(first.Name), first.Length)
		}
	}
	return nil
}

// fastaRows compares a record of equal length for each chosen haplotype. No
// sequence is held in memory: a stream over each meets the others column by column.
type fastaRows struct {
	comparer *rowComparer
	files    []*fasta.File
	records  []*fasta.Record
	cursors  []*textio.Cursor
	rows     [][]byte
}

func newFASTARows(file *source) *fastaRows {
	n := len(file.chosen)
	f := &fastaRows{comparer: newRowComparer(file), files: make([]*fasta.File, n), records: make([]*fasta.Record, n)}
	for range n {
		f.cursors, f.rows = append(f.cursors, textio.NewCursor(file.ctx, nil)), append(f.rows, make([]byte, columnsAtOnce))
	}
	return f
}

// compare adds the records to the open contig. An error comes with the row at fault.
func (f *fastaRows) compare() (row int, err error) {
	for i, c := range f.cursors {
		f.files[i].Seek(c, f.records[i])
	}
	for done, length := int64(0), f.records[0].Length; done < length; done += columnsAtOnce {
		n := int(min(length-done, columnsAtOnce))
		for i, c := range f.cursors {
			f.rows[i], err = fasta.ReadBases(c, f.rows[i][:n])
			if err != nil {
				return i, err
			}
			if len(f.rows[i]) < n {
				return i, c.Errorf("the file changed while it was being read")
			}
		}
		if i, column, ok := f.comparer.add(f.rows); !ok {
			character, number := f.rows[i][column], done+int64(column)+1
			if err := f.files[i].Locate(f.cursors[i], f.records[i], number); err != nil {
				return i, err
			}
			return i, f.cursors[i].Errorf("record %s %w", textio.Printable(f.records[i].Name), notDNA(character, number))
		}
	}
	return 0, nil
}
