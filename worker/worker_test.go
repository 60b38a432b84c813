package worker

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cluster/bus"
	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

// patience only turns a hang into a failure.
const patience = time.Minute

const testCoordinator wire.ID = 1

var (
	subjects = testenv.Must(wire.NewSubjects(""))
	history  = demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{{CoalRates: []float64{1000}}}}
)

func testBlocks() []align.Block {
	blocks := make([]align.Block, 2)
	for i := range blocks {
		blocks[i].Append(align.Same, int64(100+i))
		blocks[i].Append(align.Different, 2)
	}
	return blocks
}

// harness plays the coordinator to one real worker with one thread.
type harness struct {
	nc                  *nats.Conn
	worker              wire.ID
	counters            Counters
	heartbeats, results *nats.Subscription
	leave               context.CancelFunc
	served              func() error
}

func newHarness(tb testing.TB) *harness {
	server := testenv.Must(bus.Start(nil))
	h := &harness{nc: testenv.Must(server.Connect())}
	h.heartbeats = testenv.Must(h.nc.SubscribeSync(subjects.Heartbeat()))
	h.results = testenv.Must(h.nc.SubscribeSync(subjects.Result(testCoordinator)))
	ctx, leave := context.WithCancel(tb.Context())
	served := make(chan error, 1)
	go func() { served <- Serve(ctx, h.nc, Options{Threads: 1, Counters: &h.counters}) }()
	h.leave, h.served = leave, sync.OnceValue(func() error { return <-served })
	tb.Cleanup(func() {
		leave()
		if err := h.served(); err != nil {
			tb.Error(err)
		}
		h.nc.Close()
		server.Close()
	})
	h.worker = h.heartbeat().Worker
	return h
}

func (h *harness) heartbeat() wire.Heartbeat {
	return testenv.Must(wire.DecodeHeartbeat(testenv.Must(h.heartbeats.NextMsg(patience)).Data))
}

func (h *harness) result() wire.Result {
	return testenv.Must(wire.DecodeResult(testenv.Must(h.results.NextMsg(patience)).Data))
}

func (h *harness) publish(subject string, data []byte) { testenv.Must(0, h.nc.Publish(subject, data)) }

func (h *harness) send(task wire.Task) { h.publish(subjects.Task(h.worker), task.Append(nil)) }

// serve answers requests for any chunk with these bytes, a few at a time.
func (h *harness) serve(encoded []byte) *nats.Subscription {
	return testenv.Must(h.nc.Subscribe(subjects.Chunk(testCoordinator), func(msg *nats.Msg) {
		rest := encoded[min(testenv.Must(wire.DecodePieceRequest(msg.Data)).Offset, len(encoded)):]
		_ = msg.Respond(rest[:min(len(rest), 5)])
	}))
}

func taskOn(encoded []byte, attempt uint64) wire.Task {
	return wire.Task{
		Coordinator: testCoordinator, Attempt: attempt, RoundItems: 1, Kind: task.LogLikelihood.Name,
		Settings: []byte("{}"), Items: oneItem(task.EncodeQuery(likelihood.Query{History: history})),
		Chunks: []wire.Chunk{{Hash: wire.HashOf(encoded), Size: len(encoded), Width: 3}},
	}
}

func TestOneRequestAsksForTheChunksThatFollow(t *testing.T) {
	for name, c := range map[string]struct{ followers, requests int }{
		"all come": {3, 1}, "two come": {2, 2}, "none comes": {0, 4},
	} {
		t.Run(name, func(t *testing.T) {
			h, byHash, whole := newHarness(t), map[wire.Hash][]byte{}, taskOn(nil, 1)
			whole.Chunks = nil
			for i := range 4 {
				blocks := testBlocks()
				blocks[0].Append(align.Same, int64(i))
				encoded := align.AppendBlocks(nil, blocks)
				byHash[wire.HashOf(encoded)] = encoded
				whole.Chunks = append(whole.Chunks, taskOn(encoded, 0).Chunks...)
			}
			server := testenv.Must(h.nc.Subscribe(subjects.Chunk(testCoordinator), func(msg *nats.Msg) {
				request := testenv.Must(wire.DecodePieceRequest(msg.Data))
				reply := slices.Clone(byHash[request.Hash])
				for _, hash := range request.Then[:min(c.followers, len(request.Then))] {
					reply = append(reply, byHash[hash]...)
				}
				_ = msg.Respond(reply)
			}))
			h.send(whole)
			if result := h.result(); result.Outcome != wire.Done {
				t.Fatalf("got %+v", result)
			}
			if requests := testenv.Must(server.Delivered()); requests != int64(c.requests) {
				t.Errorf("%d requests, want %d", requests, c.requests)
			}
		})
	}
}

func TestScoresAndKeepsAChunk(t *testing.T) {
	h, encoded := newHarness(t), align.AppendBlocks(nil, testBlocks())
	h.serve(encoded)
	want := testenv.Must(testenv.Must(likelihood.NewLocal(testBlocks(), likelihood.Options{}, 1)).Evaluate(t.Context(), []demography.Demography{history}))
	for attempt := range uint64(2) {
		sent := taskOn(encoded, attempt)
		sent.Announce = true
		h.send(sent)
		notice, result, got := h.result(), h.result(), make([]float64, 2)
		if notice.Outcome != wire.Started || result.Outcome != wire.Done {
			t.Fatalf("got %+v and %+v", notice, result)
		}
		if !task.ReadLogLikelihood(result.Values, got, nil) || !slices.Equal(got, want[0].PerBlock) {
			t.Errorf("got %v, want %v", got, want[0].PerBlock)
		}
	}
	if stats := h.counters.Stats(); stats.Fetches != 1 || stats.Cells != 2 {
		t.Errorf("%+v", stats)
	}
}

func TestBadTasksAreAnsweredWithTheCause(t *testing.T) {
	good := align.AppendBlocks(nil, testBlocks())
	flipped := slices.Clone(good)
	flipped[len(flipped)-1] ^= 2
	garbage := []byte{0xff, 0xff, 0xff, 0x7f}
	for want, c := range map[string]struct {
		named, served []byte
		spoil         func(*wire.Task)
	}{
		"corrupt":           {named: good, served: flipped},
		"has only 3":        {named: good, served: good[:3]},
		"decoding blocks":   {named: garbage, served: garbage},
		"did not answer":    {named: good},
		"cannot give":       {good, good, func(task *wire.Task) { task.Chunks[0].Width = 1 }},
		"malformed history": {good, good, func(task *wire.Task) { task.Items = oneItem([]byte("[")) }},
		"epochs":            {good, good, func(w *wire.Task) { w.Items = oneItem(task.EncodeQuery(likelihood.Query{})) }},
		"number of states":  {good, good, func(task *wire.Task) { task.Settings = []byte(`{"states":1000000}`) }},
		"kind":              {good, good, func(task *wire.Task) { task.Kind = "other" }},
	} {
		t.Run(want, func(t *testing.T) {
			h, task := newHarness(t), taskOn(c.named, 1)
			wantOutcome, serving := wire.Unreachable, (*nats.Subscription)(nil)
			if c.served != nil {
				wantOutcome, serving = wire.Failed, h.serve(c.served)
			}
			if c.spoil != nil {
				c.spoil(&task)
			}
			h.send(task)
			if result := h.result(); result.Outcome != wantOutcome || !strings.Contains(result.Problem, want) {
				t.Errorf("got %+v", result)
			}
			unsubscribe(serving)
			h.serve(good)
			h.send(taskOn(good, 2))
			if result := h.result(); result.Outcome != wire.Done {
				t.Errorf("a good task afterwards got %+v", result)
			}
		})
	}
}

func TestListsItsTasksAndGivesThemBackOnLeaving(t *testing.T) {
	h, encoded := newHarness(t), align.AppendBlocks(nil, testBlocks())
	testenv.Must(h.nc.SubscribeSync(subjects.Chunk(testCoordinator))) // never answered, so tasks pile up
	const limit = 2 * wire.TasksPerSlot
	for attempt := range uint64(limit + 1) {
		h.send(taskOn(encoded, attempt))
	}
	if result := h.result(); result.Outcome != wire.Declined || result.Attempt != limit {
		t.Errorf("a full worker answered %+v", result)
	}
	h.publish(subjects.Hello(), nil)
	for len(h.heartbeat().Attempts[testCoordinator]) != limit {
		h.publish(subjects.Hello(), nil)
	}

	h.leave()
	for range limit {
		if result := h.result(); result.Outcome != wire.Declined {
			t.Errorf("a leaving worker answered %+v", result)
		}
	}
	beat := h.heartbeat()
	for beat.Phase != wire.Left {
		beat = h.heartbeat()
	}
	if len(beat.Attempts) > 0 {
		t.Errorf("it left with %v", beat.Attempts)
	}
}

func TestCoordinatorsTakeTurns(t *testing.T) {
	q := newQueue(10)
	for attempt, coordinator := range []wire.ID{1, 1, 1, 2, 2, 3} {
		q.push(wire.Task{Coordinator: coordinator, Attempt: uint64(attempt)})
	}
	q.cancel(wire.Cancel{Coordinator: 2, Attempt: 4})
	q.cancel(wire.Cancel{Coordinator: 2, Attempt: 0})
	for _, want := range []uint64{0, 3, 5, 1, 4, 2} {
		j := q.pop()
		if j.Attempt != want || j.cancelled.Load() != (want == 4) {
			t.Errorf("got attempt %d (cancelled: %v), want %d", j.Attempt, j.cancelled.Load(), want)
		}
		if j.Coordinator != 3 {
			q.finish(j)
		}
	}
	if q.forgetIdleClients(time.Now().Add(2 * forgetAfter)); len(q.clients) != 1 {
		t.Errorf("%d coordinators are remembered, but one has a task", len(q.clients))
	}
}

func TestServeChecksItsOptions(t *testing.T) {
	for want, opts := range map[string]Options{"threads": {Threads: -1}, "cache": {CacheBytes: -1}, "pool name": {Pool: "*"}} {
		if err := Serve(t.Context(), nil, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}

func FuzzMessages(f *testing.F) {
	good := align.AppendBlocks(nil, testBlocks())
	task := taskOn(good, 0)
	f.Add([]byte(nil), []byte(nil), []byte(nil))
	f.Add([]byte{1, 1, 0, 1, 0xff, 0xff, 0xff, 0xff, 0x0f}, task.Items.First(), good)
	f.Add([]byte{1, 1}, []byte(`{"epochs":[{"coal_rates":[1e-30]}],"recomb_rate":1e15}`), good)
	f.Add([]byte("{}"), task.Items.First(), []byte{2, 0, 0, 0, 0, 0, 0, 0, 0})
	h := newHarness(f)
	attempt := uint64(1 << 60)
	f.Fuzz(func(t *testing.T, message, item, chunk []byte) {
		defer unsubscribe(h.serve(chunk))
		h.publish(subjects.Task(h.worker), message)
		h.publish(subjects.Cancel(h.worker), message)
		attempt++
		task := taskOn(chunk, attempt)
		task.Items = oneItem(item)
		h.send(task)
		result := h.result()
		for result.Attempt != attempt {
			result = h.result()
		}
		if strings.Contains(result.Problem, "panic") {
			t.Error(result.Problem)
		}
	})
}

func oneItem(item []byte) wire.Items { return wire.NewBatch([][]byte{item}).Items(0, 1) }
