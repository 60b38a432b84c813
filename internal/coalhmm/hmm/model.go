// Package hmm is the forward pass of a reversible hidden Markov model whose
// sites are identical, missing, or different in one of a few ways, its symbols. It knows no genetics.
//
// In the eigenbasis of the step for an identical site, a run of them is an
// elementwise power, so a genome costs one vector-matrix product for each
// difference and two for each masked run. A dead time, in which the sites after
// a difference are not looked at, is part of that difference's matrix. That basis can lose transitions that
// are rarer than its rounding error. Where a model has such transitions the
// result is checked, and recomputed without subtractions if it depends on them.
package hmm

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// MaxStates is the most hidden states that a model may have.
const MaxStates = 256

const (
	// safeTransition is the least symmetrised transition probability for
	// which the eigenbasis is accurate on any data.
	safeTransition = 1e-11
	// probe is added to every transition to learn whether rounding, which is
	// hundreds of times smaller, can matter for a chain.
	probe = 1e-13
	// probeTolerance is the relative change that the probe may cause.
	probeTolerance = 1e-8
	// safeEmissionRange is the largest ratio between two states' odds of a
	// difference that one matrix holds accurately.
	safeEmissionRange = 1e9
)

// Model scores programs. It is safe for concurrent use.
type Model struct {
	form   *symmetricForm
	fast   func() *tables[float64] // returns nil if the eigenbasis cannot be used at all
	probed func() *tables[float64] // nil if fast needs no check
	single func() *tables[float32] // fast, in single precision
	exact  func() *exactPass
}

// New prepares a model from the row-major joint distribution of the states at
// adjacent sites, and for each symbol a row with its probability in each state. The chain
// moves on unseen for deadTime sites after each difference.
func New(joint, emissions []float64, deadTime int, kernel *Kernel) (*Model, error) {
	n := int(math.Sqrt(float64(len(joint))))
	if n == 0 || n > MaxStates || len(joint) != n*n {
		return nil, fmt.Errorf("an HMM needs 1 to %d states and a square matrix, not %d entries", MaxStates, len(joint))
	}
	if symbols := len(emissions) / n; symbols == 0 || symbols > MaxSymbols || len(emissions) != symbols*n {
		return nil, fmt.Errorf("an HMM of %d states needs as many emissions for each of 1 to %d symbols, not %d in all",
			n, MaxSymbols, len(emissions))
	}
	pDifferent := sumOfRows(emissions, n)
	row := func() []float64 { return make([]float64, n) }
	form := &symmetricForm{
		kernel: kernel, drift: mat.NewSymDense(n, nil), joint: joint, pDifferent: pDifferent, emissions: emissions, deadTime: deadTime,
		rootPi: row(), rootSame: row(), perRootSame: row(), start: row(), end: row(),
	}
	rootPi := form.rootPi
	for i, p := range pDifferent {
		row := joint[i*n:][:n]
		leaving := numeric.Sum(row[:i]) + numeric.Sum(row[i+1:])
		pi := leaving + row[i]
		if !(pi > 0 && p > 0 && p < 1) {
			return nil, errors.New("an HMM state has no probability, or cannot emit both symbols")
		}
		form.drift.SetSym(i, i, -leaving/pi)
		rootPi[i], form.rootSame[i] = math.Sqrt(pi), math.Sqrt(1-p)
		form.perRootSame[i] = 1 / form.rootSame[i]
		form.start[i], form.end[i] = rootPi[i]/form.rootSame[i], rootPi[i]*form.rootSame[i]
	}
	for symbol := range slices.Chunk(emissions, n) {
		form.odds = append(form.odds, form.oddsOf(symbol))
	}
	for i := range n {
		for j := range i {
			form.drift.SetSym(j, i, joint[i*n+j]/rootPi[i]/rootPi[j])
		}
	}
	if deadTime > 0 {
		form.skip = form.skipping(form.drift, form.rootSame)
	}
	basis := sync.OnceValue(func() *eigenbasis {
		if odds := form.oddsOf(pDifferent); floats.Max(odds) >= safeEmissionRange*floats.Min(odds) {
			return nil
		}
		return form.newEigenbasis(0)
	})
	m := &Model{form: form, exact: sync.OnceValue(form.newExactPass)}
	m.fast = sync.OnceValue(func() *tables[float64] { return newTables(basis(), kernel.double, doublePrecision) })
	m.single = sync.OnceValue(func() *tables[float32] { return newTables(basis(), kernel.single, singlePrecision) })
	if !form.linksAll(func(int, int) float64 { return safeTransition }) {
		m.probed = sync.OnceValue(func() *tables[float64] { return newTables(form.newEigenbasis(probe), kernel.double, doublePrecision) })
	}
	return m, nil
}

// LogLikelihoods writes the log-likelihood of each chain of p to out.
func (m *Model) LogLikelihoods(p *Program, out []float64) error {
	out = out[:p.Chains()]
	m.fast().logLikelihoods(p, out)
	return m.redoDoubtful(p, out)
}

// redoDoubtful replaces the doubtful values of the eigenbasis by exact ones.
func (m *Model) redoDoubtful(p *Program, out []float64) error {
	for _, chain := range m.doubtful(p, out) {
		out[chain] = m.exact().logLikelihood(p, chain)
		if notFinite(out[chain]) {
			return errors.New("the likelihood is too small to represent")
		}
	}
	return nil
}

// doubtful lists the chains whose values from the eigenbasis cannot be trusted.
func (m *Model) doubtful(p *Program, values []float64) (chains []int) {
	check := values
	if m.probed != nil && m.fast() != nil {
		check = make([]float64, len(values))
		m.probed().logLikelihoods(p, check)
	}
	for chain, value := range values {
		if notFinite(value) || !(math.Abs(value-check[chain]) <= probeTolerance*-value) {
			chains = append(chains, chain)
		}
	}
	return chains
}
