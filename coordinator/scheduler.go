package coordinator

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// outbox sends messages without any promise of delivery.
type outbox interface {
	sendTask(worker wire.ID, task *wire.Task)
	sendCancel(worker wire.ID, attempt uint64)
}

// scheduler is a state machine with no goroutine, clock or connection of its
// own. Its driver sets now, reports an event, and then calls dispatch.
type scheduler struct {
	id       wire.ID
	out      outbox
	log      hclog.Logger
	counters *counters
	numerics wire.Numerics
	seed     maphash.Seed
	now      time.Time

	roster
	serial   uint64   // the last number given to a round or attempt
	rounds   []*round // open, oldest first
	retries  []*taskState
	attempts map[uint64]*attempt // whose answer may still come
	hedges   hedgeHeap
	broken   error // fails every round from now on

	waitingSince, nextReminder time.Time
}

func newScheduler(id wire.ID, out outbox, numerics wire.Numerics, counters *counters, log hclog.Logger) *scheduler {
	return &scheduler{
		id: id, out: out, log: log, counters: counters, numerics: numerics, seed: maphash.MakeSeed(),
		roster: roster{peers: map[wire.ID]*peer{}}, attempts: map[uint64]*attempt{},
	}
}

func (s *scheduler) open(r *round) {
	s.serial++
	r.serial = s.serial
	s.rounds = append(s.rounds, r)
	if len(s.rounds) == 1 && r.uncutCells >= s.slots { // a smaller round would always go to the same few
		s.lineUp()
	}
	if s.broken != nil {
		s.close(r, s.broken)
	}
}

// close ends a round, which is complete if err is nil.
func (s *scheduler) close(r *round, err error) {
	if r.closed {
		return
	}
	r.closed = true
	s.rounds = slices.DeleteFunc(s.rounds, func(open *round) bool { return open == r })
	for _, t := range r.tasks {
		if t.answeredBy == nil {
			s.cancelCopies(t)
		}
	}
	for _, a := range r.writtenOff {
		delete(s.attempts, a.id)
	}
	if err == nil {
		s.counters.rounds.Add(1)
		s.counters.evaluations.Add(int64(r.items.Len()))
	}
	r.done <- err
}

// stop fails every round, present and future.
func (s *scheduler) stop(err error) {
	s.broken = err
	for len(s.rounds) > 0 {
		s.close(s.rounds[0], err)
	}
}

// dispatch hands out retries, then new tasks, then copies of overdue ones.
func (s *scheduler) dispatch() {
	s.retries = slices.DeleteFunc(s.retries, s.resend)
	for i, r := range s.rounds {
		for r.uncutCells > 0 {
			p := s.next(anyone)
			if p == nil {
				return
			}
			s.send(r.cut(p, r.budget(r.grid.paceOf(p), s.sharers(i), s.slots)), p)
		}
	}
	s.hedge()
}

// sharers is the number of slots among which an open round is to be divided. Rounds on other grids,
// such as those of fits that run side by side, keep their part of the pool busy, so each needs fewer tasks.
func (s *scheduler) sharers(index int) int {
	r := s.rounds[index]
	if index+1 < len(s.rounds) && s.rounds[index+1].uncut >= r.uncut {
		return 1 // the next round will occupy whoever finishes early
	}
	own, others := r.grid.pace.duration(r.weight()).Seconds(), 0.0
	for _, other := range s.rounds {
		if other.grid != r.grid && other.grid.pace.measured {
			others += other.grid.pace.duration(other.weight()).Seconds()
		}
	}
	if others == 0 {
		return s.slots
	}
	return max(int(math.Round(float64(s.slots)*own/(own+others))), 1)
}

// resend reports whether a task can leave the list of retries.
func (s *scheduler) resend(t *taskState) bool {
	if !t.settled() {
		p := s.next(func(p *peer) bool { return s.suits(t, p) })
		if p == nil {
			return false
		}
		s.counters.retries.Add(1)
		s.send(t, p)
	}
	t.retrying = false
	return true
}

func (s *scheduler) send(t *taskState, p *peer) {
	s.serial++
	a := &attempt{id: s.serial, task: t, peer: p, sent: s.now, mayHaveRun: t.sent == 0}
	s.attempts[a.id], p.attempts[a.id] = a, a
	t.copies = append(t.copies, a)
	t.sent++
	s.file(p)
	s.watch(a)

	message := t.message()
	message.Coordinator = s.id
	message.Attempt = a.id
	message.Announce = !a.mayHaveRun
	for _, chunk := range message.Chunks {
		if !t.round.hasOutput() { // or else the worker does not keep it
			p.noteChunk(chunk.Hash)
		}
	}
	s.counters.tasks.Add(1)
	s.out.sendTask(p.id, &message)
}

// release gives an attempt's place on its worker back, if it still has one.
func (s *scheduler) release(a *attempt) {
	delete(a.peer.attempts, a.id)
	a.task.copies = slices.DeleteFunc(a.task.copies, func(other *attempt) bool { return other == a })
	s.unwatch(a)
	s.file(a.peer)
}

// cancelCopies leaves the copies outstanding until their workers answer, so that
// a worker that is frozen or stuck is sent nothing more.
func (s *scheduler) cancelCopies(t *taskState) {
	for _, a := range t.copies {
		s.unwatch(a)
		s.out.sendCancel(a.peer.id, a.id)
	}
}

func (s *scheduler) onResult(result *wire.Result) {
	a := s.attempts[result.Attempt]
	if a == nil {
		return
	}
	a.peer.lastHeard = s.now
	if result.Outcome == wire.Started {
		a.mayHaveRun = true
		return
	}
	r := a.task.round
	if r.hasOutput() && !a.task.settled() && (result.Outcome == wire.Piece || result.Outcome == wire.Done) {
		a.peer.progress = s.now
		if err := a.output.add(result.Values); err != nil {
			s.close(r, err)
		}
	}
	if result.Outcome == wire.Piece {
		return
	}
	delete(s.attempts, a.id)
	s.release(a)
	defer a.output.discard()
	if want := a.task.values * wire.ValueBytes; result.Outcome == wire.Done && !r.hasOutput() && len(result.Values) != want {
		result.Outcome = wire.Failed
		result.Problem = fmt.Sprintf("its answer has %d bytes, not %d", len(result.Values), want)
	}
	if result.Outcome == wire.Done {
		s.accept(a, result)
	} else {
		s.onSetback(a, result)
	}
}

func (s *scheduler) accept(a *attempt, result *wire.Result) {
	t, p := a.task, a.peer
	p.setbacks = 0
	t.round.grid.learn(a, result.Busy, s.now.Sub(a.sent))
	if first := t.answeredBy; first != nil {
		if !t.round.hasOutput() && first.numerics.Equal(p.numerics) && t.checksum != maphash.Bytes(s.seed, result.Values) {
			s.stop(fmt.Errorf("workers %s and %s gave different answers to one task: suspect the hardware of either", first, p))
		}
		return
	}
	if t.round.closed {
		return
	}
	t.answeredBy = p
	if t.sent > 1 {
		t.checksum = maphash.Bytes(s.seed, result.Values)
	}
	if !p.exact {
		s.counters.inexact.Store(true)
	}
	s.counters.cells.Add(int64(t.cells))
	s.counters.busy.Add(int64(result.Busy))
	s.cancelCopies(t)
	if t.round.hasOutput() {
		t.round.output, t.round.missing, a.output = a.output, 0, spool{}
	} else {
		t.round.fill(t, result.Values)
	}
	if t.round.missing == 0 {
		s.close(t.round, nil)
	}
}
