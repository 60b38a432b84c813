package align

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/wga"
)

// wgaReader reads a whole-genome alignment along one genome, the reference.
// Blocks may come in any order, so each is reduced to runs and kept to the end.
type wgaReader struct {
	*source
	*alphabet
	genomes   []string // the name of each chosen haplotype in the file
	reference string
	others    []string // every genome met, until all those wanted have been
	found     []bool   // for each of genomes, and last for the reference

	order  []*alignedContig
	byName map[string]*alignedContig
	runs   []runs // for each track

	rows     [][]byte // each haplotype's letters in this block, a reference base each
	copies   []int    // how many rows it has there
	segments [][2]int // the columns in which the reference has bases
}

func newWGAReader(file *source) *wgaReader {
	w := &wgaReader{source: file, alphabet: newAlphabet(file.Filters, state(Indel)), byName: map[string]*alignedContig{}}
	if file.IndelMargin > 0 {
		w.kinds[nearIndelMark] = nearIndelBase
	}
	return w
}

func (w *wgaReader) compareGenomes(genomes []string, reference string) {
	n := len(genomes)
	w.genomes = genomes
	w.reference = reference
	w.found = make([]bool, n+1)
	w.rows, w.copies, w.runs = make([][]byte, n), make([]int, n), make([]runs, len(w.tracks))
}

func readAXT(file *source) error {
	if err := file.choose(unnamedPair("AXT")); err != nil {
		return err
	}
	w := newWGAReader(file)
	w.compareGenomes([]string{wga.Target, wga.Query}, wga.Target)
	if err := wga.ScanAXT(file.text, w.addBlock); err != nil {
		return err
	}
	return w.layOut()
}

func readMAF(file *source) error {
	w, named := newWGAReader(file), len(file.names()) > 0
	err := wga.ScanMAF(file.text, func(rows []wga.Row) error {
		if !named || w.tracks == nil || slices.Contains(w.found, false) {
			w.meetGenomes(rows)
		}
		if !named && len(w.others) > 2 {
			_, err := namedHaplotypes(w.others, "genomes").only()
			return err
		}
		if w.tracks == nil {
			if !named && len(w.others) < 2 {
				return nil
			}
			if err := w.chooseGenomes(&rows[0]); err != nil {
				return err
			}
		}
		return w.addBlock(rows)
	})
	switch absent := slices.Index(w.found, false); {
	case err != nil:
		return err
	case w.tracks == nil:
		return errors.New("no block aligns two genomes")
	case absent >= 0:
		return textio.UnknownName("haplotype", append(w.genomes, w.reference)[absent], "the genomes are %s", textio.List(w.others))
	}
	return w.layOut()
}

func (w *wgaReader) meetGenomes(rows []wga.Row) {
	const most = 1000 // they serve only for messages
	for i := 0; i < len(rows) && len(w.others) < most; i++ {
		genome := rows[i].Genome()
		if !slices.ContainsFunc(w.others, func(name string) bool { return name == string(genome) }) {
			w.others = append(w.others, string(genome))
		}
	}
}

// chooseGenomes takes names on trust, since a genome may first appear in any block.
func (w *wgaReader) chooseGenomes(first *wga.Row) error {
	offer := namedHaplotypes(w.others, "genomes")
	offer.find = func(name string) ([]haplotype, error) { return []haplotype{{name: name}}, nil }
	if err := w.choose(offer); err != nil {
		return err
	}
	genomes := make([]string, len(w.chosen))
	reference := w.Reference
	for i, h := range w.chosen {
		genomes[i] = h.name
		if _, leads := first.ContigIn(h.name); leads && reference == "" && h.name != w.Outgroup {
			reference = h.name
		}
	}
	if reference == "" {
		reference = genomes[0]
		if w.selection.UsesCoordinates() {
			return fmt.Errorf("the file's first genome, %q, is not among those compared: "+
				"say whose coordinates the masks and regions use, with --reference", first.Genome())
		}
		w.warnf("contigs and positions are those of %q; --reference chooses another genome, such as %q", reference, first.Genome())
	} else if w.Reference == "" && reference != genomes[0] && len(w.names()) > 0 {
		w.warnf("contigs and positions are those of %q, the file's first genome; --reference chooses another, such as %q", reference, genomes[0])
	}
	w.input.Reference = reference
	w.compareGenomes(genomes, reference)
	return nil
}

func (w *wgaReader) addBlock(rows []wga.Row) error {
	references := 0
	clear(w.copies)
	for i := range rows {
		if _, found := rows[i].ContigIn(w.reference); found {
			references++
			w.found[len(w.genomes)] = true
		}
		for slot, genome := range w.genomes {
			if _, found := rows[i].ContigIn(genome); found {
				w.copies[slot]++
				w.found[slot] = true
			}
		}
	}
	for i := range rows {
		if contig, found := rows[i].ContigIn(w.reference); found && rows[i].Size > 0 {
			if err := w.addAlong(&rows[i], w.contig(contig), rows, references > 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// addAlong keeps a block as a piece of each track whose two genomes are in it.
func (w *wgaReader) addAlong(reference *wga.Row, contig *alignedContig, rows []wga.Row, repeated bool) error {
	start, end := reference.Start, reference.Start+reference.Size
	contig.start, contig.end = min(contig.start, start), max(contig.end, end)
	if !contig.used {
		return nil
	}
	if !repeated {
		w.project(reference, rows)
	}
	for i, track := range w.tracks {
		a, b := track.slots[0], track.slots[1]
		from := len(w.runs[i])
		switch {
		case w.copies[a] == 0 || w.copies[b] == 0:
			continue
		case repeated || w.copies[a] > 1 || w.copies[b] > 1:
			w.runs[i] = w.runs[i].with(run{state: state(AlignedTwice), length: reference.Size})
		case reference.Size < w.MinAlignmentLength:
			w.runs[i] = w.runs[i].with(run{state: state(ShortAlignment), length: reference.Size})
		default:
			var done int
			w.runs[i], done = w.compare(w.runs[i], w.rows[a], w.rows[b])
			if done < len(w.rows[a]) {
				slot := track.slots[w.culprit(w.rows[a][done])]
				return fmt.Errorf("in this block, %q %w", w.genomes[slot], notDNA(w.rows[slot][done], int64(done+1)))
			}
		}
		contig.pieces[i] = append(contig.pieces[i], piece{start, end, from, len(w.runs[i])})
	}
	return nil
}

// project fills rows with the columns in which the reference has a base, in its
// forward order. Bases are only compared, so a reversed block needs no complement.
func (w *wgaReader) project(reference *wga.Row, rows []wga.Row) {
	w.segments = w.segments[:0]
	for text, start := reference.Text, 0; start < len(text); {
		length := bytes.IndexByte(text[start:], '-')
		if length < 0 {
			length = len(text) - start
		}
		w.segments = append(w.segments, [2]int{start, start + length})
		for start += length; start < len(text) && text[start] == '-'; {
			start++
		}
	}
	for i := range rows {
		for slot, genome := range w.genomes {
			if _, found := rows[i].ContigIn(genome); !found || w.copies[slot] > 1 {
				continue
			}
			letters := w.rows[slot][:0]
			for _, segment := range w.segments {
				letters = append(letters, rows[i].Text[segment[0]:segment[1]]...)
			}
			if w.IndelMargin > 0 {
				markNearIndels(letters, reference.Text, rows[i].Text, int(min(w.IndelMargin, int64(len(letters)))))
			}
			w.rows[slot] = letters
			if reference.Reverse {
				slices.Reverse(letters)
			}
		}
	}
}

// markNearIndels marks the projected letters within a margin of the columns in
// which just one of a row and the reference has a gap.
func markNearIndels(letters, reference, row []byte, margin int) {
	base, marked := 0, 0
	for column, c := range reference {
		next := base
		if c != '-' {
			next++
		}
		if (c == '-') != (row[column] == '-') {
			for marked = max(marked, base-margin); marked < min(next+margin, len(letters)); marked++ {
				if letters[marked] != '-' {
					letters[marked] = nearIndelMark
				}
			}
		}
		base = next
	}
}
