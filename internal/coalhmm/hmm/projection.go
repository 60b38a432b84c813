package hmm

import "slices"

// projection turns adjoints into slopes. A chain's slope is the dot product of its adjoint and a tangent.
// A kernel takes those of several chains and all tangents at once, as a sum of outer products.
type projection struct {
	layout[float64]
	// tangents has a column for each, and a row for each number of an adjoint.
	tangents []float64
	// items lists as many rows as there are hidden states.
	items []uint32
}

func newProjection(kernel *Kernel, states, columns int) *projection {
	p := &projection{layout: plan(kernel.double, columns)}
	for row := range states {
		p.items = append(p.items, uint32(row*p.rowBytes()))
	}
	return p
}

// set puts a tangent in a column, in the order of adjointRows.
func (p *projection) set(column int, t tangent) {
	parts := [][]float64{t.start, t.end, t.logValues[0], t.logValues[1]}
	for _, matrix := range t.matrices {
		if matrix != nil {
			parts = append(parts, matrix.RawMatrix().Data)
		}
	}
	numbers := slices.Concat(parts...)
	if p.tangents == nil {
		p.tangents = aligned[float64](len(numbers) * p.width)
	}
	for row, value := range numbers {
		p.tangents[row*p.width+column] = value
	}
}

// adjointRows visits the derivatives of the chains' log-likelihoods with respect to the tables,
// after a backward pass. Each visit is to a row of each chain, and those lie a stride apart.
func (b *backwardPass[T]) adjointRows(of shape, visit func(rows []T, stride int)) {
	width := b.tables.width
	visit(b.states, width)
	visit(b.endSlopes, width)
	visit(b.tallies, 2*width)
	if of.masked {
		visit(b.tallies[width:], 2*width)
	}
	for id := range identity {
		for i := 0; i < b.rows && of.uses(id); i++ {
			visit(b.matrixSlopes[id][i*width:], width*width)
		}
	}
}

// project gives a row for each chain, with its adjoint's product with each tangent. It is valid until the next call.
func (b *backwardPass[T]) project(p *Program, onto *projection) []float64 {
	// A row of the kernel's tape holds one number of as many chains as fit.
	k, width := &b.projecting, onto.width
	b.projected = zeros(b.projected, (p.Chains()+width)*width)
	k.job, k.items, k.rowBytes, k.tape = outer, onto.items, onto.rowBytes(), zeros(k.tape, b.rows*width)
	for first := 0; first < p.Chains(); first += width {
		k.rows, k.scaled, k.products = min(width, p.Chains()-first), onto.tangents, b.projected[first*width:]
		b.adjointRows(p.shape, func(rows []T, stride int) {
			for chain := range k.rows {
				column := k.tape[chain:]
				for i, value := range rows[(first+chain)*stride:][:b.rows] {
					column[i*width] = float64(value)
				}
			}
			onto.run(k)
			k.scaled = k.scaled[b.rows*width:]
		})
	}
	k.scaled = nil
	return b.projected
}
