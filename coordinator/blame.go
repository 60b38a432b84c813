package coordinator

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

const (
	maxStrikes       = 3
	maxFailedFetches = 10
	// A worker that holds a task and finishes no cell for stalledAfter, or for
	// stallFactor times what the task should take, is suspected of hanging.
	stalledAfter = 30 * time.Second
	stallFactor  = 10
	longestRest  = 5 * time.Second
)

// strike is evidence that a task cannot be done.
type strike struct {
	peer *peer
	what string
	// For a death, the task was on the worker at least from sent to lastHeard.
	death           bool
	sent, lastHeard time.Time
}

// evidence lists the strikes, without the deaths of workers that came back.
func (t *taskState) evidence() []string {
	var lines []string
	for _, s := range t.strikes {
		if !s.death || s.peer.lastHeard.Equal(s.lastHeard) {
			lines = append(lines, fmt.Sprintf("worker %s %s", s.peer, s.what))
		}
	}
	return lines
}

func (s *scheduler) strike(t *taskState, st strike) {
	t.strikes = append(t.strikes, st)
	evidence := t.evidence()
	if len(evidence) >= maxStrikes {
		s.giveUp(t, len(evidence), slices.Compact(evidence))
	}
}

func (s *scheduler) giveUp(t *taskState, tries int, evidence []string) {
	s.close(t.round, fmt.Errorf("gave up on a task after %d tries: %s", tries, strings.Join(evidence, "; ")))
}

// suits keeps a task from a worker that has it already, and from one on which
// it failed unless it has failed on them all.
func (s *scheduler) suits(t *taskState, p *peer) bool {
	var failedOn []*peer
	for _, st := range t.strikes {
		if !st.death && st.peer.serving && !slices.Contains(failedOn, st.peer) {
			failedOn = append(failedOn, st.peer)
		}
	}
	return !t.isOn(p) && (!slices.Contains(failedOn, p) || len(failedOn) == s.serving)
}

// onSetback handles an answer without values.
func (s *scheduler) onSetback(a *attempt, result *wire.Result) {
	t, p := a.task, a.peer
	if t.settled() {
		return
	}
	if result.Outcome != wire.Declined {
		s.counters.failures.Add(1)
		if p.setbacks == 0 {
			s.log.Warn("a task failed", "worker", p, "problem", result.Problem)
		}
	}
	switch result.Outcome {
	case wire.Failed:
		s.strike(t, strike{peer: p, what: "failed: " + result.Problem})
	case wire.Unreachable:
		t.failedFetches++
		if t.failedFetches >= maxFailedFetches {
			s.giveUp(t, t.failedFetches, []string{fmt.Sprintf("worker %s failed: %s", p, result.Problem)})
		}
	}
	s.rest(p)
	if len(t.copies) == 0 {
		s.retry(t)
	}
}

// rest keeps a worker that fails quickly from drawing every task. The rest
// lengthens only while there are others to do the work.
func (s *scheduler) rest(p *peer) {
	length := tickInterval
	if s.serving > 1 {
		length = min(tickInterval<<min(p.setbacks, 10), longestRest)
	}
	p.setbacks++
	p.restUntil = s.now.Add(length)
	s.file(p)
}

// onDeath blames a task for a worker that vanished with it. Workers that had it
// at the same time count once, since one outage may have taken them all.
func (s *scheduler) onDeath(a *attempt) {
	simultaneous := func(other strike) bool {
		return other.death && !a.sent.After(other.lastHeard) && !other.sent.After(a.peer.lastHeard)
	}
	if a.mayHaveRun && !a.task.settled() && !slices.ContainsFunc(a.task.strikes, simultaneous) {
		s.strike(a.task, strike{peer: a.peer, what: "died with it", death: true, sent: a.sent, lastHeard: a.peer.lastHeard})
	}
}

// checkProgress looks for tasks that hang on a worker that is otherwise alive.
// Such a task keeps running and each strike takes four times as long as the
// last, because one cell may just be very slow.
func (s *scheduler) checkProgress(p *peer) {
	for _, a := range p.attempts {
		t := a.task
		stalled := min(s.now.Sub(a.sent), s.now.Sub(p.progress))
		if !t.settled() && stalled > max(stalledAfter, stallFactor*t.expected())<<(2*t.stalls) {
			t.stalls++
			s.log.Warn("a worker is making no progress", "worker", p, "for", stalled.Round(time.Second))
			s.strike(t, strike{peer: p, what: "made no progress"})
			s.retry(t)
		}
	}
}
