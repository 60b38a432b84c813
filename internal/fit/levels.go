package fit

import (
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search/auto"
)

// Samples are measured in gaps, which is what an evaluation costs.
const (
	smallSampleGaps = 16_000
	largeSampleGaps = 64_000
	// The large sample is also at least this share of the data.
	largeSampleShare = 32
	// sampleStates is a grid whose error is far below a sample's noise.
	sampleStates = 16
)

// level is some or all of the data, ready to score.
type level struct {
	evaluator likelihood.Evaluator
	// sampled is set if its scores are not those of the fit's data and grid.
	sampled bool
}

func (f *fitter) level(which auto.Level) (level, error) {
	if known, ok := f.levels[which]; ok {
		return known, nil
	}
	blocks, options := f.blocks, f.Settings.Options
	if which != auto.AllData {
		gaps := smallSampleGaps
		if which == auto.LargeSample {
			gaps = max(largeSampleGaps, countGaps(blocks)/largeSampleShare)
		}
		if pieces := sample(blocks, gaps); pieces != nil {
			blocks = pieces
		}
		if options.Grid == likelihood.GridAuto && (options.States == 0 || options.States > sampleStates) {
			options.States = sampleStates
		}
	}
	evaluator, err := f.Backend(blocks, options)
	if err != nil {
		return level{}, err
	}
	f.levels[which] = level{evaluator, which != auto.AllData}
	return f.levels[which], nil
}
