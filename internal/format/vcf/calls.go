package vcf

import (
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// In a large sample most genotypes of a SNP are 0/0. So a SNP's record lists the
// other samples, and its stretch touches only those and the ones of the SNP before.

// listSamples leaves out those that are 0/0 without a doubt. Their genotypes are unset until record.complete.
func (s *scanner) listSamples(rec *record) []int {
	rec.partial = rec.snp && s.layout.present == 1<<gtField && s.layout.startsWithGT() &&
		s.opts.MinDepth == 0 && s.opts.MaxDepth == 0
	if !rec.partial {
		return s.everyone
	}
	// Which sample comes next cannot be predicted, so the loops do not branch on it.
	listed, n := s.scratch, 0
	if b := s.row.binary; b != nil {
		gt := &b.Format[0]
		for i, column := range s.columns {
			listed[n] = i
			n += bit(!gt.IsReference(column))
		}
		return listed[:n]
	}
	// With GT alone, nearly every row has columns of three characters.
	text := s.row.text
	if len(s.samples) < len(s.Samples)/8 || !hasEvenColumns(text, len(s.Samples)) {
		rec.partial = false
		return s.everyone
	}
	for i, column := range s.columns {
		gt := text[4*column:][:3]
		listed[n] = i
		n += bit(gt[0] != '0') | bit(gt[2] != '0') | bit(gt[1] != '|')&bit(gt[1] != '/')
	}
	return listed[:n]
}

// hasEvenColumns reports whether each of so many columns has three characters.
func hasEvenColumns(text []byte, columns int) bool {
	if len(text) != 4*columns-1 {
		return false
	}
	var odd byte
	for at := 3; at < len(text); at += 4 {
		odd |= text[at] ^ '\t'
	}
	return odd == 0
}

func (g *genotype) isPlain(end int64) bool {
	return g.copies[0] == carried{state: Reference} && g.copies[1] == g.copies[0] && g.end == end && g.dosage == 0
}

// complete sets the genotypes that listSamples left out.
func (rec *record) complete() {
	if !rec.partial {
		return
	}
	rec.partial = false
	listed := rec.listed
	for i := range rec.genotypes {
		if len(listed) > 0 && listed[0] == i {
			listed = listed[1:]
		} else {
			rec.genotypes[i] = genotype{copies: [2]carried{{state: Reference}, {state: Reference}}, end: rec.refEnd}
		}
	}
}

// fillCalls gives the stretch its calls, and notes in s.touched the samples that may not match the reference.
func (s *scanner) fillCalls() error {
	out := &s.stretch
	if !out.SNP && (len(s.active) > 0 || s.Kind == AllSites) {
		return s.fillEveryCall()
	}
	out.Changed = s.changed[:0]
	for _, i := range s.touched {
		for _, slot := range s.slotsOf[i] {
			out.Calls[slot], out.Written[slot] = Call{Reference, Reference}, 0
		}
	}
	if out.Trail == 0 { // that of the stretch before
		for _, i := range s.touched {
			out.Changed = append(out.Changed, s.slotsOf[i]...)
		}
	}
	s.touched = s.touched[:0]
	reset := len(out.Changed)
	if out.SNP {
		rec := s.active[0]
		s.touched = append(s.touched, rec.listed...)
		for _, i := range rec.listed {
			s.fillDiploid(i)
			for _, slot := range s.slotsOf[i] {
				out.Written[slot], out.Changed = rec.genotypes[i].dosage, append(out.Changed, slot)
				if err := s.fillCall(slot, &s.diploids[i]); err != nil {
					return err
				}
			}
		}
	}
	s.changed, out.Listed = out.Changed, out.Changed[reset:]
	return nil
}

func (s *scanner) fillEveryCall() error {
	s.stretch.Changed, s.touched = nil, append(s.touched[:0], s.everyone...)
	for i := range s.diploids {
		s.fillDiploid(i)
		for _, slot := range s.slotsOf[i] {
			if err := s.fillCall(slot, &s.diploids[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scanner) fillDiploid(i int) {
	position := s.stretch.Start
	if len(s.active) == 1 && position < s.active[0].genotypes[i].end {
		s.active[0].fillDiploid(&s.diploids[i], i, position)
	} else {
		s.diploids[i] = merge(s.active, i, position, s.Kind.unrecorded())
	}
}

func (s *scanner) fillCall(slot int, d *diploid) error {
	h := s.chosen[slot]
	call := Call{d.alleles[h.Copy], d.alleles[h.Copy]}
	if d.guessed {
		call.Other = d.alleles[1-h.Copy]
	}
	if call.Allele == absent {
		if s.stretch.Zone == region.Kept {
			return s.errHaploid(h)
		}
		call = Call{NoGenotype, NoGenotype}
	}
	s.stretch.Calls[slot] = call
	return nil
}

func (s *scanner) errHaploid(h Haplotype) error {
	return fmt.Errorf("%s has no haplotype 1 at %s:%d, where its genotype is haploid: "+
		"if this is a sex chromosome or an organelle, leave it out with --region or --exclude",
		textio.Printable(s.Samples[h.Sample]), textio.Printable(s.stretch.Contig), s.stretch.Start+1)
}
