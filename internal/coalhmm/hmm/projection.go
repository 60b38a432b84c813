package hmm

// panelColumns is the most tangents that lie side by side. Those of a large model outgrow
// every cache, and a kernel that takes a few columns at a time must then read them in order.
const panelColumns = 32

// projection turns adjoints into slopes. A chain's slope is the dot product of its adjoint and a tangent.
// A kernel takes those of several chains and all tangents at once, as a sum of outer products.
type projection struct {
	layout[float64] // of one panel
	// A panel has a column for each of its tangents, and a row for each number of an adjoint.
	panels [][]float64
	// items lists as many rows as there are hidden states.
	items []uint32
}

func newProjection(kernel *Kernel, states, columns int) *projection {
	panels := max((columns+panelColumns-1)/panelColumns, 1)
	p := &projection{layout: plan(kernel.double, (columns+panels-1)/panels)}
	p.panels = make([][]float64, (columns+p.width-1)/p.width)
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
	panel, rows := &p.panels[column/p.width], 0
	for _, part := range parts {
		rows += len(part)
	}
	if *panel == nil {
		*panel = aligned[float64](rows * p.width)
	}
	numbers, place := *panel, column%p.width
	for _, part := range parts {
		for _, value := range part {
			numbers[place] = value
			place += p.width
		}
	}
}

// columns is the length of a row that project gives.
func (p *projection) columns() int { return len(p.panels) * p.width }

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
	for id := range b.tables.form.matrices() {
		for i := 0; i < b.rows && of.uses(id); i++ {
			visit(b.matrixSlopes[id][i*width:], width*width)
		}
	}
}

// project gives a row for each chain, with its adjoint's product with each tangent. It is valid until the next call.
func (b *backwardPass[T]) project(p *Program, onto *projection) []float64 {
	// A row of the kernel's tape holds one number of as many chains as fit.
	k, width := &b.projecting, onto.width
	b.projected = resize(b.projected, p.Chains()*onto.columns())
	k.job = outer
	k.items = onto.items
	k.rowBytes = onto.rowBytes()
	k.tape = zeros(k.tape, b.rows*width)
	for first := 0; first < p.Chains(); first += width {
		k.rows = min(width, p.Chains()-first)
		b.byPanel = zeros(b.byPanel, width*onto.columns())
		done := 0
		b.adjointRows(p.shape, func(rows []T, stride int) {
			for chain := range k.rows {
				column := k.tape[chain:]
				for i, value := range rows[(first+chain)*stride:][:b.rows] {
					column[i*width] = float64(value)
				}
			}
			for i, panel := range onto.panels {
				k.scaled, k.products = panel[done:], b.byPanel[i*width*width:]
				onto.run(k)
			}
			done += b.rows * width
		})
		for chain := range k.rows {
			row := b.projected[(first+chain)*onto.columns():]
			for i := range onto.panels {
				copy(row[i*width:][:width], b.byPanel[(i*width+chain)*width:])
			}
		}
	}
	k.scaled = nil
	return b.projected
}
