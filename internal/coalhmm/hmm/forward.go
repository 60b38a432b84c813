package hmm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// forwardPass is the memory of one pass through a program.
type forwardPass[T number] struct {
	pass[T]
	// final holds the result of finalState.
	final [MaxStates]float64
}

// begin takes a pass from the pool and puts every chain at its start.
func (t *tables[T]) begin(p *Program) *forwardPass[T] {
	f := t.forwardPasses.get()
	t.lend(&f.pass, t.matrices)
	f.ops, f.tape, f.states = p.ops, nil, resize(f.states, 2*MaxChains*t.width)
	clear(f.exponents[:])
	clear(f.states[:p.Chains()*t.width])
	for chain := range p.Chains() {
		convert(f.row(f.states, chain), t.start)
	}
	return f
}

// logLikelihoods writes NaN where it has no answer.
func (t *tables[T]) logLikelihoods(p *Program, out []float64) {
	if !t.suits(p.shape) {
		floats.AddConst(math.NaN(), out)
		return
	}
	f := t.begin(p)
	defer t.forwardPasses.put(f)
	t.advance(f, p)
	t.finish(p, f, out)
}

// advance takes all the steps of a program.
func (t *tables[T]) advance(f *forwardPass[T], p *Program) {
	f.ops, f.tape = p.ops, nil
	for f.steps = range slices.Chunk(p.steps, t.stepsPerCall()) {
		f.ops = f.ops[t.run(&f.pass):]
	}
}

// stepsPerCall keeps each call to about 0.1 ms, since assembly cannot be preempted.
func (t *tables[T]) stepsPerCall() int { return 1 + (1<<20)/(len(t.start)*t.width+128) }

// finalState is where a program leaves a chain. It is valid until the next call.
func (f *forwardPass[T]) finalState(p *Program, chain int) []float64 {
	return convert(f.final[:], f.row(f.states, int(p.last[chain]))[:f.rows])
}

func (t *tables[T]) finish(p *Program, f *forwardPass[T], out []float64) {
	for chain := range out {
		out[chain] = 0
		if called := p.called[chain]; called > 0 {
			likelihood := floats.Dot(f.finalState(p, chain), t.end)
			out[chain] = scaledLog(likelihood, f.exponents[chain]) + float64(called)*t.logLeading
		}
	}
}

// scaledLog is log(value * 2^exponent). Its bits do not depend on how the
// powers of two are shared between the arguments.
func scaledLog(value float64, exponent int64) float64 {
	fraction, rest := math.Frexp(value)
	return math.Log(fraction) + float64(exponent+int64(rest))*math.Ln2
}
