package moments

import "math/bits"

// set has a bit for each population, or for each route.
type set uint8

func (s set) has(member int) bool { return s>>member&1 != 0 }

// reach gives, for each population, the sampled populations whose lineages can be in it.
type reach [maxPopulations]set

// through follows the lineages into an older epoch.
func (r reach) through(o *origins) (older reach) {
	for from := range r {
		for to, share := range o[from] {
			if share != 0 {
				older[to] |= r[from]
			}
		}
	}
	return older
}

// along follows the lineages along the open routes.
func (r reach) along(open set) reach {
	for range maxPopulations - 1 {
		for i, route := range routes {
			if open.has(i) {
				r[route[1]] |= r[route[0]]
			}
		}
	}
	return r
}

func (r *rates) openRoutes() (open set) {
	for i := range routes {
		if r[firstMigration+i] != 0 {
			open |= 1 << i
		}
	}
	return open
}

// shape is all that determines an epoch's states and the moves between them.
type shape struct {
	// most is the most lineages that each set of populations can hold.
	most [1 << maxPopulations]int
	open set
}

func (s *shape) mostIn(population int) int { return s.most[1<<population] }

func (s *shape) holds(x state) bool {
	for populations, most := range s.most {
		held := 0
		for p, count := range x {
			if set(populations).has(p) {
				held += count
			}
		}
		if held > most {
			return false
		}
	}
	return true
}

func sampledIn(haplotypes state) (r reach) {
	for p, count := range haplotypes {
		if count > 0 {
			r[p] = 1 << p
		}
	}
	return r
}

// shapesOf follows the sample back through the epochs. A route or an origin that is
// closed counts as open if a tangent opens it.
func shapesOf(epochs []epoch, haplotypes state, tangents []Tangent) []shape {
	shapes := make([]shape, len(epochs))
	r := sampledIn(haplotypes)
	for i := range epochs {
		older, open := r.through(&epochs[i].origins), epochs[i].rates.openRoutes()
		for _, t := range tangents {
			open |= t.epochs[i].rates.openRoutes()
			for p, more := range r.through(&t.epochs[i].origins) {
				older[p] |= more
			}
		}
		r = older.along(open)
		shapes[i].open = open
		for populations := range shapes[i].most {
			shapes[i].most[populations] = r.lineagesIn(set(populations), haplotypes)
		}
	}
	return shapes
}

func (r reach) lineagesIn(populations set, haplotypes state) (lineages int) {
	var sources set
	for p := range r {
		if populations.has(p) {
			sources |= r[p]
		}
	}
	for p, count := range haplotypes {
		if sources.has(p) {
			lineages += count
		}
	}
	return lineages
}

// mustMeet reports whether the last epoch has a population that every lineage can reach, wherever it is.
func mustMeet(epochs []epoch, haplotypes state) bool {
	r := sampledIn(haplotypes)
	for i := range epochs {
		r = r.through(&epochs[i].origins)
		if epochs[i].duration > 0 {
			r = r.along(epochs[i].rates.openRoutes())
		}
	}
	var occupied reach
	count := 0
	for p := range r {
		if r[p] != 0 {
			occupied[p] = 1 << p
			count++
		}
	}
	for _, sources := range occupied.along(epochs[len(epochs)-1].rates.openRoutes()) {
		if bits.OnesCount8(uint8(sources)) == count {
			return true
		}
	}
	return haplotypes.lineages() < 2
}
