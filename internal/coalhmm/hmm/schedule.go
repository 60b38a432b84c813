package hmm

import "slices"

// queue is a ring of the chains that wait for one matrix.
type queue struct {
	chains     [MaxChains]uint8
	head, size uint
}

func (q *queue) pop() uint8 {
	chain := q.chains[q.head%MaxChains]
	q.head++
	q.size--
	return chain
}

func (q *queue) push(chain uint8, urgent bool) {
	place := q.head + q.size
	if urgent {
		q.head--
		place = q.head
	}
	q.chains[place%MaxChains] = chain
	q.size++
}

// scheduler holds what is left of a program's moves, and the steps so far.
type scheduler struct {
	*Program
	moves  [][]move
	queues [matrixCount]queue
	// unscaled counts each chain's steps since it was rescaled.
	unscaled [MaxChains]int
	// remaining counts the moves that are left, and unfinished the chains that have them.
	remaining, unfinished int
}

// schedule interleaves the chains' moves. They take turns, so that consecutive
// steps seldom wait for each other, except that a chain which holds a large
// share of the remaining work goes first, so that it does not finish alone.
func (p *Program) schedule(moves [][]move) {
	s := scheduler{Program: p, moves: moves, unfinished: len(moves)}
	for chain, list := range moves {
		s.remaining += len(list)
		p.last[chain] = uint8(chain)
	}
	for chain := range moves {
		s.enqueue(uint8(chain), false)
	}
	p.ops = slices.Grow(p.ops[:0], s.remaining)[:s.remaining]
	p.steps = slices.Grow(p.steps[:0], s.remaining/lanes+s.remaining/32)
	for turn := 0; s.remaining > 0; turn++ {
		matrix := fullest(&s.queues, turn)
		var room [lanes]uint8
		chains := room[:min(s.queues[matrix].size, lanes)]
		for i := range chains {
			chains[i] = s.queues[matrix].pop()
		}
		steps := 1
		if len(chains) == s.unfinished { // no other chain waits for a turn
			steps = s.sharedRun(matrix, chains)
		}
		s.addSteps(matrix, chains, steps)
		s.addOps(chains, steps)
		for _, chain := range chains {
			s.enqueue(chain, len(moves[chain])*(lanes+1) > s.remaining)
		}
	}
	p.steps = slices.Clone(p.steps) // without its spare room
}

func (s *scheduler) enqueue(chain uint8, urgent bool) {
	if list := s.moves[chain]; len(list) > 0 {
		s.queues[list[0].matrix].push(chain, urgent)
	} else {
		s.unfinished--
	}
}

// sharedRun counts the next moves in which some chains all need one matrix.
func (s *scheduler) sharedRun(matrix matrixID, chains []uint8) int {
	for steps := 1; ; steps++ {
		for _, chain := range chains {
			if list := s.moves[chain]; steps == len(list) || list[steps].matrix != matrix {
				return steps
			}
		}
	}
}

// addSteps adds so many for the same chains.
func (s *scheduler) addSteps(matrix matrixID, chains []uint8, steps int) {
	longest := 0
	for _, chain := range chains {
		longest = max(longest, s.unscaled[chain])
	}
	rescaled := false
	for range steps {
		next := newStep(matrix, len(chains))
		// Nothing may build up from window to window.
		if longest >= rescaleEvery || matrix == leaveWindow {
			next |= rescaling
			longest, rescaled = 0, true
		}
		longest++
		s.steps = append(s.steps, next)
	}
	for _, chain := range chains {
		if rescaled {
			s.unscaled[chain] = longest
		} else {
			s.unscaled[chain] += steps
		}
	}
}

// addOps takes the moves of those steps.
func (s *scheduler) addOps(chains []uint8, steps int) {
	ops := s.ops[len(s.ops)-s.remaining:]
	for lane, chain := range chains {
		list, row := s.moves[chain], s.last[chain]
		for i := range list[:steps] {
			o := &ops[i*len(chains)+lane]
			o.row, o.digit = row, list[i].digit
			row ^= MaxChains
		}
		s.moves[chain], s.last[chain] = list[steps:], row
	}
	s.remaining -= steps * len(chains)
}

// fullest picks the matrix that the most chains wait for. The identity is so
// rare that a chain would wait for company until the end, so it gets a turn
// now and then.
func fullest(queues *[matrixCount]queue, turn int) matrixID {
	if turn%64 == 0 && queues[identity].size > 0 {
		return identity
	}
	best := difference
	for matrix := enterMask; matrix < matrixCount; matrix++ {
		if queues[matrix].size > queues[best].size {
			best = matrix
		}
	}
	return best
}
