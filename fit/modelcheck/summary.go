package modelcheck

import (
	"iter"
	"math"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// summarise gives, for a sample or a replica of it, what the scale's classes cannot show: for spacings the share
// of sites in the longest, and for windows the variation among whole regions. It serves only to name a cause.
func (s *scale) summarise(data *align.Dataset, in sample) float64 {
	if s.statistic == Spacing {
		return barrenShare(s.blocks(data), s.from[len(s.from)-1]-s.deadTime)
	}
	return regionalSpread(s.blocks(data), in.regions)
}

// blocks are those of the pairs of one kind.
func (k kind) blocks(data *align.Dataset) iter.Seq[*align.Block] {
	return func(yield func(*align.Block) bool) {
		for i := range data.Tracks {
			track := &data.Tracks[i]
			for j := range track.Blocks {
				if kindOf(track) == k && !yield(&track.Blocks[j]) {
					return
				}
			}
		}
	}
}

// barrenShare is the share of live sites that lie in runs of at least so many without a difference.
func barrenShare(blocks iter.Seq[*align.Block], least int64) float64 {
	var barren, called int64
	for block := range blocks {
		run := int64(0)
		for gap, last := range block.LiveGaps() {
			called += gap.Same
			if run += gap.Same; gap.Missing > 0 {
				continue
			}
			if !last {
				called++
			}
			if run >= least {
				barren += run
			}
			run = 0
		}
	}
	return float64(barren) / float64(max(called, 1))
}

// liveCounts tallies the called sites that lie in no dead time.
func liveCounts(block *align.Block) (counts align.Counts) {
	for gap, last := range block.LiveGaps() {
		counts.Same += gap.Same
		if gap.Missing == 0 && !last {
			counts.Different++
		}
	}
	return counts
}

// regionalSpread is the coefficient of variation of the divergence among regions, which weigh by their called sites.
func regionalSpread(blocks iter.Seq[*align.Block], regions int) float64 {
	byRegion := make([]align.Counts, regions)
	var total align.Counts
	for block := range blocks {
		number, counts := regionOf(block), liveCounts(block)
		byRegion[number] = byRegion[number].Plus(counts)
		total = total.Plus(counts)
	}
	if total.Different == 0 {
		return 0
	}
	var squares, weights float64
	for _, counts := range byRegion {
		expected := float64(counts.Called()) * total.Divergence()
		deviation := float64(counts.Different) - expected
		squares += deviation * deviation
		weights += expected * expected
	}
	return math.Sqrt(squares / weights)
}

// newSummary takes the value of the real data, and then those of the replicas.
func newSummary(values []float64) *Summary {
	return &Summary{Observed: values[0], Simulated: numeric.Sum(values[1:]) / float64(len(values)-1)}
}
