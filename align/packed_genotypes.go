package align

import (
	"errors"
	"slices"
)

// appendGenotypes follows the tracks, if the header has a sample.
func appendGenotypes(dst []byte, g *Genotypes) []byte {
	dst = appendNumbers(dst, int64(len(g.Contigs)))
	for i := range g.Contigs {
		dst = AppendVariants(dst, &g.Contigs[i])
	}
	return dst
}

// AppendVariants appends the binary form of some, which leaves out their Path.
func AppendVariants(dst []byte, v *Variants) []byte {
	dst = append(appendNumbers(dst, int64(len(v.Contig))), v.Contig...)
	dst = appendNumbers(dst, int64(v.Len()))
	previous := int64(0)
	for _, position := range v.positions {
		dst, previous = appendNumbers(dst, position-previous), position
	}
	return append(appendNumbers(dst, int64(len(v.alleles))), v.alleles...)
}

// CutVariants reverses AppendVariants for a sample of so many members, and moves the sites on by some bases.
func CutVariants(data []byte, members int, shift int64) (v Variants, rest []byte, err error) {
	in := decoder{rest: data}
	v = in.variants(members)
	for i := range v.positions {
		v.positions[i] += shift
	}
	return v, in.rest, in.err
}

// variants reverses AppendVariants.
func (d *decoder) variants(members int) (v Variants) {
	v.Contig = string(d.bytes("contig name"))
	position := int64(0)
	for left := d.number("count of variants", int64(len(d.rest))); left > 0 && d.err == nil; left-- {
		position += d.number("position of a variant", MaxSites-position)
		v.positions = append(v.positions, position)
	}
	v.alleles = d.bytes("list of alleles")
	sites, member := 0, int64(0)
	for in := (decoder{rest: v.alleles}); len(in.rest) > 0 && d.err == nil; {
		entry := in.number("allele", MaxSites)
		member += 1 + entry>>alleleBits
		switch {
		case entry == 0:
			sites, member = sites+1, 0
		case member > int64(members) || Allele(entry&(1<<alleleBits-1)).Base() > Uncalled:
			in.err = errors.New("an allele is out of range")
		}
		d.err = in.err
	}
	if d.err == nil && (sites != v.Len() || member > 0) {
		d.err = errors.New("the alleles do not match the variants")
	}
	return v
}

// replayGenotypes passes the stored ones to the recorder, if there is one.
func (s *source) replayGenotypes(in *decoder, stored *Sample) error {
	numbers := map[string]int{}
	for i, m := range stored.Members {
		numbers[m.Name] = i
	}
	selection := *s.selection
	selection.AllContigs = true
	for left := in.number("contig count", int64(len(in.rest))); left > 0 && in.err == nil; left-- {
		v := in.variants(len(stored.Members))
		if in.err != nil || s.recorder == nil || selection.LeftOut(v.Contig) != "" {
			continue
		}
		r := s.recorder
		r.startContig(v.Contig, s.input.Path, s.selection.Plan(v.Contig))
		columns := make([]int, len(r.Members))
		for i, m := range r.Members {
			columns[i] = numbers[m.Name]
		}
		for position, alleles := range v.All(len(stored.Members)) {
			if !r.wants(position) {
				continue
			}
			for i, column := range columns {
				r.alleles[i] = alleles[column]
			}
			r.keep(position)
		}
	}
	return in.malformed()
}

// validate refuses a stored sample that no reader could have made.
func (s *Sample) validate(tracks []packedTrack) error {
	listed := map[string]bool{}
	for _, m := range s.Members {
		if m.Name == "" || listed[m.Name] || m.Population < 0 || m.Population > maxPopulation {
			return errors.New("a member of its sample has no name of its own, or no population")
		}
		listed[m.Name] = true
	}
	unlisted := func(t packedTrack) bool { return !listed[t.Haplotypes[0]] || !listed[t.Haplotypes[1]] }
	if s.Diploids < 1 || s.Diploids > len(s.Members)/2 || len(s.Members) > maxHaplotypes || slices.ContainsFunc(tracks, unlisted) {
		return errors.New("its sample does not match its pairs")
	}
	return nil
}
