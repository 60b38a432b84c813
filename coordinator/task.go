package coordinator

import (
	"slices"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// taskState is a part of a round. It keeps its shape when sent again, so that
// any two answers can be compared.
type taskState struct {
	round *round
	spans []span
	// The message holds the items from firstItem up to endItem, which cover every span.
	firstItem, endItem int
	cells              int
	weight             float64
	values             int

	sent     int
	copies   []*attempt // those outstanding
	retrying bool       // whether it is in the scheduler's list of retries

	strikes       []strike
	stalls        int
	failedFetches int

	answeredBy *peer
	checksum   uint64 // of the answer, if the task was sent more than once
}

// span is the items of one column from first up to end.
type span struct{ column, first, end int }

// attempt is one sending of a task.
type attempt struct {
	id   uint64
	task *taskState
	peer *peer
	sent time.Time
	// mayHaveRun is false while the worker has not confirmed a repeated task,
	// and when the task is known not to have arrived.
	mayHaveRun bool
	output     spool

	hedgeAt    time.Time
	hedgeIndex int // in the scheduler's heap, or -1
}

// settled reports whether an answer is no longer needed.
func (t *taskState) settled() bool { return t.answeredBy != nil || t.round.closed }

func (t *taskState) isOn(p *peer) bool {
	return slices.ContainsFunc(t.copies, func(a *attempt) bool { return a.peer == p })
}

func (t *taskState) message() wire.Task {
	g := t.round.grid
	chunks := make([]wire.Chunk, len(t.spans))
	for i, s := range t.spans {
		chunks[i] = g.columns[s.column].chunk
		chunks[i].Skip, chunks[i].Spare = s.first-t.firstItem, t.endItem-s.end
	}
	return wire.Task{
		Kind: g.kind, Settings: g.settings, RoundItems: t.round.items.Len(),
		Items: t.round.items.Items(t.firstItem, t.endItem), Chunks: chunks,
	}
}
