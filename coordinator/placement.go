package coordinator

import "container/heap"

// share is one worker's part in a grid.
type share struct {
	pace    pace
	columns []int // whose chunks the worker was sent, oldest first
	synced  int   // how many of the worker's chunks have been looked up

	// The search for work in one round only moves forwards, so it costs
	// constant time for each task on average.
	round               uint64
	nextOwned, nextHeld int
}

func (g *grid) shareOf(p *peer) *share {
	s := g.shares[p]
	if s == nil {
		s = &share{}
		g.shares[p] = s
	}
	for _, hash := range p.chunks[s.synced:] {
		s.columns = append(s.columns, g.byHash[hash]...)
	}
	s.synced = len(p.chunks)
	return s
}

// paceOf is the worker's own pace, or until that is known the pool's.
func (g *grid) paceOf(p *peer) pace {
	if own := g.shareOf(p).pace; own.measured {
		return own
	}
	return g.pace
}

// speed is the weight that so many slots, which are all that serve, get through in a second.
func (g *grid) speed(slots int) (total float64) {
	for p, s := range g.shares {
		if p.serving && s.pace.measured {
			total += float64(p.slots) / s.pace.factor
			slots -= p.slots
		}
	}
	return total + float64(slots)/g.pace.factor
}

// pickColumn chooses where a worker goes on, among the columns with uncut cells.
// Owned columns come before held ones so that two holders of a chunk do not race
// for it, which would send the loser to fetch yet another.
func (r *round) pickColumn(p *peer) int {
	s := r.grid.shareOf(p)
	if s.round != r.serial {
		s.round = r.serial
		s.nextOwned = 0
		s.nextHeld = 0
	}
	for ; s.nextOwned < len(s.columns); s.nextOwned++ {
		if index := s.columns[s.nextOwned]; r.grid.columns[index].owner == p && r.uncutIn(index) > 0 {
			return index
		}
	}
	for ; s.nextHeld < len(s.columns); s.nextHeld++ {
		if index := s.columns[s.nextHeld]; r.uncutIn(index) > 0 {
			return index
		}
	}
	return r.fullestColumn()
}

func (r *round) uncutIn(index int) float64 {
	return float64(r.items.Len()-r.nextItem[index]) * r.grid.columns[index].weight
}

// fullestColumn finds the column that best repays a fetch.
func (r *round) fullestColumn() int {
	if r.backlog == nil {
		for index := range r.grid.columns {
			if uncut := r.uncutIn(index); uncut > 0 {
				r.backlog = append(r.backlog, backlogEntry{index, uncut})
			}
		}
		heap.Init(&r.backlog)
	}
	for {
		top := &r.backlog[0]
		uncut := r.uncutIn(top.column)
		if uncut == top.uncut {
			return top.column
		}
		top.uncut = uncut
		heap.Fix(&r.backlog, 0)
	}
}

// backlog is a heap of columns, fullest first. An entry is brought up to date
// only when it reaches the top.
type backlog []backlogEntry

type backlogEntry struct {
	column int
	uncut  float64
}

func (b backlog) Len() int           { return len(b) }
func (b backlog) Less(i, j int) bool { return b[i].uncut > b[j].uncut }
func (b backlog) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }
func (b *backlog) Push(entry any)    { *b = append(*b, entry.(backlogEntry)) }
func (b *backlog) Pop() any          { return popLast((*[]backlogEntry)(b)) }

func popLast[T any](list *[]T) T {
	var zero T
	last := len(*list) - 1
	value := (*list)[last]
	(*list)[last], *list = zero, (*list)[:last]
	return value
}
