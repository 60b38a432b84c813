package fit

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/likelihood"
)

const (
	// Samples are measured in gaps, which is what an evaluation costs.
	smallSampleGaps = 16_000
	largeSampleGaps = 64_000
	// The large sample is also at least one part in so many of the data.
	largeSampleParts = 64
	// sampleStates is a grid whose error is far below a sample's noise.
	sampleStates = 16
	// mostGroups limits the gradients of a score; neighbouring blocks share one.
	mostGroups = 512
	// Thinning keeps at least one block in so many, and a rough search of the nuisances one in mostRoughThinning.
	mostThinning, mostRoughThinning = 5, 4
	// A pair's enoughBlocks show the nuisances, and the curvature that a search of them needs.
	enoughBlocks = 50
)

// pairwise is the term of the coalescent HMM, summed over pairs of haplotypes.
type pairwise struct {
	problem *problem
	blocks  []align.Block
	// opened keeps each component until close, since preparing data costs as much as scoring them.
	opened map[componentKey]component
	// beside holds the evaluators of the terms that follow this one, to be closed with it.
	beside []likelihood.Evaluator
}

type componentKey struct {
	scope scope
	grid  likelihood.Options
}

func (t *pairwise) onData(scope scope, grid likelihood.Options) (component, error) {
	switch scope {
	case smallSample, largeSample:
		return t.onSample(scope, grid)
	case someBlocks:
		return t.oneIn(min(len(t.blocks)/len(t.problem.data.Tracks)/enoughBlocks, mostRoughThinning), scope, grid)
	case byRegion:
		return t.onRegions(grid)
	case forCurvature:
		return t.thinned(grid)
	}
	return t.open(allData, grid, func() []align.Block { return t.blocks })
}

func (t *pairwise) onSample(scope scope, grid likelihood.Options) (component, error) {
	parameters := len(t.problem.space.free)
	gaps := smallSampleGaps
	if scope == largeSample {
		gaps = max(largeSampleGaps, countGaps(t.blocks)/largeSampleParts)
	}
	if grid.Grid != likelihood.GridPaper {
		grid.States = min(grid.States, max(sampleStates, parameters))
	}
	return t.open(scope, grid, func() []align.Block {
		return sample(t.blocks, gaps, max(leastPieces, piecesPerParameter*parameters))
	})
}

func (t *pairwise) onRegions(grid likelihood.Options) (component, error) {
	regions := t.problem.regions()
	scope := byRegion
	if len(regions.layout.Blocks) == len(t.blocks) { // none was cut, so the search's evaluator serves
		scope = allData
	}
	c, err := t.open(scope, grid, func() []align.Block { return regions.layout.Blocks })
	return component{evaluator: c.evaluator, groups: regions.blocks, share: 1}, err
}

// thinned keeps evenly spaced blocks of large data. Their gradient, scaled up,
// is off by nearly a constant, which leaves the curvature as it is.
func (t *pairwise) thinned(grid likelihood.Options) (component, error) {
	if t.thinning() == 1 {
		return t.onRegions(grid)
	}
	return t.oneIn(t.thinning(), forCurvature, grid)
}

// thinning is the number of blocks for which each of those stands.
func (t *pairwise) thinning() int {
	limits := t.problem.thresholds
	// Fewer blocks than there may be regions cannot stand for the rest.
	return max(min(2*countGaps(t.blocks)/limits.thinningGaps.count(), len(t.blocks)/limits.mostRegions.count(), mostThinning), 1)
}

// oneIn keeps one block in every so many.
func (t *pairwise) oneIn(every int, scope scope, grid likelihood.Options) (component, error) {
	if every < 2 {
		return t.onData(allData, grid)
	}
	return t.open(scope, grid, func() (kept []align.Block) {
		for i := 0; i < len(t.blocks); i += every {
			kept = append(kept, t.blocks[i])
		}
		return kept
	})
}

func (t *pairwise) open(scope scope, grid likelihood.Options, choose func() []align.Block) (component, error) {
	key := componentKey{scope, grid}
	if known, ok := t.opened[key]; ok {
		return known, nil
	}
	blocks := choose()
	evaluator, err := t.problem.opts.Backend.Evaluator(blocks, grid)
	if err != nil {
		return component{}, err
	}
	share := float64(countGaps(blocks)) / float64(countGaps(t.blocks))
	t.opened[key] = component{evaluator: evaluator, groups: mixedGroups(blocks), share: share}
	return t.opened[key], nil
}

func (t *pairwise) close() {
	for _, c := range t.opened {
		Release(c.evaluator)
	}
	for _, evaluator := range t.beside {
		Release(evaluator)
	}
	clear(t.opened)
	t.beside = nil
}

// mixedGroups gives each group an equal part of every kind of pair. Kinds pull
// in different directions, and that must not pass for curvature.
func mixedGroups(blocks []align.Block) grouping {
	groups := grouping{of: make([]int, len(blocks))}
	total := map[[2]int]int{}
	for i := range blocks {
		total[blocks[i].Populations]++
		groups.count = min(max(groups.count, total[blocks[i].Populations]), mostGroups)
	}
	seen := map[[2]int]int{}
	for i := range blocks {
		kind := blocks[i].Populations
		groups.of[i] = seen[kind] * groups.count / total[kind]
		seen[kind]++
	}
	return groups
}
