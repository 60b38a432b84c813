package coordinator

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// A gap this long between ticks means that this process was frozen or starved.
const frozenAfter = time.Second

// driver is the goroutine that joins the scheduler to NATS and to the clock.
type driver struct {
	pool      *Pool
	scheduler *scheduler

	results, heartbeats string
	bounces             wire.Bounces
	buffer              []byte

	lastTick   time.Time
	reconnects uint64
}

func newDriver(p *Pool, numerics wire.Numerics) *driver {
	d := &driver{
		pool: p, results: p.subjects.Result(p.id), heartbeats: p.subjects.Heartbeat(), bounces: p.subjects.Bounces(p.id),
		lastTick: time.Now(), reconnects: p.nc.Stats().Reconnects,
	}
	d.scheduler = newScheduler(p.id, d, numerics, &p.counters, p.log)
	return d
}

func (d *driver) run(ctx context.Context) {
	defer close(d.pool.stopped)
	s := d.scheduler
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	overdue := time.NewTimer(tickInterval)
	defer overdue.Stop()
	for {
		select {
		case msg := <-d.pool.inbox:
			s.now = time.Now()
			d.receive(msg)
		case r := <-d.pool.opening:
			s.now = time.Now()
			s.open(r)
		case r := <-d.pool.abandoned:
			s.now = time.Now()
			s.close(r, context.Canceled)
		case <-ticker.C:
			s.now = time.Now()
			d.tick()
		case <-overdue.C:
			s.now = time.Now()
		case <-ctx.Done():
			s.stop(ErrClosed)
			return
		}
		s.dispatch()
		if at, ok := s.nextHedge(); ok {
			overdue.Reset(at.Sub(s.now))
		}
		d.pool.counters.workers.Store(int64(s.serving))
		d.pool.counters.threads.Store(int64(s.slots))
	}
}

func (d *driver) receive(msg *nats.Msg) {
	switch msg.Subject {
	case d.results:
		deliver(d, wire.DecodeResult, msg.Data, d.scheduler.onResult)
		if msg.Reply != "" { // a piece of output
			d.pool.noteUnsent(msg.Respond(nil))
		}
	case d.heartbeats:
		deliver(d, wire.DecodeHeartbeat, msg.Data, d.scheduler.onHeartbeat)
	default:
		deliver(d, d.bounces.Attempt, msg.Subject, func(attempt *uint64) { d.scheduler.onBounce(*attempt) })
	}
}

func deliver[Raw, Message any](d *driver, decode func(Raw) (Message, error), raw Raw, handle func(*Message)) {
	message, err := decode(raw)
	if err != nil {
		d.pool.noteMalformed(err)
		return
	}
	handle(&message)
}

// tick polls the connection's state, because its handlers belong to the caller.
func (d *driver) tick() {
	s, nc := d.scheduler, d.pool.nc
	frozen := s.now.Sub(d.lastTick) > frozenAfter
	reconnects := nc.Stats().Reconnects
	d.lastTick = s.now
	switch {
	case nc.IsClosed():
		s.stop(nats.ErrConnectionClosed)
	case !nc.IsConnected():
		s.excuse()
	case frozen || reconnects != d.reconnects:
		d.reconnects = reconnects
		s.excuse()
		d.pool.noteUnsent(nc.Publish(d.pool.subjects.Hello(), nil))
	default:
		s.onTick()
	}
}

func (d *driver) sendTask(worker wire.ID, task *wire.Task) {
	d.buffer = task.Append(d.buffer[:0])
	d.pool.noteUnsent(d.pool.nc.PublishRequest(d.pool.subjects.Task(worker), d.bounces.Of(task.Attempt), d.buffer))
}

func (d *driver) sendCancel(worker wire.ID, attempt uint64) {
	cancel := wire.Cancel{Coordinator: d.pool.id, Attempt: attempt}
	d.pool.noteUnsent(d.pool.nc.Publish(d.pool.subjects.Cancel(worker), cancel.Encode()))
}
