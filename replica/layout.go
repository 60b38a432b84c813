// Package replica simulates data sets in the shape of a real one: the same
// pairs, sharing the same haplotypes, under the same mask.
//
// A [Layout] is that shape. [Layout.Simulate] returns a whole replica. A
// [Scorer] instead scores each [Part] of one where it is simulated, so that the
// data never travel; package coordinator has a Scorer that uses workers.
package replica

import (
	"cmp"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/sfs"
)

// Layout is a data set seen as a list of places: stretches of the genome, each
// with a block for every pair that is called there. Places are simulated
// independently, so a block much longer than a megabase is cut into several.
type Layout struct {
	// Blocks holds the real data, track by track.
	Blocks []align.Block
	// Place holds the place of each block. Places are numbered along the genome.
	Place []int
	// Bases holds the length of each place.
	Bases []int64

	data   *align.Dataset
	design sim.Design
	pairs  [][2]int // the haplotypes of each track
	track  []int    // of each block
	// order lists the blocks place by place. Firsts has where each place begins in it, and then its length.
	order, firsts []int
	// spectrum is nil unless replicas are scored by it.
	spectrum *sfs.Term
}

// address tells places apart. Files may repeat a contig's name.
type address struct {
	contig, repeat int
	start          int64
}

// NewLayout finds the shape of a data set, which must not change afterwards.
func NewLayout(data *align.Dataset) *Layout {
	l := &Layout{data: data}
	l.design, l.pairs = describe(data)
	wasCut := false
	for track := range data.Tracks {
		pieces := cutLong(data.Tracks[track].Blocks)
		wasCut = wasCut || track > 0 && len(pieces) > len(data.Tracks[track].Blocks)
		if track == 0 {
			l.Blocks = pieces
		} else {
			l.Blocks = append(l.Blocks, pieces...)
		}
		l.track = append(l.track, slices.Repeat([]int{track}, len(pieces))...)
	}
	if wasCut {
		align.ShareMasks(l.Blocks)
	}
	addresses, order := l.addresses()
	l.order, l.Place = order, make([]int, len(l.Blocks))
	likelyPlaces := len(l.Blocks) / max(len(data.Tracks), 1)
	l.firsts, l.Bases = make([]int, 0, likelyPlaces+1), make([]int64, 0, likelyPlaces)
	for k, i := range order {
		if k == 0 || addresses[i] != addresses[order[k-1]] {
			l.firsts, l.Bases = append(l.firsts, k), append(l.Bases, 0)
		}
		place := len(l.Bases) - 1
		l.Place[i], l.Bases[place] = place, max(l.Bases[place], l.Blocks[i].Bases())
	}
	l.firsts = append(l.firsts, len(order))
	return l
}

// members lists the blocks of so many places, from the first on.
func (l *Layout) members(first, places int) []int {
	return l.order[l.firsts[first]:l.firsts[first+places]]
}

// addresses gives that of each block, and the blocks in their order. It sorts, since maps of an assembly's blocks are large.
func (l *Layout) addresses() (addresses []address, order []int) {
	addresses, order = make([]address, len(l.Blocks)), make([]int, len(l.Blocks))
	l.numberContigs(addresses, order[:0])
	for i := range l.Blocks {
		addresses[i].start, order[i] = l.Blocks[i].Start, i
	}
	byAddress := func(i, j int) int {
		a, b := addresses[i], addresses[j]
		return cmp.Or(cmp.Compare(a.contig, b.contig), cmp.Compare(a.repeat, b.repeat), cmp.Compare(a.start, b.start), cmp.Compare(i, j))
	}
	slices.SortFunc(order, byAddress)
	for k := 1; k < len(order); k++ {
		before, at := &addresses[order[k-1]], &addresses[order[k]]
		if l.track[order[k-1]] == l.track[order[k]] && before.contig == at.contig && before.start == at.start {
			at.repeat = before.repeat + 1
		}
	}
	slices.SortFunc(order, byAddress)
	return addresses, order
}

// numberContigs gives each address the number of the first block on a contig of its name. Heads is room for a list.
func (l *Layout) numberContigs(addresses []address, heads []int) {
	continues := func(i int) bool { return i > 0 && l.Blocks[i].Contig == l.Blocks[i-1].Contig }
	for i := range l.Blocks {
		if !continues(i) {
			heads = append(heads, i)
		}
	}
	slices.SortFunc(heads, func(i, j int) int {
		return cmp.Or(cmp.Compare(l.Blocks[i].Contig, l.Blocks[j].Contig), cmp.Compare(i, j))
	})
	first := 0
	for k, head := range heads {
		if k == 0 || l.Blocks[head].Contig != l.Blocks[first].Contig {
			first = head
		}
		addresses[head].contig = first
	}
	for i := range l.Blocks {
		if continues(i) {
			addresses[i].contig = addresses[i-1].contig
		}
	}
}

// describe numbers the haplotypes. One without a name belongs to its track alone.
func describe(data *align.Dataset) (design sim.Design, pairs [][2]int) {
	numbers, haplotypesOf := map[string]int{}, map[string][]int{}
	var unphased []string
	listed := map[string]bool{}
	add := func(population int) int {
		design.Populations = append(design.Populations, population)
		return len(design.Populations) - 1
	}
	if data.PhaseFree() {
		design.Diploids, design.Autozygosity = data.Genotypes.Diploids, data.Genotypes.Autozygosity
		for _, m := range data.Genotypes.Members {
			numbers[m.Name] = add(m.Population)
		}
	}
	pairs = make([][2]int, len(data.Tracks))
	for i, track := range data.Tracks {
		for side, name := range track.Haplotypes {
			number, known := numbers[name]
			individual := track.Individuals[side]
			if !known || name == "" || side == 1 && number == pairs[i][0] {
				number = add(track.Populations[side])
				numbers[name], haplotypesOf[individual] = number, append(haplotypesOf[individual], number)
			}
			pairs[i][side] = number
			if track.Unphased && individual != "" && !listed[individual] {
				unphased, listed[individual] = append(unphased, individual), true
			}
		}
	}
	for _, individual := range unphased {
		haplotypes := haplotypesOf[individual]
		if len(haplotypes) == 1 { // the other is in no pair, but its alleles get in
			haplotypes = append(haplotypes, add(design.Populations[haplotypes[0]]))
		}
		if len(haplotypes) == 2 {
			design.Unphased = append(design.Unphased, [2]int(haplotypes))
		}
	}
	return design, pairs
}

// MaskedWork is the factor by which a replica costs more than its differences suggest, since masked sites are simulated too.
// It is 1 unless over half the sites are masked.
func MaskedWork(data *align.Dataset) float64 {
	var called, sites float64
	for i := range data.Tracks {
		for _, block := range data.Tracks[i].Blocks {
			called += float64(block.Counts().Called())
			sites += float64(block.Counts().Sites()) / float64(max(block.Dilation, 1))
		}
	}
	return max(sites/max(2*called, 1), 1)
}
