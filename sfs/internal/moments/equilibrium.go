package moments

// equilibrium solves the equations of the endless last epoch. Only migration keeps the number of lineages,
// so the levels are solved in turn, each as a small dense system.
type equilibrium struct {
	*space
	amounts rates
	// factors holds the LU factors of each level, with the signs of the off-diagonal entries reversed.
	factors [][]float64
}

func newEquilibrium(s *space, amounts rates) *equilibrium {
	e := &equilibrium{s, amounts, make([][]float64, len(s.levels)-1)}
	for level := 2; level < len(e.factors); level++ {
		e.factors[level] = e.factorize(s.levels[level], s.levels[level+1])
	}
	return e
}

// factorize eliminates without subtracting, as Grassmann, Taksar and Heyman do,
// and so stays accurate however far migration outweighs the other rates.
func (e *equilibrium) factorize(first, end int) []float64 {
	n := end - first
	matrix, exits := make([]float64, n*n), make([]float64, n)
	for i := range n {
		for _, m := range e.movesFrom(first + i) {
			if j := int(m.to) - first; j >= 0 {
				matrix[i*n+j] += m.ways * e.amounts[m.kind]
			} else {
				exits[i] += m.ways * e.amounts[m.kind]
			}
		}
	}
	for k := range n {
		onward, pivot := matrix[k*n+k+1:(k+1)*n], exits[k]
		for _, amount := range onward {
			pivot += amount
		}
		matrix[k*n+k] = pivot
		for i := k + 1; i < n; i++ {
			if matrix[i*n+k] == 0 {
				continue
			}
			share := matrix[i*n+k] / pivot
			matrix[i*n+k] = share
			exits[i] += share * exits[k]
			for j, amount := range onward {
				matrix[i*n+k+1+j] += share * amount
			}
		}
	}
	return matrix
}

// solve replaces the sources in v with the vector for which G v + sources = 0. It keeps the constants.
func (e *equilibrium) solve(v []float64) {
	for level := 2; level < len(e.factors); level++ {
		first, matrix := e.levels[level], e.factors[level]
		own := v[first:e.levels[level+1]]
		n := len(own)
		for i := range n {
			for _, m := range e.movesFrom(first + i) {
				if int(m.to) < first {
					own[i] += m.ways * e.amounts[m.kind] * v[m.to]
				}
			}
			for k := range i {
				own[i] += matrix[i*n+k] * own[k]
			}
		}
		for i := n - 1; i >= 0; i-- {
			for j := i + 1; j < n; j++ {
				own[i] += matrix[i*n+j] * own[j]
			}
			own[i] /= matrix[i*n+i]
		}
	}
}

// slopes fills a block of zeros with the slopes of the equilibrium in each kind's amount. Lane 0 is the kind first.
func (e *equilibrium) slopes(b block, excess []float64, first int) {
	b.addFlows(e.space, excess, first, 1)
	column := make([]float64, len(b))
	for lane := range min(lanes, kinds-first) {
		for x := range b {
			column[x] = b[x][lane]
		}
		e.solve(column)
		for x := range b {
			b[x][lane] = column[x]
		}
	}
}
