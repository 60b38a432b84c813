package vcf

import (
	"bytes"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/phase"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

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
	uncalled        bool
	dosage          Dosage
}

// parseGenotype reads the values just picked. Shared is the record's own fault, or Reference.
func (s *scanner) parseGenotype(rec *record, who *sample, shared Allele, g *genotype) error {
	g.end = rec.refEnd
	g.phased = false
	g.guessed = false
	first, second, err := s.alleleNumbers(who, &g.phased)
	if err != nil {
		return err
	}
	if rec.block && !s.layout.has(gtField) && !isAbsent(s.values[dpField]) {
		first, second = 0, 0 // freebayes writes its blocks with depths alone
	}
	called := max(first, second) >= 0
	g.uncalled, g.dosage = !called, dosageOf(first, second)
	if !called && rec.start < who.blockEnd {
		g.end = rec.start // the sample's earlier block speaks for this site
		return nil
	}
	if s.layout.has(lenField) && (rec.invariant || max(first, second) == 0) {
		if length, known := textio.Count(s.values[lenField]); known {
			g.end = rec.start + max(length, 1)
			who.blockEnd = g.end
		}
	}
	if shared == Reference && called {
		shared, err = s.filterFault()
		if err != nil {
			return err
		}
		if shared != Reference && s.lacksReads(shared) {
			g.dosage = Unknown
		}
	}
	if shared == Reference && min(first, second) >= 0 && !rec.invariant {
		who.written[g.dosage][bit(g.phased)][bit(first < second)]++
		if rec.snp && int(max(first, second)) < len(rec.alleles) && (g.phased && who.keepsPhase(&s.layout) || first == second) {
			// Which allele comes next cannot be predicted, so the common case does not branch on it.
			g.copies[0], g.copies[1] = carried{int32(first), Reference}, carried{int32(second), Reference}
			rec.substitutes = bit(rec.substitutes)|int(first|second) != 0
			return nil
		}
	}
	if first|second == 0 || shared != Reference {
		g.copies[0], g.copies[1] = carried{state: shared}, carried{state: shared}
		return nil
	}
	g.copies[0], err = s.carry(rec, first, g)
	if err != nil {
		return err
	}
	g.copies[1], err = s.carry(rec, second, g)
	if err != nil {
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

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// keepsPhase reports whether a phased genotype of a layout stays in the contig's only phase set.
func (who *sample) keepsPhase(l *layout) bool {
	return who.inSet && who.firstSet == "" && who.lastSet == "" && l.present&(1<<psField|1<<pslField) == 0
}

func dosageOf(first, second int64) Dosage {
	if second == absentAllele {
		second = first
	}
	if min(first, second) < 0 {
		return Unknown
	}
	return Dosage(min(first, 1) + min(second, 1))
}

// alleleNumbers reads the GT of the sample just picked.
func (s *scanner) alleleNumbers(who *sample, phased *bool) (first, second int64, err error) {
	if b := s.row.binary; b != nil && s.layout.has(gtField) {
		if first, second, marked, ok := b.Format[s.layout.gt].Diploid(who.column); ok {
			*phased = marked
			return first, second, nil
		}
	}
	return parseGT(s.row.genotypeText(&s.layout, who.column, &s.values), phased)
}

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
		numbers[i], ok = textio.Count(part)
		switch {
		case ok:
		case string(part) == ".":
			numbers[i] = uncalledAllele
		default:
			return 0, 0, fmt.Errorf("%s is not a haploid or diploid genotype", textio.Excerpt(text))
		}
	}
	return numbers[0], numbers[1], nil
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
		end, err := rec.structuralEnd(&s.row, int(number))
		g.end = max(g.end, end)
		return carried{state: Symbolic}, err
	case len(rec.alleles[number]) != len(rec.alleles[0]), hidesIndel(rec.alleles[0], rec.alleles[number]):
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
	if list := s.values[pslField]; len(bytes.Trim(list, ".,")) > 0 {
		// PSL names a set for each copy, and may list the two in either order.
		set = list
		if a, b := cut(list, ','); who.inSet && string(b)+","+string(a) == who.lastSet && !bytes.Equal(a, b) {
			set = []byte(who.lastSet)
			*first, *second = *second, *first
		}
	}
	if isAbsent(set) {
		set = nil
	}
	switch {
	case !who.inSet:
		who.inSet = true
		who.firstSet = string(set)
		who.lastSet = string(set)
		who.flipped = false
	case who.lastSet != string(set):
		g.guessed, who.lastSet = true, string(set)
		who.flipped = who.lastSet != who.firstSet && phase.Draw(s.opts.PhaseSeed, s.stretch.Contig, -1, who.name+"\t"+who.lastSet, 2) == 1
	}
	if who.flipped {
		*first, *second = *second, *first
	}
}
