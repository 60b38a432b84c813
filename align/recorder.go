package align

import (
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// recorder keeps one file's genotypes, at the sites that the masks let through.
type recorder struct {
	Genotypes
	// Each member has a haplotype, its place in source.chosen, and room for its allele at a site.
	haplotypes []haplotype
	slots      []int
	alleles    []Allele
	// bySlot reverses slots, with 0 for none and otherwise the member plus 1.
	bySlot []int

	plan    region.Plan
	zone    region.Zone
	zoneEnd int64
}

// newRecorder returns nil unless the sample has a diploid and someone else.
func newRecorder(sample []member) *recorder {
	sample, diploids := diploidsFirst(sample)
	if diploids == 0 || len(sample) <= 2 {
		return nil
	}
	r := &recorder{alleles: make([]Allele, len(sample))}
	r.Diploids = diploids
	for _, m := range sample {
		r.Members, r.haplotypes = append(r.Members, Member{m.name, m.population}), append(r.haplotypes, m.haplotype)
	}
	return r
}

func (r *recorder) startContig(name, path string, plan region.Plan) {
	if r == nil {
		return
	}
	r.trim()
	r.plan, r.zoneEnd = plan, 0
	r.Contigs = append(r.Contigs, Variants{Contig: name, Path: path})
}

// trim frees the spare room of the open contig, or drops it if it has no site.
func (r *recorder) trim() {
	last := len(r.Contigs) - 1
	if last < 0 {
		return
	}
	v := &r.Contigs[last]
	v.positions, v.alleles = slices.Clone(v.positions), slices.Clone(v.alleles)
	if v.Len() == 0 {
		r.Contigs = r.Contigs[:last]
	}
}

// wants reports whether a site is to be recorded. Positions must rise.
func (r *recorder) wants(position int64) bool {
	if r == nil || position < r.plan.Window.Start || position >= r.plan.Window.End {
		return false
	}
	if position >= r.zoneEnd {
		r.zone, r.zoneEnd = r.plan.At(position)
	}
	return r.zone == region.Kept
}

// place gives the next member its slot.
func (r *recorder) place(slot int) {
	r.slots = append(r.slots, slot)
	r.bySlot = append(r.bySlot, make([]int, max(slot+1-len(r.bySlot), 0))...)
	r.bySlot[slot] = len(r.slots)
}

func (r *recorder) memberIn(slot int) (member int, recorded bool) {
	if slot >= len(r.bySlot) {
		return 0, false
	}
	return r.bySlot[slot] - 1, r.bySlot[slot] > 0
}

// keep adds the site that r.alleles holds.
func (r *recorder) keep(position int64) { r.Contigs[len(r.Contigs)-1].Append(position, r.alleles) }

// numbering gives the letters of one site their alleles, in the order met. The first is then the commonest, more often than not.
type numbering [Uncalled]byte

func (n *numbering) of(letter byte) Allele {
	for i, known := range n {
		if known == letter || known == 0 {
			n[i] = letter
			return Allele(i)
		}
	}
	return Uncalled
}

// placesIn gives the place of each member in another sample. It is nil unless that has the same ones, in the same populations.
func (s Sample) placesIn(other Sample) (places []int) {
	numbers := map[Member]int{}
	for i, m := range other.Members {
		numbers[m] = i
	}
	for _, m := range s.Members {
		if place, known := numbers[m]; known {
			places = append(places, place)
		}
	}
	if len(places) != len(s.Members) || len(places) != len(other.Members) || s.Diploids != other.Diploids {
		return nil
	}
	return places
}

func (s Sample) names() (names []string) {
	for _, m := range s.Members {
		names = append(names, m.Name)
	}
	return names
}

// joinGenotypes keeps those of the contigs that are left. There are none unless every file has them, and of one sample.
func (j *joiner) joinGenotypes(files []*source) error {
	type place struct{ contig, path string }
	if slices.ContainsFunc(files, func(file *source) bool { return file.recorder == nil }) {
		return nil
	}
	kept := map[place]bool{}
	all := Genotypes{Sample: files[0].recorder.Sample}
	for _, file := range files {
		r := file.recorder
		places := all.placesIn(r.Sample)
		if places == nil && (j.Phased || j.DrawPhase || len(j.PairFiles) > 0) {
			return nil
		} else if places == nil {
			return fmt.Errorf("%s has the haplotypes %s, but %s has %s, or them in other populations: choose with --pop those that all files have, "+
				"or give --phased to add up their pairs", files[0].input.Path, textio.List(all.names()), file.input.Path, textio.List(r.names()))
		}
		r.trim()
		for _, v := range r.Contigs {
			if !slices.IsSorted(places) {
				v = v.reordered(places)
			}
			all.Contigs = append(all.Contigs, v)
		}
	}
	for _, p := range j.parts {
		for i := range p.Contigs {
			kept[place{p.Contigs[i].Name, p.Contigs[i].Path}] = true
		}
	}
	all.Contigs = slices.DeleteFunc(all.Contigs, func(v Variants) bool { return !kept[place{v.Contig, v.Path}] })
	j.data.Genotypes = &all
	return nil
}
