package replica

import (
	"context"
	"errors"

	"github.com/coalswarm/coalswarm/align"
)

// Simulator makes a whole replica, on so many threads if it runs in this process.
type Simulator func(ctx context.Context, layout *Layout, r Request, threads int) (*align.Dataset, error)

// SimulateHere is [Layout.Simulate] as a Simulator.
func SimulateHere(ctx context.Context, layout *Layout, r Request, threads int) (*align.Dataset, error) {
	return layout.Simulate(ctx, r, threads)
}

// Simulated is the binary form of the part in a replica: the variants of each place, and then the blocks.
func (p *Part) Simulated(ctx context.Context, r Request) ([]byte, error) {
	blocks, variants, err := p.simulateShared(ctx, r)
	if err != nil {
		return nil, err
	}
	var encoded []byte
	for i := range variants {
		encoded = align.AppendVariants(encoded, &variants[i])
	}
	return align.AppendBlocks(encoded, blocks), nil
}

// Gather is [Layout.Simulate] for parts that are simulated elsewhere, so many at once. Fetch returns what [Part.Simulated] does.
func (l *Layout) Gather(ctx context.Context, atOnce int, fetch func(*Part) ([]byte, error)) (*align.Dataset, error) {
	return l.join(ctx, atOnce, func(p *Part) ([]align.Block, []align.Variants, error) {
		encoded, err := fetch(p)
		variants := make([]align.Variants, p.Places())
		for i := 0; i < len(variants) && err == nil; i++ {
			// Where the part was simulated, each place started at 0.
			variants[i], encoded, err = align.CutVariants(encoded, len(l.design.Populations), l.start(p.First()+i))
		}
		if err != nil {
			return nil, nil, err
		}
		blocks, err := align.DecodeBlocks(encoded)
		if err == nil && len(blocks) != len(p.masks) {
			err = errors.New("a part of a replica has the wrong number of blocks")
		}
		for i := 0; i < len(blocks) && err == nil; i++ {
			blocks[i].Contig, blocks[i].Start = p.masks[i].Contig, p.masks[i].Start
		}
		return blocks, variants, err
	})
}
