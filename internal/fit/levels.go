package fit

import (
	"cmp"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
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
	// mostTerms limits the slopes of a score; neighbouring blocks share one.
	mostTerms = 512
)

// level is some or all of the data, ready to score.
type level struct {
	evaluator likelihood.Evaluator
	terms     terms
	// share is the part of the data that it holds.
	share float64
}

func (f *fitter) newLevel(blocks []align.Block, options likelihood.Options) (level, error) {
	evaluator, err := f.Backend(blocks, options)
	return level{evaluator, mixedTerms(blocks), float64(countGaps(blocks)) / float64(countGaps(f.blocks))}, err
}

func (f *fitter) level(which auto.Level) (l level, err error) {
	if known, ok := f.levels[which]; ok {
		return known, nil
	}
	blocks, options := f.blocks, f.grid
	if which != auto.AllData {
		gaps := smallSampleGaps
		if which == auto.LargeSample {
			gaps = max(largeSampleGaps, countGaps(blocks)/largeSampleShare)
		}
		blocks = sample(blocks, gaps, max(leastPieces, piecesPerParameter*len(f.free)))
		if options.Grid == likelihood.GridAuto {
			options.States = min(options.States, max(sampleStates, len(f.free)))
		}
	}
	if l, err = f.newLevel(blocks, options); err == nil {
		f.levels[which] = l
	}
	return l, err
}

// objective is what a search of a level maximises.
func (f *fitter) objective(l level) search.Objective {
	return f.penalised(f.Remember(f.logLikelihood(l.evaluator, l.terms)), l.share)
}

// orderByContent keeps the tracks of each kind of pair together. Sums then have
// the same bits, and a search the same course, however populations are numbered.
func orderByContent(data *align.Dataset) *align.Dataset {
	ordered, differences := *data, map[[2]int]int64{}
	for i := range data.Tracks {
		differences[data.Tracks[i].Populations] += data.Tracks[i].Counts().Different
	}
	ordered.Tracks = slices.SortedStableFunc(slices.Values(data.Tracks), func(a, b align.Track) int {
		return cmp.Or(cmp.Compare(differences[a.Populations], differences[b.Populations]),
			slices.Compare(a.Populations[:], b.Populations[:]), cmp.Compare(a.Counts().Different, b.Counts().Different))
	})
	return &ordered
}

// mixedTerms gives each term an equal part of every kind of pair. Kinds pull
// in different directions, and that must not pass for curvature.
func mixedTerms(blocks []align.Block) terms {
	t := terms{of: make([]int, len(blocks))}
	total, seen := map[[2]int]int{}, map[[2]int]int{}
	for i := range blocks {
		total[blocks[i].Populations]++
		t.count = min(max(t.count, total[blocks[i].Populations]), mostTerms)
	}
	for i := range blocks {
		kind := blocks[i].Populations
		t.of[i] = seen[kind] * t.count / total[kind]
		seen[kind]++
	}
	return t
}
