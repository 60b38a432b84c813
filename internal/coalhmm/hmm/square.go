package hmm

import "gonum.org/v1/gonum/mat"

// squareProducts holds the memory in which a kernel multiplies two square matrices, as a sum of outer products.
var squareProducts pool[pass[float64]]

// times is a b. For matrices this small it is many times as fast as gonum's.
func (k *Kernel) times(a, b *mat.Dense) *mat.Dense { return k.multiply(a, false, b) }

// transposeTimes is a' b.
func (k *Kernel) transposeTimes(a, b *mat.Dense) *mat.Dense { return k.multiply(a, true, b) }

// sandwich is left' diag(diagonal) right.
func (k *Kernel) sandwich(left *mat.Dense, diagonal []float64, right *mat.Dense) *mat.Dense {
	return k.transposeTimes(left, scaleRows(diagonal, right))
}

// power raises a matrix to a power above 0.
func (k *Kernel) power(m *mat.Dense, exponent int) *mat.Dense {
	if exponent == 1 {
		return m
	}
	root := k.power(m, exponent/2)
	if exponent%2 == 0 {
		return k.times(root, root)
	}
	return k.times(k.times(root, root), m)
}

func (k *Kernel) multiply(a *mat.Dense, transposed bool, b *mat.Dense) *mat.Dense {
	n := a.RawMatrix().Rows
	l, p := plan(k.double, n), squareProducts.get()
	defer squareProducts.put(p)
	p.job, p.rows, p.rowBytes, p.items = outer, n, l.rowBytes(), p.items[:0]
	// What is left in the padding reaches only the padding of the products.
	p.tape = resize(p.tape, n*l.width)
	p.scaled = resize(p.scaled, n*l.width)
	p.products = zeros(p.products, l.width*l.width)
	for i := range n {
		p.items = append(p.items, uint32(i*p.rowBytes))
		copy(p.row(p.scaled, i), b.RawRowView(i))
		if transposed {
			copy(p.row(p.tape, i), a.RawRowView(i))
			continue
		}
		for j, entry := range a.RawRowView(i) {
			p.tape[j*l.width+i] = entry
		}
	}
	l.run(p)
	result := mat.NewDense(n, n, nil)
	for i := range n {
		copy(result.RawRowView(i), p.row(p.products, i))
	}
	return result
}
