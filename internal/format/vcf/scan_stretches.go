package vcf

import (
	"cmp"

	"github.com/coalswarm/coalswarm/internal/format/hemizygous"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

// retire drops the records that end at or before a position.
func (s *scanner) retire(position int64) {
	kept := s.active[:0]
	for _, rec := range s.active {
		if rec.end > position {
			kept = append(kept, rec)
		} else {
			s.spare = append(s.spare, rec)
		}
	}
	s.active = kept
}

// yieldUpTo yields the stretches before a position.
func (s *scanner) yieldUpTo(limit int64) error {
	out := &s.stretch
	for limit = min(limit, s.plan.Window.End); out.End < limit; out.First = false {
		out.Start = out.End
		if out.Start >= s.zoneEnd {
			out.Zone, s.zoneEnd = s.plan.At(out.Start)
		}
		out.End = min(limit, s.zoneEnd)
		out.Ref = 0
		out.Ancestral = 0
		s.retire(out.Start)
		s.boundStretch()
		if err := s.fillCalls(); err != nil {
			return err
		}
		if out.Zone == region.Kept {
			s.countKept()
		}
		out.Trail = 0
		if out.SNP && s.opts.Trails && s.Kind == VariantsOnly && s.active[0].end == out.End {
			out.Trail = min(limit, s.zoneEnd) - out.End
			s.kept += out.Trail * int64(bit(out.Zone == region.Kept))
		}
		if err := s.use(out); err != nil {
			return err
		}
		out.End += out.Trail
	}
	return nil
}

// boundStretch ends the next stretch where some call may change.
func (s *scanner) boundStretch() {
	out := &s.stretch
	out.SNP = len(s.active) == 1 && s.active[0].snp && s.active[0].start == out.Start
	if out.SNP {
		rec := s.active[0]
		out.End = out.Start + 1
		out.Ref = rec.text[0]
		out.Ancestral = rec.ancestral
		return
	}
	for _, rec := range s.active {
		rec.complete()
		if rec.substitutes && out.Start < rec.refEnd {
			out.End, out.Ref = out.Start+1, rec.alleles[0][out.Start-rec.start]
			if rec.start == out.Start {
				out.Ancestral = cmp.Or(out.Ancestral, rec.ancestral)
			}
		}
		for i := range rec.genotypes {
			if end := rec.genotypes[i].end; end > out.Start {
				out.End = min(out.End, end)
			}
		}
	}
}

// countKept notes an unmasked stretch for the judgements that follow the scan.
func (s *scanner) countKept() {
	out := &s.stretch
	if last := len(s.active) - 1; last >= 0 && s.active[last].start == out.Start && s.Kind == VariantsOnly {
		s.survey.coverage.onContig++
		s.survey.spacing.addRecord(s.kept)
	}
	s.kept += out.End - out.Start
	if out.Ref == 0 {
		return
	}
	index := uint32(out.Start / hemizygous.BinLength)
	for _, i := range s.touched {
		who, alleles := &s.samples[i], s.diploids[i].alleles
		if alleles[0] == alleles[1] || !min(alleles[0], alleles[1]).Called() {
			continue
		}
		if len(who.bins) == 0 || who.bins[len(who.bins)-1].Index != index {
			who.bins = append(who.bins, hemizygous.Bin{Index: index})
		}
		who.bins[len(who.bins)-1].Count++
	}
}
