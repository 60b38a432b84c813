package align

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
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
	return 3 <= len(fields) && len(fields) <= 5 && isDigit(fields[1][0]) && isDigit(fields[2][0]) &&
		slices.ContainsFunc(fields, func(field []byte) bool { return len(field) > 1 })
}

func (r *hetRow) parse(line []byte) (err error) {
	var position, called, rest []byte
	r.chromosome, rest = cutField(line)
	position, rest = cutField(rest)
	called, rest = cutField(rest)
	r.phasings, rest = cutField(rest)
	if extra, _ := cutField(rest); len(r.phasings) == 0 || len(extra) > 0 {
		return fmt.Errorf("%s has %d fields, but a multihetsep row has 4: chromosome, position, called sites, alleles",
			excerpt(line), len(bytes.Fields(line)))
	}
	if r.position, err = parseCount("position", position); err != nil {
		return err
	}
	r.called, err = parseCount("count of called sites", called)
	return err
}

// parseCount reads a whole number from 1 to MaxSites.
func parseCount(what string, digits []byte) (int64, error) {
	var n int64
	for _, c := range digits {
		if n = 10*n + int64(c-'0'); !isDigit(c) || n > MaxSites {
			n = 0
			break
		}
	}
	if n == 0 {
		return 0, fmt.Errorf("the %s is %s, not a whole number from 1 to 2^40", what, excerpt(digits))
	}
	return n, nil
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
			return fmt.Errorf("%q in %s is not an allele", rest[n:n+1], excerpt(r.phasings))
		case n != haplotypes:
			return fmt.Errorf("%s has %d haplotypes, but the first row has %d", excerpt(rest[:n]), n, haplotypes)
		case n == len(rest):
			return nil
		}
	}
}

func compareAlleles(phasing []byte, columns [2]int) Symbol {
	switch a, b := alleleCodes[phasing[columns[0]]], alleleCodes[phasing[columns[1]]]; {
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
	tracks     []*trackBuilder
	columns    [][2]int // the haplotypes of each track
	phaseSeed  uint64
	haplotypes int
	chromosome string
	position   int64
	seen       map[string]bool // chromosomes, in lower case
}

// readMultihetsep reads MSMC's format, in which each chromosome is a chain.
func readMultihetsep(file *source, tracks []*trackBuilder) error {
	reader := hetReader{tracks: tracks, phaseSeed: file.opts.PhaseSeed, seen: map[string]bool{}}
	for {
		at := file.place
		line, err := file.readLine()
		if err != nil {
			return endOfText(err)
		}
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '#' {
			continue
		}
		if err := reader.addRow(line); err != nil {
			return at.errorf("%w", err)
		}
	}
}

func (h *hetReader) addRow(line []byte) error {
	var row hetRow
	if err := row.parse(line); err != nil {
		return err
	}
	first := h.columns == nil
	if first {
		phasing, _, _ := bytes.Cut(row.phasings, []byte{','})
		h.haplotypes = len(phasing)
	}
	if err := row.checkPhasings(h.haplotypes); err != nil {
		return err
	}
	if first {
		if err := h.chooseColumns(); err != nil {
			return err
		}
	}
	if string(row.chromosome) != h.chromosome {
		if err := h.startChromosome(&row); err != nil {
			return err
		}
	}
	gap := row.position - h.position
	if gap <= 0 {
		return fmt.Errorf("position %d follows %d, but positions must rise", row.position, h.position)
	}
	if row.called > gap {
		return fmt.Errorf("%d called sites do not fit in the %d positions up to %d", row.called, gap, row.position)
	}
	h.position = row.position
	for i, track := range h.tracks {
		symbol, ambiguous := h.symbol(&row, h.columns[i])
		if ambiguous {
			track.contig.AmbiguousPhases++
		}
		// The file does not say which sites are missing; MSMC2 puts them first.
		track.add(Missing, gap-row.called)
		track.add(Same, row.called-1)
		track.add(symbol, 1)
	}
	return nil
}

func (h *hetReader) chooseColumns() error {
	if h.haplotypes < 2 {
		return errors.New("a pair needs two haplotypes, but the row has fewer")
	}
	for _, track := range h.tracks {
		if !track.named() {
			if h.haplotypes > 2 {
				return fmt.Errorf("the file has %d haplotypes, numbered 0 to %d: choose two, as with --pair 0,1", h.haplotypes, h.haplotypes-1)
			}
			track.haplotypes = [2]string{"0", "1"}
		}
		var columns [2]int
		for i, name := range track.haplotypes {
			column, err := strconv.Atoi(name)
			if err != nil || column < 0 || column >= h.haplotypes || name != strconv.Itoa(column) {
				return fmt.Errorf("unknown haplotype %q: the file has %d haplotypes, numbered 0 to %d", name, h.haplotypes, h.haplotypes-1)
			}
			columns[i] = column
		}
		h.columns = append(h.columns, columns)
	}
	return nil
}

func (h *hetReader) startChromosome(row *hetRow) error {
	h.chromosome = string(row.chromosome)
	key := strings.ToLower(h.chromosome)
	if h.seen[key] {
		return fmt.Errorf("chromosome %s appears again: keep its rows together, under one spelling", excerpt(row.chromosome))
	}
	h.seen[key] = true
	h.position = max(row.position-row.called, 0)
	for _, track := range h.tracks {
		track.startContig(h.chromosome, h.position)
	}
	return nil
}

// symbol is what a row shows for a pair. Where its phasings disagree one is
// drawn, and the same one for every pair, so that the pairs stay consistent.
func (h *hetReader) symbol(row *hetRow, columns [2]int) (symbol Symbol, ambiguous bool) {
	symbol = compareAlleles(row.phasings, columns)
	stride := h.haplotypes + 1
	for start := stride; start < len(row.phasings); start += stride {
		if compareAlleles(row.phasings[start:], columns) != symbol {
			drawn := drawPhase(h.phaseSeed, h.chromosome, row.position, (len(row.phasings)+1)/stride)
			return compareAlleles(row.phasings[drawn*stride:], columns), true
		}
	}
	return symbol, false
}
