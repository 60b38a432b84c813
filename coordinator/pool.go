package coordinator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// ErrClosed is the error of an evaluation whose Pool or Evaluator was closed.
var ErrClosed = errors.New("the coordinator is closed")

const (
	// inboxSize covers the tasks and heartbeats of several thousand threads.
	inboxSize = 1 << 14
	// serverTimeout is how long the server may take to confirm subscriptions.
	serverTimeout = 10 * time.Second
	// The next round starts on the slots that the end of the last leaves idle.
	roundsInFlight = 2
)

// Options adjust a [Pool]. The zero value is usable.
type Options struct {
	// Pool names the group of workers to use; empty means "default". It may
	// hold letters, digits, '-' and '_'.
	Pool string
	// Label describes this fit to [Status].
	Label  string
	Logger hclog.Logger
}

// Pool is one fit's use of the workers on a NATS server. It is safe for
// concurrent use.
type Pool struct {
	nc       *nats.Conn
	id       wire.ID
	subjects wire.Subjects
	label    string
	started  time.Time
	log      hclog.Logger
	counters counters
	library  library
	// timings holds a *timing for each kind of job that produces an output.
	timings sync.Map

	subscriptions []*nats.Subscription
	inbox         chan *nats.Msg
	opening       chan *round
	abandoned     chan *round
	stop          context.CancelFunc
	stopped       chan struct{}
}

// New joins a pool without waiting for workers. The context covers only this
// call. The caller owns the connection, and closes it after the Pool.
func New(ctx context.Context, nc *nats.Conn, opts Options) (*Pool, error) {
	subjects, err := wire.NewSubjects(opts.Pool)
	if err != nil {
		return nil, err
	}
	numerics, err := task.OwnNumerics()
	if err != nil {
		return nil, err
	}
	running, stop := context.WithCancel(context.Background())
	p := &Pool{
		nc: nc, id: wire.NewID(), subjects: subjects, label: wire.Printable(opts.Label), started: time.Now(),
		log:   cmp.Or(opts.Logger, hclog.NewNullLogger()),
		inbox: make(chan *nats.Msg, inboxSize), opening: make(chan *round), abandoned: make(chan *round),
		stop: stop, stopped: make(chan struct{}),
	}
	go newDriver(p, numerics).run(running)
	if err := p.subscribe(ctx); err != nil {
		p.Close()
		return nil, fmt.Errorf("joining the pool: %w", err)
	}
	return p, nil
}

// Close ends any evaluation with [ErrClosed]. It leaves the connection open.
func (p *Pool) Close() {
	p.stop()
	<-p.stopped
	unsubscribe(p.subscriptions)
}

func (p *Pool) subscribe(ctx context.Context) (err error) {
	keep := func(subscription *nats.Subscription, failure error) {
		p.subscriptions, err = append(p.subscriptions, subscription), cmp.Or(err, failure)
	}
	// One channel keeps a worker's results and heartbeats in order.
	keep(p.nc.ChanSubscribe(p.subjects.Result(p.id), p.inbox))
	keep(p.nc.ChanSubscribe(p.subjects.Heartbeat(), p.inbox))
	keep(p.nc.ChanSubscribe(p.subjects.Bounces(p.id).All(), p.inbox))
	keep(p.nc.Subscribe(p.subjects.Chunk(p.id), p.serveChunk))
	keep(p.nc.Subscribe(p.subjects.Hello(), p.announce))
	if err != nil {
		return err
	}
	return sayHello(ctx, p.nc, p.subjects)
}

func sayHello(ctx context.Context, nc *nats.Conn, subjects wire.Subjects) error {
	if err := nc.Publish(subjects.Hello(), nil); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	return nc.FlushWithContext(ctx)
}

func unsubscribe(subscriptions []*nats.Subscription) {
	for _, subscription := range subscriptions {
		_ = subscription.Unsubscribe() // fails only if there is nothing to undo
	}
}

func (p *Pool) announce(*nats.Msg) {
	stats := p.Stats()
	data, err := json.Marshal(wire.Fit{
		Coordinator: p.id, Label: p.label, Age: time.Since(p.started),
		Workers: stats.Workers, Evaluations: stats.Evaluations,
	})
	if err == nil {
		err = p.nc.Publish(p.subjects.Fit(), data)
	}
	p.noteUnsent(err)
}

func (p *Pool) serveChunk(msg *nats.Msg) {
	request, err := wire.DecodePieceRequest(msg.Data)
	if err != nil {
		p.noteMalformed(err)
		return
	}
	piece := p.library.piece(request, p.bodyLimit())
	p.counters.chunkBytes.Add(int64(len(piece)))
	p.noteUnsent(msg.Respond(piece))
}

func (p *Pool) bodyLimit() int { return wire.BodyLimit(p.nc.MaxPayload()) }

// noteUnsent only logs: a message that was not sent is recovered like one that was lost.
func (p *Pool) noteUnsent(err error) {
	if err != nil {
		p.log.Debug("a message was not sent", "error", err)
	}
}

func (p *Pool) noteMalformed(err error) {
	if p.counters.malformed.Add(1) == 1 {
		p.log.Warn("ignoring malformed messages", "first", err)
	}
}

// run returns when all the rounds are complete or one has failed.
func (p *Pool) run(ctx context.Context, rounds []*round) (err error) {
	opened, finished := 0, 0
	for err = ctx.Err(); err == nil && finished < len(rounds); {
		var open chan<- *round
		if opened < min(finished+roundsInFlight, len(rounds)) {
			open = p.opening
		}
		select {
		case open <- rounds[min(opened, len(rounds)-1)]:
			opened++
		case err = <-rounds[finished].done:
			rounds[finished] = nil // frees its tasks
			finished++
		case <-p.stopped:
			err = ErrClosed
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	for _, r := range rounds[finished:opened] {
		go p.abandon(r) // not waited for: the scheduler may be blocked on a stalled connection
	}
	return err
}

func (p *Pool) abandon(r *round) {
	select {
	case p.abandoned <- r:
	case <-p.stopped:
	}
}
