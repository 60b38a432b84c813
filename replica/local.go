package replica

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Request names one replica. Equal requests give equal data, wherever they are simulated.
type Request struct {
	Truth demography.Demography `json:"truth"`
	Seed  uint64                `json:"seed"`
	// OneIn, if above 1, asks a [Scorer] for only one place in so many. The others score 0.
	OneIn int `json:"one_in,omitempty"`
}

// Includes reports whether a place is simulated. Places are taken in runs that fill a kernel's lanes.
func (r Request) Includes(place int) bool {
	const run = 8
	return r.OneIn < 2 || place/run%r.OneIn == 0
}

// Scorer answers one query, which it was made with, on replicas of one layout.
type Scorer interface {
	// Score returns a result for each request. Its blocks are the layout's places.
	Score(context.Context, []Request) ([]likelihood.Result, error)
}

// ErrInfeasible means that a Scorer's query has no likelihood.
var ErrInfeasible = errors.New("replicas cannot be scored under an infeasible history")

// Local is a Scorer that runs in this process.
type Local struct {
	layout  *Layout
	parts   []*Part
	scorer  *likelihood.Scorer
	threads int
}

// NewLocal prepares to score on the given number of threads, or on all processors if that is 0.
func NewLocal(layout *Layout, query likelihood.Query, opts likelihood.Options, threads int) (*Local, error) {
	scorer, err := likelihood.NewScorer(query, opts)
	return &Local{layout, layout.Parts(), scorer, threads}, err
}

// Score implements [Scorer].
func (l *Local) Score(ctx context.Context, requests []Request) ([]likelihood.Result, error) {
	results, directions := make([]likelihood.Result, len(requests)), l.scorer.Directions()
	for i := range results {
		results[i] = likelihood.NewResult(len(l.layout.Bases), directions)
	}
	return results, parallel.Each(ctx, l.threads, len(requests)*len(l.parts), func(cell int) error {
		request, part := cell/len(l.parts), l.parts[cell%len(l.parts)]
		scored, err := part.ScoreContext(ctx, requests[request], l.scorer)
		if err == nil && !scored.Feasible {
			return ErrInfeasible
		}
		copy(results[request].PerBlock[part.First():], scored.PerBlock)
		copy(results[request].Slopes[part.First()*directions:], scored.Slopes)
		return err
	})
}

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
func (l *Layout) join(ctx context.Context, threads int, simulate func(*Part) ([]align.Block, []align.Variants, error)) (*align.Dataset, error) {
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
