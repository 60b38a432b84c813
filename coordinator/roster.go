package coordinator

import (
	"cmp"
	"container/list"
	"fmt"
	"slices"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// peer is what the scheduler knows of a worker.
type peer struct {
	id       wire.ID
	host     string
	slots    int
	numerics wire.Numerics
	refused  bool
	exact    bool // whether its arithmetic is the same as ours

	serving   bool // whether it takes tasks
	silent    bool
	lastHeard time.Time
	cells     int64 // its own count, as of progress
	progress  time.Time
	setbacks  int // since its last good answer
	restUntil time.Time

	attempts map[uint64]*attempt // those outstanding
	chunks   []wire.Hash         // that it was sent, oldest first; it may have dropped some
	hasChunk map[wire.Hash]bool

	queue *list.List // of the roster, if it is in one
	place *list.Element
}

func (p *peer) String() string { return fmt.Sprintf("%s on %s", p.id, p.host) }

func (p *peer) noteChunk(hash wire.Hash) {
	if !p.hasChunk[hash] {
		p.hasChunk[hash] = true
		p.chunks = append(p.chunks, hash)
	}
}

// roster tracks the workers, and whose turn it is.
type roster struct {
	peers          map[wire.ID]*peer
	serving, slots int
	// idle workers have a slot with nothing to do; spare ones can queue a task.
	idle, spare list.List
}

func (r *roster) setServing(p *peer, serving bool) {
	if p.serving != serving {
		change := 1
		if !serving {
			change = -1
		}
		p.serving = serving
		r.serving += change
		r.slots += change * p.slots
	}
	r.file(p)
}

// file puts a worker at the back of the queue that suits its present state.
func (r *roster) file(p *peer) {
	var queue *list.List
	switch {
	case !p.serving || !p.restUntil.IsZero():
	case len(p.attempts) < p.slots:
		queue = &r.idle
	case len(p.attempts) < wire.TasksPerSlot*p.slots:
		queue = &r.spare
	}
	if p.queue != nil {
		p.queue.Remove(p.place)
	}
	p.queue = queue
	if queue != nil {
		p.place = queue.PushBack(p)
	}
}

// lineUp puts the idle workers in the same order every time. Served so, they meet the same chunks again.
func (r *roster) lineUp() {
	idle := make([]*peer, 0, r.idle.Len())
	for place := r.idle.Front(); place != nil; place = place.Next() {
		idle = append(idle, place.Value.(*peer))
	}
	slices.SortFunc(idle, func(a, b *peer) int { return cmp.Compare(a.id, b.id) })
	for _, p := range idle {
		r.idle.MoveToBack(p.place)
	}
}

// next is the first suitable worker that can take a task, or nil.
func (r *roster) next(suitable func(*peer) bool) *peer {
	if p := firstIn(&r.idle, suitable); p != nil {
		return p
	}
	return firstIn(&r.spare, suitable)
}

func firstIn(queue *list.List, suitable func(*peer) bool) *peer {
	for place := queue.Front(); place != nil; place = place.Next() {
		if p := place.Value.(*peer); suitable(p) {
			return p
		}
	}
	return nil
}

func anyone(*peer) bool { return true }
