package coordinator

import (
	"slices"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// taskState is a rectangle of a round. It keeps its shape when sent again, so that
// any two answers can be compared.
type taskState struct {
	round            *round
	firstItem, items int
	columns          []int
	weight           float64
	values           int

	sent     int
	copies   []*attempt // those outstanding
	retrying bool       // whether it is in the scheduler's list of retries

	strikes       []strike
	stalls        int
	failedFetches int

	answeredBy *peer
	checksum   uint64 // of the answer, if the task was sent more than once
}

// attempt is one sending of a task.
type attempt struct {
	id   uint64
	task *taskState
	peer *peer
	sent time.Time
	// mayHaveRun is false while the worker has not confirmed a repeated task,
	// and when the task is known not to have arrived.
	mayHaveRun bool

	hedgeAt    time.Time
	hedgeIndex int // in the scheduler's heap, or -1
}

func (t *taskState) cells() int { return t.items * len(t.columns) }

// settled reports whether an answer is no longer needed.
func (t *taskState) settled() bool { return t.answeredBy != nil || t.round.closed }

func (t *taskState) isOn(p *peer) bool {
	return slices.ContainsFunc(t.copies, func(a *attempt) bool { return a.peer == p })
}

func (t *taskState) message() wire.Task {
	g := t.round.grid
	chunks := make([]wire.Chunk, len(t.columns))
	for i, index := range t.columns {
		chunks[i] = g.columns[index].chunk
	}
	return wire.Task{
		Kind: g.kind, Settings: g.settings, RoundItems: len(t.round.items),
		Items: t.round.items[t.firstItem:][:t.items], Chunks: chunks,
	}
}
