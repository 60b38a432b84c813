package hmm

import "slices"

// Windowed is a few chains cut into windows, at whose ends a [Mixture] may change class.
// It does not depend on the model or the kernel.
type Windowed struct {
	// Program describes the chains. Their steps are in rounds.
	Program
	// rounds[i] takes every chain that is long enough through its window i.
	rounds []Program
	window int64
}

// CompileWindowed schedules up to MaxChains chains, in windows of so many called sites.
func CompileWindowed(chains []Chain, window int64) *Windowed {
	p := &Windowed{Program: Program{called: make([]int64, len(chains)), shape: shape{windowed: true}}, window: window}
	rest, rounds := make([][]move, len(chains)), 0
	for i, chain := range chains {
		rest[i] = p.translate(nil, i, chain, window)
		p.moves = append(p.moves, len(rest[i]))
		rounds = max(rounds, p.windows(i))
	}
	p.rounds = make([]Program, rounds)
	moves := make([][]move, len(chains))
	for round := range p.rounds {
		for i := range chains {
			moves[i], rest[i] = cutWindow(rest[i])
		}
		p.rounds[round].schedule(moves)
	}
	return p
}

// cutWindow parts the moves of the first window, if there is one, from the rest.
func cutWindow(moves []move) (first, rest []move) {
	end := 1 + slices.IndexFunc(moves, func(m move) bool { return m.matrix == leaveWindow })
	return moves[:end], moves[end:]
}

// windows is the number that a chain has. Even an empty chain has one.
func (p *Windowed) windows(chain int) int { return int(max(p.called[chain]-1, 0)/p.window) + 1 }

// sitesIn is the number of called sites in one of a chain's windows.
func (p *Windowed) sitesIn(chain, round int) int64 {
	return min(p.called[chain]-int64(round)*p.window, p.window)
}

// Bytes is the memory that the program holds.
func (p *Windowed) Bytes() int64 {
	const perRound = 144
	bytes := p.Program.Bytes()
	for i := range p.rounds {
		bytes += perRound + p.rounds[i].Bytes()
	}
	return bytes
}
