package coordinator

import (
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

const (
	// tickInterval is how often the clocks below are read. No healthy round waits for it.
	tickInterval = 100 * time.Millisecond
	// lostAfter is how long a task may take to reach its worker.
	lostAfter   = time.Second
	silentAfter = 3 * wire.HeartbeatInterval
	forgetAfter = time.Minute
	// A round without workers says so after mentionAfter, and again every remindEvery.
	mentionAfter = time.Second
	remindEvery  = 30 * time.Second
)

func (s *scheduler) onHeartbeat(beat *wire.Heartbeat) {
	p := s.peers[beat.Worker]
	if p == nil {
		if beat.Phase != wire.Serving {
			return
		}
		p = s.admit(beat)
	}
	if p.silent {
		s.log.Info("a worker is back", "worker", p)
	}
	p.silent, p.lastHeard = false, s.now
	if beat.Cells != p.cells {
		p.cells, p.progress = beat.Cells, s.now
	}
	s.setServing(p, beat.Phase == wire.Serving && !p.refused)

	held := map[uint64]bool{}
	for _, id := range beat.Attempts[s.id] {
		held[id] = true
	}
	for _, a := range p.attempts {
		if beat.Phase == wire.Left || !held[a.id] && s.now.Sub(a.sent) > lostAfter {
			s.writeOff(a)
		}
	}
	if beat.Phase == wire.Left {
		s.log.Info("a worker left", "worker", p)
		delete(s.peers, p.id)
	}
}

func (s *scheduler) admit(beat *wire.Heartbeat) *peer {
	p := &peer{
		id: beat.Worker, host: beat.Host, slots: beat.Slots,
		numerics: beat.Numerics, exact: s.numerics.Equal(beat.Numerics),
		attempts: map[uint64]*attempt{}, hasChunk: map[wire.Hash]bool{},
	}
	s.peers[p.id] = p
	switch err := s.numerics.Admit(p.numerics); {
	case err != nil:
		p.refused = true
		s.log.Warn("refusing a worker", "worker", p, "reason", err)
	case !p.exact:
		s.log.Warn("a worker rounds differently, so the result will not be reproducible to the bit", "worker", p)
	default:
		s.log.Info("a worker joined", "worker", p, "threads", p.slots, "kernel", beat.Kernel)
	}
	return p
}

// onBounce learns that a task's worker is not connected.
func (s *scheduler) onBounce(id uint64) {
	if a := s.attempts[id]; a != nil {
		a.mayHaveRun = false
		s.lose(a.peer)
	}
}

// lose takes a worker's tasks away until its next heartbeat.
func (s *scheduler) lose(p *peer) {
	if p.silent || s.peers[p.id] != p {
		return
	}
	p.silent = true
	if !p.refused {
		s.counters.workersLost.Add(1)
		s.log.Warn("lost contact with a worker", "worker", p)
	}
	s.setServing(p, false)
	for _, a := range p.attempts {
		s.writeOff(a)
		s.onDeath(a)
	}
}

// writeOff stops counting on an attempt. A late answer is still accepted.
func (s *scheduler) writeOff(a *attempt) {
	s.release(a)
	if r := a.task.round; r.closed {
		delete(s.attempts, a.id)
	} else {
		r.writtenOff = append(r.writtenOff, a)
	}
	if len(a.task.copies) == 0 {
		s.retry(a.task)
	}
}

func (s *scheduler) retry(t *taskState) {
	if !t.retrying && !t.settled() {
		t.retrying = true
		s.retries = append(s.retries, t)
	}
}

// excuse restarts the clocks after a time in which we could hear nobody.
func (s *scheduler) excuse() {
	for _, p := range s.peers {
		if !p.silent {
			p.lastHeard, p.progress = s.now, s.now
		}
	}
	s.waitingSince = time.Time{}
}

func (s *scheduler) onTick() {
	for _, p := range s.peers {
		if !p.restUntil.IsZero() && !s.now.Before(p.restUntil) {
			p.restUntil = time.Time{}
			s.file(p)
		}
		switch quiet := s.now.Sub(p.lastHeard); {
		case p.silent && quiet > forgetAfter:
			delete(s.peers, p.id)
		case quiet > silentAfter:
			s.lose(p)
		default:
			s.checkProgress(p)
		}
	}
	s.checkWaiting()
}

func (s *scheduler) checkWaiting() {
	switch {
	case s.serving > 0 || len(s.rounds) == 0:
		s.waitingSince = time.Time{}
	case s.waitingSince.IsZero():
		s.waitingSince, s.nextReminder = s.now, s.now.Add(mentionAfter)
	case !s.now.Before(s.nextReminder):
		s.nextReminder = s.now.Add(remindEvery)
		waited := s.now.Sub(s.waitingSince)
		s.log.Warn("waiting for workers: start one with `coalswarm worker`", "waited", waited.Round(time.Second))
	}
}
