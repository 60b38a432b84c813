package hmm

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// Switching is a Markov chain of classes, from window to window. Its rows need not sum to 1.
type Switching struct {
	// First is the distribution of the first window's class. Next holds, row by row, that after each class.
	First, Next []float64
}

// Mixture is a model that changes between classes at the ends of windows, and keeps
// its hidden state when it does. It is safe for concurrent use.
//
// Each class runs a window in its own eigenbasis, with the same kernels as a lone model.
// The classes then meet as probabilities, are mixed, and go back. There is no exact pass:
// the classes must have no transition so rare that rounding could matter.
type Mixture struct {
	classes []*Model
	Switching
}

// ErrOutOfRange means that a mixture's numbers are too far apart for its arithmetic.
var ErrOutOfRange = errors.New("the likelihood of the classes cannot be represented")

// NewMixture takes classes that have the same number of states and the same kernel.
func NewMixture(classes []*Model, switching Switching) *Mixture { return &Mixture{classes, switching} }

// LogLikelihoods writes the log-likelihood of each chain of p to out.
func (m *Mixture) LogLikelihoods(p *Windowed, out []float64) error {
	out = out[:p.Chains()]
	if !mixtureLogLikelihoods(m, m.double(), p, out) || slices.ContainsFunc(out, notFinite) {
		return ErrOutOfRange
	}
	return nil
}

// double gives each class's tables.
func (m *Mixture) double() (all []*tables[float64]) {
	for _, class := range m.classes {
		all = append(all, class.fast())
	}
	return all
}

// mixtureLogLikelihoods does nothing, and reports false, if some tables cannot run the program.
func mixtureLogLikelihoods[T number](m *Mixture, bases []*tables[T], p *Windowed, out []float64) (ok bool) {
	if slices.ContainsFunc(bases, func(t *tables[T]) bool { return !t.suits(p.shape) }) {
		return false
	}
	x := beginMixture(m, bases, p)
	defer x.release()
	x.forward(out, false)
	return true
}

// mixturePass is the memory of one pass of a mixture. A sheet has a row for each chain, without
// padding. The classes meet in double precision, whatever that of their passes.
type mixturePass[T number] struct {
	*Mixture
	program *Windowed
	bases   []*tables[T]
	passes  []*forwardPass[T]
	states  int
	// whole is what each class's table of powers leaves out over a whole window.
	whole []scale
	// met has a sheet for each class: its probabilities at the end of a window. Mixed is one sheet.
	met, mixed []float64

	// What the way back needs. For each round, starts has each class's rows of states, and tops a number for each chain.
	starts []T
	tops   []int64
	// totals holds each chain's likelihood, but for its powers of two.
	totals [MaxChains]float64
	mixtureAdjoint[T]
}

// scale is fraction * 2^exponent.
type scale struct {
	fraction float64
	exponent int64
}

// leading is the largest eigenvalue to some power.
func (e *eigenbasis) leading(sites int64) scale {
	exponent, rest := math.Modf(float64(sites) * e.logLeading / math.Ln2)
	return scale{math.Exp2(rest), int64(exponent)}
}

// beginMixture takes a pass from the pool and puts every chain at its start. The tables must suit the program.
func beginMixture[T number](m *Mixture, bases []*tables[T], p *Windowed) *mixturePass[T] {
	x := bases[0].mixturePasses.get()
	x.Mixture, x.program, x.bases, x.passes, x.whole = m, p, bases, x.passes[:0], x.whole[:0]
	x.states = len(bases[0].start)
	x.met, x.mixed = zeros(x.met, len(bases)*x.sheetSize()), resize(x.mixed, x.sheetSize())
	for k, t := range bases {
		f := t.begin(&p.Program)
		for chain := range p.Chains() {
			for i, root := range t.form.rootPi {
				f.states[chain*t.width+i] = T(m.First[k] * root * root)
			}
		}
		x.passes, x.whole = append(x.passes, f), append(x.whole, t.leading(p.window))
	}
	return x
}

func (x *mixturePass[T]) release() {
	pools := x.bases[0].precision
	for _, f := range x.passes {
		pools.forwardPasses.put(f)
	}
	for i := range x.backward {
		x.backward[i].forget()
	}
	x.Mixture, x.program, x.bases = nil, nil, nil
	pools.mixturePasses.put(x)
}

func (x *mixturePass[T]) sheetSize() int { return x.program.Chains() * x.states }

func (x *mixturePass[T]) sheet(sheets []float64, index int) []float64 {
	return sheets[index*x.sheetSize():][:x.sheetSize()]
}

func (x *mixturePass[T]) row(sheets []float64, sheet, chain int) []float64 {
	return sheets[sheet*x.sheetSize()+chain*x.states:][:x.states]
}

// startsOf is where a class's states at the start of a round are kept.
func (x *mixturePass[T]) startsOf(round, class int) []T {
	size := x.program.Chains() * x.bases[class].width
	return x.starts[(round*len(x.bases)+class)*size:][:size]
}

// scaleOf is what a class's state must be multiplied by, after it has taken a chain through a round.
func (x *mixturePass[T]) scaleOf(class, chain, round int) scale {
	s := x.whole[class]
	if sites := x.program.sitesIn(chain, round); sites < x.program.window {
		s = x.bases[class].leading(sites)
	}
	s.exponent += x.passes[class].exponents[chain]
	return s
}

// over is the scale's value as a multiple of 2^top.
func (s scale) over(top int64) float64 {
	const negligible = -500 // smaller numbers would soon be subnormal, and slow
	if s.exponent-top < negligible {
		return 0
	}
	return s.fraction * math.Float64frombits(uint64(s.exponent-top+1023)<<52)
}

// forward writes each chain's log-likelihood to out. If asked, it keeps what the way back needs.
func (x *mixturePass[T]) forward(out []float64, keep bool) {
	p, classes := x.program, len(x.bases)
	if keep {
		x.starts = resize(x.starts, len(p.rounds)*classes*p.Chains()*x.bases[0].width)
		x.tops = slices.Grow(x.tops[:0], len(p.rounds)*p.Chains())[:len(p.rounds)*p.Chains()]
	}
	var exponents [MaxChains]int64
	for round := range p.rounds {
		for k, t := range x.bases {
			if keep {
				copy(x.startsOf(round, k), x.passes[k].states)
			}
			clear(x.passes[k].exponents[:])
			t.advance(x.passes[k], &p.rounds[round])
		}
		for chain := range out {
			if round >= p.windows(chain) {
				continue
			}
			top := x.meet(chain, round)
			exponents[chain] += top
			if keep {
				x.tops[round*p.Chains()+chain] = top
			}
			if round+1 == p.windows(chain) {
				out[chain] = x.finish(chain, exponents[chain])
			}
		}
		for to, f := range x.passes {
			x.mix(x.met, x.Next[to:], classes)
			for chain := range out {
				convert(f.row(f.states, chain), x.row(x.mixed, 0, chain))
			}
		}
	}
}

// meet brings a chain's classes to one scale, whose power of two it returns.
func (x *mixturePass[T]) meet(chain, round int) (top int64) {
	top = math.MinInt64
	for k := range x.bases {
		top = max(top, x.scaleOf(k, chain, round).exponent)
	}
	for k, f := range x.passes {
		final := f.finalState(&x.program.rounds[round], chain)
		floats.ScaleTo(x.row(x.met, k, chain), x.scaleOf(k, chain, round).over(top), final)
	}
	return top
}

// finish adds up the classes after a chain's last window, and takes it out of the mixing.
func (x *mixturePass[T]) finish(chain int, exponent int64) (logLikelihood float64) {
	x.totals[chain] = 0
	for k := range x.bases {
		x.totals[chain] += numeric.Sum(x.row(x.met, k, chain))
		clear(x.row(x.met, k, chain))
	}
	if x.program.called[chain] == 0 {
		return 0
	}
	return scaledLog(x.totals[chain], exponent)
}

// mix sets mixed to the sum of a sheet for each class, weighted by every stride-th of some numbers.
func (x *mixturePass[T]) mix(sheets, weights []float64, stride int) {
	floats.ScaleTo(x.mixed, weights[0], x.sheet(sheets, 0))
	for k := 1; k < len(x.bases); k++ {
		floats.AddScaled(x.mixed, weights[k*stride], x.sheet(sheets, k))
	}
}
