package hmm

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Means is [Posterior.At] for the mean of a value that each state has: it writes one number for each site.
// The values must be the same in every call.
func (p *Posterior) Means(chain int, sites []int64, values, out []float64) error {
	p.hold(chain)
	return p.readMeans(chain-p.first, sites, values, out)
}

// readMeans is Means for a lane of the tapes.
func (p *Posterior) readMeans(lane int, sites []int64, values, out []float64) error {
	return p.visit(lane, sites, func(points []point) error {
		means := out[:len(points)]
		out = out[len(points):]
		if k, fast := p.sweeper.(*kernelSweeper); fast {
			if p.weighing == nil {
				p.weighing = k.stored(k.weighing(values))
			}
			return p.weigh(k, p.weighing, points, means)
		}
		p.rows = resize(p.rows, len(points)*len(values))
		err := p.sweeper.probabilities(&p.trail, points, p.rows)
		for i := range means {
			means[i] = floats.Dot(p.rows[i*len(values):][:len(values)], values)
		}
		return err
	})
}

// weighing is the diagonal matrix of the states' values, in the eigenbasis.
func (k *kernelSweeper) weighing(values []float64) *mat.Dense {
	return k.form.kernel.sandwich(k.called.vectors, values, k.called.vectors)
}

// weigh stays in the eigenbasis, which is orthonormal. There a mean is a bilinear form of
// the two states over their dot product, and takes one product with a matrix instead of two.
func (p *Posterior) weigh(k *kernelSweeper, matrix []float64, points []point, means []float64) error {
	sums := k.meet(&p.trail, weigh, matrix, points)
	for i := range sums {
		total := sums[i].overlap.total()
		if !usable(total) {
			return errTooSmall
		}
		means[i] = sums[i].result.total() / total
	}
	return nil
}
