package moments

// lanes is the number of slopes that go through a product together: as many as stay in registers.
const lanes = 8

// block holds, for each state, the slopes of its excess in several directions.
type block [][lanes]float64

func blocksFor(slopes int) int { return (slopes + lanes - 1) / lanes }

// blockSeries sums a Chebyshev series for a block, in place.
type blockSeries struct {
	sum, term, previous block
}

func (s *blockSeries) start(slopes block, weights []float64) {
	s.sum = slopes
	s.term = append(s.term[:0], slopes...)
	s.previous = resized(s.previous, len(slopes))
	slopes.scale(weights[0])
}

func (b block) scale(factor float64) {
	for x := range b {
		for lane := range lanes {
			b[x][lane] *= factor
		}
	}
}

// advance takes slopes through a leg whose rates do not change in their directions.
func (s *blockSeries) advance(g *generator, weights []float64, slopes block) {
	s.start(slopes, weights)
	for k := range len(weights) - 1 {
		s.step(g, weights, k)
	}
}

// step goes from term k to the next.
func (s *blockSeries) step(g *generator, weights []float64, k int) {
	if k == 0 { // T_1(x) is x, not 2x
		g.recur(s.term, s.previous, s.sum, weights[1]/2)
		s.previous.scale(0.5)
	} else {
		g.recur(s.term, s.previous, s.sum, weights[k+1])
	}
	s.term, s.previous = s.previous, s.term
}

// recur overwrites the previous term with the next, and adds that to the sum. Nearly all of a Jacobian's
// time is spent here. The lanes are written out because the compiler keeps no array in registers.
func (g *generator) recur(term, previous, sum block, weight float64) {
	n := len(term)
	previous, sum = previous[:n], sum[:n]
	diagonal, ends, entries := g.diagonal[:n], g.rows[1:n+1], g.entries
	first := int32(0)
	for x := range term {
		t, p, a := &term[x], &previous[x], diagonal[x]
		v0, v1, v2, v3 := a*t[0]-p[0], a*t[1]-p[1], a*t[2]-p[2], a*t[3]-p[3]
		v4, v5, v6, v7 := a*t[4]-p[4], a*t[5]-p[5], a*t[6]-p[6], a*t[7]-p[7]
		// A row's first move is to a sink, which has no slope.
		for i := first + 1; i < ends[x]; i++ {
			t, a := &term[entries[i].to], entries[i].amount
			v0, v1, v2, v3 = v0+a*t[0], v1+a*t[1], v2+a*t[2], v3+a*t[3]
			v4, v5, v6, v7 = v4+a*t[4], v5+a*t[5], v6+a*t[6], v7+a*t[7]
		}
		first = ends[x]
		p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7] = v0, v1, v2, v3, v4, v5, v6, v7
		s := &sum[x]
		s[0], s[1], s[2], s[3] = s[0]+weight*v0, s[1]+weight*v1, s[2]+weight*v2, s[3]+weight*v3
		s[4], s[5], s[6], s[7] = s[4]+weight*v4, s[5]+weight*v5, s[6]+weight*v6, s[7]+weight*v7
	}
}

// addFlows adds factor times the slope of G excess in each kind's amount. Lane 0 is the kind first.
func (b block) addFlows(s *space, excess []float64, first int, factor float64) {
	for x, own := range excess {
		for _, m := range s.movesFrom(x) {
			if lane := uint(int(m.kind) - first); lane < lanes {
				b[x][lane] += factor * m.ways * (excess[m.to] - own)
			}
		}
	}
}
