package moments

// boundary turns the moments at the recent end of an epoch into those at the old end of the next one.
// Each lineage picks its origin independently, so a recent moment is a mean of older ones.
type boundary struct {
	recent, older *space
	// rows holds, for each recent state, the older states that it can become, with their chances.
	rows [][]entry
}

// newBoundary returns nil if nothing changes there, in the history or along any tangent.
func newBoundary(recent, older *space, o *origins, moved bool) *boundary {
	stays := recent.most == older.most && !moved
	for p := range o {
		stays = stays && (recent.mostIn(p) == 0 || o[p][p] == 1)
	}
	if stays {
		return nil
	}
	b := &boundary{recent, older, make([][]entry, len(recent.states))}
	b.rows[evenSink], b.rows[oddSink] = []entry{{evenSink, 1}}, []entry{{oddSink, 1}}
	chances := make([]float64, len(older.states))
	var reached []int32
	for x := oddSink + 1; x < len(b.rows); x++ {
		// One lineage is added to a state that is already done.
		from := 0
		for recent.states[x][from] == 0 {
			from++
		}
		total := o[from][0] + o[from][1] + o[from][2] // which may miss 1 by rounding
		reached = reached[:0]
		for _, e := range b.without(x, from) {
			for to, share := range o[from] {
				if chance := e.amount * share / total; chance > 0 {
					y := older.place(older.states[e.to].plus(to, 1))
					if chances[y] == 0 {
						reached = append(reached, y)
					}
					chances[y] += chance
				}
			}
		}
		b.rows[x] = make([]entry, len(reached))
		for i, y := range reached {
			b.rows[x][i], chances[y] = entry{y, chances[y]}, 0
		}
	}
	return b
}

// without is the row of state x less one lineage of a population.
func (b *boundary) without(x, population int) []entry {
	return b.rows[b.recent.place(b.recent.states[x].plus(population, -1))]
}

func (b *boundary) cross(older []float64) []float64 {
	recent := make([]float64, len(b.rows))
	for x, row := range b.rows {
		// The chances sum to 1 only up to rounding, which differences from one of the moments do not feel.
		base, change := older[row[0].to], 0.0
		for _, e := range row[1:] {
			change += e.amount * (older[e.to] - base)
		}
		recent[x] = base + change
	}
	return recent
}

func (b *boundary) crossBlock(older block) block {
	recent := make(block, len(b.rows))
	for x, row := range b.rows {
		for _, e := range row {
			for lane, slope := range &older[e.to] {
				recent[x][lane] += e.amount * slope
			}
		}
	}
	return recent
}

// addSlope adds to one lane the effect of a change in the origins, given the excess on both sides.
func (b *boundary) addSlope(slopes block, lane int, change *origins, older, recent []float64) {
	for from := range change {
		for to, slope := range change[from] {
			for x, counts := range b.recent.states {
				if slope == 0 || counts[from] == 0 {
					continue
				}
				// This is what the moment gains if one given lineage is sure to take this origin.
				gain := 0.0
				for _, e := range b.without(x, from) {
					gain += e.amount * (older[b.older.place(b.older.states[e.to].plus(to, 1))] - recent[x])
				}
				slopes[x][lane] += slope * float64(counts[from]) * gain
			}
		}
	}
}
