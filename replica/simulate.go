package replica

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
)

// Simulate returns a whole replica, in which each block is a contig of its own.
func (l *Layout) Simulate(ctx context.Context, r Request, threads int) (*align.Dataset, error) {
	return l.join(ctx, threads, func(p *Part) ([]align.Block, []align.Variants, error) { return p.simulateShared(ctx, r) })
}

// simulateShared is simulate for blocks that are kept, and so share their masks.
func (p *Part) simulateShared(ctx context.Context, r Request) ([]align.Block, []align.Variants, error) {
	simulated, variants, err := p.simulate(ctx, Request{Truth: r.Truth, Seed: r.Seed})
	blocks := withoutPlaces(simulated)
	for rest, place := blocks, 0; len(rest) > 0; place++ {
		count := len(p.outline.Pairs[place])
		align.ShareMasks(rest[:count])
		rest = rest[count:]
	}
	return blocks, variants, err
}

// join makes a replica from the blocks and variants of each part.
func (l *Layout) join(
	ctx context.Context, threads int, simulate func(*Part) ([]align.Block, []align.Variants, error),
) (*align.Dataset, error) {
	parts, blocks := l.Parts(), make([]align.Block, len(l.Blocks))
	variants := make([]align.Variants, len(l.Bases))
	err := parallel.Each(ctx, threads, len(parts), func(i int) error {
		simulated, own, err := simulate(parts[i])
		if err != nil {
			return err
		}
		copy(variants[parts[i].First():], own)
		for j, member := range l.members(parts[i].First(), parts[i].Places()) {
			blocks[member] = simulated[j]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return l.assemble(blocks, variants), nil
}

// Observed returns the real data, cut into blocks as a replica is.
func (l *Layout) Observed() *align.Dataset {
	variants := make([]align.Variants, len(l.Bases))
	if l.data.PhaseFree() {
		for s := range l.sites() {
			variants[s.place].Append(s.position, s.alleles)
		}
	}
	return l.assemble(l.Blocks, variants)
}

// assemble gives each contig the number of its place for a path.
func (l *Layout) assemble(blocks []align.Block, variants []align.Variants) *align.Dataset {
	data := &align.Dataset{Populations: l.data.Populations, Tracks: slices.Clone(l.data.Tracks)}
	for i := range data.Tracks {
		count := len(data.Tracks[i].Blocks) // unless some were cut
		data.Tracks[i].Blocks, data.Tracks[i].Contigs = make([]align.Block, 0, count), make([]align.Contig, 0, count)
	}
	for i, block := range blocks {
		track, counts := &data.Tracks[l.track[i]], block.Counts()
		track.Blocks = append(track.Blocks, block)
		track.Contigs = append(track.Contigs, align.Contig{
			Name: block.Contig, Path: strconv.Itoa(l.Place[i]), Start: block.Start, End: block.Start + counts.Sites(), Counts: counts,
		})
	}
	if l.data.PhaseFree() {
		for place := range variants {
			variants[place].Contig, variants[place].Path = l.Blocks[l.members(place, 1)[0]].Contig, strconv.Itoa(place)
		}
		data.Phasing, data.Genotypes = l.data.Phasing, &align.Genotypes{Sample: l.data.Genotypes.Sample, Contigs: variants}
	}
	return data
}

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
