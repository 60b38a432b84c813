package vcf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/hemizygous"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// maxOverlap bounds the records over one position, and so the work per site.
const maxOverlap = 1000

// scanner turns records into stretches. It holds back each position until no
// later record can cover it.
type scanner struct {
	*Reader
	use     func(*Stretch) error
	chosen  []Haplotype
	samples []sample // in the order of their columns
	// For each of them, everyone has its number, columns its column and slotsOf its places in chosen.
	everyone, columns []int
	slotsOf           [][]int

	row        row
	format     []byte // the FORMAT column that layout describes
	layout     layout
	layouts    map[string]layout
	column     int // of the sample at hand
	values     [fieldCount][]byte
	anyField   uint // every field that some record had
	siteDepths bool // whether INFO/DP stood in for some genotype's depth

	seen      map[string]bool // contigs, in lower case
	leftOut   bool
	plan      region.Plan
	zoneEnd   int64
	length    int64 // 0 if unknown
	first     int64 // the POS of the contig's first record
	last      int64 // the POS of the latest record
	unbounded []string
	recent    census
	unwalked  region.Plan // plan, as it was at the contig's start
	kept      int64       // the contig's unmasked sites so far
	trustsAll bool        // genotypes, even those that nothing supports

	survey Survey

	active, spare []*record
	// touched lists the samples that the stretch has set; the others match the reference.
	touched          []int
	diploids         []diploid
	scratch, changed []int   // room for lists
	stretch          Stretch // End is the next position to yield
}

// Scan hands use every stretch of the selected contigs in order, and stops at
// its first error. The stretch is overwritten afterwards. A contig without
// records is not scanned: the file may never have covered it.
func (r *Reader) Scan(chosen []Haplotype, use func(*Stretch) error) error {
	if r.files != nil {
		return r.scanJoint(chosen, use)
	}
	s := &scanner{Reader: r, use: use, chosen: chosen, layouts: map[string]layout{}, seen: map[string]bool{}, leftOut: true}
	for _, h := range chosen {
		s.samples = append(s.samples, sample{column: h.Sample, name: r.Samples[h.Sample]})
	}
	slices.SortFunc(s.samples, func(a, b sample) int { return cmp.Compare(a.column, b.column) })
	s.samples = slices.CompactFunc(s.samples, func(a, b sample) bool { return a.column == b.column })
	s.slotsOf = make([][]int, len(s.samples))
	for slot, h := range chosen {
		i, _ := slices.BinarySearchFunc(s.samples, h.Sample, func(who sample, column int) int { return cmp.Compare(who.column, column) })
		s.slotsOf[i] = append(s.slotsOf[i], slot)
	}
	for i := range s.samples {
		s.samples[i].Heterozygotes = map[string][]hemizygous.Bin{}
		s.everyone, s.columns = append(s.everyone, i), append(s.columns, s.samples[i].column)
	}
	s.touched = slices.Clone(s.everyone)
	s.scratch = make([]int, len(s.samples))
	s.changed = []int{}
	s.stretch.Written = make([]Dosage, len(chosen))
	s.diploids, s.stretch.Calls = make([]diploid, len(s.samples)), make([]Call, len(chosen))
	s.trustsAll = r.trusts(doubt.Genotypes)
	s.survey.panel = newPanel(len(r.Samples), s.samples)
	r.preview = nil
	each := r.text.EachLine
	if r.binary != nil {
		each = r.eachRecord
	}
	if err := each(s.addLine); err != nil {
		return err
	}
	if err := s.endContig(); err != nil {
		return err
	}
	if len(s.unbounded) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("contigs %s end at their last record, as the header gives no length that fits; "+
			"--contig-lengths takes a .fai", textio.List(s.unbounded)))
	}
	s.endSurvey()
	return s.checkFilters()
}

func (s *scanner) addLine(line []byte) error {
	if line[0] == '#' && s.binary == nil {
		if !isHeaderRow(line) {
			return nil
		}
		if names, err := sampleNames(line); err != nil || !slices.Equal(names, s.Samples) {
			return errors.New("a second #CHROM line has other samples: give each VCF as its own file")
		}
		return nil
	}
	if err := s.split(line, &s.row); err != nil {
		return err
	}
	if contig := s.row.column(chromColumn); string(contig) != s.stretch.Contig {
		if bytes.HasPrefix(contig, []byte{'<'}) {
			return nil // a contig of the ##assembly file, not of the reference
		}
		if err := s.changeContig(string(textio.Trim(contig))); err != nil {
			return err
		}
	}
	if s.leftOut {
		return nil
	}
	position, err := s.row.position()
	if err != nil {
		return err
	}
	if position < s.last {
		return fmt.Errorf("POS %d follows %d: sort the file, as with bcftools sort", position, s.last)
	}
	s.first, s.last = cmp.Or(s.first, position), position
	if s.length > 0 && position > s.length+1 {
		s.length = 0 // the header is wrong
	}
	// POS 0 marks a telomere. So does length + 1, which endContig cuts off.
	if position == 0 || position > s.plan.Window.End {
		return nil
	}
	return s.addRecord(position - 1)
}

func (s *scanner) changeContig(name string) error {
	if name == s.stretch.Contig {
		return nil
	}
	if err := s.endContig(); err != nil {
		return err
	}
	key := strings.ToLower(name)
	if s.seen[key] {
		return fmt.Errorf("contig %q appears again: sort the file, as with bcftools sort", name)
	}
	s.seen[key], s.Contigs = true, append(s.Contigs, name)
	s.stretch.Contig = name
	s.stretch.First = true
	s.first = 0
	s.last = 0
	s.zoneEnd = 0
	s.leftOut = s.opts.Selection.LeftOut(name) != ""
	if s.leftOut {
		return nil
	}
	s.plan = s.opts.Selection.Plan(name)
	s.unwalked, s.stretch.End = s.plan, s.plan.Window.Start
	s.length = cmp.Or(s.opts.Lengths.Of(name), s.lengths.Of(name))
	for i := range s.samples {
		s.samples[i].startContig()
	}
	s.kept = 0
	return nil
}

func (s *scanner) endContig() error {
	if s.leftOut {
		return nil
	}
	end := s.length
	if end == 0 {
		end = s.last
		for _, rec := range s.active {
			end = max(end, rec.end)
		}
		switch {
		case s.Kind == AllSites:
		case s.plan.IncludedEnd > 0:
			end = max(end, s.plan.IncludedEnd)
		case s.plan.Window.End < region.Unbounded:
			end = s.plan.Window.End
		default:
			s.unbounded = append(s.unbounded, s.stretch.Contig)
		}
	}
	err := s.yieldUpTo(min(end, textio.MaxCount))
	if s.Kind == VariantsOnly {
		s.survey.coverage.addEnds(s.stretch.Contig, s.unwalked, s.first, s.last, end)
		s.survey.coverage.endContig(s.kept)
		s.survey.spacing.endContig(s.kept)
	}
	for i := range s.samples {
		s.samples[i].endContig(s.stretch.Contig, end)
	}
	s.spare, s.active = append(s.spare, s.active...), s.active[:0]
	return err
}

func (s *scanner) addRecord(start int64) error {
	var rec *record
	if last := len(s.spare) - 1; last >= 0 {
		rec, s.spare = s.spare[last], s.spare[:last]
	} else {
		rec = &record{genotypes: make([]genotype, len(s.samples))}
	}
	if err := s.parseRecord(rec, start); err != nil {
		return err
	}
	// Most records of a file of all sites only lengthen the one before.
	if s.Kind == AllSites && len(s.active) == 1 && s.active[0].absorb(rec) {
		s.spare = append(s.spare, rec)
		return nil
	}
	if err := s.yieldUpTo(start); err != nil {
		return err
	}
	s.retire(start)
	if len(s.active) == maxOverlap {
		return fmt.Errorf("more than %d records cover one position", maxOverlap)
	}
	s.active = append(s.active, rec)
	s.survey.coverage.records++
	if rec.snp && s.layout.startsWithGT() && len(s.samples) > 0 {
		s.surveySNP(rec)
	}
	return s.checkKind(rec)
}

// parseRecord reads the row at hand.
func (s *scanner) parseRecord(rec *record, start int64) error {
	rec.start = start
	shared, err := rec.parse(&s.row, &s.opts.Filters)
	if err != nil {
		return err
	}
	if format := s.row.column(formatColumn); !bytes.Equal(format, s.format) {
		s.format, s.layout = append(s.format[:0], format...), s.layoutOf(format)
		s.values = [fieldCount][]byte{}
	}
	if rec.invariant && s.cannotShowReads() {
		return errUnsupportedCalls
	}
	rec.listed = rec.listed[:0]
	for _, i := range s.listSamples(rec) {
		who := &s.samples[i]
		s.column = who.column
		s.row.pick(s.layout.eager, who.column, &s.values)
		if err := s.parseGenotype(rec, who, shared, &rec.genotypes[i]); err != nil {
			return fmt.Errorf("sample %s: %w", textio.Printable(who.name), err)
		}
		rec.end = max(rec.end, rec.genotypes[i].end)
		if rec.snp && !rec.genotypes[i].isPlain(rec.refEnd) {
			rec.listed = append(rec.listed, i)
		}
	}
	if s.opts.Ancestral && rec.substitutes {
		rec.ancestral = ancestralBase(&s.row)
	}
	return nil
}

// layoutOf remembers layouts, as a gVCF changes between a few at most records.
func (s *scanner) layoutOf(format []byte) layout {
	const most = 100
	l, known := s.layouts[string(format)]
	if !known {
		l = parseLayout(format)
		if len(s.layouts) < most {
			s.layouts[string(format)] = l
		}
		s.anyField |= l.present
	}
	return l
}

// checkKind stops a file of all sites whose first records passed for variants only.
func (s *scanner) checkKind(rec *record) error {
	if s.Kind == AllSites || s.opts.Kind != 0 {
		return nil
	}
	s.recent.add(rec.start, rec.refEnd, rec.invariant, rec.block)
	if s.recent.records < previewRecords && !rec.block {
		return nil
	}
	if s.recent.invariant > s.recent.records/2 && s.recent.kind(false) == AllSites || rec.block {
		return errors.New("the file began with variants only, but here it lists invariant sites: " +
			"choose with --format vcf-variants or vcf-all-sites")
	}
	s.recent = census{}
	return nil
}
