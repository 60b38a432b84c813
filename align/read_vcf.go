package align

import (
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

var vcfReasons = [...]Reason{
	vcf.NoRecord: NoRecord, vcf.NoGenotype: NoGenotype, vcf.FailedFilter: FailedFilter, vcf.LowQuality: LowQuality,
	vcf.DepthOutOfRange: DepthOutOfRange, vcf.Indel: Indel, vcf.Symbolic: SymbolicAllele, vcf.Conflict: Conflict,
	vcf.Uncallable: NotIncluded,
}

// readVCF reads each contig that has a record as a chain.
func readVCF(file *source) error {
	reader, err := vcf.NewReader(file.text, file.vcfOptions())
	if err != nil {
		return err
	}
	if err := file.chooseFromVCF(reader); err != nil {
		return err
	}
	return file.scanVCF(reader)
}

func (r *request) vcfOptions() vcf.Options {
	return vcf.Options{
		Filters:   vcf.Filters{MinQual: r.MinQual, MinGQ: r.MinGQ, MinDepth: r.MinDepth, MaxDepth: r.MaxDepth},
		Selection: r.selection, Kind: vcf.KindNamed(r.Format), AllCallable: r.AllCallable, Lengths: r.lengths, PhaseSeed: r.PhaseSeed,
		Trails: true,
	}
}

func (s *source) chooseFromVCF(reader *vcf.Reader) error {
	s.input.Format = reader.Kind.String()
	return s.choose(vcfCatalogue(reader))
}

func (s *source) scanVCF(reader *vcf.Reader) error {
	chosen := make([]vcf.Haplotype, len(s.chosen))
	for i, h := range s.chosen {
		chosen[i] = vcf.Haplotype{Sample: h.index / 2, Copy: h.index % 2}
	}
	for _, track := range s.tracks {
		track.listedContigs = reader.ListedContigs()
	}
	feeder := &vcfFeeder{source: s, kind: reader.Kind}
	if err := reader.Scan(chosen, feeder.add); err != nil {
		return err
	}
	feeder.finish()
	s.survey = reader.Survey
	for _, contig := range reader.Contigs {
		s.meet(reader.Selection(), contig)
	}
	for _, warning := range reader.Warnings {
		s.warnf("%s", warning)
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
	offer.everyone = reader.Samples
	offer.only = func() ([]haplotype, error) {
		samples := reader.Samples
		all, err := offer.findAll(samples[:min(len(samples), 3)])
		switch {
		case err != nil || len(all) == 2:
			return all, err
		case len(all) == 1:
			return nil, fmt.Errorf("a pair needs two haplotypes, but the only sample, %s, is haploid", textio.List(samples))
		}
		return nil, fmt.Errorf("there are %d samples (%s): "+
			"choose one diploid with --pair SAMPLE, two haplotypes as with --pair %s,%s, or populations with --pop",
			len(samples), textio.List(samples), textio.Printable(all[0].name), textio.Printable(all[len(all)-1].name))
	}
	return offer
}

func (s *source) recordCalls(site *vcf.Stretch) {
	r, letters := s.recorder, numbering{byte(vcf.Reference)}
	slots := r.slots
	if site.SNP && site.Implied == nil {
		slots = site.Listed
		clear(r.alleles)
	}
	// known has each letter's allele plus 1. Looking it up takes no branch that the genotypes decide.
	var known [256]Allele
	for _, slot := range slots {
		call := site.Calls[slot]
		if known[call.Allele] == 0 {
			known[call.Allele] = Uncalled + 1
			if call.Allele.Called() {
				known[call.Allele] = letters.of(byte(call.Allele)) + 1
			}
		}
		allele := known[call.Allele] - 1
		if call.Other != call.Allele {
			allele |= drawn
		}
		if member, recorded := r.memberIn(slot); recorded {
			r.alleles[member] = allele
		}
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
		t.audit.AmbiguousPhases += kept
	}
}
