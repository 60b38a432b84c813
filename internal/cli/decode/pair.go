package decode

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/likelihood"
)

// pair is what one set of output files describes.
type pair struct {
	name   string
	track  *align.Track
	blocks []placed

	decoder *likelihood.Decoder
	clock   *clock
	// atlas is nil unless the fit had a map.
	atlas *atlas
	// split is 0 if the pair has none.
	split float64
	// gradual means that split is a separation time, and no merge of the model.
	gradual bool
	// window is a whole number of bins, in bases.
	window, binSize, stepSites int64
	// regions is nil or empty for the whole genome.
	regions *region.Set
	// written counts the windows in its files.
	written int64
}

// pairsOf gives one pair for a track, unless its contigs overlap, as when
// --pair-files pools several pairs of one kind. Then each file is a pair.
// Chains are the track's blocks as the likelihood reads them.
func pairsOf(track *align.Track, chains []align.Block) (pairs []*pair) {
	byFile := overlapping(track.Contigs)
	for contig, blocks := range track.ByContig() {
		if len(blocks) == 0 {
			continue
		}
		if len(pairs) == 0 || byFile && pairs[len(pairs)-1].blocks[0].contig.Path != contig.Path {
			pairs = append(pairs, &pair{name: track.Name, track: track, binSize: track.BinSize()})
			if byFile {
				pairs[len(pairs)-1].name += " " + filepath.Base(contig.Path)
			}
		}
		p := pairs[len(pairs)-1]
		for i := range blocks {
			p.blocks = append(p.blocks, placed{&blocks[i], contig, &chains[i]})
		}
		chains = chains[len(blocks):]
	}
	for _, p := range pairs {
		p.gatherContigs()
	}
	return pairs
}

func overlapping(contigs []align.Contig) bool {
	sorted := slices.SortedFunc(slices.Values(contigs), func(a, b align.Contig) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Start, b.Start))
	})
	for i := 1; i < len(sorted); i++ {
		if sorted[i].Name == sorted[i-1].Name && sorted[i].Start < sorted[i-1].End {
			return true
		}
	}
	return false
}

// gatherContigs puts in order the parts of a contig that several files share.
func (p *pair) gatherContigs() {
	order := map[string]int{}
	for i, block := range slices.Backward(p.blocks) {
		order[block.contig.Name] = i
	}
	slices.SortStableFunc(p.blocks, func(a, b placed) int {
		return cmp.Or(cmp.Compare(order[a.contig.Name], order[b.contig.Name]), cmp.Compare(a.contig.Start, b.contig.Start))
	})
}

// prepare builds the pair's HMM.
func (p *pair) prepare(j *Job, regions *region.Set) (err error) {
	p.decoder, err = likelihood.NewDecoder(j.History, j.Grid, p.blocks[0].chain)
	if err != nil {
		return err
	}
	if j.Data.Maps.Mutation || j.Data.Maps.Recombination {
		p.atlas = &atlas{data: j.Data}
	}
	p.split = j.SplitTime
	if p.split == 0 {
		p.split, p.gradual = j.splitTime(p.decoder.Populations)
	}
	p.clock = newClock(j.History, p.decoder.Populations, p.decoder.Starts, p.split)
	const longestStep = 1000
	p.window, p.regions = (j.Window+p.binSize-1)/p.binSize*p.binSize, regions
	p.stepSites = max(cmp.Or(j.Step, min((p.window+1)/2, longestStep))/p.binSize, 1)
	return nil
}

// wanted lists the stretches of a contig whose windows are written.
func (p *pair) wanted(contig *align.Contig) []region.Interval {
	if p.regions == nil || len(p.regions.Contigs) == 0 {
		return []region.Interval{{End: region.Unbounded}}
	}
	return p.regions.Intervals(contig.Name)
}

// batches groups the blocks that are wanted into units of work, and keeps together any that may share a window.
func (p *pair) batches() (batches [][]placed) {
	const (
		enoughBlocks = 8
		enoughSites  = 1 << 22
	)
	var batch []placed
	var sites int64
	for i, block := range p.blocks {
		first, end := block.Start/p.window*p.window, block.contig.End
		if i+1 < len(p.blocks) && p.blocks[i+1].contig == block.contig {
			end = p.blocks[i+1].Start
		}
		if wanted := after(p.wanted(block.contig), first); len(wanted) == 0 || wanted[0].Start/p.window*p.window >= end {
			continue
		}
		if len(batch) >= enoughBlocks && sites >= enoughSites && (first == block.Start || batch[len(batch)-1].contig != block.contig) {
			batches = append(batches, batch)
			batch = nil
			sites = 0
		}
		batch, sites = append(batch, block), sites+block.Counts().Sites()
	}
	if len(batch) > 0 {
		batches = append(batches, batch)
	}
	return batches
}
