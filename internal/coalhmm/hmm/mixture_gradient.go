package hmm

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// MixtureDirection is a mixture after a small step in one parameter. All its classes take the same step.
type MixtureDirection struct {
	Classes []Direction
	Switching
}

// MixtureGradient is [Gradient] for a mixture. It is safe for concurrent use.
type MixtureGradient struct {
	mixture    *Mixture
	directions []MixtureDirection
	classes    []*Gradient
	// switching holds, for each direction, the slopes of log First and then of Next.
	switching [][]float64
}

// Gradient prepares to differentiate m.
func (m *Mixture) Gradient(directions []MixtureDirection) *MixtureGradient {
	g := &MixtureGradient{mixture: m, directions: directions}
	for k, class := range m.classes {
		own := make([]Direction, len(directions))
		for i, d := range directions {
			own[i] = d.Classes[k]
		}
		g.classes = append(g.classes, class.Gradient(own))
	}
	for _, d := range directions {
		slopes := slices.Concat(d.First, d.Next)
		floats.Sub(slopes, slices.Concat(m.First, m.Next))
		floats.Div(slopes[:len(m.First)], m.First)
		floats.Scale(1/d.Classes[0].Step, slopes)
		g.switching = append(g.switching, slopes)
	}
	return g
}

// Class is the gradient of one class by itself.
func (g *MixtureGradient) Class(k int) *Gradient { return g.classes[k] }

// Slopes is [Gradient.Slopes] for a mixture.
func (g *MixtureGradient) Slopes(p *Windowed, out, slopes []float64) error {
	out, slopes = out[:p.Chains()], slopes[:p.Chains()*len(g.directions)]
	x, err := g.mixture.begin(p)
	if err != nil {
		return err
	}
	defer x.release()
	if err := x.forward(out, true); err != nil || g.byBackwardPass(x, slopes) {
		return err
	}
	return g.classes[0].difference(out, slopes, func(direction int, moved []float64) (err error) {
		classes := make([]*Model, len(g.classes))
		for k := range classes {
			if classes[k], err = g.classes[k].neighbours[direction](); err != nil {
				return err
			}
		}
		return NewMixture(classes, g.directions[direction].Switching).LogLikelihoods(p, moved)
	})
}

func (g *MixtureGradient) byBackwardPass(x *mixturePass, slopes []float64) (ok bool) {
	p, tables := &x.program.Program, make([]*backwardTables, len(g.classes))
	transposed := make([][]float64, len(tables))
	for k, class := range g.classes {
		if tables[k] = class.tables[p.shape](); tables[k] == nil {
			return false
		}
		transposed[k] = tables[k].transposed
	}
	x.retrace(transposed, nil)
	clear(slopes)
	for k := range tables {
		b := &x.backward[k]
		for chain := range p.Chains() {
			// The class starts from First[k] times its own stationary distribution.
			start := b.wideRow(b.states, chain)[:x.states]
			floats.Scale(x.First[k], start)
			for i, root := range b.basis.form.rootPi {
				x.switchingSlopes(chain)[k] += root * root * start[i]
			}
		}
		b.addSlopes(p, tables[k].tangents, slopes)
	}
	for chain, called := range p.called {
		for i := 0; i < len(g.switching) && called > 0; i++ {
			slopes[chain*len(g.switching)+i] += floats.Dot(g.switching[i], x.switchingSlopes(chain))
		}
	}
	return !slices.ContainsFunc(slopes, notFinite)
}

// mixtureAdjoint is the memory of a mixture's way back.
type mixtureAdjoint struct {
	backward []backwardPass
	// ahead has a sheet for each class: the slopes for its start in the next round. Behind is one for its end in this.
	ahead, behind []float64
	tape          []float64
	// switching has a row for each chain, in the order of MixtureGradient.switching.
	switching []float64
}

func (x *mixturePass) switchingSlopes(chain int) []float64 {
	size := len(x.First) + len(x.Next)
	return x.switching[chain*size:][:size]
}

// windowVisitor is shown a class's probabilities at the start of a window, its backward state at
// the end, and the posterior probability of the class there.
type windowVisitor func(chain, round, class int, start, end []float64, posterior float64)

// retrace goes back round by round. Each class takes the round forward again, which keeps the
// tape in the cache. With a visitor, it finds no slopes for the matrices.
func (x *mixturePass) retrace(transposed [][]float64, visit windowVisitor) {
	p, classes := x.program, len(x.bases)
	x.backward = slices.Grow(x.backward[:0], classes)[:classes]
	x.ahead, x.behind = resize(x.ahead, classes*x.sheetSize()), resize(x.behind, x.sheetSize())
	x.switching = zeros(x.switching, p.Chains()*(len(x.First)+len(x.Next)))
	for k, e := range x.bases {
		x.backward[k].begin(e, transposed[k], &p.Program)
		x.backward[k].scaled, x.backward[k].statesOnly = x.backward[0].scaled, visit != nil
	}
	for round := len(p.rounds) - 1; round >= 0; round-- {
		x.tape = resize(x.tape, len(p.rounds[round].ops)*x.width)
		for k := range x.backward {
			copy(x.sheet(x.ahead, k), x.backward[k].states)
		}
		for k, e := range x.bases {
			f, b := x.passes[k], &x.backward[k]
			copy(f.states, x.sheet(x.starts, round*classes+k))
			clear(f.exponents)
			f.ops = p.rounds[round].ops
			spans := e.record(f, p.rounds[round].steps, e.spanSteps(), x.tape)
			x.mix(x.behind, x.ahead, x.Next[k*classes:], 1)
			for chain := range p.Chains() {
				if round < p.windows(chain) {
					x.turn(k, chain, round, visit)
				}
			}
			b.wholeTape = x.tape
			b.retrace(spans)
		}
	}
}

// turn starts a class's backward state at the end of a window.
func (x *mixturePass) turn(class, chain, round int, visit windowVisitor) {
	p, classes := x.program, len(x.bases)
	final := x.bases[class].finalState(&p.rounds[round], x.passes[class], chain)
	factor := x.scaleOf(class, chain, round).over(x.tops[round*p.Chains()+chain])
	behind, end := x.row(x.behind, 0, chain), x.row(x.backward[class].states, 0, chain)
	if round+1 == p.windows(chain) {
		floats.AddConst(1/x.totals[chain], behind)
	}
	floats.ScaleTo(end, factor, behind)
	if visit != nil {
		visit(chain, round, class, x.row(x.starts, round*classes+class, chain), behind, floats.Dot(final, end))
		return
	}
	slopes := x.switchingSlopes(chain)[(1+class)*classes:][:classes]
	for to := range slopes {
		slopes[to] += factor * floats.Dot(final, x.row(x.ahead, to, chain))
	}
}
