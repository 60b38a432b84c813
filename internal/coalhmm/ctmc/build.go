// Package ctmc turns a demography into the matrices of a coalescent HMM.
//
// The hidden state at a site is the time interval in which the two haplotypes
// coalesce there. The joint distribution of that interval at two adjacent
// sites comes from a continuous-time Markov chain over their ancestry, whose
// states are enumerated from the rules of coalescence, recombination and
// migration.
//
// For a triple, of one haplotype from each of three populations, the state is
// a topology and the intervals of its two coalescences.
package ctmc

import (
	"errors"
	"math"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// ErrNoAncestor means that the pair may never find a common ancestor.
var ErrNoAncestor = errors.New("the two haplotypes may never coalesce")

// leastProbability is the probability below which an interval is no state.
// It leaves room to multiply by a transition rate without underflow.
const leastProbability = 1e-270

// Grid cuts time into intervals. The last one never ends.
type Grid struct {
	// Starts holds the recent end of each interval, in order. The pair must
	// be unable to coalesce before the first.
	Starts []float64
	// EmitAt, if set, is the one time at which each interval emits. Otherwise
	// its emission is the exact mean over the interval.
	EmitAt []float64
}

// HMM describes the hidden states, which are the intervals of a grid in which
// the pair can coalesce.
type HMM struct {
	// Starts is the recent end of each state's interval.
	Starts []float64
	// Joint is the symmetric, row-major distribution of the states at two
	// adjacent sites. Its row sums are the initial distribution.
	Joint []float64
	// PDifferent is the probability that a site differs, in each state. A triple's has a row for each way to differ.
	PDifferent []float64
}

// States is their number.
func (h HMM) States() int { return int(math.Sqrt(float64(len(h.Joint)))) }

// Build makes the HMM of two haplotypes from the given populations.
func Build(d demography.Demography, populations [2]int, grid Grid) (HMM, error) {
	n := len(grid.Starts)
	b := builder{
		both: newWalker(twoLoci, d, populations),
		one:  newWalker(oneLocus, d, populations),
		site: newWalker(mutatingLocus, d, populations),
		hmm:  HMM{Starts: grid.Starts, Joint: make([]float64, n*n), PDifferent: make([]float64, n)},
	}
	now, epoch := 0.0, 0
	// Interval -1 is the time before the first start.
	for interval := -1; interval < n; interval++ {
		end := math.Inf(1)
		if interval+1 < n {
			end = grid.Starts[interval+1]
		}
		for ; epoch+1 < len(d.Epochs) && d.End(epoch) <= end; epoch++ {
			b.walk(d.End(epoch) - now)
			b.enterEpoch(d, epoch+1)
			now = d.End(epoch)
		}
		b.walk(end - now)
		now = end
		if interval >= 0 {
			b.closeInterval(interval)
		}
	}
	if numeric.Sum(b.site.distribution) > 0 {
		return HMM{}, ErrNoAncestor
	}
	for i, time := range grid.EmitAt {
		b.hmm.PDifferent[i] = -0.75 * math.Expm1(-jukesCantorRate*time)
	}
	return b.hmm.withoutEmptyStates(), nil
}

// builder carries vectors, not matrices, through time.
type builder struct {
	both, one, site *walker
	// waiting[i] is the distribution of the right locus, jointly with the
	// left one having coalesced in interval i.
	waiting [][]float64
	hmm     HMM
}

func (b *builder) walk(time float64) {
	if time == 0 {
		return
	}
	b.site.walk(time)
	if math.IsInf(time, 1) {
		// Whatever is left coalesces in the last interval; site checks that.
		finish(b.both.distribution)
		for _, right := range b.waiting {
			finish(right)
		}
		return
	}
	b.both.walk(time)
	matrix := b.one.matrix(time)
	for _, right := range b.waiting {
		b.one.apply(matrix, right)
	}
}

func finish(distribution []float64) {
	total := numeric.Sum(distribution)
	clear(distribution)
	distribution[coalesced] = total
}

func (b *builder) enterEpoch(d demography.Demography, epoch int) {
	recent := b.one.space
	for _, w := range []*walker{b.both, b.one, b.site} {
		w.enterEpoch(d, epoch)
	}
	for i, right := range b.waiting {
		b.waiting[i] = recent.enter(&d.Epochs[epoch], b.one.space, right)
	}
}

// closeInterval records what coalesced since the last interval ended.
func (b *builder) closeInterval(j int) {
	n := len(b.hmm.Starts)
	b.hmm.Joint[j*n+j] = take(b.both.distribution, coalesced)
	for i, right := range b.waiting {
		mass := take(right, coalesced)
		b.hmm.Joint[i*n+j], b.hmm.Joint[j*n+i] = mass, mass
	}
	right := make([]float64, len(b.one.states))
	for i, s := range b.one.states {
		// In the other half it was the right locus that coalesced first.
		right[i] = take(b.both.distribution, b.both.index[s]) / 2
	}
	b.waiting = append(b.waiting, right)

	mutated := take(b.site.distribution, coalescedMutated)
	b.hmm.PDifferent[j] = 0.75 * mutated / (mutated + take(b.site.distribution, coalesced))
}

func (h HMM) withoutEmptyStates() HMM {
	n := len(h.Starts)
	kept := make([]int, 0, n)
	for i := range n {
		if numeric.Sum(h.Joint[i*n:][:n]) > leastProbability {
			kept = append(kept, i)
		}
	}
	if len(kept) == n {
		return h
	}
	var smaller HMM
	for _, i := range kept {
		smaller.Starts = append(smaller.Starts, h.Starts[i])
		smaller.PDifferent = append(smaller.PDifferent, h.PDifferent[i])
		for _, j := range kept {
			smaller.Joint = append(smaller.Joint, h.Joint[i*n+j])
		}
	}
	return smaller
}
