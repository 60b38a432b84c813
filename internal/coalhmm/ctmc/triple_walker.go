package ctmc

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
)

// stamps holds, for each site, the intervals of its coalescences so far.
type stamps [2][lastCoalescence]int16

// course is the distribution over a phase's own states, jointly with the intervals of the coalescences that led there.
type course struct {
	stamps
	distribution []float64
}

// tripleWalker carries one vector for each course back through time.
type tripleWalker struct {
	space   *tripleSpace
	chains  [phases]*chain
	courses [phases][]course
	places  [phases]map[stamps]int
}

// walkTriple returns the courses that end, and the states to which their distributions refer.
func walkTriple(p tripleProcess, d demography.Demography, grid TripleGrid) ([]course, []tripleState, error) {
	w := tripleWalker{space: p.sampled()}
	for number := range w.places {
		w.places[number] = map[stamps]int{}
	}
	w.courseOf(p.start().phase.number(), stamps{})[0] = 1
	interval := 0
	for epoch := range d.Epochs {
		w.enterEpoch(d, epoch)
		for now := d.Epochs[epoch].Start; now < d.End(epoch); {
			end := d.End(epoch)
			for interval+1 < len(grid.Starts) && grid.Starts[interval+1] <= now {
				interval++
			}
			if interval+1 < len(grid.Starts) {
				end = min(end, grid.Starts[interval+1])
			}
			w.walk(end-now, [lastCoalescence]int16{int16(grid.firstStamp(interval)), int16(interval)})
			now = end
		}
	}
	last := finished.number()
	for _, c := range slices.Concat(w.courses[:last]...) {
		if slices.Max(c.distribution) > 0 {
			return nil, nil, ErrNoAncestor
		}
	}
	return w.courses[last], w.space.parts[last].states, nil
}

func (w *tripleWalker) courseOf(phase int, s stamps) []float64 {
	place, known := w.places[phase][s]
	if !known {
		place = len(w.courses[phase])
		w.places[phase][s] = place
		w.courses[phase] = append(w.courses[phase], course{s, make([]float64, w.space.parts[phase].own)})
	}
	return w.courses[phase][place].distribution
}

func (w *tripleWalker) enterEpoch(d demography.Demography, epoch int) {
	e := &d.Epochs[epoch]
	w.space = w.space.next(layoutOf(d, epoch))
	for number := range w.space.parts {
		p, courses := &w.space.parts[number], w.courses[number]
		if p.own == 0 {
			continue
		}
		w.chains[number] = newChain(p.events, len(p.states), e, d.RecombRate)
		recent := slices.Clone(courses)
		for i := range courses {
			courses[i].distribution = make([]float64, p.own)
		}
		for _, entry := range p.entries {
			chance := 1.0
			for _, move := range entry.moves {
				chance *= e.Origin(int(move[0]), int(move[1]))
			}
			for i := range courses {
				courses[i].distribution[entry.to] += chance * recent[i].distribution[entry.from]
			}
		}
	}
}

// walk gives each coalescence on the way a stamp. It takes the later phases first, so that no mass moves twice.
func (w *tripleWalker) walk(time float64, stamp [lastCoalescence]int16) {
	for number := finished.number() - 1; number >= 0; number-- {
		p, courses := &w.space.parts[number], w.courses[number]
		if len(courses) == 0 {
			continue
		}
		rows := slices.Collect(slices.Chunk(make([]float64, len(courses)*len(p.states)), len(p.states)))
		for i, c := range courses {
			copy(rows[i], c.distribution)
		}
		if math.IsInf(time, 1) {
			w.chains[number].absorb(rows...)
		} else {
			for _, row := range rows {
				w.chains[number].advance(row, time)
			}
		}
		for i, c := range courses {
			copy(c.distribution, rows[i])
			w.passOn(p, c.stamps, rows[i], stamp)
		}
	}
}

// passOn adds what has left a part's own phase to the courses of the later ones.
func (w *tripleWalker) passOn(p *part, before stamps, row []float64, stamp [lastCoalescence]int16) {
	var targets [phases][]float64
	from := p.states[0].phase
	for i := p.own; i < len(row); i++ {
		if row[i] == 0 {
			continue
		}
		to := p.states[i].phase
		if targets[to.number()] == nil {
			after := before
			for site := range after {
				copy(after[site][from[site]:to[site]], stamp[from[site]:])
			}
			targets[to.number()] = w.courseOf(to.number(), after)
		}
		targets[to.number()][p.home[i]] += row[i]
	}
}
