package sim

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

// AppendCalled appends the runs of a block's sites that are not missing.
func AppendCalled(runs []region.Interval, block *align.Block) []region.Interval {
	from, end := block.SiteRange()
	at := from
	if block.Counts().Missing > 0 {
		for gap := range block.Gaps() {
			at += gap.Same
			if gap.Missing == 0 {
				at++
				continue
			}
			if from < at {
				runs = append(runs, region.Interval{Start: from, End: at})
			}
			at += gap.Missing
			from = at
		}
	}
	if from < end {
		runs = append(runs, region.Interval{Start: from, End: end})
	}
	return runs
}

// Fill gives an empty block its sites, from its Start up to site end. Those
// outside the called runs are missing. The differences are in order; they may
// repeat, be masked, or lie outside the block.
func Fill(block *align.Block, end int64, called []region.Interval, differences []int64) {
	fill(block, end, called, differences, nil)
}

// fill is Fill with the pattern of each difference, if there are any.
func fill(block *align.Block, end int64, called []region.Interval, differences []int64, patterns []align.Pattern) {
	next, _ := block.SiteRange()
	i := 0
	for _, run := range called {
		block.Append(align.Missing, run.Start-next)
		for next = run.Start; i < len(differences) && differences[i] < run.End; i++ {
			site, symbol := differences[i], align.Different
			if site < next {
				continue
			}
			if len(patterns) > 0 {
				symbol = patterns[i].Symbol()
			}
			block.Append(align.Same, site-next)
			block.Append(symbol, 1)
			next = site + 1
		}
		block.Append(align.Same, run.End-next)
		next = run.End
	}
	block.Append(align.Missing, end-next)
}
