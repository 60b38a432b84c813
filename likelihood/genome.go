package likelihood

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
)

// artefact is a hidden state that is no time interval.
type artefact struct {
	share, length float64
	// A base differs with excess plus kept times the mean probability.
	excess, kept float64
}

// artefactsOf lists the states that a genome adds after those of the time grid.
func artefactsOf(g demography.Genome) (all []artefact) {
	if g.OutlierShare > 0 {
		all = append(all, artefact{g.OutlierShare, g.OutlierLength, g.OutlierExcess, 1})
	}
	if g.IdenticalShare > 0 {
		const leastResidue = 1e-4 // every state must be able to emit a difference
		all = append(all, artefact{g.IdenticalShare, g.IdenticalLength, 0, max(g.IdenticalResidue, leastResidue)})
	}
	return all
}

// stationary is the distribution of the states.
func stationary(h ctmc.HMM) []float64 {
	n := h.States()
	pi := make([]float64, n)
	for i := range pi {
		pi[i] = numeric.Sum(h.Joint[i*n:][:n])
	}
	return pi
}

// withHotspots moves a share of the recombination into points. With the transitions I + Q,
// an exponential number of steps at once has the matrix (I - heat Q)^-1.
func withHotspots(h ctmc.HMM, share, heat float64) (ctmc.HMM, error) {
	n, rootPi := h.States(), stationary(h)
	for i, pi := range rootPi {
		rootPi[i] = math.Sqrt(pi)
	}
	leaving := func(joint []float64, i int) float64 {
		return numeric.Sum(joint[i*n:][:i]) + numeric.Sum(joint[i*n:][i+1:n])
	}
	resolvent := mat.NewSymDense(n, nil)
	for i := range n {
		resolvent.SetSym(i, i, 1+heat*leaving(h.Joint, i)/rootPi[i]/rootPi[i])
		for j := range i {
			resolvent.SetSym(j, i, -heat*h.Joint[i*n+j]/rootPi[i]/rootPi[j])
		}
	}
	var factors mat.Cholesky
	if !factors.Factorize(resolvent) || factors.InverseTo(resolvent) != nil {
		return h, errors.New("the hotspots are too hot to compute")
	}
	joint := make([]float64, n*n)
	for i := range n {
		for j := range i {
			joint[i*n+j] = (1-share)*h.Joint[i*n+j] + share/heat*resolvent.At(j, i)*rootPi[i]*rootPi[j]
			joint[j*n+i] = joint[i*n+j]
		}
	}
	for i, root := range rootPi {
		joint[i*n+i] = root*root - leaving(joint, i)
	}
	h.Joint = joint
	return h, nil
}

// firstStates drops the oldest intervals. Classes differ in their number only by those that no pair reaches.
func firstStates(h ctmc.HMM, count int) ctmc.HMM {
	n := len(h.PDifferent)
	if count == n {
		return h
	}
	kept := ctmc.HMM{Starts: h.Starts[:count], PDifferent: h.PDifferent[:count]}
	for i := range count {
		kept.Joint = append(kept.Joint, h.Joint[i*n:][:count]...)
	}
	return kept
}

// withMutation multiplies the mutation rate, and leaves the genealogies as they are.
func withMutation(h ctmc.HMM, factor float64) ctmc.HMM {
	const saturation = 0.75
	h.PDifferent = slices.Clone(h.PDifferent)
	for i := 0; i < len(h.PDifferent) && factor != 1; i++ {
		h.PDifferent[i] = -saturation * math.Expm1(factor*math.Log1p(-min(h.PDifferent[i]/saturation, 1)))
	}
	return h
}

// errorShares say how often a symbol comes from an outlier's extra site, and from a false call, for each that a pair shows.
type errorShares struct{ outlying, miscalled float64 }

// errorSharesOf has one for each symbol. In a triple, one or two haplotypes carry an outlier's allele, and one a false allele.
func errorSharesOf(h ctmc.HMM) []errorShares {
	if len(h.PDifferent) == h.States() {
		return []errorShares{{1, 1}}
	}
	shares := make([]errorShares, align.Patterns)
	for odd := range align.Pattern(demography.MaxPopulations) {
		shares[align.Private+odd], shares[align.Shared+odd] = errorShares{0.25, 0.5}, errorShares{0.25, 0}
	}
	return shares[1:]
}

// withArtefacts adds their states. The chain leaves one for the stationary distribution, and stays reversible.
func withArtefacts(h ctmc.HMM, artefacts []artefact) ctmc.HMM {
	if len(artefacts) == 0 {
		return h
	}
	const fastest = 0.05 // leaves every state a chance of staying, even in bins
	n, pi := h.States(), stationary(h)
	size, shares := n+len(artefacts), errorSharesOf(h)
	out := ctmc.HMM{Starts: h.Starts, Joint: make([]float64, size*size)}
	for symbol, row := range slices.Collect(slices.Chunk(h.PDifferent, n)) {
		out.PDifferent = append(out.PDifferent, row...)
		for _, a := range artefacts {
			out.PDifferent = append(out.PDifferent, min(a.excess*shares[symbol].outlying+a.kept*floats.Dot(pi, row), 0.75))
		}
	}
	link := func(i, j int, flow float64) {
		out.Joint[i*size+j], out.Joint[j*size+i] = flow, flow
		out.Joint[i*size+i] -= flow
	}
	ordinary := 1.0
	for k, a := range artefacts {
		state, leaves := n+k, min(1/a.length, fastest)
		ordinary -= a.share * (1 + leaves)
		out.Joint[state*size+state] += a.share
		for i := range n {
			link(state, i, a.share*leaves*pi[i])
		}
		for l, other := range artefacts[:k] {
			flow := a.share * other.share * (leaves + min(1/other.length, fastest))
			link(state, n+l, flow)
			out.Joint[(n+l)*size+n+l] -= flow
		}
	}
	for i := range n {
		floats.ScaleTo(out.Joint[i*size:][:n], ordinary, h.Joint[i*n:][:n])
	}
	return out
}

// observe turns the chance that a base differs into the chance that a site is called different.
// A bin differs unless all its bases agree.
func observe(h ctmc.HMM, g demography.Genome, kind align.Kind) {
	const nearlyCertain = 1 - 1e-9
	n, shares := h.States(), errorSharesOf(h)
	for i, p := range h.PDifferent {
		p += g.FalseHets * shares[i/n].miscalled * (1 - p)
		if kind.Diploid {
			p *= 1 - g.MissedHets
		}
		if kind.BinSize > 1 {
			p = min(-math.Expm1(float64(kind.BinSize)*math.Log1p(-p)), nearlyCertain)
		}
		h.PDifferent[i] = p
	}
}

// switchingOf is the chain of the classes from one of a kind's windows to the next.
func switchingOf(g demography.Genome, kind align.Kind) (s hmm.Switching) {
	classes := g.ClassesInUse()
	if len(classes) == 1 {
		return hmm.Switching{First: []float64{1}, Next: []float64{1}}
	}
	for from, class := range classes {
		s.First = append(s.First, class.Weight*math.Exp(g.ClassTilt*class.Level))
		for to, chance := range g.ClassesAfter(from, float64(kind.Window*kind.BinSize)) {
			s.Next = append(s.Next, chance*math.Exp(g.ClassTilt*classes[to].Level))
		}
	}
	return s
}
