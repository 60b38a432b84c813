package align

import (
	"cmp"
	"slices"
)

// Stretch is a part of one of a track's contigs, in bases from Start (counted from 0) up to End.
type Stretch struct {
	Contig     *Contig
	Start, End int64
}

// Overlaps reports whether the ranges of two contigs of one name do, as those of several files can.
func (t *Track) Overlaps() bool {
	sorted := make([]*Contig, len(t.Contigs))
	for i := range t.Contigs {
		sorted[i] = &t.Contigs[i]
	}
	slices.SortFunc(sorted, func(a, b *Contig) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Start, b.Start))
	})
	for i := 1; i < len(sorted); i++ {
		if sorted[i].Name == sorted[i-1].Name && sorted[i].Start < sorted[i-1].End {
			return true
		}
	}
	return false
}

// IsCutAlignment reports whether a track's files overlap, and may be parts of one alignment:
// all were read along the same reference, and Options.PairFiles did not pool them.
func (d *Dataset) IsCutAlignment(t *Track) bool {
	unaligned := func(input Input) bool { return input.Reference == "" }
	return len(References(d.Inputs)) == 1 && !slices.ContainsFunc(d.Inputs, unaligned) && t.Haplotypes != [2]string{} && t.Overlaps()
}

// Tiling cuts the contigs of such a track into stretches that hold each called position
// once, sorted by name and position. Repeated counts the called sites that this leaves out.
//
// An alignment that is cut into files often has the block at each cut in both. And along another
// genome than the one by which it was cut, the blocks of the files lie among each other.
func (t *Track) Tiling() (stretches []Stretch, repeated int64) {
	var called []Stretch
	for contig, blocks := range t.ByContig() {
		for i := range blocks {
			called = appendCalled(called, contig, &blocks[i])
		}
	}
	slices.SortStableFunc(called, func(a, b Stretch) int {
		return cmp.Or(cmp.Compare(a.Contig.Name, b.Contig.Name), cmp.Compare(a.Start, b.Start))
	})
	for _, next := range called {
		if len(stretches) == 0 || stretches[len(stretches)-1].Contig.Name != next.Contig.Name {
			stretches = append(stretches, next)
			continue
		}
		last := &stretches[len(stretches)-1]
		repeated += max(min(last.End, next.End)-next.Start, 0)
		switch {
		case next.End <= last.End:
		case next.Contig == last.Contig:
			last.End = next.End
		default:
			next.Start = max(next.Start, last.End)
			stretches = append(stretches, next)
		}
	}
	return stretches, repeated
}

// appendCalled adds each run of a block's called sites.
func appendCalled(runs []Stretch, contig *Contig, block *Block) []Stretch {
	start, end := block.SiteRange()
	add := func(end int64) {
		if end > start {
			runs = append(runs, Stretch{contig, start, end})
		}
	}
	position := start
	for gap := range block.Gaps() {
		position += gap.Same
		if gap.Missing == 0 {
			position++
			continue
		}
		add(position)
		position += gap.Missing
		start = position
	}
	add(end)
	return runs
}
