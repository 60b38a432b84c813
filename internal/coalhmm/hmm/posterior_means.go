package hmm

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Means is [Posterior.At] for the mean of a value that each state has: it writes one number for each site.
// The values must be the same in every call.
func (p *Posterior) Means(chain int, sites []int64, values, out []float64) error {
	p.hold(chain)
	k, fast := p.sweeper.(*kernelSweeper)
	if !fast {
		return meansOf(p.At, &p.rows, chain, sites, values, out)
	}
	if len(p.weighing) == 0 {
		p.weighing = aligned[float64](len(k.toStates))
		k.store(p.weighing, 0, k.form.kernel.sandwich(k.called.vectors, values, k.called.vectors))
	}
	return p.visit(chain-p.first, sites, func(count int) error {
		means := out[:count]
		out = out[count:]
		return p.weigh(k, means)
	})
}

// weigh stays in the eigenbasis, which is orthonormal. That saves one of the four products with a matrix.
func (p *Posterior) weigh(k *kernelSweeper, means []float64) error {
	n, count := p.decoder.States(), len(means)
	k.approach(&p.trail, right, p.points[right][:count])
	k.approach(&p.trail, left, p.points[left][:count])
	k.transform(&p.trail, p.weighing, count)
	weighed, before, after := p.scratch[left], p.scratch[left][MaxChains*k.width:], p.scratch[right][MaxChains*k.width:]
	for i := range means {
		row := i * k.width
		total := floats.Dot(before[row:][:n], after[row:][:n])
		if !(total > 0) || notFinite(total) {
			return errTooSmall
		}
		means[i] = floats.Dot(weighed[row:][:n], after[row:][:n]) / total
	}
	return nil
}

// Means is [Posterior.Means].
func (p *MixturePosterior) Means(chain int, sites []int64, values, out []float64) error {
	return meansOf(p.At, &p.mixed, chain, sites, values, out)
}

// meansOf takes them from whole posteriors, which it keeps in rows.
func meansOf(at func(int, []int64, []float64) error, rows *[]float64, chain int, sites []int64, values, out []float64) error {
	*rows = slices.Grow((*rows)[:0], len(sites)*len(values))[:len(sites)*len(values)]
	if err := at(chain, sites, *rows); err != nil {
		return err
	}
	for i := range sites {
		out[i] = floats.Dot((*rows)[i*len(values):][:len(values)], values)
	}
	return nil
}
