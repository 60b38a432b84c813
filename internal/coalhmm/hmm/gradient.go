package hmm

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// Direction holds the arguments of New after a small step in one parameter.
type Direction struct {
	Joint, Emissions []float64
	Step             float64
}

// Gradient differentiates log-likelihoods in several directions, at the cost
// of about four forward passes however many there are. It is safe for
// concurrent use.
type Gradient struct {
	model      *Model
	directions []Direction
	double     backwardTablesFor[float64]
	single     backwardTablesFor[float32]
	neighbours []func() (*Model, error)
}

// backwardTables is what the backward pass needs for programs of one shape.
type backwardTables[T number] struct {
	*tables[T]
	transposed []T
	directions int
	// In single precision, projection has the rounding of the matrices after the directions.
	projection *projection
	// rotations holds the fastest of any tangent.
	rotations [2]float64
}

// backwardTablesFor has an entry for each shape. It returns nil if the backward pass cannot be used.
type backwardTablesFor[T number] map[shape]func() *backwardTables[T]

// Gradient prepares to differentiate m.
func (m *Model) Gradient(directions []Direction) *Gradient {
	g := &Gradient{model: m, directions: directions, double: backwardTablesFor[float64]{}, single: backwardTablesFor[float32]{}}
	for _, s := range []shape{{false, false}, {true, false}, {false, true}, {true, true}} {
		g.double[s] = sync.OnceValue(func() *backwardTables[float64] { return m.fast().forBackward(directions, s) })
		g.single[s] = sync.OnceValue(func() *backwardTables[float32] { return m.single().forBackward(directions, s) })
	}
	for _, d := range directions {
		g.neighbours = append(g.neighbours, sync.OnceValues(func() (*Model, error) {
			return New(d.Joint, d.Emissions, m.form.deadTime, m.form.kernel)
		}))
	}
	return g
}

func (t *tables[T]) forBackward(directions []Direction, s shape) *backwardTables[T] {
	if !t.suits(s) {
		return nil
	}
	b := &backwardTables[T]{tables: t, transposed: t.transposed(s), directions: len(directions)}
	if isSingle[T]() {
		b.projection = newProjection(t.form.kernel, len(t.start), len(directions)+1)
		b.projection.set(len(directions), t.rounding(s))
	} else {
		b.projection = newProjection(t.form.kernel, len(t.start), len(directions))
	}
	for i, d := range directions {
		tangent, ok := t.newTangent(d, s)
		if !ok {
			return nil
		}
		b.projection.set(i, tangent)
		for kind, rotation := range tangent.rotations {
			b.rotations[kind] = max(b.rotations[kind], rotation)
		}
	}
	return b
}

// Slopes writes the log-likelihood of each chain of p to out, and a row of
// slopes for each chain, with a number for each direction.
func (g *Gradient) Slopes(p *Program, out, slopes []float64) error {
	out, slopes = out[:p.Chains()], slopes[:p.Chains()*len(g.directions)]
	if !g.double[p.shape]().slopes(p, out, slopes) || slices.ContainsFunc(slopes, notFinite) {
		return g.byDifferences(p, out, slopes)
	}
	// A value that is this close to the exact one has slopes as good as differences give.
	const closeEnough = 1e-6
	fast := slices.Clone(out)
	err := g.model.redoDoubtful(p, out)
	if err == nil && !floats.EqualApprox(fast, out, closeEnough) {
		return g.byDifferences(p, out, slopes)
	}
	return err
}

// slopes does nothing, and reports false, if there are no tables.
func (t *backwardTables[T]) slopes(p *Program, out, slopes []float64) (ok bool) {
	if t == nil {
		return false
	}
	b := t.backwardPasses.get()
	defer t.backwardPasses.put(b)
	defer b.forget()
	b.differentiate(t.tables, t.transposed, p, out)
	clear(slopes)
	t.addSlopes(b, p, out, slopes)
	return true
}

// addSlopes adds to each chain's row what its adjoint gives along each tangent. In single precision it also corrects the values.
func (t *backwardTables[T]) addSlopes(b *backwardPass[T], p *Program, out, slopes []float64) {
	projected := b.project(p, t.projection)
	for chain, called := range p.called {
		if called == 0 {
			continue
		}
		row := projected[chain*t.projection.columns():]
		floats.Add(slopes[chain*t.directions:][:t.directions], row[:t.directions])
		if isSingle[T]() {
			out[chain] = t.correctSingle(p, chain, out[chain], row[t.directions])
		}
	}
}

func (g *Gradient) byDifferences(p *Program, out, slopes []float64) error {
	if err := g.model.LogLikelihoods(p, out); err != nil {
		return err
	}
	return g.difference(out, slopes, func(direction int, moved []float64) error {
		neighbour, err := g.neighbours[direction]()
		if err != nil {
			return err
		}
		return neighbour.LogLikelihoods(p, moved)
	})
}

// difference takes the slopes from the values a step away in each direction.
// It is slow, but works wherever the forward pass does.
func (g *Gradient) difference(values, slopes []float64, score func(direction int, moved []float64) error) error {
	moved := make([]float64, len(values))
	for i, d := range g.directions {
		if err := score(i, moved); err != nil {
			return err
		}
		for chain, value := range values {
			slopes[chain*len(g.directions)+i] = (moved[chain] - value) / d.Step
		}
	}
	return nil
}

func notFinite(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }
