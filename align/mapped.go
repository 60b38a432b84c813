package align

import "slices"

// Maps says which rates along the genome are known. It is the same before and after [Dataset.Mapped].
type Maps struct {
	// Mutation is true with a mutation map or an outgroup.
	Mutation      bool `json:"mutation,omitempty"`
	Recombination bool `json:"recombination,omitempty"`
	// Outgroup names the genome whose divergence is the mutation map, if one is.
	Outgroup string `json:"outgroup,omitempty"`
}

// Mapped returns the data in coordinates in which the known rates are even, with each block's
// Dilation set. It returns d itself if there is no map, or if d is mapped already.
//
// Tracks, contigs and blocks keep their order and number, and each block its differences. Positions and
// Counts are the new ones, while audits stay as they were. [Dataset.Coordinates] finds a real site again.
func (d *Dataset) Mapped() *Dataset {
	if d.mapping == nil || d.mapped {
		return d
	}
	type stretch struct {
		contig *Contig
		blocks []Block
	}
	mapped, byName := *d, map[string][]stretch{}
	mapped.mapped, mapped.Tracks = true, slices.Clone(d.Tracks)
	for i := range mapped.Tracks {
		track := &mapped.Tracks[i]
		track.Contigs, track.Blocks = slices.Clone(track.Contigs), slices.Clone(track.Blocks)
		for contig, blocks := range track.ByContig() {
			byName[contig.Name] = append(byName[contig.Name], stretch{contig, blocks})
		}
	}
	for name, stretches := range byName {
		coordinates := d.Coordinates(name)
		var lists [][]Block
		for _, s := range stretches {
			d.mapping.change(coordinates, s.contig, s.blocks)
			lists = append(lists, s.blocks)
		}
		ShareMasks(lists...)
	}
	if d.Genotypes != nil {
		mapped.Genotypes = &Genotypes{Sample: d.Genotypes.Sample}
		for _, v := range d.Genotypes.Contigs {
			mapped.Genotypes.Contigs = append(mapped.Genotypes.Contigs, v.moved(d.Coordinates(v.Contig).Mapped))
		}
	}
	return &mapped
}

// change replaces a contig and its blocks.
func (m *mapping) change(c Coordinates, contig *Contig, blocks []Block) {
	var counts Counts
	for i := range blocks {
		blocks[i] = c.block(contig, &blocks[i])
		if m.dilation > 1 {
			blocks[i].Dilation = m.dilation
		}
		counts = counts.Plus(blocks[i].counts)
	}
	start, end := c.Mapped(contig.Start/m.binSize), c.Mapped(contig.End/m.binSize)
	end = max(end, start+counts.Sites())
	counts.Missing = end - start - counts.Called()
	contig.Start, contig.End, contig.Counts = start*m.binSize, end*m.binSize, counts
	contig.setNotes(new(contig.Audit()), nil)
}

// block maps one. A difference always gets a site, which is taken from whatever follows if need be.
func (c Coordinates) block(contig *Contig, b *Block) Block {
	first, _ := b.SiteRange()
	i, position := c.cellOf(first), c.Mapped(first)
	out := b.emptyAt(position)
	fill := func(symbol Symbol, end int64) {
		out.Append(symbol, end-position)
		position = max(position, end)
	}
	for symbol, sites := range contig.placedRuns(b) {
		if symbol.Differs() {
			fill(symbol, position+1)
			symbol = Same
		}
		for ; i+2 < len(c.cells) && c.cells[i+1].real <= sites.End; i++ {
			fill(symbol, c.within(i, sites.End))
			fill(Missing, c.cells[i+1].mapped)
		}
		fill(symbol, c.within(i, sites.End))
	}
	if out.counts.Called() == 0 {
		out.Append(Same, 1) // as every block has a called site
	}
	out.gaps = slices.Clip(slices.Clone(out.gaps))
	return out
}
