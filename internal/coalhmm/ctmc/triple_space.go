package ctmc

import (
	"sync"

	"github.com/coalswarm/coalswarm/demography"
)

// routes says from which population to which a lineage can move.
type routes [demography.MaxPopulations][demography.MaxPopulations]bool

// layout is what decides which states of a triple an epoch can reach.
type layout struct{ origins, migrations routes }

func layoutOf(d demography.Demography, epoch int) (l layout) {
	e := &d.Epochs[epoch]
	for to := range e.Populations() {
		for from := range d.Epochs[max(epoch-1, 0)].Populations() {
			l.origins[from][to] = e.Origin(from, to) > 0
		}
		for from := range e.Populations() {
			l.migrations[from][to] = e.MigrationRate(from, to) > 0
		}
	}
	return l
}

// tripleSpace holds the states that a process can reach in an epoch, after those before it. With
// every migration there would be thousands, so each run of layouts has its own, which is made once.
type tripleSpace struct {
	process tripleProcess
	parts   [phases]part
	// older maps a layout to what makes the next space once.
	older sync.Map
}

// part is the states of one phase, followed by all the later ones that they can reach.
type part struct {
	states []tripleState
	own    int
	// home holds the place of each state in its own part.
	home   []int
	events []event
	// entries lead here from the same part of the more recent space.
	entries []entry
}

// entry is one way for the lineages of a state to pick their populations as an epoch starts.
type entry struct {
	from, to int
	// moves holds each lineage's population before and after.
	moves [][2]uint8
}

var tripleSpaces sync.Map

// sampled is the space before the first epoch, which has only the state at the time of sampling.
func (p tripleProcess) sampled() *tripleSpace {
	s := &tripleSpace{process: p}
	start := p.start()
	s.parts[start.phase.number()] = part{states: []tripleState{start}, own: 1}
	known, _ := tripleSpaces.LoadOrStore(p, s)
	return known.(*tripleSpace)
}

func (s *tripleSpace) next(l layout) *tripleSpace {
	load, known := s.older.Load(l)
	if !known {
		load, _ = s.older.LoadOrStore(l, sync.OnceValue(func() *tripleSpace { return s.enumerate(l) }))
	}
	return load.(func() *tripleSpace)()
}

// enumerate lists each phase's own states, and then adds to each part those that it leads to.
func (s *tripleSpace) enumerate(l layout) *tripleSpace {
	next, homes := &tripleSpace{process: s.process}, map[tripleState]int{}
	add := func(st tripleState) int {
		if _, known := homes[st]; !known {
			own := &next.parts[st.phase.number()]
			homes[st], own.states = len(own.states), append(own.states, st)
		}
		return homes[st]
	}
	for number := range next.parts {
		own := &next.parts[number]
		for from, st := range s.parts[number].states[:s.parts[number].own] {
			st.eachPlacing(l.origins, func(placed tripleState, moves [][2]uint8) {
				own.entries = append(own.entries, entry{from, add(placed), moves})
			})
		}
		for own.own = 0; own.own < len(own.states); own.own++ {
			s.process.successors(own.states[own.own], l.migrations, func(later tripleState, _ int) { add(later) })
		}
	}
	for number := range next.parts {
		next.parts[number].link(s.process, l.migrations, homes)
	}
	return next
}

func (p *part) link(process tripleProcess, migrations routes, homes map[tripleState]int) {
	places := map[tripleState]int{}
	for i, st := range p.states {
		places[st] = i
	}
	for from := 0; from < len(p.states); from++ { //nolint:intrange // the loop adds states
		p.home = append(p.home, homes[p.states[from]])
		process.successors(p.states[from], migrations, func(later tripleState, rate int) {
			if _, known := places[later]; !known {
				places[later], p.states = len(p.states), append(p.states, later)
			}
			p.events = append(p.events, event{from: from, to: places[later], rate: rate, ways: 1})
		})
	}
}

// eachPlacing lets every lineage take each of its origins.
func (s tripleState) eachPlacing(origins routes, visit func(placed tripleState, moves [][2]uint8)) {
	var place func(st tripleState, moves [][2]uint8)
	place = func(st tripleState, moves [][2]uint8) {
		member := len(moves)
		if member == int(st.count) {
			visit(st.with(st.members()), moves)
			return
		}
		from := st.lineages[member].population
		for to := range uint8(demography.MaxPopulations) {
			if origins[from][to] {
				st.lineages[member].population = to
				place(st, append(moves[:member:member], [2]uint8{from, to}))
			}
		}
	}
	place(s, nil)
}
