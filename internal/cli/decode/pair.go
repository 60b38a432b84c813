package decode

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/decoding"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/likelihood"
)

// pair is what one set of output files describes. It may be a triple.
type pair struct {
	name string
	// stem begins the name of each file.
	stem    string
	track   *align.Track
	binSize int64
	blocks  []placed

	*reading
	// atlas is nil unless the fit had a map.
	atlas *atlas
	// written counts the windows in its files.
	written int64
}

func (p *pair) noun() string {
	if p.blocks[0].IsTriple() {
		return "triple"
	}
	return "pair"
}

// reading is what the pairs of one kind share.
type reading struct {
	*decoding.Decoder
	layout *layout
	// gradual means that the split is a separation time, and no merge of the model.
	gradual bool
}

// placed is a block and the contig that it lies on.
type placed struct {
	*align.Block
	contig *align.Contig
	// chain is the block as the likelihood reads it. A map gives it other sites.
	chain *align.Block
	// shown is the contig as it is written.
	shown *decoding.Contig
}

// prepare gives each pair its HMM.
func (j *Job) prepare(pairs []*pair) (err error) {
	readings := map[align.Kind]*reading{}
	var maps *atlas
	if j.Data.Maps.Mutation || j.Data.Maps.Recombination {
		maps = &atlas{data: j.Data}
	}
	for _, p := range pairs {
		like := p.blocks[0].chain
		if readings[like.Kind()] == nil {
			if readings[like.Kind()], err = j.newReading(like); err != nil {
				return fmt.Errorf("pair %q: %w", p.name, err)
			}
		}
		p.reading, p.atlas = readings[like.Kind()], maps
	}
	return nil
}

func (j *Job) newReading(like *align.Block) (*reading, error) {
	const longestStep = 1000
	hmm, err := likelihood.NewDecoder(j.History, j.Grid, like)
	if err != nil {
		return nil, err
	}
	r, bin := &reading{}, like.BasesPerSite()
	plan := &decoding.Plan{
		History: j.History, Grid: j.Grid, Split: j.SplitTime, Window: (j.Window + bin - 1) / bin * bin, MinProbability: j.MinProbability,
	}
	switch {
	case like.IsTriple():
		plan.Splits = j.splitsOfTriple()
		plan.Split = slices.Max(plan.Splits[:])
	case plan.Split == 0:
		plan.Split, r.gradual = j.splitTime(hmm.Populations)
	}
	plan.Step = max(cmp.Or(j.Step, min((plan.Window+1)/2, longestStep))/bin, 1)
	r.layout = newLayout(j, plan.Split > 0)
	plan.Layout = r.layout.Layout
	r.Decoder = decoding.NewDecoder(plan, hmm, bin)
	return r, nil
}

// locate gives each block of a batch all that places its windows.
func (p *pair) locate(batch []placed) []decoding.Block {
	blocks := make([]decoding.Block, len(batch))
	for i, b := range batch {
		blocks[i] = decoding.Block{Block: b.Block, Contig: b.shown, Chain: b.chain}
		first, blockEnd := b.SiteRange()
		for start, end := range b.contig.DroppedFrom(first) {
			if start >= blockEnd {
				break
			}
			blocks[i].Dropped = append(blocks[i].Dropped, region.Interval{Start: start, End: end})
			blockEnd += end - max(start, first)
		}
		if p.atlas != nil {
			blocks[i].Coordinates = new(p.atlas.of(b.contig.Name))
		}
	}
	return blocks
}

// batches groups the blocks that are wanted into units of work, and keeps together any that may share a window.
func (p *pair) batches() (batches [][]placed) {
	const enoughBlocks = 8
	enoughSites := int64(1 << 22)
	if p.Layout.MeansOnly {
		// Means are found so fast that handing over smaller batches would show. Past some step, the passes take most of the time.
		const enoughSteps, longStep = 128_000, 500
		enoughSites = max(enoughSites, enoughSteps*min(p.Step, longStep))
	}
	var batch []placed
	var sites int64
	for i, block := range p.blocks {
		first, end := block.Start/p.Window*p.Window, block.contig.End
		if i+1 < len(p.blocks) && p.blocks[i+1].shown == block.shown {
			end = p.blocks[i+1].Start
		}
		if wanted := region.After(block.shown.Wanted, first); len(wanted) == 0 || wanted[0].Start/p.Window*p.Window >= end {
			continue
		}
		if len(batch) >= enoughBlocks && sites >= enoughSites && (first == block.Start || batch[len(batch)-1].shown != block.shown) {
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
