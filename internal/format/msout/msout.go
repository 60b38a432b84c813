// Package msout reads the output of ms and of simulators that imitate it, such
// as scrm and mspms.
package msout

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Locus is one replicate.
type Locus struct {
	// Positions are as printed: rising, and fractions of the locus unless Command.Absolute.
	Positions []float64
	// Haplotypes has a row per haplotype, with '0' or '1' for each position.
	// It is empty if there are no positions.
	Haplotypes [][]byte
}

// Reader reads one file.
type Reader struct {
	Command
	text *textio.Cursor

	use        func(*Locus) error
	loci       int64
	locus      Locus
	sites      int64 // as segsites says; -1 before that line
	open       bool  // a "//" has been read, and its locus not yet used
	transposed bool
}

// Begins reports whether a line can be the first of such output.
func Begins(line []byte) bool { return bytes.HasPrefix(line, []byte("//")) || isCommand(line) }

// NewReader reads the command line, if the text begins with one.
func NewReader(text *textio.Cursor) (*Reader, error) {
	r := &Reader{text: text}
	text.Announced = r.announced
	ahead, err := text.Peek(2)
	if err != nil || bytes.HasPrefix(ahead, []byte("//")) {
		return r, textio.EndOfText(err)
	}
	at := text.Place
	line, err := text.ReadLine()
	if err != nil {
		return nil, err
	}
	r.Command, err = parseCommand(line)
	if err != nil {
		return nil, at.Errorf("%w", err)
	}
	return r, nil
}

// announced bounds the lines of a locus, the longest of which lists its positions.
func (r *Reader) announced([]byte) (least, most int64) {
	const bytesPerPosition = 32
	sites := max(r.sites, 0)
	return sites, bytesPerPosition * sites
}

// Scan hands use each locus in order, and stops at its first error. The locus
// is overwritten afterwards.
func (r *Reader) Scan(use func(*Locus) error) error {
	r.use = use
	if err := r.text.EachLine(r.addLine); err != nil {
		return err
	}
	if err := r.endLocus(); err != nil {
		return r.text.Errorf("%w", err)
	}
	switch {
	case r.loci == 0:
		return errors.New("no replicate begins with //")
	case r.loci < r.Replicates:
		return fmt.Errorf("the command asks for %d replicates, but the file has %d: is it truncated?", r.Replicates, r.loci)
	}
	return nil
}

func (r *Reader) addLine(line []byte) (err error) {
	label, rest, labelled := bytes.Cut(line[:min(len(line), 32)], []byte{':'})
	if labelled {
		rest = line[len(label)+1:]
	}
	is := func(name string) bool { return labelled && bytes.EqualFold(label, []byte(name)) }
	switch {
	case bytes.HasPrefix(line, []byte("//")):
		err = r.endLocus()
		r.open = true
		r.sites = -1
		r.locus.Positions = r.locus.Positions[:0]
		r.locus.Haplotypes = r.locus.Haplotypes[:0]
	case isCommand(line):
		// Runs that were joined end to end must be alike.
		command, err := parseCommand(line)
		if err != nil || command.Length != r.Length || command.Absolute != r.Absolute || !slices.Equal(command.Demes, r.Demes) {
			return errors.New("a second command line has another locus length or other populations: give each run as its own file")
		}
		return r.endLocus()
	case !r.open, line[0] == '#':
	case is("segsites"), is("transposed segsites"):
		if r.sites >= 0 {
			return errors.New("a second segsites line comes before the next //")
		}
		r.transposed = !is("segsites")
		r.sites, err = textio.ParseCount("number of sites", textio.Trim(rest), 0)
	case r.sites < 0, is("SFS"), is("prob"), r.transposed && bytes.HasPrefix(bytes.ToLower(line[:min(len(line), 8)]), []byte("position")):
		// Trees, times and summaries.
	case is("positions"):
		for field, rest := textio.CutField(rest); len(field) > 0 && err == nil; field, rest = textio.CutField(rest) {
			err = r.addPosition(field)
		}
	case r.transposed:
		err = r.addSite(line)
	default:
		err = r.addHaplotype(line)
	}
	return err
}

func (r *Reader) addPosition(text []byte) error {
	position, err := strconv.ParseFloat(string(text), 64)
	limit := 1.0
	if r.Absolute {
		limit = float64(textio.MaxCount)
	}
	if err != nil || !(0 <= position && position <= limit) {
		return fmt.Errorf("the position %s is not a number from 0 to %g (positions in bases need -SC abs in the command line)",
			textio.Excerpt(text), limit)
	}
	if n := len(r.locus.Positions); n > 0 && position < r.locus.Positions[n-1] {
		return fmt.Errorf("position %g follows %g, but positions must not fall", position, r.locus.Positions[n-1])
	}
	r.locus.Positions = append(r.locus.Positions, position)
	return nil
}

// newRow adds an empty haplotype, reusing the memory of an earlier locus.
func (l *Locus) newRow() *[]byte {
	n := len(l.Haplotypes)
	if n < cap(l.Haplotypes) {
		l.Haplotypes = l.Haplotypes[:n+1]
	} else {
		l.Haplotypes = append(l.Haplotypes, nil)
	}
	l.Haplotypes[n] = l.Haplotypes[n][:0]
	return &l.Haplotypes[n]
}

func isBinary(text []byte) bool {
	return bytes.Count(text, []byte{'0'})+bytes.Count(text, []byte{'1'}) == len(text)
}

func (r *Reader) addHaplotype(line []byte) error {
	if !isBinary(line) || int64(len(line)) != r.sites {
		return fmt.Errorf("%s is not a haplotype: a 0 or 1 for each of the %d sites", textio.Excerpt(line), r.sites)
	}
	row := r.locus.newRow()
	*row = append(*row, line...)
	return nil
}

// addSite reads a row of scrm -transpose-segsites: position, time and alleles.
func (r *Reader) addSite(line []byte) error {
	fields := bytes.Fields(line)
	alleles := bytes.Join(fields[min(len(fields), 2):], nil)
	for len(r.locus.Positions) == 0 && len(r.locus.Haplotypes) < len(alleles) {
		r.locus.newRow()
	}
	if !isBinary(alleles) || len(alleles) != len(r.locus.Haplotypes) {
		return fmt.Errorf("%s is not a position, a time and a 0 or 1 for each haplotype", textio.Excerpt(line))
	}
	for i, allele := range alleles {
		r.locus.Haplotypes[i] = append(r.locus.Haplotypes[i], allele)
	}
	return r.addPosition(fields[0])
}

func (r *Reader) endLocus() error {
	if !r.open {
		return nil
	}
	r.open = false
	r.loci++
	rows := len(r.locus.Haplotypes)
	if r.Haplotypes == 0 {
		r.Haplotypes = rows
	}
	switch {
	case r.sites < 0:
		return fmt.Errorf("replicate %d has no segsites line: simulate mutations, with -t", r.loci)
	case int64(len(r.locus.Positions)) != r.sites:
		return fmt.Errorf("replicate %d has %d positions for its %d sites", r.loci, len(r.locus.Positions), r.sites)
	case r.sites > 0 && (rows != r.Haplotypes || rows == 0):
		return fmt.Errorf("replicate %d has %d haplotypes, not %d: is the file truncated?", r.loci, rows, r.Haplotypes)
	}
	return r.use(&r.locus)
}

// Bases places a locus's positions on bases counted from 0. Rounding in print
// makes positions collide, and those move to the nearest free bases after them
// or, at the end of the locus, before.
func (r *Reader) Bases(locus *Locus, length int64) (bases []int64, moved []bool, err error) {
	if int64(len(locus.Positions)) > length {
		return nil, nil, fmt.Errorf("replicate %d has %d sites, more than its %d bases", r.loci, len(locus.Positions), length)
	}
	scale := float64(length)
	if r.Absolute {
		scale = 1
	}
	bases, moved = make([]int64, len(locus.Positions)), make([]bool, len(locus.Positions))
	free := int64(0)
	for i, position := range locus.Positions {
		// 0.29 * 100 falls just short of 29.
		base := int64(position * scale * (1 + 1e-15))
		if base > length {
			return nil, nil, fmt.Errorf("replicate %d has position %g, beyond its %d bases", r.loci, position, length)
		}
		bases[i] = min(max(base, free), length-int64(len(bases)-i))
		moved[i], free = bases[i] != base, bases[i]+1
	}
	return bases, moved, nil
}
