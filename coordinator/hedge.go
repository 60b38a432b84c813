package coordinator

import (
	"container/heap"
	"time"
)

const (
	// A task is overdue after hedgeFactor times its expected latency, and no
	// sooner than hedgeAfter.
	hedgeFactor = 3
	hedgeAfter  = 50 * time.Millisecond
	maxCopies   = 3
)

// expected is the latency of a task on a typical worker.
func (t *taskState) expected() time.Duration {
	return t.round.grid.wait + t.round.grid.pace.duration(t.weight)
}

// watch arranges for an attempt to be copied if it becomes overdue.
func (s *scheduler) watch(a *attempt) {
	a.hedgeAt = s.now.Add(max(hedgeAfter, hedgeFactor*a.task.expected()))
	heap.Push(&s.hedges, a)
}

func (s *scheduler) unwatch(a *attempt) {
	if a.hedgeIndex >= 0 {
		heap.Remove(&s.hedges, a.hedgeIndex)
	}
}

// nextHedge is when dispatch should run again if nothing else happens.
func (s *scheduler) nextHedge() (at time.Time, ok bool) {
	if len(s.hedges) == 0 || s.idle.Len() == 0 || len(s.peers) < 2 {
		return time.Time{}, false
	}
	return s.hedges[0].hedgeAt, true
}

// hedge copies overdue tasks to idle workers.
func (s *scheduler) hedge() {
	for at, ok := s.nextHedge(); ok && !at.After(s.now); at, ok = s.nextHedge() {
		a := heap.Pop(&s.hedges).(*attempt)
		t := a.task
		p := firstIn(&s.idle, func(p *peer) bool { return s.suits(t, p) })
		if p != nil && len(t.copies) < maxCopies {
			s.counters.hedges.Add(1)
			s.send(t, p)
		}
		// The copy may be declined or lost, so look again later.
		s.watch(a)
	}
}

// hedgeHeap orders attempts by when they become overdue.
type hedgeHeap []*attempt

func (h hedgeHeap) Len() int           { return len(h) }
func (h hedgeHeap) Less(i, j int) bool { return h[i].hedgeAt.Before(h[j].hedgeAt) }

func (h hedgeHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].hedgeIndex, h[j].hedgeIndex = i, j
}

func (h *hedgeHeap) Push(value any) {
	a := value.(*attempt)
	a.hedgeIndex = len(*h)
	*h = append(*h, a)
}

func (h *hedgeHeap) Pop() any {
	a := popLast((*[]*attempt)(h))
	a.hedgeIndex = -1
	return a
}
