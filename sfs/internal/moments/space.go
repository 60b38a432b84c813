package moments

import "sync"

// state counts the lineages in each population.
type state [maxPopulations]int

func (x state) lineages() int { return x[0] + x[1] + x[2] }

func (x state) plus(population, lineages int) state {
	x[population] += lineages
	return x
}

// Every vector starts with two constants, so that all terms of the equations are moves. Besides dropping
// a lineage, mutation adds -(2/3) n (excess + 3/2) to the slope of the excess of n lineages if n is even,
// and -(2/3) n excess if it is odd.
const (
	evenSink   = 0 // holds evenExcess
	oddSink    = 1 // is the state without lineages, and holds 0
	evenExcess = -1.5
)

// space lists an epoch's states by their number of lineages, and the moves from each. It never changes.
type space struct {
	shape
	states []state
	// levels[n] is the first state with n lineages. The last entry is the number of states.
	levels []int
	// places finds a state from its counts.
	places []int32
	// The moves from state x are moves[rows[x]:rows[x+1]].
	moves []move
	rows  []int32
}

// move adds ways * rate * (excess[to] - excess[x]) to the slope in time of excess[x].
type move struct {
	to   int32
	kind int32
	ways float64
}

func (s *space) movesFrom(x int) []move { return s.moves[s.rows[x]:s.rows[x+1]] }

func (s *space) slot(x state) int {
	return (x[0]*(s.mostIn(1)+1)+x[1])*(s.mostIn(2)+1) + x[2]
}

func (s *space) place(x state) int32 { return s.places[s.slot(x)] }

// newSpace returns nil if there would be over MaxStates states.
func newSpace(sh shape) *space {
	s := &space{shape: sh, states: []state{evenSink: {}}}
	for n := range sh.most[len(sh.most)-1] + 1 {
		s.levels = append(s.levels, len(s.states))
		for i := range min(n, sh.mostIn(0)) + 1 {
			for j := range min(n-i, sh.mostIn(1)) + 1 {
				if x := (state{i, j, n - i - j}); sh.holds(x) {
					s.states = append(s.states, x)
				}
			}
		}
		if s.size() > MaxStates {
			return nil
		}
	}
	s.levels = append(s.levels, len(s.states))
	s.places = make([]int32, s.slot(state{sh.mostIn(0), sh.mostIn(1), sh.mostIn(2)})+1)
	for i, x := range s.states {
		s.places[s.slot(x)] = int32(i)
	}
	s.rows = []int32{0}
	for _, x := range s.states {
		s.addMoves(x)
		s.rows = append(s.rows, int32(len(s.moves)))
	}
	return s
}

// size is the number of moments.
func (s *space) size() int { return len(s.states) - 1 }

func (s *space) addMoves(x state) {
	n := x.lineages()
	if n < 2 {
		return // one lineage has no excess
	}
	add := func(to int32, kind int, ways float64) { s.moves = append(s.moves, move{to, int32(kind), ways}) }
	sink := int32(evenSink)
	if n%2 == 1 {
		sink = oddSink
	}
	add(sink, mutation, float64(2*n)/3)
	for p, count := range x {
		if count > 0 {
			add(s.place(x.plus(p, -1)), mutation, float64(2*count)/3)
		}
		if count > 1 {
			add(s.place(x.plus(p, -2)), firstCoalescence+p, float64(count*(count-1)/2))
		}
	}
	for i, route := range routes {
		if from, to := route[0], route[1]; s.open.has(i) && x[from] > 0 {
			add(s.place(x.plus(from, -1).plus(to, 1)), firstMigration+i, float64(x[from]))
		}
	}
}

// newVector is the excess where no site varies.
func (s *space) newVector() []float64 {
	excess := make([]float64, len(s.states))
	excess[evenSink] = evenExcess
	return excess
}

// cachedSpaces bounds the cache. A fit needs a handful, and the largest takes about 1.5 MB.
const cachedSpaces = 64

var cache = struct {
	sync.Mutex
	spaces map[shape]*space
}{spaces: map[shape]*space{}}

// spaceOf is newSpace, remembered.
func spaceOf(sh shape) *space {
	cache.Lock()
	defer cache.Unlock()
	s, known := cache.spaces[sh]
	if !known {
		if len(cache.spaces) == cachedSpaces {
			clear(cache.spaces)
		}
		s = newSpace(sh)
		cache.spaces[sh] = s
	}
	return s
}
