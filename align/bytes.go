package align

import (
	"slices"
	"unsafe"
)

// BlockBytes is the memory that a [Block] takes beside its sites, and so what a copy of one takes.
const BlockBytes = int64(unsafe.Sizeof(Block{}))

// Bytes is about the memory that some blocks hold. It counts a shared mask once.
func Bytes(lists ...[]Block) (bytes int64) {
	counted := map[*mask]bool{}
	for _, blocks := range lists {
		for i := range blocks {
			bytes += BlockBytes + int64(len(blocks[i].gaps)+len(blocks[i].patternList()))
			if m := blocks[i].mask; m != nil && !counted[m] {
				counted[m] = true
				bytes += int64(len(m.gaps))
			}
		}
	}
	return bytes
}

// Bytes is about the memory that the blocks and the genotypes hold.
func (d *Dataset) Bytes() int64 {
	lists := make([][]Block, len(d.Tracks))
	for i := range d.Tracks {
		lists[i] = d.Tracks[i].Blocks
	}
	if d.Triples != nil {
		for _, track := range slices.Concat(d.Triples.Tracks, d.Triples.aside) {
			lists = append(lists, track.Blocks)
		}
	}
	return Bytes(lists...) + d.Genotypes.Bytes()
}

// Bytes is about the memory that the genotypes hold, or 0 if they are nil.
func (g *Genotypes) Bytes() (bytes int64) {
	if g == nil {
		return 0
	}
	for i := range g.Contigs {
		bytes += int64(8*len(g.Contigs[i].positions) + len(g.Contigs[i].alleles))
	}
	return bytes
}
