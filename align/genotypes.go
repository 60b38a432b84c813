package align

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/bits"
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
	// Autozygosity is nil unless the data are phase-free, and their long identical stretches are runs of
	// homozygosity and not gaps. It then has each diploid's share of those, as a multiple of the mean.
	Autozygosity []float64 `json:"-"`
}

// CheckDiploids refuses a number of diploids, or their Autozygosity, that no [Sample] of so many haplotypes has.
func CheckDiploids(haplotypes, diploids int, autozygosity []float64) error {
	if diploids < 0 || 2*diploids > haplotypes {
		return fmt.Errorf("%d haplotypes cannot be %d diploids", haplotypes, diploids)
	}
	if autozygosity != nil && (len(autozygosity) != diploids || diploids == 0 || slices.Min(autozygosity) < 0) {
		return errors.New("the autozygosity does not fit the diploids")
	}
	return nil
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
	drawn Allele = 8
)

const alleleBits = 4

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
	// Doubling copies less than append does, and the room lets the loop write without a check.
	const longestEntry = binary.MaxVarintLen32
	start, room := len(v.alleles), longestEntry*len(alleles)+1
	if cap(v.alleles)-start < room {
		v.alleles = slices.Grow(v.alleles, start+room)
	}
	out, end, next, listed := v.alleles[:start+room], start, 0, 0
	var seen uint
	for first := 0; first < len(alleles); first += 64 {
		for rest := nonzero(alleles[first:min(first+64, len(alleles))]); rest != 0; rest &= rest - 1 {
			member := first + bits.TrailingZeros64(rest)
			seen |= 1 << alleles[member].Base()
			end += binary.PutUvarint(out[end:], uint64(member-next)<<alleleBits|uint64(alleles[member]))
			next, listed = member+1, listed+1
		}
	}
	if listed < len(alleles) {
		seen |= 1
	}
	seen &^= 1 << Uncalled
	if seen&(seen-1) == 0 {
		return
	}
	out[end] = 0
	v.positions, v.alleles = append(v.positions, position), out[:end+1]
}

// nonzero has a bit for each of up to 64 alleles. Which are 0 cannot be predicted, so it does not branch on that.
func nonzero(alleles []Allele) (set uint64) {
	for _, allele := range slices.Backward(alleles) {
		set = set<<1 | (uint64(allele)+0xff)>>8
	}
	return set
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

// sampled yields the alleles of the first sites of each contig: enough to show a divergence to a few per cent.
// Share is their part of all sites.
func (g *Genotypes) sampled() (sites iter.Seq[[]Allele], share float64) {
	const enoughSites = 50_000
	total, taken := 0, 0
	for i := range g.Contigs {
		total += g.Contigs[i].Len()
	}
	wantedOf := func(v *Variants) int { return min(1+v.Len()*enoughSites/max(total, 1), v.Len()) }
	for i := range g.Contigs {
		taken += wantedOf(&g.Contigs[i])
	}
	return func(yield func([]Allele) bool) {
		for i := range g.Contigs {
			first := g.Contigs[i]
			first.positions = first.positions[:wantedOf(&first)]
			for _, alleles := range first.All(len(g.Members)) {
				if !yield(alleles) {
					return
				}
			}
		}
	}, float64(max(taken, 1)) / float64(max(total, 1))
}

// reordered returns the sites with the alleles of the members that are listed.
func (v Variants) reordered(members []int) Variants {
	sorted, own := Variants{Contig: v.Contig, Path: v.Path}, make([]Allele, len(members))
	for position, alleles := range v.All(len(members)) {
		for i, member := range members {
			own[i] = alleles[member]
		}
		sorted.Append(position, own)
	}
	return sorted
}

// moved returns the sites at other positions. The alleles are shared.
func (v Variants) moved(to func(int64) int64) Variants {
	v.positions = slices.Clone(v.positions)
	for i, position := range v.positions {
		v.positions[i] = to(position)
	}
	return v
}
