package hmm

import (
	"math"
	"slices"
)

// The limits of single precision. Each concerns one model and one chain, so a chain's bits do not depend on its company.
const (
	// leastRenewal is the least symmetrised transition between two states, over their larger chance of
	// a difference, for which a value is trusted unseen. Rounding outweighs what rarer ones keep alive.
	leastRenewal = 1e-6
	// With slopes, the pass sees what the rounding of the matrices did to the value. More than so
	// much for each move, and for the chain, shows that these data depend on digits that are lost.
	mostRoundingOfMove, mostRoundingOfChain = 2e-7, 1e-4
	// fastestSingleRotation takes the place of fastestRotation.
	fastestSingleRotation = 1e4
	// mostSingleMoves keeps the sums of the backward pass from outgrowing their terms.
	mostSingleMoves = 1 << 16
)

// renews reports whether every transition reaches leastRenewal.
func (f *symmetricForm) renews() bool {
	return f.linksAll(func(i, j int) float64 { return leastRenewal * max(f.pDifferent[i], f.pDifferent[j]) })
}

// singleForValues returns nil if single precision is unsafe without a backward pass.
func (m *Model) singleForValues() *tables[float32] {
	if !m.form.renews() {
		return nil
	}
	return m.single()
}

func (p *Program) hasShortChain() bool { return slices.Min(p.moves) <= mostSingleMoves }

// correctSingle takes out of a chain's value what the rounding of the matrices did to it. It gives NaN if the chain's slopes are unsafe.
func (t *backwardTables[T]) correctSingle(p *Program, chain int, value, rounding float64) float64 {
	moves, rotation := float64(p.moves[chain]), t.rotations[0]
	if p.maskedChains>>chain&1 != 0 {
		rotation = max(rotation, t.rotations[1])
	}
	if moves > mostSingleMoves || rotation > fastestSingleRotation || math.Abs(rounding) > mostRoundingOfChain+moves*mostRoundingOfMove {
		return math.NaN()
	}
	return value + rounding
}

// SingleLogLikelihoods is [Model.LogLikelihoods] in single precision, for the chains for which that is safe.
func (m *Model) SingleLogLikelihoods(p *Program, out []float64) error {
	out = out[:p.Chains()]
	m.singleForValues().logLikelihoods(p, out)
	return redoInDouble(true, out, nil, func(out, _ []float64) error { return m.LogLikelihoods(p, out) })
}

// SingleSlopes is [Gradient.Slopes] in single precision, for the chains for which that is safe.
func (g *Gradient) SingleSlopes(p *Program, out, slopes []float64) error {
	out, slopes = out[:p.Chains()], slopes[:p.Chains()*len(g.directions)]
	done := p.hasShortChain() && g.single[p.shape]().slopes(p, out, slopes)
	return redoInDouble(done, out, slopes, func(out, slopes []float64) error { return g.Slopes(p, out, slopes) })
}

// SingleLogLikelihoods is [Model.SingleLogLikelihoods] for a mixture.
func (m *Mixture) SingleLogLikelihoods(p *Windowed, out []float64) error {
	out = out[:p.Chains()]
	var bases []*tables[float32]
	for _, class := range m.classes {
		bases = append(bases, class.singleForValues())
	}
	done := mixtureLogLikelihoods(m, bases, p, out)
	return redoInDouble(done, out, nil, func(out, _ []float64) error { return m.LogLikelihoods(p, out) })
}

// SingleSlopes is [Gradient.SingleSlopes] for a mixture.
func (g *MixtureGradient) SingleSlopes(p *Windowed, out, slopes []float64) error {
	out, slopes = out[:p.Chains()], slopes[:p.Chains()*len(g.directions)]
	var classes []*backwardTables[float32]
	for _, class := range g.classes {
		classes = append(classes, class.single[p.shape]())
	}
	done := p.hasShortChain() && mixtureSlopes(g, classes, p, out, slopes)
	return redoInDouble(done, out, slopes, func(out, slopes []float64) error { return g.Slopes(p, out, slopes) })
}

// redoInDouble replaces by double precision all that single precision has not done, or done well.
// The other chains keep their bits, which must not depend on their company.
func redoInDouble(done bool, out, slopes []float64, inDouble func(out, slopes []float64) error) error {
	if !done {
		return inDouble(out, slopes)
	}
	row := func(slopes []float64, chain int) []float64 {
		directions := len(slopes) / len(out)
		return slopes[chain*directions:][:directions]
	}
	var unsafe []int
	for chain, value := range out {
		if notFinite(value) || slices.ContainsFunc(row(slopes, chain), notFinite) {
			unsafe = append(unsafe, chain)
		}
	}
	if unsafe == nil {
		return nil
	}
	values, doubleSlopes := make([]float64, len(out)), make([]float64, len(slopes))
	err := inDouble(values, doubleSlopes)
	for _, chain := range unsafe {
		out[chain] = values[chain]
		copy(row(slopes, chain), row(doubleSlopes, chain))
	}
	return err
}
