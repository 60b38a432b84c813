package moments

import (
	"cmp"
	"slices"
)

// sweep carries the excess and its slopes from the last epoch to the present, for one class at a time.
//
// An epoch has only a few rates, however many directions change them. So the slopes in those
// rates are found once, and each direction takes its own combination of them.
type sweep struct {
	*Plan
	// boundaries[i] leads out of epoch i, toward the present.
	boundaries []*boundary
	// order lists the tangents that change anything, oldest first. It is the order of the lanes.
	order []int

	excess []float64
	// slopes has blocks only for the tangents that have begun.
	slopes []block
	// byKind holds the slopes in the current epoch's amounts, up to the last kind that any tangent changes.
	byKind []block
	// changes holds the slopes of those amounts, for each lane.
	changes []rates

	generator  generator
	series     series
	carried    blockSeries
	kindSeries [(kinds + lanes - 1) / lanes]blockSeries
	kindMemory [(kinds + lanes - 1) / lanes]block
}

// Solve gives the cells, and a row of their slopes for each tangent.
func (p *Plan) Solve() (cells []float64, slopes [][]float64) {
	s, table := newSweep(p), newTable(p.spaces[0], p.haplotypes)
	cells, slopes = make([]float64, len(table.places)), make([][]float64, len(p.tangents))
	for t := range slopes {
		slopes[t] = make([]float64, len(cells))
	}
	for c, class := range p.classes {
		s.run(c)
		for cell, x := range table.places {
			cells[cell] += class.weight * s.excess[x]
			for lane, t := range s.order {
				slopes[t][cell] += class.weight * s.slopes[lane/lanes][x][lane%lanes]
			}
		}
	}
	cells = table.convert(cells)
	for _, t := range s.order {
		slopes[t] = table.convert(slopes[t])
	}
	table.finish(cells, slopes)
	return cells, slopes
}

func newSweep(p *Plan) *sweep {
	s := &sweep{Plan: p, boundaries: make([]*boundary, len(p.epochs))}
	for i := 1; i < len(p.epochs); i++ {
		moved := slices.ContainsFunc(p.tangents, func(t Tangent) bool { return t.epochs[i].origins != origins{} })
		s.boundaries[i] = newBoundary(p.spaces[i-1], p.spaces[i], &p.epochs[i].origins, moved)
	}
	for t := range p.tangents {
		if p.tangents[t].oldest >= 0 {
			s.order = append(s.order, t)
		}
	}
	slices.SortStableFunc(s.order, func(a, b int) int { return cmp.Compare(p.tangents[b].oldest, p.tangents[a].oldest) })
	return s
}

func (s *sweep) run(c int) {
	s.slopes = nil
	last := len(s.epochs) - 1
	for i := last; i >= 0; i-- {
		s.findChanges(i, c)
		if amounts := s.epochs[i].amounts(&s.classes[c]); i == last {
			s.settle(s.spaces[i], amounts)
		} else {
			s.advance(s.spaces[i], &amounts, &s.schedules[c][i])
		}
		s.addChanges()
		if s.boundaries[i] != nil {
			s.cross(i)
		}
	}
}

// findChanges sets changes for the tangents that have begun by epoch i, and clears byKind.
func (s *sweep) findChanges(i, c int) {
	s.changes = s.changes[:0]
	changedKinds := 0
	for _, t := range s.order {
		if s.tangents[t].oldest < i {
			break
		}
		change := s.amountSlopes(&s.tangents[t], i, c)
		s.changes = append(s.changes, change)
		for kind, slope := range change {
			if slope != 0 {
				changedKinds = max(changedKinds, kind+1)
			}
		}
	}
	s.byKind = s.kindMemory[:blocksFor(changedKinds)]
	for b := range s.byKind {
		s.byKind[b] = resized(s.byKind[b], len(s.spaces[i].states))
	}
}

// settle starts from the equilibrium of the last epoch.
func (s *sweep) settle(root *space, amounts rates) {
	e := newEquilibrium(root, amounts)
	s.excess = root.newVector()
	e.solve(s.excess)
	for b, slopes := range s.byKind {
		e.slopes(slopes, s.excess, b*lanes)
	}
}

// advance goes through an epoch. The slopes by kind follow the derivative of the excess's recurrence.
func (s *sweep) advance(sp *space, amounts *rates, plan *schedule) {
	g := &s.generator
	g.fill(sp, amounts, plan.radius)
	for _, leg := range plan.legs {
		for range leg.repeats {
			for b, slopes := range s.byKind {
				s.kindSeries[b].start(slopes, leg.weights)
			}
			s.series.advance(g, leg.weights, s.excess, func(k int, term []float64) {
				for b := range s.byKind {
					// The recurrence subtracts the previous term, so this adds the flows to the next.
					s.kindSeries[b].previous.addFlows(sp, term, b*lanes, -g.scale)
					s.kindSeries[b].step(g, leg.weights, k)
				}
			})
			for _, slopes := range s.slopes {
				s.carried.advance(g, leg.weights, slopes)
			}
		}
	}
}

// addChanges gives each tangent its combination of the slopes by kind.
func (s *sweep) addChanges() {
	for len(s.slopes) < blocksFor(len(s.changes)) {
		s.slopes = append(s.slopes, make(block, len(s.excess)))
	}
	for lane := range s.changes {
		slopes := s.slopes[lane/lanes]
		for kind, change := range &s.changes[lane] {
			if change == 0 {
				continue
			}
			byKind := s.byKind[kind/lanes]
			for x := range slopes {
				slopes[x][lane%lanes] += change * byKind[x][kind%lanes]
			}
		}
	}
}

// cross leaves epoch i for the more recent one.
func (s *sweep) cross(i int) {
	b, older := s.boundaries[i], s.excess
	s.excess = b.cross(older)
	for k, slopes := range s.slopes {
		s.slopes[k] = b.crossBlock(slopes)
	}
	for lane, t := range s.order[:len(s.changes)] {
		if change := &s.tangents[t].epochs[i].origins; *change != (origins{}) {
			b.addSlope(s.slopes[lane/lanes], lane%lanes, change, older, s.excess)
		}
	}
}
