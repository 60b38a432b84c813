package likelihood

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
)

// Posterior reads along some blocks, from the first site to the last.
type Posterior struct{ *cursor }

type cursor struct {
	decoder *Decoder
	reader  reader
	blocks  []align.Block

	// dead lists those of one block's stretches in a dead time that are not yet passed. Skipped counts the sites of the others.
	block   int
	dead    []deadStretch
	skipped int64

	sites []int64
	rows  []float64
	// values holds the result of ofStates.
	values []float64
}

// deadStretch is a run of called sites, counted among those of its block.
type deadStretch struct{ first, end int64 }

// Open starts to read along blocks of the decoder's kind. As in the likelihood, each is a chain of its own.
func (d *Decoder) Open(blocks []align.Block) Posterior {
	chains := make([]hmm.Chain, len(blocks))
	for i := range blocks {
		chains[i] = chainOf(&blocks[i])
		if blocks[i].DeadTime == 0 && blocks[i].Slack == 0 && !blocks[i].IsTriple() {
			chains[i].Gaps = untreated{&blocks[i]}.gaps
		}
	}
	return Posterior{&cursor{decoder: d, reader: d.open(chains), blocks: blocks, block: -1}}
}

// untreated is a pair's block whose every gap is scored as it stands. Unlike the likelihood,
// decoding walks a block for only one pass, so the layers of ScoredGaps would show.
type untreated struct{ *align.Block }

func (b untreated) gaps(yield func(same, missing int64) bool) {
	for gap := range b.Gaps() {
		if !yield(gap.Same, gap.Missing) {
			return
		}
	}
	yield(b.Tail(), hmm.End)
}

// At writes a row of probabilities, one for each state, for each of some
// sites of a block. Sites count the block's called sites only, from 0. Neither
// block nor site may be before one that was asked for earlier.
func (p Posterior) At(block int, sites []int64, out []float64) error {
	sites = p.live(block, sites)
	intervals, artefacts := p.decoder.States(), p.decoder.artefacts
	if len(artefacts) == 0 {
		return p.reader.At(block, sites, out)
	}
	states := intervals + len(artefacts)
	p.rows = slices.Grow(p.rows[:0], len(sites)*states)[:len(sites)*states]
	if err := p.reader.At(block, sites, p.rows); err != nil {
		return err
	}
	for i := range sites {
		row, times := p.rows[i*states:], out[i*intervals:][:intervals]
		copy(times, row)
		for k, within := range artefacts {
			floats.AddScaled(times, row[intervals+k], within)
		}
	}
	return nil
}

// Means is a faster [Posterior.At] for the mean of a value that each interval has: it writes
// one number for each site. The values must be the same in every call.
func (p Posterior) Means(block int, sites []int64, values, out []float64) error {
	return p.reader.Means(block, p.live(block, sites), p.ofStates(values), out)
}

// CanAverage reports whether [Posterior.Averages] serves a block. Classes of rates and a dead time rule it out.
func (p Posterior) CanAverage(block int) bool {
	_, oneClass := p.reader.(*hmm.Posterior)
	return oneClass && p.blocks[block].DeadTime == 0
}

// Averages is a faster [Posterior.Means] for groups of sites that are all spaced alike: it writes each
// group's average. A group has a site at each offset from its first, and ends before the next begins.
// The offsets ascend from 0, and must be the same in every call.
func (p Posterior) Averages(block int, firsts, offsets []int64, values, out []float64) error {
	return p.reader.(*hmm.Posterior).Averages(block, firsts, offsets, p.ofStates(values), out)
}

// ofStates extends the intervals' values to the states that are none.
func (c *cursor) ofStates(values []float64) []float64 {
	if c.values == nil {
		c.values = slices.Clone(values)
		for _, within := range c.decoder.artefacts {
			c.values = append(c.values, floats.Dot(within, values))
		}
	}
	return c.values
}

// live numbers sites as the chain does, which has none of a dead time. Such a site takes the place of the difference before it.
func (c *cursor) live(block int, sites []int64) []int64 {
	if c.blocks[block].DeadTime == 0 {
		return sites
	}
	if block != c.block {
		c.block, c.dead, c.skipped = block, deadStretches(&c.blocks[block]), 0
	}
	c.sites = c.sites[:0]
	for _, site := range sites {
		for ; len(c.dead) > 0 && c.dead[0].end <= site; c.dead = c.dead[1:] {
			c.skipped += c.dead[0].end - c.dead[0].first
		}
		if len(c.dead) > 0 {
			site = min(site, c.dead[0].first-1)
		}
		c.sites = append(c.sites, site-c.skipped)
	}
	return c.sites
}

func deadStretches(block *align.Block) (stretches []deadStretch) {
	var called, dead int64
	for symbol, n := range block.Runs() {
		skipped := min(n, dead)
		dead -= skipped
		if symbol == align.Missing {
			continue
		}
		called += n
		if skipped > 0 {
			stretches[len(stretches)-1].end += skipped
		} else if symbol.Differs() {
			stretches, dead = append(stretches, deadStretch{called, called}), block.DeadTime
		}
	}
	return stretches
}

// Close lets the decoder use the memory again.
func (p Posterior) Close() { p.reader.Close() }
