// Package likelihood scores demographies on blocks of aligned genome, with a
// coalescent hidden Markov model for each pair of haplotypes.
//
// Most callers need only an [Evaluator]: [NewLocal] makes one that runs in this
// process, and package coordinator one that uses workers. Both are made of
// [Split], [Compile] and [Scorer], and give the same bits.
package likelihood

import (
	"context"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// Evaluator scores histories on the data and time grid that it was made with.
type Evaluator interface {
	// Evaluate returns a result for each history, in order.
	Evaluate(context.Context, []demography.Demography) ([]Result, error)
	// Differentiate also returns slopes, at about four times the cost however
	// many there are. The queries must have equal numbers of directions.
	Differentiate(context.Context, []Query) ([]Result, error)
}

// Result is the score of one history.
type Result struct {
	// PerBlock holds each block's log-likelihood, if the history is feasible.
	PerBlock []float64
	// Slopes holds a row for each block, with the derivative of its
	// log-likelihood in each direction of the query.
	Slopes []float64
	// Feasible is false if some pair may never find a common ancestor.
	Feasible bool
}

// NewResult returns a feasible result with room for its numbers.
func NewResult(blocks, directions int) Result {
	return Result{make([]float64, blocks), make([]float64, blocks*directions), true}
}

// Total is the log-likelihood of all the data. It has the bits of [Sums.All], wherever that is feasible.
func (r Result) Total() float64 {
	if sums, err := (Result{PerBlock: r.PerBlock, Feasible: true}).Sums(Groups{}); err == nil && sums.Feasible {
		return sums.All
	}
	return numeric.Sum(r.PerBlock)
}

// BlockSlopes is one block's row of Slopes.
func (r Result) BlockSlopes(block int) []float64 {
	directions := len(r.Slopes) / len(r.PerBlock)
	return r.Slopes[block*directions:][:directions]
}
