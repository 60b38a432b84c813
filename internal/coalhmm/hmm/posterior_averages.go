package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// unreachable is further than any move goes.
const unreachable = maxPower + 1

// leastUndonePower is the least that a matrix may take back. What the table of powers leaves out is still negligible then.
const leastUndonePower = 0x1p-40

// averager is the memory of [Posterior.Averages].
type averager struct {
	// Once prepared, matrix gives a group's average at its first site, if that site's move goes on for reach more.
	prepared bool
	matrix   []float64
	reach    int64

	// Of the groups in hand, these lie within one move, and those are split.
	whole, split [mostPoints]uint8
	sites        []int64
	means        []float64
}

// Averages is [Posterior.Means] for groups of sites that are all spaced alike: it writes each group's average.
// A group has a site at each offset from its first, and ends before the next begins. The offsets
// ascend from 0, and must be the same in every call.
func (p *Posterior) Averages(chain int, firsts, offsets []int64, values, out []float64) error {
	p.hold(chain)
	return p.visit(chain-p.first, firsts, func(points []point) error {
		count := len(points)
		err := p.average(points, firsts[:count], offsets, values, out[:count])
		firsts, out = firsts[count:], out[count:]
		return err
	})
}

// average takes one product for a group within a move, and one for each site of any other.
func (p *Posterior) average(points []point, firsts, offsets []int64, values, out []float64) error {
	a, reach, firstPoint := &p.averager, int64(unreachable), points[0]
	k, fast := p.sweeper.(*kernelSweeper)
	if fast {
		if !a.prepared {
			a.prepare(k, offsets, values)
		}
		reach = a.reach
	}
	whole, split := a.sort(points, reach)
	a.means = resize(a.means, len(points)*len(offsets))

	if len(whole) > 0 {
		if err := p.weigh(k, a.matrix, points[:len(whole)], a.means); err != nil {
			return err
		}
		for i, group := range whole {
			out[group] = a.means[i]
		}
	}
	if len(split) == 0 {
		return nil
	}

	sites := slices.Grow(a.sites[:0], len(split)*len(offsets))
	for _, group := range split {
		for _, offset := range offsets {
			sites = append(sites, firsts[group]+offset)
		}
	}
	a.sites = sites
	p.locator.returnTo(firstPoint)
	err := p.readMeans(p.lane, sites, values, a.means)
	share := 1 / float64(len(offsets))
	for i, group := range split {
		sum := 0.0
		for _, mean := range a.means[i*len(offsets):][:len(offsets)] {
			sum += mean
		}
		out[group] = sum * share
	}
	return err
}

// sort lists the groups of each kind, and moves the points of the whole ones to the front.
// No processor can predict the kind, so each group goes on both lists and stays on one.
func (a *averager) sort(points []point, reach int64) (whole, split []uint8) {
	wholes := 0
	for group := range points {
		isSplit := below(int64(points[group].sites[right]), reach)
		a.whole[wholes], a.split[group-wholes] = uint8(group), uint8(group)
		points[wholes] = points[group]
		wholes += 1 - isSplit
	}
	return a.whole[:wholes], a.split[:len(points)-wholes]
}

// prepare folds the offsets into the weighing. Further along a move, the left state has gained
// a power and the right one has lost it, which scales the matrix's rows and columns.
func (a *averager) prepare(k *kernelSweeper, offsets []int64, values []float64) {
	n, last := len(values), offsets[len(offsets)-1]
	a.prepared, a.reach = true, unreachable
	if last >= unreachable || slices.ContainsFunc(k.power(last), func(power float64) bool { return math.Abs(power) < leastUndonePower }) {
		return
	}
	scales := mat.NewDense(n, n, nil)
	for _, offset := range offsets {
		power := k.power(offset)
		scales.Apply(func(i, j int, sum float64) float64 { return sum + power[i]/power[j]/float64(len(offsets)) }, scales)
	}
	scales.MulElem(scales, k.weighing(values))
	a.matrix, a.reach = k.stored(scales), last
}

// power is what so many identical sites multiply a state by.
func (k *kernelSweeper) power(sites int64) []float64 {
	var p pass[float64]
	k.lend(&p, nil)
	power := slices.Repeat([]float64{1}, p.rows)
	p.scaleByPower(power, newMove(identity, sites).digit)
	return power
}
