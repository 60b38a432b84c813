package hmm

import (
	"errors"
	"math"
	"slices"
	"sync"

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

// bases gives each class's eigenbasis, or nil if one cannot run the program.
func (m *Mixture) bases(p *Windowed) (bases []*eigenbasis) {
	for _, class := range m.classes {
		if !class.fast().suits(&p.Program) {
			return nil
		}
		bases = append(bases, class.fast())
	}
	return bases
}

// LogLikelihoods writes the log-likelihood of each chain of p to out.
func (m *Mixture) LogLikelihoods(p *Windowed, out []float64) error {
	pass, err := m.begin(p)
	if err != nil {
		return err
	}
	defer pass.release()
	return pass.forward(out[:p.Chains()], false)
}

// mixturePass is the memory of one pass of a mixture. A sheet has a row for each chain.
type mixturePass struct {
	*Mixture
	program *Windowed
	bases   []*eigenbasis
	passes  []*forwardPass
	// width is that of a row, of which the first states numbers are in use.
	width, states int
	// whole is what each class's table of powers leaves out over a whole window.
	whole []scale
	// met has a sheet for each class: its probabilities at the end of a window.
	met []float64

	// What the way back needs. For each round, starts has a sheet for each class and tops a number for each chain.
	starts []float64
	tops   []int64
	// totals holds each chain's likelihood, but for its powers of two.
	totals [MaxChains]float64
	mixtureAdjoint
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

var mixturePasses = sync.Pool{New: func() any { return new(mixturePass) }}

// begin takes a pass from the pool and puts every chain at its start.
func (m *Mixture) begin(p *Windowed) (*mixturePass, error) {
	bases := m.bases(p)
	if bases == nil {
		return nil, ErrOutOfRange
	}
	x := mixturePasses.Get().(*mixturePass)
	x.Mixture, x.program, x.bases, x.passes, x.whole = m, p, bases, x.passes[:0], x.whole[:0]
	x.width, x.states = bases[0].width, len(bases[0].start)
	x.met = zeros(x.met, len(bases)*x.sheetSize())
	for k, e := range bases {
		f := e.begin(&p.Program)
		for chain := range p.Chains() {
			for i, root := range e.form.rootPi {
				f.states[chain*x.width+i] = m.First[k] * root * root
			}
		}
		x.passes, x.whole = append(x.passes, f), append(x.whole, e.leading(p.window))
	}
	return x, nil
}

func (x *mixturePass) release() {
	for _, f := range x.passes {
		forwardPasses.Put(f)
	}
	for i := range x.backward {
		x.backward[i].forget()
	}
	x.Mixture, x.program, x.bases = nil, nil, nil
	mixturePasses.Put(x)
}

func (x *mixturePass) sheetSize() int { return x.program.Chains() * x.width }

func (x *mixturePass) sheet(sheets []float64, index int) []float64 {
	return sheets[index*x.sheetSize():][:x.sheetSize()]
}

func (x *mixturePass) row(sheets []float64, sheet, chain int) []float64 {
	return sheets[sheet*x.sheetSize()+chain*x.width:][:x.states]
}

// scaleOf is what a class's state must be multiplied by, after it has taken a chain through a round.
func (x *mixturePass) scaleOf(class, chain, round int) scale {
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
func (x *mixturePass) forward(out []float64, keep bool) error {
	p, classes := x.program, len(x.bases)
	if keep {
		x.starts = resize(x.starts, len(p.rounds)*classes*x.sheetSize())
		x.tops = slices.Grow(x.tops[:0], len(p.rounds)*p.Chains())[:len(p.rounds)*p.Chains()]
	}
	var exponents [MaxChains]int64
	for round := range p.rounds {
		for k, e := range x.bases {
			if keep {
				copy(x.sheet(x.starts, round*classes+k), x.passes[k].states)
			}
			clear(x.passes[k].exponents)
			e.advance(x.passes[k], &p.rounds[round])
		}
		for chain := range out {
			if round >= p.windows(chain) {
				continue
			}
			top := x.meet(chain, round)
			if exponents[chain] += top; keep {
				x.tops[round*p.Chains()+chain] = top
			}
			if round+1 == p.windows(chain) {
				out[chain] = x.finish(chain, exponents[chain])
			}
		}
		for to, f := range x.passes {
			x.mix(f.states[:x.sheetSize()], x.met, x.Next[to:], classes)
		}
	}
	if slices.ContainsFunc(out, notFinite) {
		return ErrOutOfRange
	}
	return nil
}

// meet brings a chain's classes to one scale, whose power of two it returns.
func (x *mixturePass) meet(chain, round int) (top int64) {
	top = math.MinInt64
	for k := range x.bases {
		top = max(top, x.scaleOf(k, chain, round).exponent)
	}
	for k, e := range x.bases {
		final := e.finalState(&x.program.rounds[round], x.passes[k], chain)
		floats.ScaleTo(x.row(x.met, k, chain), x.scaleOf(k, chain, round).over(top), final)
	}
	return top
}

// finish adds up the classes after a chain's last window, and takes it out of the mixing.
func (x *mixturePass) finish(chain int, exponent int64) (logLikelihood float64) {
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

// mix sets a sheet to the sum of one for each class, weighted by every stride-th of some numbers.
func (x *mixturePass) mix(sum, sheets, weights []float64, stride int) {
	floats.ScaleTo(sum, weights[0], x.sheet(sheets, 0))
	for k := 1; k < len(x.bases); k++ {
		floats.AddScaled(sum, weights[k*stride], x.sheet(sheets, k))
	}
}
