package align

import (
	"encoding/binary"
	"iter"
	"slices"
)

// Genotypes holds the alleles of a sample of several individuals, at each site where they differ.
// The site-frequency spectrum is made from them, and the test of phase.
type Genotypes struct {
	Sample
	Contigs []Variants
}

// Sample lists haplotypes. Members 2i and 2i+1 are one individual, for each i below Diploids.
type Sample struct {
	Members  []Member `json:"members"`
	Diploids int      `json:"diploids"`
}

// Member is a haplotype, named as in a [Track].
type Member struct {
	Name       string `json:"name"`
	Population int    `json:"population"`
}

// Allele is 0 to 3 for the bases of a site, in any order, or Uncalled.
type Allele uint8

const (
	// Uncalled is the allele of a haplotype that is missing.
	Uncalled Allele = 4
	// drawn is added to the alleles of a heterozygote whose phase the file leaves open.
	drawn      Allele = 8
	alleleBits        = 4
)

// Base is the allele without what is noted of its phase.
func (a Allele) Base() Allele { return a &^ drawn }

// Variants holds the sites of one contig, or of a part of one. It is filled with Append.
type Variants struct {
	// Contig and Path are those of the tracks' [Contig].
	Contig, Path string

	positions []int64
	// For each site, alleles has uvarint(haplotypes skipped<<alleleBits | allele) for each allele but 0, and then a 0.
	alleles []byte
}

// Append adds a site with an allele for each member, unless those that are called are all alike.
func (v *Variants) Append(position int64, alleles []Allele) {
	start, next, listed := len(v.alleles), 0, 0
	var seen uint
	for member, allele := range alleles {
		if allele != 0 {
			seen |= 1 << allele.Base()
			v.alleles = binary.AppendUvarint(v.alleles, uint64(member-next)<<alleleBits|uint64(allele))
			next, listed = member+1, listed+1
		}
	}
	if listed < len(alleles) {
		seen |= 1
	}
	if seen &^= 1 << Uncalled; seen&(seen-1) == 0 {
		v.alleles = v.alleles[:start]
		return
	}
	v.positions, v.alleles = append(v.positions, position), append(v.alleles, 0)
}

// Len is the number of sites.
func (v *Variants) Len() int { return len(v.positions) }

// All yields the position of each site, and the alleles of so many members. Those are overwritten afterwards.
func (v *Variants) All(members int) iter.Seq2[int64, []Allele] {
	return func(yield func(int64, []Allele) bool) {
		alleles, rest := make([]Allele, members), v.alleles
		for _, position := range v.positions {
			clear(alleles)
			for member := 0; rest[0] != 0; member++ {
				entry, size := binary.Uvarint(rest)
				member += int(entry >> alleleBits)
				alleles[member], rest = Allele(entry&(1<<alleleBits-1)), rest[size:]
			}
			rest = rest[1:]
			if !yield(position, alleles) {
				return
			}
		}
	}
}

// moved returns the sites at other positions. The alleles are shared.
func (v Variants) moved(to func(int64) int64) Variants {
	v.positions = slices.Clone(v.positions)
	for i, position := range v.positions {
		v.positions[i] = to(position)
	}
	return v
}
