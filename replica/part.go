package replica

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/sfs"
)

// A part is closed once its blocks can fill the kernel's lanes.
const partBases, mostPlaces = 24_000_000, 256

// Part is a run of places, the unit of work.
type Part struct {
	outline outline
	// masks may be the real blocks, which saves a copy. Their differences are never read or sent.
	masks []align.Block
}

type outline struct {
	// First is the number of the first place, from which seeds derive.
	First  int        `json:"first"`
	Design sim.Design `json:"design"`
	// Pairs holds, for each place, the haplotypes of each of its blocks.
	Pairs [][][2]int `json:"pairs"`
	// Spectrum, unless nil, is scored beside the blocks.
	Spectrum *sfs.Term `json:"spectrum,omitempty"`
}

// Parts groups the places, in order.
func (l *Layout) Parts() (parts []*Part) {
	var open *Part
	var previous [][2]int
	length := int64(0)
	for place := range l.Bases {
		if open == nil {
			open = &Part{outline: outline{First: place, Design: l.design, Spectrum: l.spectrum}}
		}
		var pairs [][2]int
		for _, i := range l.members(place, 1) {
			pairs = append(pairs, l.pairs[l.track[i]])
			length += l.Blocks[i].Bases()
		}
		if !slices.Equal(pairs, previous) { // most places share one list
			previous = pairs
		}
		open.outline.Pairs = append(open.outline.Pairs, previous)
		if length >= partBases || open.Places() == mostPlaces || place == len(l.Bases)-1 {
			open.masks = l.blocksOf(l.members(open.First(), open.Places()))
			parts = append(parts, open)
			open, length = nil, 0
		}
	}
	return parts
}

// blocksOf copies some blocks only if they do not lie in a row.
func (l *Layout) blocksOf(members []int) []align.Block {
	inRow := true
	for k, i := range members {
		inRow = inRow && i == members[0]+k
	}
	if inRow {
		return slices.Clip(l.Blocks[members[0]:][:len(members)])
	}
	blocks := make([]align.Block, len(members))
	for k, i := range members {
		blocks[k] = l.Blocks[i]
	}
	return blocks
}

// First is the number of the part's first place in its layout.
func (p *Part) First() int { return p.outline.First }

// Places is the number of places in the part.
func (p *Part) Places() int { return len(p.outline.Pairs) }

// Bases is the total length of the part's blocks.
func (p *Part) Bases() (total int64) {
	for i := range p.masks {
		total += p.masks[i].Bases()
	}
	return total
}

// Append appends the part's binary form to dst: a line of JSON, and the blocks without their differences.
func (p *Part) Append(dst []byte) []byte {
	line, _ := json.Marshal(p.outline) // integers always encode
	return align.AppendBlocks(append(append(dst, line...), '\n'), masksOf(p.masks))
}

// DecodePart reverses Append.
func DecodePart(data []byte) (p *Part, err error) {
	line, blocks, _ := bytes.Cut(data, []byte{'\n'})
	p = &Part{}
	err = json.Unmarshal(line, &p.outline)
	if err == nil {
		p.masks, err = align.DecodeBlocks(blocks)
	}
	if err == nil && len(slices.Concat(p.outline.Pairs...)) != len(p.masks) {
		err = errors.New("its pairs do not match its blocks")
	}
	if term := p.outline.Spectrum; err == nil && term != nil {
		err = term.Validate()
		if len(term.Populations) != len(p.outline.Design.Populations) {
			err = errors.New("its spectrum is of another sample")
		}
	}
	// A few bytes can stand for a long block, whose simulation would fill the memory.
	tooLong := func(mask align.Block) bool { return mask.Bases() > 2*placeBases || mask.Dilation > align.MaxDilation }
	if err == nil && slices.ContainsFunc(p.masks, tooLong) {
		err = errors.New("a block is longer than any place")
	}
	if err != nil {
		return nil, fmt.Errorf("malformed part of a replica: %w", err)
	}
	return p, nil
}

// placed is a simulated block, and its place within its part.
type placed struct {
	align.Block
	place int
}

func withoutPlaces(simulated []placed) []align.Block {
	blocks := make([]align.Block, len(simulated))
	for i := range simulated {
		blocks[i] = simulated[i].Block
	}
	return blocks
}

// simulate returns the part's blocks in a replica, place by place, and the variants of each place.
func (p *Part) simulate(ctx context.Context, r Request) (all []placed, variants []align.Variants, err error) {
	variants = make([]align.Variants, p.Places())
	rest := p.masks
	for place, pairs := range p.outline.Pairs {
		masks := rest[:len(pairs)]
		rest = rest[len(pairs):]
		if !r.Includes(p.First() + place) {
			continue
		}
		simulated, err := sim.ReplicaOfPlace(ctx, r.Truth, masks, pairs, p.outline.Design, r.Seed, p.First()+place)
		if err != nil {
			return nil, nil, err
		}
		for _, block := range simulated.Blocks {
			all = append(all, placed{block, place})
		}
		variants[place] = simulated.Variants
	}
	return all, variants, nil
}

// compareKinds is an order that brings the blocks of each kind together.
func compareKinds(a, b align.Kind) int {
	key := func(k align.Kind) []int64 {
		diploid := int64(0)
		if k.Diploid {
			diploid = 1
		}
		return []int64{
			int64(k.Populations[0]), int64(k.Populations[1]), k.BinSize,
			k.DeadTime, k.Window, k.Dilation, diploid, k.Slack, k.Stretch, k.Outgroup,
		}
	}
	return slices.Compare(key(a), key(b))
}

// Score simulates the part of a replica and scores it. The result has a value
// and a row of slopes for each place, rather than for each block.
func (p *Part) Score(r Request, scorer *likelihood.Scorer) (likelihood.Result, error) {
	return p.ScoreContext(context.Background(), r, scorer)
}

// ScoreContext is [Part.Score], and stops soon after ctx ends.
func (p *Part) ScoreContext(ctx context.Context, r Request, scorer *likelihood.Scorer) (likelihood.Result, error) {
	simulated, variants, err := p.simulate(ctx, r)
	if err != nil {
		return likelihood.Result{}, err
	}
	slices.SortStableFunc(simulated, func(a, b placed) int { return compareKinds(a.Kind(), b.Kind()) })
	sum := likelihood.NewResult(p.Places(), scorer.Directions())
	for _, group := range likelihood.Split(withoutPlaces(simulated)) {
		if err := ctx.Err(); err != nil {
			return likelihood.Result{}, err
		}
		chunk, err := likelihood.Compile(group)
		result := likelihood.NewResult(len(group), scorer.Directions())
		if err == nil {
			result.Feasible, err = scorer.Score(chunk, result.PerBlock, result.Slopes)
		}
		if err != nil || !result.Feasible {
			return likelihood.Result{}, err
		}
		for i, value := range result.PerBlock {
			sum.PerBlock[simulated[i].place] += value
			floats.Add(sum.BlockSlopes(simulated[i].place), result.BlockSlopes(i))
		}
		simulated = simulated[len(group):]
	}
	if p.outline.Spectrum != nil {
		err = addSpectra(sum, *p.outline.Spectrum, variants, scorer)
	}
	if errors.Is(err, sfs.ErrInfeasible) {
		return likelihood.Result{}, nil
	}
	return sum, err
}
