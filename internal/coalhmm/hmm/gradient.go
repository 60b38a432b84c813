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
	// plain and masked serve programs without and with masks. They return nil
	// if the backward pass cannot be used.
	plain, masked func() *backwardTables
	neighbours    []func() (*Model, error)
}

type backwardTables struct {
	transposed []float64
	tangents   [][]float64 // flattened
}

// Gradient prepares to differentiate m.
func (m *Model) Gradient(directions []Direction) *Gradient {
	g := &Gradient{
		model: m, directions: directions,
		plain:  sync.OnceValue(func() *backwardTables { return m.fast().newBackwardTables(directions, false) }),
		masked: sync.OnceValue(func() *backwardTables { return m.fast().newBackwardTables(directions, true) }),
	}
	for _, d := range directions {
		g.neighbours = append(g.neighbours, sync.OnceValues(func() (*Model, error) { return New(d.Joint, d.PDifferent, m.kernel) }))
	}
	return g
}

func (e *eigenbasis) newBackwardTables(directions []Direction, masked bool) *backwardTables {
	tables := &backwardTables{transposed: aligned(len(e.matrices))}
	for id := range matrixCount {
		if masked || id == difference || id == identity {
			e.store(tables.transposed, id, e.dense[id].T())
		}
	}
	for _, d := range directions {
		t, ok := e.newTangent(d, masked)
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
	basis, load := g.model.fast(), g.plain
	if p.masked {
		load = g.masked
	}
	if !basis.suits(p) || load() == nil {
		return false
	}
	b, tables := takeBackwardPass(), load()
	defer b.release()
	b.differentiate(basis, tables.transposed, p, out)
	clear(slopes)
	for chain, called := range p.called {
		if called > 0 {
			adjoint := b.adjoint(chain, p.masked)
			for i, tangent := range tables.tangents {
				slopes[chain*len(tables.tangents)+i] = floats.Dot(tangent, adjoint)
			}
		}
	}
	return !slices.ContainsFunc(slopes, notFinite)
}

// byDifferences is slow, but works wherever the forward pass does.
func (g *Gradient) byDifferences(p *Program, out, slopes []float64) error {
	if err := g.model.LogLikelihoods(p, out); err != nil {
		return err
	}
	moved := make([]float64, len(out))
	for i, d := range g.directions {
		neighbour, err := g.neighbours[i]()
		if err == nil {
			err = neighbour.LogLikelihoods(p, moved)
		}
		if err != nil {
			return err
		}
		for chain, value := range out {
			slopes[chain*len(g.directions)+i] = (moved[chain] - value) / d.Step
		}
	}
	return nil
}

func notFinite(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }
