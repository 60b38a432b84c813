package hmm

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// Direction holds the arguments of New after a small step in one parameter.
type Direction struct {
	Joint, PDifferent []float64
	Step              float64
}

// Gradient differentiates log-likelihoods in several directions, at the cost
// of about four forward passes however many there are. It is safe for
// concurrent use.
type Gradient struct {
	model      *Model
	directions []Direction
	// tables has an entry for each shape. It returns nil if the backward pass cannot be used.
	tables     map[shape]func() *backwardTables
	neighbours []func() (*Model, error)
}

type backwardTables struct {
	transposed []float64
	tangents   [][]float64 // flattened
}

// Gradient prepares to differentiate m.
func (m *Model) Gradient(directions []Direction) *Gradient {
	g := &Gradient{model: m, directions: directions, tables: map[shape]func() *backwardTables{}}
	for _, s := range []shape{{false, false}, {true, false}, {false, true}, {true, true}} {
		g.tables[s] = sync.OnceValue(func() *backwardTables { return m.fast().newBackwardTables(directions, s) })
	}
	for _, d := range directions {
		g.neighbours = append(g.neighbours, sync.OnceValues(func() (*Model, error) {
			return New(d.Joint, d.PDifferent, m.form.deadTime, m.kernel)
		}))
	}
	return g
}

func (e *eigenbasis) newBackwardTables(directions []Direction, s shape) *backwardTables {
	tables := &backwardTables{transposed: e.transposed(s)}
	for _, d := range directions {
		t, ok := e.newTangent(d, s)
		if !ok {
			return nil
		}
		tables.tangents = append(tables.tangents, t.flatten())
	}
	return tables
}

// Slopes writes the log-likelihood of each chain of p to out, and a row of
// slopes for each chain, with a number for each direction.
func (g *Gradient) Slopes(p *Program, out, slopes []float64) error {
	out, slopes = out[:p.Chains()], slopes[:p.Chains()*len(g.directions)]
	if !g.byBackwardPass(p, out, slopes) {
		return g.byDifferences(p, out, slopes)
	}
	// A value that is this close to the exact one has slopes as good as differences give.
	const closeEnough = 1e-6
	fast := slices.Clone(out)
	err := g.model.mend(p, out)
	if err == nil && !floats.EqualApprox(fast, out, closeEnough) {
		return g.byDifferences(p, out, slopes)
	}
	return err
}

func (g *Gradient) byBackwardPass(p *Program, out, slopes []float64) (ok bool) {
	basis, load := g.model.fast(), g.tables[p.shape]
	if !basis.suits(p) || load() == nil {
		return false
	}
	b, tables := takeBackwardPass(), load()
	defer b.release()
	b.differentiate(basis, tables.transposed, p, out)
	clear(slopes)
	b.addSlopes(p, tables.tangents, slopes)
	return !slices.ContainsFunc(slopes, notFinite)
}

// addSlopes adds to each chain's row what its adjoint gives along each tangent.
func (b *backwardPass) addSlopes(p *Program, tangents [][]float64, slopes []float64) {
	for chain, called := range p.called {
		if called > 0 {
			adjoint := b.adjoint(chain, p.shape)
			for i, tangent := range tangents {
				slopes[chain*len(tangents)+i] += floats.Dot(tangent, adjoint)
			}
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
