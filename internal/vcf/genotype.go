package vcf

import (
	"bytes"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/phase"
	"github.com/coalswarm/coalswarm/internal/textio"
)

// field is a FORMAT key that matters here.
type field uint8

const (
	otherField field = iota
	gtField
	gqField
	dpField
	minDPField
	psField
	lenField
	fieldCount
)

var fieldsByKey = map[string]field{
	"GT": gtField, "GQ": gqField, "RGQ": gqField, "GQX": gqField,
	"DP": dpField, "MIN_DP": minDPField, "MINDP": minDPField, "PS": psField, "LEN": lenField,
}

// layout is a FORMAT column, as far as its last key that matters.
type layout struct {
	fields  []field
	present uint
}

func parseLayout(format []byte) (l layout) {
	last := 0
	for key := range bytes.SplitSeq(bytes.ToUpper(textio.Trim(format)), []byte{':'}) {
		f := fieldsByKey[string(key)]
		if l.has(f) {
			f = otherField
		}
		if l.fields = append(l.fields, f); f != otherField {
			l.present |= 1 << f
			last = len(l.fields)
		}
	}
	l.fields = l.fields[:last]
	return l
}

func (l *layout) has(f field) bool { return l.present&(1<<f) != 0 }

// pick cuts the first of some sample columns into the values of the layout's
// fields. What it returns is still within that column.
func (l *layout) pick(columns []byte, values *[fieldCount][]byte) (rest []byte) {
	start := 0
	for _, f := range l.fields {
		end := start
		for end < len(columns) && columns[end] != ':' && columns[end] != '\t' {
			end++
		}
		if values[f], start = columns[start:end], end; end < len(columns) && columns[end] == ':' {
			start++
		}
	}
	return columns[start:]
}

func isAbsent(value []byte) bool { return len(value) == 0 || string(value) == "." }

// carried is one haplotype's part in a record: the number of an ALT allele
// that replaces REF base for base or, where that is 0, a state for the whole span.
type carried struct {
	number int32
	state  Allele
}

// genotype is what a record says of one sample, up to end.
type genotype struct {
	copies [2]carried
	end    int64
	// phased genotypes came with their order; guessed ones had theirs drawn.
	phased, guessed bool
}

// sample is a chosen column of the file.
type sample struct {
	column int
	name   string
	// firstSet and lastSet are the phase sets of the contig's first and latest
	// phased heterozygotes, once inSet. The latest set may be flipped.
	firstSet, lastSet string
	inSet, flipped    bool
	// matching and uncalled count its genotypes that are all REF, and all unknown.
	matching, uncalled int64
}

// parseGenotype reads the values just picked. Shared is the record's own fault, or Reference.
func (s *scanner) parseGenotype(rec *record, who *sample, shared Allele, g *genotype) error {
	g.end, g.phased, g.guessed = rec.refEnd, false, false
	if rec.invariant {
		if length, known := textio.Count(s.values[lenField]); known {
			g.end = rec.start + max(length, 1)
		}
	}
	first, second, err := parseGT(s.values[gtField], &g.phased)
	if err != nil {
		return err
	}
	if highest := max(first, second); highest == 0 {
		who.matching++
	} else if highest < 0 {
		who.uncalled++
	}
	if shared == Reference && max(first, second) >= 0 {
		if shared, err = s.filterFault(); err != nil {
			return err
		}
	}
	if first|second == 0 || shared != Reference {
		g.copies[0], g.copies[1] = carried{state: shared}, carried{state: shared}
		return nil
	}
	if g.copies[0], err = s.carry(rec, first, g); err != nil {
		return err
	}
	if g.copies[1], err = s.carry(rec, second, g); err != nil {
		return err
	}
	if first != second && second != absentAllele {
		s.settlePhase(rec, who, g)
	}
	return nil
}

// Allele numbers for "." and for the second copy of a haploid.
const (
	uncalledAllele = -1
	absentAllele   = -2
)

func parseGT(text []byte, phased *bool) (first, second int64, err error) {
	if len(text) == 3 && textio.IsDigit(text[0]) && textio.IsDigit(text[2]) && (text[1] == '|' || text[1] == '/') {
		*phased = text[1] == '|'
		return int64(text[0] - '0'), int64(text[2] - '0'), nil
	}
	gt := textio.Trim(text)
	if len(gt) > 0 && (gt[0] == '|' || gt[0] == '/') {
		*phased, gt = gt[0] == '|', gt[1:] // one phased copy of two fixes the other
	}
	if isAbsent(gt) {
		return uncalledAllele, uncalledAllele, nil
	}
	parts := [][]byte{gt, nil}[:1]
	if i := bytes.IndexAny(gt, "|/"); i >= 0 {
		parts, *phased = append(parts[:0], gt[:i], gt[i+1:]), *phased || gt[i] == '|'
	}
	numbers := [2]int64{1: absentAllele}
	for i, part := range parts {
		var ok bool
		switch numbers[i], ok = textio.Count(part); {
		case ok:
		case string(part) == ".":
			numbers[i] = uncalledAllele
		default:
			return 0, 0, fmt.Errorf("%s is not a haploid or diploid genotype", textio.Excerpt(text))
		}
	}
	return numbers[0], numbers[1], nil
}

// filterFault applies the filters to the values just picked. A key that the
// record lacks passes, but a value left as "." does not. No reads is no call.
func (s *scanner) filterFault() (Allele, error) {
	if s.layout.present&(1<<gqField|1<<dpField|1<<minDPField) == 0 {
		return Reference, nil
	}
	filters := &s.opts.Filters
	if s.layout.has(dpField) || s.layout.has(minDPField) {
		typical, lowest := s.values[dpField], s.values[minDPField]
		if isAbsent(lowest) {
			lowest = typical
		} else if isAbsent(typical) {
			typical = lowest
		}
		if string(lowest) == "0" {
			return DepthOutOfRange, nil
		}
		if filters.MinDepth > 0 || filters.MaxDepth > 0 {
			if isAbsent(lowest) {
				return DepthOutOfRange, nil
			}
			low, err := parseNumber("the depth", lowest)
			if err != nil || low < float64(filters.MinDepth) {
				return DepthOutOfRange, err
			}
			high, err := parseNumber("the depth", typical)
			if err != nil || filters.MaxDepth > 0 && high > float64(filters.MaxDepth) {
				return DepthOutOfRange, err
			}
		}
	}
	if filters.MinGQ > 0 && s.layout.has(gqField) {
		if isAbsent(s.values[gqField]) {
			return LowQuality, nil
		}
		if quality, err := parseNumber("GQ", s.values[gqField]); err != nil || !(quality >= filters.MinGQ) {
			return LowQuality, err
		}
	}
	return Reference, nil
}

// carry says what it means to carry an allele. A structural variant extends the genotype.
func (s *scanner) carry(rec *record, number int64, g *genotype) (c carried, err error) {
	switch {
	case number == 0:
		return carried{state: Reference}, nil
	case number == uncalledAllele:
		return carried{state: NoGenotype}, nil
	case number == absentAllele:
		return carried{state: absent}, nil
	case number >= int64(len(rec.alleles)):
		return c, fmt.Errorf("the genotype has allele %d, but ALT lists %d", number, len(rec.alleles)-1)
	case !allBases(rec.alleles[number]):
		end, err := rec.structuralEnd(s.row.column(infoColumn), int(number))
		g.end = max(g.end, end)
		return carried{state: Symbolic}, err
	case len(rec.alleles[number]) != len(rec.alleles[0]):
		return carried{state: Indel}, nil
	}
	rec.substitutes = true
	return carried{number: int32(number)}, nil
}

// settlePhase orders the copies of a heterozygote.
func (s *scanner) settlePhase(rec *record, who *sample, g *genotype) {
	first, second := &g.copies[0], &g.copies[1]
	if !g.phased {
		for _, c := range g.copies {
			if c.state == Indel || c.state == Symbolic {
				*first, *second = c, c // either copy may be the carrier
				return
			}
		}
		g.guessed = true
		if first.state == NoGenotype || second.state == NoGenotype {
			return
		}
		// Taking the order as written would favour REF.
		if (first.number > second.number) != (phase.Draw(s.opts.PhaseSeed, s.stretch.Contig, rec.start, who.name, 2) == 1) {
			*first, *second = *second, *first
		}
		return
	}
	// Phase holds only within a set, so each later set costs one draw.
	set := s.values[psField]
	if isAbsent(set) {
		set = nil
	}
	switch {
	case !who.inSet:
		who.inSet, who.firstSet, who.lastSet, who.flipped = true, string(set), string(set), false
	case who.lastSet != string(set):
		g.guessed, who.lastSet = true, string(set)
		who.flipped = who.lastSet != who.firstSet && phase.Draw(s.opts.PhaseSeed, s.stretch.Contig, -1, who.name+"\t"+who.lastSet, 2) == 1
	}
	if who.flipped {
		*first, *second = *second, *first
	}
}
