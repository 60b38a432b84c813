package coordinator

import (
	"fmt"
	"math"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

const (
	// longestTask bounds what a lost task costs, and how long other fits wait.
	longestTask = 50 * time.Millisecond
	// At the end of a round tasks shrink to closingTask. In a large pool they
	// stop sooner, so that results arrive no more often than resultSpacing.
	closingTask   = 500 * time.Microsecond
	resultSpacing = 80 * time.Microsecond
	// A task shorter than this costs more to send than a second slot saves.
	shortestTask = 100 * time.Microsecond
	// A task takes this part of a slot's share of the work not yet sent.
	taskFraction = 0.5

	// Upper bounds on what an item's length and a chunk's reference add to a task.
	itemOverhead  = 4
	chunkOverhead = len(wire.Hash{}) + 8
)

// round asks for the cell of each item with each column of a grid.
type round struct {
	grid      *grid
	items     [][]byte
	bodyLimit int
	// store receives every cell once, on the scheduler's goroutine.
	store func(item, column int, cell wire.Values)
	done  chan error

	serial     uint64
	nextItem   []int   // for each column, the first item that is in no task yet
	uncutCells int     // cells in no task yet
	uncut      float64 // their weight
	missing    int     // cells without an answer
	backlog    backlog
	tasks      []*taskState
	writtenOff []*attempt
	closed     bool
}

// newRound needs 1 to wire.MaxItems items, and a grid with at least one column.
func newRound(g *grid, items [][]byte, bodyLimit int, store func(item, column int, cell wire.Values)) (*round, error) {
	needed := 0
	for _, item := range items {
		needed = max(needed, len(g.settings)+len(item)+itemOverhead+chunkOverhead)
	}
	for i := range g.columns {
		needed = max(needed, g.columns[i].chunk.Width*wire.ValueBytes)
	}
	if needed > bodyLimit {
		return nil, fmt.Errorf("the smallest task needs a message of %d bytes, but only %d fit in one on this NATS server", needed, bodyLimit)
	}
	cells := len(items) * len(g.columns)
	return &round{
		grid: g, items: items, bodyLimit: bodyLimit, store: store, done: make(chan error, 1),
		nextItem: make([]int, len(g.columns)), uncutCells: cells, missing: cells,
		uncut: float64(len(items)) * g.weight,
	}, nil
}

// budget is the weight that a worker's next task should have, if the round is
// to end at the same moment on all the slots.
func (r *round) budget(worker pace, slots int) float64 {
	longest := worker.weight(longestTask)
	if slots <= 1 {
		return longest
	}
	typical := r.grid.pace
	whole := float64(len(r.items)) * r.grid.weight / float64(slots)
	closing := typical.weight(max(closingTask, time.Duration(slots)*resultSpacing))
	least := whole / math.Ceil(whole/closing) // so that every slot can have as many
	weight := max(r.uncut/float64(slots)*taskFraction, least, typical.weight(shortestTask))
	return min(weight*min(typical.factor/worker.factor, 1), longest)
}

// cut makes a task of about the given weight from the uncut cells, of which
// there must be some. It takes items of one column first, and adds columns only
// if they have the same items left.
func (r *round) cut(p *peer, budget float64) *taskState {
	index := r.pickColumn(p)
	t := &taskState{round: r, firstItem: r.nextItem[index]}
	r.tasks = append(r.tasks, t)
	first := &r.grid.columns[index]

	left := len(r.items) - t.firstItem
	wanted := min(left, r.bodyLimit/(first.chunk.Width*wire.ValueBytes))
	if affordable := budget / first.weight; 1.25*affordable < float64(wanted) { // leave no crumbs
		wanted = max(1, int(math.Round(affordable)))
	}
	taskBytes := len(r.grid.settings) + chunkOverhead
	for _, item := range r.items[t.firstItem:][:wanted] {
		if taskBytes+len(item)+itemOverhead > r.bodyLimit {
			break
		}
		taskBytes += len(item) + itemOverhead
		t.items++
	}
	r.assign(t, index, p)

	for t.items == left && r.uncutCells > 0 && len(t.columns) < wire.MaxChunks {
		index = r.pickColumn(p)
		next := &r.grid.columns[index]
		taskBytes += chunkOverhead
		resultBytes := (t.values + t.items*next.chunk.Width) * wire.ValueBytes
		if r.nextItem[index] != t.firstItem || t.weight+float64(t.items)*next.weight > budget ||
			max(taskBytes, resultBytes) > r.bodyLimit {
			break
		}
		r.assign(t, index, p)
	}
	return t
}

func (r *round) assign(t *taskState, index int, p *peer) {
	c := &r.grid.columns[index]
	if t.firstItem == 0 {
		c.owner = p
	}
	weight := float64(t.items) * c.weight
	t.columns = append(t.columns, index)
	t.weight += weight
	t.values += t.items * c.chunk.Width
	r.nextItem[index] += t.items
	r.uncut -= weight
	r.uncutCells -= t.items
}

// fill stores a task's values, whose number has been checked.
func (r *round) fill(t *taskState, values wire.Values) {
	for _, index := range t.columns {
		for item := range t.items {
			var cell wire.Values
			cell, values = values.Cut(r.grid.columns[index].chunk.Width)
			r.store(t.firstItem+item, index, cell)
		}
	}
	r.missing -= t.cells()
}
