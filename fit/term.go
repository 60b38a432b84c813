package fit

import "github.com/coalswarm/coalswarm/likelihood"

// term is one part of the composite log-likelihood. Terms need not be
// independent: their scores are added within each region, of the data and of each
// replica, so the sandwich and the correction allow for what they share.
type term interface {
	// onData scores some of the data. A term that is cheap may score all of them in every scope.
	onData(scope scope, grid likelihood.Options) (component, error)
}

// scope says how much of the data to score, and for what.
type scope int

const (
	// The search has three, whose groups need only be alike and nearly independent.
	smallSample scope = iota
	largeSample
	allData
	// someBlocks is enough whole blocks to find the nuisances roughly.
	someBlocks
	// byRegion is all the data, with the problem's regions as the groups.
	byRegion
	// forCurvature is enough of the data to measure the curvature on.
	forCurvature
)

// component is one term, ready to score.
type component struct {
	evaluator likelihood.Evaluator
	groups    grouping
	// share is the part of the term's data that it holds.
	share float64
}

// grouping says which rows of an evaluator's results are added together.
type grouping struct {
	// of holds the group of each row.
	of    []int
	count int
}
