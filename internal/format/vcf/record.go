package vcf

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/agnivade/levenshtein"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// record is one line of a VCF, reduced to the chosen samples.
type record struct {
	start, end int64 // end is the furthest that any genotype reaches
	refEnd     int64
	// alleles holds REF and then each ALT, in upper case. They are slices of text.
	alleles [][]byte
	text    []byte
	// invariant records have no ALT allele; a block is one that covers a run.
	invariant, block bool
	// snp is true if every allele is one base, and the record passed its own filters.
	snp bool
	// bases then has what each of them shows.
	bases []Allele
	// substitutes is true if a chosen sample carries other bases than REF's.
	substitutes bool
	ancestral   byte
	genotypes   []genotype
	// listed has the samples of a SNP that are not plainly 0/0. If partial, only their genotypes are set.
	listed  []int
	partial bool
}

// parse reads the columns that all samples share, and gives the fault that they share.
func (rec *record) parse(row *row, filters *Filters) (fault Allele, err error) {
	ref, alt := row.column(refColumn), row.column(altColumn)
	if len(ref) == 0 || len(alt) == 0 {
		return 0, errors.New("REF or ALT is empty")
	}
	rec.block = false
	rec.substitutes = false
	rec.snp = false
	rec.ancestral = 0
	if len(ref) == 1 && len(alt) == 1 && isBase[ref[0]] && (alt[0] == '.' || isBase[alt[0]] && ref[0] != alt[0]) {
		return rec.parseOneBase(row, ref[0], alt[0], filters)
	}
	rec.text = append(append(append(rec.text[:0], ref...), ','), alt...)
	for i, c := range rec.text {
		if 'a' <= c && c <= 'z' {
			rec.text[i] = c - 'a' + 'A'
		}
	}
	rec.alleles = append(rec.alleles[:0], rec.text[:len(ref)])
	for rest := rec.text[len(ref)+1:]; len(rest) > 0 && string(rest) != "."; {
		var allele []byte
		allele, rest = cut(rest, ',')
		rec.alleles = append(rec.alleles, allele)
	}
	rec.refEnd = rec.start + int64(len(ref))
	rec.invariant = isInvariant(alt)
	if err := rec.findEnd(row); err != nil {
		return 0, err
	}
	if fault, err := row.fault(filters); fault != Reference {
		return fault, err
	}
	if !rec.block && !allBases(rec.alleles[0]) {
		return Symbolic, nil
	}
	// Each allele but the last takes a comma.
	rec.snp = !rec.invariant && len(rec.text) == 2*len(rec.alleles)-1 && len(ref) == 1
	rec.bases = append(rec.bases[:0], Reference)
	for i := 1; rec.snp && i < len(rec.alleles); i++ {
		allele := rec.alleles[i]
		rec.snp = len(allele) == 1 && allBases(allele) && allele[0] != rec.text[0]
		rec.bases = append(rec.bases, Allele(rec.text[2*i]))
	}
	return Reference, nil
}

// parseOneBase is parse for most records: a SNP or an invariant site, in upper case.
func (rec *record) parseOneBase(row *row, ref, alt byte, filters *Filters) (Allele, error) {
	rec.text = append(rec.text[:0], ref, ',', alt)
	rec.alleles = append(rec.alleles[:0], rec.text[:1])
	rec.refEnd, rec.invariant = rec.start+1, alt == '.'
	if err := rec.findEnd(row); err != nil {
		return 0, err
	}
	fault, err := row.fault(filters)
	if !rec.invariant {
		rec.alleles = append(rec.alleles, rec.text[2:])
		rec.bases = append(rec.bases[:0], Reference, Allele(alt))
		rec.snp = fault == Reference
	}
	return fault, err
}

// findEnd makes a block of an invariant record that has an END.
func (rec *record) findEnd(row *row) (err error) {
	if rec.invariant {
		if digits := row.info("END"); digits != nil {
			rec.refEnd, err = textio.ParseCount("END", digits, rec.start+1)
			rec.block = true
		}
	}
	rec.end = rec.refEnd
	return err
}

// fault applies FILTER and QUAL.
func (r *row) fault(filters *Filters) (Allele, error) {
	if !passes(r.column(filterColumn)) {
		return FailedFilter, nil
	}
	if filters.MinQual == 0 {
		return Reference, nil
	}
	if text := r.quality(); string(text) != "." {
		qual, err := parseNumber("QUAL", text)
		if err != nil || !(qual >= filters.MinQual) {
			return LowQuality, err
		}
	}
	return Reference, nil
}

// passes reads a value of FILTER or FT.
func passes(filter []byte) bool {
	return string(filter) == "." || string(filter) == "PASS" || bytes.EqualFold(textio.Trim(filter), []byte("PASS"))
}

// isInvariant reports whether an ALT column offers no actual allele.
func isInvariant(alt []byte) bool {
	if len(alt) == 0 || alt[0] != '<' {
		return string(alt) == "."
	}
	for len(alt) > 0 {
		var allele []byte
		allele, alt = cut(alt, ',')
		if string(allele) != "<*>" && string(allele) != "<X>" && !bytes.EqualFold(allele, []byte("<NON_REF>")) {
			return false
		}
	}
	return true
}

// hidesIndel reports whether an allele of REF's length is better explained by a
// deletion and an insertion than base by base, as the complex alleles of freebayes can be.
func hidesIndel(ref, alt []byte) bool {
	const indelPair, longestAligned = 2, 200
	if len(ref) <= indelPair {
		return false
	}
	mismatches := 0
	for i := range ref {
		if ref[i] != alt[i] {
			mismatches++
		}
	}
	return mismatches > indelPair && (len(ref) > longestAligned || levenshtein.ComputeDistance(string(ref), string(alt)) < mismatches)
}

// isBase admits 0 and 1, which simulators write for two-state alleles.
var isBase = [256]bool{'A': true, 'C': true, 'G': true, 'T': true, '0': true, '1': true}

func allBases(allele []byte) bool {
	for _, c := range allele {
		if !isBase[c] {
			return false
		}
	}
	return len(allele) > 0
}

// structuralEnd is where the variant of a symbolic allele ends. END is that of
// the longest allele, so SVLEN comes first where it lists several.
func (rec *record) structuralEnd(row *row, number int) (int64, error) {
	allele := rec.alleles[number]
	lengths := bytes.Split(row.info("SVLEN"), []byte{','})
	length, known := textio.Count(bytes.TrimPrefix(lengths[min(number, len(lengths))-1], []byte{'-'}))
	if digits := row.info("END"); digits != nil && (!known || len(lengths) == 1) {
		end, err := textio.ParseCount("END", digits, 0)
		return max(end, rec.refEnd), err
	}
	if !known || !bytes.HasPrefix(allele, []byte{'<'}) || bytes.HasPrefix(allele, []byte("<INS")) {
		return rec.refEnd, nil
	}
	return rec.start + 1 + length, nil
}

// ancestralBase reads AA, which 1000 Genomes writes as "a|||".
func ancestralBase(row *row) byte {
	value, _ := cut(row.info("AA"), '|')
	if base := bytes.ToUpper(value); len(base) == 1 && allBases(base) {
		return base[0]
	}
	return 0
}

func parseNumber(what string, text []byte) (float64, error) {
	if n, ok := textio.Count(text); ok {
		return float64(n), nil
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, fmt.Errorf("%s is %s, not a number", what, textio.Excerpt(text))
	}
	return value, nil
}

// alleleAt is what a haplotype with the given allele shows at a position of the record.
func (rec *record) alleleAt(allele carried, position int64) Allele {
	if rec.snp && allele.state == Reference {
		return rec.bases[allele.number]
	}
	if allele.number == 0 {
		return allele.state
	}
	offset := position - rec.start
	if base := rec.alleles[allele.number][offset]; base != rec.alleles[0][offset] {
		return Allele(base)
	}
	return Reference
}

// rulesOut reports whether a sample that matches REF in this record cannot
// carry a base at a position: the record considered that base, or every base.
// A long REF without ALT is an indel that was not called, and says nothing of SNPs.
// A lone <NON_REF> is what splitting a record leaves, and means only "no further allele".
func (rec *record) rulesOut(base Allele, position int64) bool {
	for _, allele := range rec.alleles[1:] {
		if len(allele) == len(rec.alleles[0]) && position-rec.start < int64(len(allele)) && Allele(allele[position-rec.start]) == base {
			return true
		}
	}
	return rec.rulesOutAll()
}

func (rec *record) rulesOutAll() bool {
	return rec.block || len(rec.alleles) == 1 && len(rec.alleles[0]) == 1
}

// absorb lengthens an invariant record by the next, if that says the same of every sample.
func (rec *record) absorb(next *record) bool {
	if rec.end != next.start || !rec.rulesOutAll() || !next.rulesOutAll() {
		return false
	}
	for i := range rec.genotypes {
		own, their := &rec.genotypes[i], &next.genotypes[i]
		if own.copies != their.copies || own.end != rec.end {
			return false
		}
	}
	for i := range rec.genotypes {
		rec.genotypes[i].end = next.genotypes[i].end
	}
	rec.end = next.end
	return true
}
