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
)

// Evaluator scores histories on the data and time grid that it was made with.
type Evaluator interface {
	// Evaluate returns a result for each history, in order.
	Evaluate(context.Context, []demography.Demography) ([]Result, error)
}

// Result is the score of one history.
type Result struct {
	// PerBlock holds each block's log-likelihood, if the history is feasible.
	PerBlock []float64
	// Feasible is false if some pair may never find a common ancestor.
	Feasible bool
}

// Total is the log-likelihood of all the data. It adds the blocks in order, so
// that its bits do not depend on who scored them.
func (r Result) Total() (total float64) {
	for _, value := range r.PerBlock {
		total += value
	}
	return total
}
