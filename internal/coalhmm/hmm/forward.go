package hmm

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// forwardPass is the memory of one pass through a program.
type forwardPass struct {
	pass
	exponentStore [MaxChains]int64
}

var forwardPasses = sync.Pool{New: func() any {
	f := &forwardPass{pass: pass{states: aligned(2 * MaxChains * MaxStates)}}
	f.exponents = f.exponentStore[:]
	return f
}}

// suits reports whether the basis has the tables that a program needs.
func (e *eigenbasis) suits(p *Program) bool {
	if e != nil && p.windowed {
		e.addWindows()
	}
	return e != nil && (!p.masked || e.addMasks())
}

// begin takes a pass from the pool and puts every chain at its start.
func (e *eigenbasis) begin(p *Program) *forwardPass {
	f := forwardPasses.Get().(*forwardPass)
	f.ops, f.powers, f.matrices, f.rows, f.rowBytes, f.tape = p.ops, e.powers, e.matrices, len(e.start), 8*e.width, nil
	clear(f.exponents)
	for chain := range p.Chains() {
		clear(f.states[chain*e.width:][:e.width])
		copy(f.states[chain*e.width:], e.start)
	}
	return f
}

// logLikelihoods writes NaN where it has no answer.
func (e *eigenbasis) logLikelihoods(p *Program, out []float64) {
	if !e.suits(p) {
		floats.AddConst(math.NaN(), out)
		return
	}
	f := e.begin(p)
	defer forwardPasses.Put(f)
	e.advance(f, p)
	e.finish(p, f, out)
}

// advance takes all the steps of a program.
func (e *eigenbasis) advance(f *forwardPass, p *Program) {
	f.ops, f.tape = p.ops, nil
	for f.steps = range slices.Chunk(p.steps, e.stepsPerCall()) {
		f.ops = f.ops[e.run(&f.pass):]
	}
}

// stepsPerCall keeps each call to about 0.1 ms, since assembly cannot be preempted.
func (e *eigenbasis) stepsPerCall() int { return 1 + (1<<20)/(len(e.start)*e.width+128) }

func (e *eigenbasis) finalState(p *Program, f *forwardPass, chain int) []float64 {
	return f.states[int(p.last[chain])*e.width:][:f.rows]
}

func (e *eigenbasis) finish(p *Program, f *forwardPass, out []float64) {
	for chain := range out {
		out[chain] = 0
		if called := p.called[chain]; called > 0 {
			likelihood := floats.Dot(e.finalState(p, f, chain), e.end)
			out[chain] = scaledLog(likelihood, f.exponents[chain]) + float64(called)*e.logLeading
		}
	}
}

// scaledLog is log(value * 2^exponent). Its bits do not depend on how the
// powers of two are shared between the arguments.
func scaledLog(value float64, exponent int64) float64 {
	fraction, rest := math.Frexp(value)
	return math.Log(fraction) + float64(exponent+int64(rest))*math.Ln2
}
