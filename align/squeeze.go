package align

import (
	"iter"
	"slices"
)

// Squeeze leaves short masked runs out of a chain, since each costs twice what a difference does, and spreads their
// length over the called sites. The zero value keeps every run.
type Squeeze struct {
	// Slack is the shortest run that always stays. It is also how far, in sites, the chain may
	// fall behind the true distance before a masked run makes that up.
	Slack int64 `json:"slack,omitempty"`
	// Stretch is the number of masked sites that every StretchUnit sites of the chain stand for besides themselves.
	Stretch int64 `json:"stretch,omitempty"`
}

// StretchUnit is the denominator of [Squeeze.Stretch].
const StretchUnit = 256

// Limits on a squeeze.
const (
	maxSlack   = 1 << 30
	maxStretch = 16 * StretchUnit
)

// Scale is the true distance that one site of the chain stands for.
func (s Squeeze) Scale() float64 { return 1 + float64(s.Stretch)/StretchUnit }

// ScoredGaps is [Block.LiveGaps] after the block's squeeze.
func (b *Block) ScoredGaps() iter.Seq2[Gap, bool] {
	if b.Slack == 0 {
		return b.LiveGaps()
	}
	return func(yield func(gap Gap, last bool) bool) {
		// Behind counts in parts of a site, of which there are StretchUnit.
		var same, behind int64
		slack := b.Slack * StretchUnit
		for gap, last := range b.LiveGaps() {
			same += gap.Same
			behind = max(behind-gap.Same*b.Stretch, -slack) + gap.Missing*StretchUnit
			if gap.Missing > 0 {
				if behind < slack && gap.Missing < b.Slack {
					continue
				}
				gap.Missing, behind = max(behind/(StretchUnit+b.Stretch), 1), 0
			}
			if !yield(Gap{same, gap.Missing, gap.Pattern}, last) {
				return
			}
			same = 0
		}
	}
}

// ScoredRuns is at least the number of masked runs that ScoredGaps yields.
func (b *Block) ScoredRuns() int {
	runs := b.gapCount - int(b.counts.Different)
	if b.Slack == 0 {
		return runs
	}
	return int(min(int64(runs), 2*b.counts.Missing/b.Slack))
}

// SqueezeFor suits some blocks. Its stretch is that of their median window, and so a chain is seldom much too long.
// Under a map it has none, since that would even out the map: short runs are then only joined.
// Saved is about the share of their steps that it spares.
func SqueezeFor(blocks []Block, slack int64) (s Squeeze, saved float64) {
	const enoughBlocks, slacksInWindow = 200, 8
	var some []Block
	for i := 0; i < len(blocks); i += 1 + len(blocks)/enoughBlocks {
		some = append(some, blocks[i])
	}
	s.Slack = min(max(slack, 1), maxSlack)
	if !slices.ContainsFunc(some, func(b Block) bool { return b.Dilation > 1 }) {
		s.Stretch = min(medianStretch(some, s.Slack, slacksInWindow*s.Slack), maxStretch)
	}
	exact := max(stepsOf(some, Squeeze{}), 1)
	return s, 1 - float64(stepsOf(some, s))/float64(exact)
}

// medianStretch counts the runs that are shorter than a slack, in windows of so many called sites.
func medianStretch(blocks []Block, slack, window int64) int64 {
	var stretches []int64
	var called, masked int64
	for i := range blocks {
		for gap := range blocks[i].Gaps() {
			called += gap.Same
			for ; called >= window; called -= window {
				stretches = append(stretches, (StretchUnit*masked+window/2)/window)
				masked = 0
			}
			if gap.Missing < slack {
				masked += gap.Missing
			}
		}
	}
	if stretches == nil {
		return StretchUnit * masked / max(called, 1)
	}
	slices.Sort(stretches)
	return stretches[len(stretches)/2]
}

// StepsPerRun is what a masked run costs the likelihood, where a difference costs one step.
const StepsPerRun = 2

func stepsOf(blocks []Block, s Squeeze) (steps int64) {
	for _, block := range blocks {
		block.Squeeze = s
		for gap := range block.ScoredGaps() {
			if gap.Missing > 0 {
				steps += StepsPerRun
			} else {
				steps++
			}
		}
	}
	return steps
}
