package align

import (
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

var vcfReasons = [...]Reason{
	vcf.NoRecord: NoRecord, vcf.NoGenotype: NoGenotype, vcf.FailedFilter: FailedFilter, vcf.LowQuality: LowQuality,
	vcf.DepthOutOfRange: DepthOutOfRange, vcf.Indel: Indel, vcf.Symbolic: SymbolicAllele, vcf.Conflict: Conflict,
}

// readVCF reads each contig that has a record as a chain.
func readVCF(file *source) error {
	reader, err := vcf.NewReader(file.text, vcf.Options{
		Filters:   vcf.Filters{MinQual: file.MinQual, MinGQ: file.MinGQ, MinDepth: file.MinDepth, MaxDepth: file.MaxDepth},
		Selection: file.selection, Kind: vcf.KindNamed(file.Format), AllCallable: file.AllCallable, Lengths: file.lengths, PhaseSeed: file.PhaseSeed,
		Trails: true,
	})
	if err != nil {
		return err
	}
	file.input.Format = reader.Kind.String()
	if err := file.choose(vcfCatalogue(reader)); err != nil {
		return err
	}
	chosen := make([]vcf.Haplotype, len(file.chosen))
	for i, h := range file.chosen {
		chosen[i] = vcf.Haplotype{Sample: h.index / 2, Copy: h.index % 2}
	}
	err = reader.Scan(chosen, func(s *vcf.Stretch) error {
		if s.First {
			file.startChain(s.Contig, s.Start, true)
		}
		if file.TransversionsOnly && s.Ref != 0 {
			if err := foldTransitions(s); err != nil {
				return err
			}
		}
		snp := -1
		if s.SNP && s.Zone == region.Kept && reader.Kind == vcf.VariantsOnly {
			snp = file.snps.Add(s.Contig, s.Start)
		}
		for _, track := range file.tracks {
			a, b := s.Calls[track.slots[0]], s.Calls[track.slots[1]]
			if snp >= 0 {
				track.addSNP(snp, s)
			}
			track.addCalls(a, b, s.End-s.Start)
			track.add(Same, s.Trail)
		}
		if s.Ref != 0 && file.recorder.wants(s.Start) {
			file.recordCalls(s)
		}
		return nil
	})
	if err != nil {
		return err
	}
	file.survey = reader.Survey
	for _, contig := range reader.Contigs {
		file.meet(file.selection, contig)
	}
	for _, warning := range reader.Warnings {
		file.warnf("%s", warning)
	}
	return nil
}

func vcfCatalogue(reader *vcf.Reader) catalogue {
	offer := catalogue{find: func(name string) (all []haplotype, err error) {
		found, err := reader.Haplotypes(name)
		both := found
		if len(found) == 1 && name != reader.Samples[found[0].Sample] {
			both, _ = reader.Haplotypes(reader.Samples[found[0].Sample])
		}
		for _, h := range found {
			own := haplotype{name: reader.Name(h), individual: reader.Samples[h.Sample], index: 2*h.Sample + h.Copy}
			if len(both) == 2 {
				own.mate = reader.Name(both[1-h.Copy])
			}
			all = append(all, own)
		}
		return all, err
	}}
	offer.only = func() ([]haplotype, error) {
		samples := reader.Samples
		all, err := offer.findAll(samples[:min(len(samples), 3)])
		switch {
		case err != nil || len(all) == 2:
			return all, err
		case len(all) == 1:
			return nil, fmt.Errorf("a pair needs two haplotypes, but the only sample, %s, is haploid", textio.List(samples))
		}
		return nil, fmt.Errorf("the file has %d samples (%s): choose one diploid with --pair SAMPLE, two haplotypes as with --pair %s,%s, or populations with --pop",
			len(samples), textio.List(samples), textio.Printable(all[0].name), textio.Printable(all[len(all)-1].name))
	}
	return offer
}

func (s *source) recordCalls(site *vcf.Stretch) {
	var letters numbering
	for member, slot := range s.recorder.slots {
		call, allele := site.Calls[slot], Uncalled
		if call.Allele.Called() {
			allele = letters.of(byte(call.Allele))
		}
		if call.Other != call.Allele {
			allele |= drawn
		}
		s.recorder.alleles[member] = allele
	}
	s.keepSite(site.Start)
}

// addCalls appends n sites at which the pair's haplotypes have these calls.
func (t *trackBuilder) addCalls(a, b vcf.Call, n int64) {
	switch {
	case !a.Allele.Called():
		t.mask(vcfReasons[a.Allele], n)
		return
	case !b.Allele.Called():
		t.mask(vcfReasons[b.Allele], n)
		return
	}
	same, symbol := a.Allele == b.Allele, Different
	if same {
		symbol = Same
	}
	kept := t.add(symbol, n)
	// Within one individual, phase does not matter.
	if (a.Other != a.Allele || b.Other != b.Allele) && t.haplotypes[0].individual != t.haplotypes[1].individual &&
		(same || a.Other == b.Allele || a.Allele == b.Other || a.Other == b.Other) {
		t.contig.AmbiguousPhases += kept
	}
}
