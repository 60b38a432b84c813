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
	// A round so short that one result for each slot would come this often gives each slot just one task.
	singleTaskSpacing = 250 * time.Microsecond
	// A task shorter than this costs more to send than a second slot saves.
	shortestTask = 100 * time.Microsecond
	// A task takes this part of a slot's share of the work not yet sent.
	taskFraction = 0.5
	// A task may exceed its budget by this part, to finish a column.
	budgetSlack = 0.02

	// chunkOverhead bounds what a chunk's reference adds to a task.
	chunkOverhead = len(wire.Hash{}) + 12
)

// round asks for the cell of each item with each column of a grid.
type round struct {
	grid      *grid
	items     wire.Batch
	bodyLimit int
	// store receives every cell once, on the scheduler's goroutine. If it is nil, the round is one job, which leaves an output.
	store  func(item, column int, cell wire.Values)
	output spool
	done   chan error

	serial     uint64
	nextItem   []int   // for each column, the first item that is in no task yet
	uncutCells int     // cells in no task yet
	uncut      float64 // their weight
	missing    int     // cells without an answer
	// In a large pool, a task should take plannedTime seconds, and those to come have speedLeft between them.
	plannedTime, speedLeft float64
	backlog                backlog
	tasks                  []*taskState
	writtenOff             []*attempt
	closed                 bool
}

// newRound needs 1 to wire.MaxItems items, and a grid with at least one column.
func newRound(g *grid, items [][]byte, bodyLimit int, store func(item, column int, cell wire.Values)) (*round, error) {
	batch, largestItem := wire.NewBatch(items), 0
	for i := range items {
		largestItem = max(largestItem, batch.Items(i, i+1).Bytes())
	}
	needed := 0
	for i := range g.columns {
		chunk := &g.columns[i].chunk
		needed = max(needed, len(g.settings)+largestItem+chunkOverhead+len(chunk.Detail), chunk.Width*wire.ValueBytes)
	}
	if needed > bodyLimit {
		return nil, fmt.Errorf("the smallest task needs a message of %d bytes, but only %d fit in one on this NATS server", needed, bodyLimit)
	}
	cells := len(items) * len(g.columns)
	return &round{
		grid: g, items: batch, bodyLimit: bodyLimit, store: store, done: make(chan error, 1),
		nextItem: make([]int, len(g.columns)), uncutCells: cells, missing: cells,
		uncut: float64(len(items)) * g.weight,
	}, nil
}

// weight is that of all the round's cells.
func (r *round) weight() float64 { return float64(r.items.Len()) * r.grid.weight }

// budget is the weight that a worker's next task should have, if the round is
// to end at the same moment on so many sharers among the pool's slots.
func (r *round) budget(worker pace, sharers, slots int) float64 {
	longest := worker.weight(longestTask)
	if sharers <= 1 {
		return longest
	}
	typical := r.grid.pace
	whole := r.weight() / float64(sharers)
	if sharers == slots && whole >= typical.weight(longestTask)/2 && whole <= typical.weight(time.Duration(slots)*singleTaskSpacing) {
		return r.fairPart(worker, slots)
	}
	closing := typical.weight(max(closingTask, time.Duration(slots)*resultSpacing))
	least := whole / math.Ceil(whole/closing) // so that every slot can have as many
	weight := max(r.uncut/float64(sharers)*taskFraction, least, typical.weight(shortestTask))
	return min(weight*min(typical.factor/worker.factor, 1), longest)
}

// fairPart is the budget in a pool so large that tasks cannot shrink: each slot gets one, in proportion to
// its speed. They make up for each other's rounding, and whatever they leave goes in small pieces.
func (r *round) fairPart(worker pace, slots int) float64 {
	const mostGrowth, pieces = 1.05, 8
	if r.plannedTime == 0 {
		r.speedLeft = r.grid.speed(slots)
		r.plannedTime = r.uncut / r.speedLeft
	}
	speed, left := 1/worker.factor, r.speedLeft
	r.speedLeft -= speed
	if left < speed/2 {
		return speed * r.plannedTime / pieces
	}
	return speed * min(r.uncut/left, mostGrowth*r.plannedTime)
}

// cut makes a task of about the given weight from the uncut cells, of which
// there must be some. It goes on to another column only once it has finished one.
func (r *round) cut(p *peer, budget float64) *taskState {
	t := &taskState{round: r, firstItem: r.items.Len()}
	r.tasks = append(r.tasks, t)
	room := r.bodyLimit - len(r.grid.settings) // for items
	for r.uncutCells > 0 && len(t.spans) < wire.MaxChunks {
		index := r.pickColumn(p)
		c, first := &r.grid.columns[index], r.nextItem[index]
		room -= chunkOverhead + len(c.chunk.Detail)
		count := min(r.items.Len()-first, (r.bodyLimit/wire.ValueBytes-t.values)/c.chunk.Width)
		if spare := budget - t.weight; float64(count)*c.weight > spare+budgetSlack*budget {
			count = min(count, int(math.Round(spare/c.weight)))
		}
		if len(t.spans) == 0 {
			count = max(count, 1)
		}
		for count > 0 && r.items.Items(min(t.firstItem, first), max(t.endItem, first+count)).Bytes() > room {
			count--
		}
		if count <= 0 {
			break
		}
		r.assign(t, span{index, first, first + count}, p)
		if first+count < r.items.Len() {
			break
		}
	}
	return t
}

func (r *round) assign(t *taskState, s span, p *peer) {
	c, count := &r.grid.columns[s.column], s.end-s.first
	if s.first == 0 {
		c.owner = p
	}
	weight := float64(count) * c.weight
	t.spans = append(t.spans, s)
	t.firstItem, t.endItem = min(t.firstItem, s.first), max(t.endItem, s.end)
	t.cells += count
	t.weight += weight
	t.values += count * c.chunk.Width
	r.nextItem[s.column] = s.end
	r.uncut -= weight
	r.uncutCells -= count
}

func (r *round) hasOutput() bool { return r.store == nil }

// fill stores a task's values, whose number has been checked.
func (r *round) fill(t *taskState, values wire.Values) {
	for _, s := range t.spans {
		for item := s.first; item < s.end; item++ {
			var cell wire.Values
			cell, values = values.Cut(r.grid.columns[s.column].chunk.Width)
			r.store(item, s.column, cell)
		}
	}
	r.missing -= t.cells
}
