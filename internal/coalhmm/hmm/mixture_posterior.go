package hmm

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// MixtureDecoder is [Decoder] for a mixture. Its probabilities are summed over the classes.
//
// A pass of the mixture finds each class's states at the ends of each window.
// Between those, the window is a short chain of that class alone.
type MixtureDecoder struct {
	mixture    *Mixture
	window     int64
	classes    []*Decoder
	transposed [][]float64
}

// Decoder prepares to decode with m, in windows of so many called sites.
func (m *Mixture) Decoder(window int64) (*MixtureDecoder, error) {
	d := &MixtureDecoder{mixture: m, window: window}
	all := shape{masked: true, windowed: true}
	for _, class := range m.classes {
		if !class.fast().suits(all) {
			return nil, ErrOutOfRange
		}
		d.classes, d.transposed = append(d.classes, class.Decoder()), append(d.transposed, class.fast().transposed(all))
	}
	return d, nil
}

// MixturePosterior is [Posterior] for a mixture.
type MixturePosterior struct {
	decoder *MixtureDecoder
	chains  []Chain
	// windows holds those of the chains from first on.
	first   int
	windows [][]window
	// readers, one for each class, have a chain's windows from swept on in their lanes.
	readers      []*Posterior
	chain, swept int

	sites []int64
	// rows holds what one class says of those.
	rows []float64
}

// window holds, for each class, its moves between their states, and its posterior probability.
type window struct {
	pieces  []piece
	weights []float64
}

// Open starts to read along some chains.
func (d *MixtureDecoder) Open(chains []Chain) *MixturePosterior {
	p := &MixturePosterior{decoder: d, chains: chains, chain: -1}
	for _, class := range d.classes {
		reader := class.Open(nil)
		reader.sweeper, reader.waiting = class.fast, nil
		p.readers = append(p.readers, reader)
	}
	return p
}

// Close gives back the tapes.
func (p *MixturePosterior) Close() {
	for _, reader := range p.readers {
		reader.Close()
	}
}

// At is [Posterior.At].
func (p *MixturePosterior) At(chain int, sites []int64, out []float64) error {
	return p.mix(chain, sites, p.decoder.classes[0].States(), out, (*Posterior).read)
}

// Means is [Posterior.Means].
func (p *MixturePosterior) Means(chain int, sites []int64, values, out []float64) error {
	return p.mix(chain, sites, 1, out, func(class *Posterior, lane int, sites []int64, out []float64) error {
		return class.readMeans(lane, sites, values, out)
	})
}

// classReader writes some numbers for each of some sites, in a lane of one class.
type classReader func(class *Posterior, lane int, sites []int64, out []float64) error

// mix averages over the classes what read gives: so many columns for each site.
func (p *MixturePosterior) mix(chain int, sites []int64, columns int, out []float64, read classReader) error {
	// A class with less weight than this changes no digit that is written.
	const leastWeight = 1e-7
	if chain >= p.first+len(p.windows) {
		if err := p.load(chain); err != nil {
			return err
		}
	}
	windows, length := p.windows[chain-p.first], p.decoder.window
	for len(sites) > 0 {
		index := min(int(sites[0]/length), len(windows)-1)
		if chain != p.chain || index >= p.swept+groupChains {
			p.chain, p.swept = chain, index
			p.sweep(windows[index:min(index+groupChains, len(windows))])
		}
		for p.sites = p.sites[:0]; len(sites) > 0 && min(int(sites[0]/length), len(windows)-1) == index; sites = sites[1:] {
			p.sites = append(p.sites, sites[0]-int64(index)*length)
		}
		sum := out[:len(p.sites)*columns]
		p.rows, out = resize(p.rows, len(sum)), out[len(sum):]
		clear(sum)
		for class, weight := range windows[index].weights {
			if weight < leastWeight {
				continue
			}
			if err := read(p.readers[class], index-p.swept, p.sites, p.rows); err != nil {
				return err
			}
			floats.AddScaled(sum, weight, p.rows)
		}
	}
	return nil
}

func (p *MixturePosterior) sweep(windows []window) {
	pieces := make([]piece, len(windows))
	for class, reader := range p.readers {
		for i := range windows {
			pieces[i] = windows[i].pieces[class]
		}
		reader.sweep(pieces)
		reader.lane = -1
	}
}

// load runs the mixture over some chains, from the given one on.
func (p *MixturePosterior) load(first int) error {
	d, chains := p.decoder, p.chains[first:min(first+groupChains, len(p.chains))]
	program := CompileWindowed(chains, d.window)
	x, values := beginMixture(d.mixture, d.mixture.double(), program), make([]float64, len(chains))
	defer x.release()
	x.forward(values, true)
	if slices.ContainsFunc(values, notFinite) {
		return ErrOutOfRange
	}
	p.first, p.windows = first, make([][]window, len(chains))
	for i, chain := range chains {
		for rest := program.translate(nil, i, chain, d.window); len(rest) > 0; {
			var moves []move
			moves, rest = cutWindow(rest)
			// The states below are in the eigenbasis already.
			moves[0].matrix = identity
			pieces := slices.Repeat([]piece{{moves: moves[:len(moves)-1]}}, len(d.classes))
			p.windows[i] = append(p.windows[i], window{pieces, make([]float64, len(pieces))})
		}
	}
	x.retrace(d.transposed, func(chain, round, class int, start, end []float64, posterior float64) {
		w, dense := &p.windows[chain][round], &x.bases[class].dense
		w.pieces[class].start = product(start, dense[enterWindow])
		w.pieces[class].end = applied(dense[leaveWindow], end)
		w.weights[class] = posterior
	})
	return nil
}
