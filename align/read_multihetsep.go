package align

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/phase"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	badAllele     = 0
	unknownAllele = '?'
)

// alleleCodes folds case. Punctuation is refused, not taken for an unknown
// allele, since a stray quote would shift every haplotype by one.
var alleleCodes = func() (codes [256]byte) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz23456789?-.*" {
		codes[c] = unknownAllele
	}
	for _, c := range []byte("ACGT01") {
		codes[c] = c
		codes[c|lowerCaseBit] = c
	}
	return codes
}()

// hetRow is one row of a multihetsep file.
type hetRow struct {
	chromosome []byte
	position   int64  // counted from 1
	called     int64  // sites called since the last row, this one included
	phasings   []byte // a character per haplotype; commas part alternatives
}

// beginsMultihetsep also claims a row with a field too few or too many, for the
// sake of a precise message.
func beginsMultihetsep(line []byte) bool {
	fields := bytes.Fields(line)
	return 3 <= len(fields) && len(fields) <= 5 && textio.IsDigit(fields[1][0]) && textio.IsDigit(fields[2][0]) &&
		slices.ContainsFunc(fields, func(field []byte) bool { return len(field) > 1 })
}

func (r *hetRow) parse(line []byte) (err error) {
	var position, called, rest []byte
	r.chromosome, rest = textio.CutField(line)
	position, rest = textio.CutField(rest)
	called, rest = textio.CutField(rest)
	r.phasings, rest = textio.CutField(rest)
	if extra, _ := textio.CutField(rest); len(r.phasings) == 0 || len(extra) > 0 {
		return fmt.Errorf("%s has %d fields, but a multihetsep row has 4: chromosome, position, called sites, alleles",
			textio.Excerpt(line), len(bytes.Fields(line)))
	}
	r.position, err = textio.ParseCount("position", position, 1)
	if err != nil {
		return err
	}
	r.called, err = textio.ParseCount("count of called sites", called, 1)
	return err
}

// checkPhasings makes sure that every phasing has a valid allele per haplotype.
func (r *hetRow) checkPhasings(haplotypes int) error {
	for rest := r.phasings; ; rest = rest[haplotypes+1:] {
		n := 0
		for n < len(rest) && alleleCodes[rest[n]] != badAllele {
			n++
		}
		switch {
		case n < len(rest) && rest[n] != ',':
			return fmt.Errorf("%q in %s is not an allele", rest[n:n+1], textio.Excerpt(r.phasings))
		case n != haplotypes:
			return fmt.Errorf("%s has %d haplotypes, but the first row has %d", textio.Excerpt(rest[:n]), n, haplotypes)
		case n == len(rest):
			return nil
		}
	}
}

func (h *hetReader) compareAlleles(phasing []byte, columns [2]int) Symbol {
	switch a, b := h.codes[phasing[columns[0]]], h.codes[phasing[columns[1]]]; {
	case a == unknownAllele || b == unknownAllele:
		return Missing
	case a != b:
		return Different
	default:
		return Same
	}
}

// hetReader holds what one multihetsep row must know of those before it.
type hetReader struct {
	*source
	codes      [256]byte // of the alleles
	haplotypes int
	chromosome string
	position   int64
}

// readMultihetsep reads MSMC's format, in which each chromosome is a chain.
func readMultihetsep(file *source) error {
	h := hetReader{source: file, codes: alleleCodes}
	if file.TransversionsOnly {
		h.codes = transversionCodes
	}
	return file.text.EachLine(func(line []byte) error {
		if line[0] == '#' {
			return nil
		}
		if err := h.addLine(line); err != nil {
			return err
		}
		h.addTidyRows()
		return nil
	})
}

func (h *hetReader) addLine(line []byte) error {
	var row hetRow
	if err := row.parse(line); err != nil {
		return err
	}
	first := h.tracks == nil
	if first {
		phasing, _, _ := bytes.Cut(row.phasings, []byte{','})
		h.haplotypes = len(phasing)
	}
	if err := row.checkPhasings(h.haplotypes); err != nil {
		return err
	}
	if h.TransversionsOnly && bytes.ContainsAny(row.phasings, "01") {
		return errBinaryAlleles
	}
	if first {
		if err := h.choose(pairedColumns(h.haplotypes)); err != nil {
			return err
		}
	}
	if string(row.chromosome) != h.chromosome {
		h.chromosome, h.position = string(row.chromosome), max(row.position-row.called, 0)
		if _, err := h.startContig(h.chromosome, h.position); err != nil {
			return err
		}
	}
	switch gap := row.position - h.position; {
	case gap <= 0:
		return fmt.Errorf("position %d follows %d, but positions must rise", row.position, h.position)
	case row.called > gap:
		return fmt.Errorf("%d called sites do not fit in the %d positions up to %d", row.called, gap, row.position)
	}
	h.addRow(&row)
	return nil
}

// addTidyRows takes the rows ahead straight from the buffer, for as long as
// they continue the chromosome with single tabs and one phasing. It leaves the
// rest, and every error, to addLine.
func (h *hetReader) addTidyRows() {
	text := h.text.Buffered()
	used := 0
	rows := int64(0)
	const numbers = 2 * 16 // room to read two
	for name := len(h.chromosome); len(text)-used > name+numbers+h.haplotypes+1; rows++ {
		line := text[used:]
		if line[name] != '\t' || string(line[:name]) != h.chromosome {
			break
		}
		var row hetRow
		row.position, line = cutNumber(line[name+1:])
		row.called, line = cutNumber(line)
		row.phasings = line[:h.haplotypes]
		valid := line[h.haplotypes] == '\n' && 0 < row.called && row.called <= row.position-h.position
		for _, allele := range row.phasings {
			valid = valid && h.codes[allele] != badAllele
		}
		if !valid {
			break
		}
		h.addRow(&row)
		used = len(text) - len(line) + h.haplotypes + 1
	}
	h.text.Consume(used, rows)
}

// cutNumber reads up to 12 digits and a tab, and gives 0 for anything else.
func cutNumber(text []byte) (n int64, rest []byte) {
	for i, c := range text[:13] {
		if c == '\t' {
			return n, text[i+1:]
		}
		if !textio.IsDigit(c) {
			break
		}
		n = 10*n + int64(c-'0')
	}
	return 0, text
}

func (h *hetReader) addRow(row *hetRow) {
	missing := row.position - h.position - row.called
	h.position = row.position
	for _, track := range h.tracks {
		columns := [2]int{track.haplotypes[0].index, track.haplotypes[1].index}
		symbol, ambiguous := h.compareAlleles(row.phasings, columns), false
		if len(row.phasings) > h.haplotypes {
			symbol, ambiguous = h.drawSymbol(row, columns)
		}
		if track.addSite(missing, row.called-1, symbol) && ambiguous {
			track.audit.AmbiguousPhases++
			// Only diploids have phases, and MSMC's tools put their haplotypes side by side.
			for j, column := range columns {
				if track.track.Individuals[j] == "" {
					track.track.Individuals[j] = fmt.Sprintf("%d+%d", column&^1, column|1)
				}
			}
		}
	}
	if h.recorder.wants(row.position - 1) {
		h.recordRow(row)
	}
}

// recordRow takes the first phasing. The others differ only in the order within individuals.
func (h *hetReader) recordRow(row *hetRow) {
	var letters numbering
	for member := range h.recorder.haplotypes {
		column := h.recorder.haplotypes[member].index
		letter, allele := h.codes[row.phasings[column]], Uncalled
		if letter != unknownAllele {
			allele = letters.of(letter)
		}
		for other := column + h.haplotypes + 1; other < len(row.phasings); other += h.haplotypes + 1 {
			if h.codes[row.phasings[other]] != letter {
				allele |= drawn
				break
			}
		}
		h.recorder.alleles[member] = allele
	}
	h.keepSite(row.position - 1)
}

// drawSymbol is what a row of several phasings shows for a pair. Where they
// disagree one is drawn, and the same one for every pair, so that the pairs stay consistent.
// An allele that is unknown in any phasing makes the site missing, as in MSMC2.
func (h *hetReader) drawSymbol(row *hetRow, columns [2]int) (symbol Symbol, ambiguous bool) {
	symbol = h.compareAlleles(row.phasings, columns)
	stride := h.haplotypes + 1
	for start := 0; start < len(row.phasings); start += stride {
		own := h.compareAlleles(row.phasings[start:], columns)
		if own == Missing {
			return Missing, false
		}
		ambiguous = ambiguous || own != symbol
	}
	if !ambiguous {
		return symbol, false
	}
	drawn := phase.Draw(h.PhaseSeed, h.chromosome, row.position, "", (len(row.phasings)+1)/stride)
	return h.compareAlleles(row.phasings[drawn*stride:], columns), true
}
