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

// schedule interleaves the chains' moves. They take turns, so that consecutive
// steps seldom wait for each other, except that a chain which holds a large
// share of the remaining work goes first, so that it does not finish alone.
func (p *Program) schedule(moves [][]move) {
	var queues [matrixCount]queue
	var unscaled [MaxChains]int
	remaining := 0
	for chain, list := range moves {
		remaining += len(list)
		p.last[chain] = uint8(chain)
		if len(list) > 0 {
			queues[list[0].matrix].push(uint8(chain), false)
		}
	}
	ops := slices.Grow(p.ops[:0], remaining)[:remaining]
	steps := make([]step, 0, remaining/lanes+remaining/32)
	p.ops = ops
	for turn := 0; remaining > 0; turn++ {
		matrix := fullest(&queues, turn)
		count := int(min(queues[matrix].size, lanes))
		s := newStep(matrix, count)
		if matrix == leaveWindow {
			s |= rescaling // so that nothing builds up from window to window
		}
		taken := ops[:count]
		for i := range taken {
			chain := queues[matrix].pop()
			taken[i] = op{p.last[chain], moves[chain][0].digit}
			p.last[chain] ^= MaxChains
			if unscaled[chain] >= rescaleEvery {
				s |= rescaling
			}
		}
		ops, remaining = ops[count:], remaining-count
		for _, o := range taken {
			chain := o.chain()
			if s&rescaling != 0 {
				unscaled[chain] = 0
			}
			unscaled[chain]++
			list := moves[chain][1:]
			moves[chain] = list
			if len(list) > 0 {
				queues[list[0].matrix].push(uint8(chain), len(list)*(lanes+1) > remaining)
			}
		}
		steps = append(steps, s)
	}
	p.steps = slices.Clone(steps)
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
