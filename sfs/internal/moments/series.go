package moments

// generator is an epoch's matrix G, times 2/radius. Its entries lie like the space's moves.
type generator struct {
	*space
	scale   float64
	entries []entry
	// diagonal is that of 2I plus the generator.
	diagonal []float64
}

type entry struct {
	to     int32
	amount float64
}

// fill reuses the generator's memory for another epoch.
func (g *generator) fill(s *space, amounts *rates, radius float64) {
	g.space, g.scale = s, 2/radius
	g.entries, g.diagonal = resized(g.entries, len(s.moves)), resized(g.diagonal, len(s.states))
	for x := range s.states {
		leaving := 0.0
		for i := s.rows[x]; i < s.rows[x+1]; i++ {
			m := s.moves[i]
			g.entries[i] = entry{m.to, g.scale * m.ways * amounts[m.kind]}
			leaving += g.entries[i].amount
		}
		g.diagonal[x] = 2 - leaving
	}
}

// resized returns so many zeros, in the given memory if it is large enough.
func resized[T any](memory []T, length int) []T {
	if cap(memory) < length {
		return make([]T, length)
	}
	clear(memory[:length])
	return memory[:length]
}

// series sums a Chebyshev series for the excess. It carries the difference between successive terms,
// as Reinsch's recurrence does, and takes each move as a difference. So what hardly changes keeps
// its digits through thousands of terms.
type series struct {
	term, next, difference, change, tails []float64
}

// advance takes the excess through a leg. It shows each term but the last to visit.
func (s *series) advance(g *generator, weights, excess []float64, visit func(k int, term []float64)) {
	n := len(excess)
	s.term, s.next = append(s.term[:0], excess...), resized(s.next, n)
	s.difference, s.change = resized(s.difference, n), resized(s.change, n)
	s.tails = resized(s.tails, len(weights)+1)
	for k := len(weights) - 1; k > 0; k-- {
		s.tails[k] = s.tails[k+1] + weights[k]
	}
	for k := range len(weights) - 1 {
		visit(k, s.term)
		factor := 1.0
		if k == 0 {
			factor = 0.5 // T_1(x) is x, not 2x
		}
		s.step(g, factor, s.tails[k+1])
	}
	for x, change := range s.change {
		excess[x] += change
	}
}

func (s *series) step(g *generator, factor, tail float64) {
	term, n := s.term, len(s.term)
	next, difference, change, ends, entries := s.next[:n], s.difference[:n], s.change[:n], g.rows[1:n+1], g.entries
	i := int32(0)
	for x, own := range term {
		flow := 0.0
		for ; i < ends[x]; i++ {
			flow += entries[i].amount * (term[entries[i].to] - own)
		}
		difference[x] += factor * flow
		next[x] = own + difference[x]
		change[x] += tail * difference[x]
	}
	s.term, s.next = next, term
}
