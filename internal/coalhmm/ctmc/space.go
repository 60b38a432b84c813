package ctmc

import (
	"slices"
	"sync"

	"github.com/coalswarm/coalswarm/demography"
)

// process is one of the things that can be followed back in time.
type process int

const (
	// twoLoci follows two adjacent sites of the pair.
	twoLoci process = iota
	// oneLocus follows one site.
	oneLocus
	// mutatingLocus follows one site, and whether a mutation has hit it.
	mutatingLocus
	processCount
)

// start is the state of a process at the time of sampling.
func (p process) start(populations [2]int) state {
	if p == twoLoci {
		return pairState(linked, populations)
	}
	return pairState(right, populations)
}

// event is a transition whose rate is a multiple of one of an epoch's rates.
type event struct {
	from, to, rate int
	ways           float64
}

// space holds the states and events of a process among some populations.
type space struct {
	states []state
	index  map[state]int
	events []event
}

// The states in which every locus has coalesced come first in each space.
const (
	coalesced        = 0
	coalescedMutated = 1 // only for mutatingLocus
)

var spaces = func() (all [processCount][demography.MaxPopulations + 1]func() *space) {
	for p := range processCount {
		for populations := range all[p] {
			all[p][populations] = sync.OnceValue(func() *space { return enumerate(p, populations) })
		}
	}
	return all
}()

// enumerate finds every state that the transition rules can reach.
func enumerate(p process, populations int) *space {
	s := &space{index: map[state]int{}}
	s.add(newState(false))
	if p == mutatingLocus {
		s.add(newState(true))
	}
	s.add(p.start([2]int{}))
	for from := 0; from < len(s.states); from++ { //nolint:intrange // the loop adds states
		s.states[from].successors(populations, p == mutatingLocus, func(next state, rate int) {
			to := s.add(next)
			i := slices.IndexFunc(s.events, func(e event) bool { return e.from == from && e.to == to && e.rate == rate })
			if i < 0 {
				i, s.events = len(s.events), append(s.events, event{from: from, to: to, rate: rate})
			}
			s.events[i].ways++
		})
	}
	return s
}

func (s *space) add(st state) int {
	i, known := s.index[st]
	if !known {
		i = len(s.states)
		s.index[st], s.states = i, append(s.states, st)
	}
	return i
}

// enter carries a distribution over the states of s into an epoch whose space
// is next. Each lineage picks its new population on its own.
func (s *space) enter(epoch *demography.Epoch, next *space, distribution []float64) []float64 {
	if s == next && epoch.Origins == nil {
		return distribution
	}
	moved := make([]float64, len(next.states))
	var place func(st state, member uint8, mass float64)
	place = func(st state, member uint8, mass float64) {
		if mass == 0 {
			return
		}
		if member == st.count {
			moved[next.index[newState(st.mutated, st.members()...)]] += mass
			return
		}
		l := st.lineages[member]
		for to := range epoch.Populations() {
			st.lineages[member] = newLineage(l.loci(), to)
			place(st, member+1, mass*epoch.Origin(l.population(), to))
		}
	}
	for i, mass := range distribution {
		place(s.states[i], 0, mass)
	}
	return moved
}
