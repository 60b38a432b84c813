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
	if mixtureSlopes(g, g.double(p.shape), p, out, slopes) && !slices.ContainsFunc(slices.Concat(out, slopes), notFinite) {
		return nil
	}
	if err := g.mixture.LogLikelihoods(p, out); err != nil {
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

// double gives each class's tables.
func (g *MixtureGradient) double(s shape) (all []*backwardTables[float64]) {
	for _, class := range g.classes {
		all = append(all, class.double[s]())
	}
	return all
}

// mixtureSlopes does nothing, and reports false, if a class has no tables.
func mixtureSlopes[T number](g *MixtureGradient, classes []*backwardTables[T], p *Windowed, out, slopes []float64) (ok bool) {
	if slices.Contains(classes, nil) {
		return false
	}
	bases, transposed := make([]*tables[T], len(classes)), make([][]T, len(classes))
	for k, class := range classes {
		bases[k], transposed[k] = class.tables, class.transposed
	}
	x := beginMixture(g.mixture, bases, p)
	defer x.release()
	x.forward(out, true)
	x.retrace(transposed, nil)
	clear(slopes)
	for k, class := range classes {
		b := &x.backward[k]
		for chain := range p.Chains() {
			// The class starts from First[k] times its own stationary distribution.
			start := b.row(b.states, chain)
			for i, root := range class.form.rootPi {
				start[i] *= T(x.First[k])
				x.switchingSlopes(chain)[k] += root * root * float64(start[i])
			}
		}
		class.addSlopes(b, &p.Program, out, slopes)
	}
	for chain, called := range p.called {
		for i := 0; i < len(g.switching) && called > 0; i++ {
			slopes[chain*len(g.switching)+i] += floats.Dot(g.switching[i], x.switchingSlopes(chain))
		}
	}
	return true
}

// mixtureAdjoint is the memory of a mixture's way back.
type mixtureAdjoint[T number] struct {
	backward []backwardPass[T]
	// ahead has a sheet for each class: the slopes for its start in the next round.
	ahead []float64
	tape  []T
	// switching has a row for each chain, in the order of MixtureGradient.switching.
	switching []float64
}

func (x *mixturePass[T]) switchingSlopes(chain int) []float64 {
	size := len(x.First) + len(x.Next)
	return x.switching[chain*size:][:size]
}

// windowVisitor is shown a class's probabilities at the start of a window, its backward state at
// the end, and the posterior probability of the class there.
type windowVisitor[T number] func(chain, round, class int, start []T, end []float64, posterior float64)

// retrace goes back round by round. Each class takes the round forward again, which keeps the
// tape in the cache. With a visitor, it finds no slopes for the matrices.
func (x *mixturePass[T]) retrace(transposed [][]T, visit windowVisitor[T]) {
	p, classes := x.program, len(x.bases)
	x.backward = slices.Grow(x.backward[:0], classes)[:classes]
	x.ahead = resize(x.ahead, classes*x.sheetSize())
	x.switching = zeros(x.switching, p.Chains()*(len(x.First)+len(x.Next)))
	for k, t := range x.bases {
		x.backward[k].begin(t, transposed[k], &p.Program)
		x.backward[k].scaled, x.backward[k].statesOnly = x.backward[0].scaled, visit != nil
	}
	for round := len(p.rounds) - 1; round >= 0; round-- {
		x.tape = resize(x.tape, len(p.rounds[round].ops)*x.bases[0].width)
		for k := range x.backward {
			b := &x.backward[k]
			for chain := range p.Chains() {
				convert(x.row(x.ahead, k, chain), b.row(b.states, chain)[:x.states])
			}
		}
		for k, t := range x.bases {
			f, b := x.passes[k], &x.backward[k]
			copy(f.states, x.startsOf(round, k))
			clear(f.exponents[:])
			f.ops = p.rounds[round].ops
			spans := t.record(f, p.rounds[round].steps, t.spanSteps(p.shape), x.tape)
			x.mix(x.ahead, x.Next[k*classes:], 1)
			for chain := range p.Chains() {
				if round < p.windows(chain) {
					x.turn(k, chain, round, visit)
				}
			}
			b.retrace(spans, x.tape)
		}
	}
}

// turn starts a class's backward state at the end of a window, from the slopes in mixed.
func (x *mixturePass[T]) turn(class, chain, round int, visit windowVisitor[T]) {
	p, classes, b := x.program, len(x.bases), &x.backward[class]
	final := x.passes[class].finalState(&p.rounds[round], chain)
	factor := x.scaleOf(class, chain, round).over(x.tops[round*p.Chains()+chain])
	behind, end := x.row(x.mixed, 0, chain), b.row(b.states, chain)
	if round+1 == p.windows(chain) {
		floats.AddConst(1/x.totals[chain], behind)
	}
	for i, slope := range behind {
		end[i] = T(factor * slope)
	}
	if visit != nil {
		visit(chain, round, class, b.row(x.startsOf(round, class), chain)[:x.states], behind, factor*floats.Dot(final, behind))
		return
	}
	slopes := x.switchingSlopes(chain)[(1+class)*classes:][:classes]
	for to := range slopes {
		slopes[to] += factor * floats.Dot(final, x.row(x.ahead, to, chain))
	}
}
