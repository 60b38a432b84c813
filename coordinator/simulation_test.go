package coordinator

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

const (
	simulatedStep  = time.Millisecond
	simulatedWidth = 3
)

var simulatedNumerics = wire.Numerics{Version: 1, SelfTest: []float64{-100}}

// simulation drives a scheduler with pretend workers and a pretend clock, so
// that tests of timing are exact and take no time.
type simulation struct {
	t *testing.T
	*scheduler
	logged  bytes.Buffer
	workers []*simulatedWorker
	elapsed time.Duration
	// each runs at every step, if set.
	each func()
}

// simulatedWorker has one slot.
type simulatedWorker struct {
	beat     wire.Heartbeat
	cellTime time.Duration
	// A frozen worker does nothing. A dead one also bounces tasks. A deaf one loses them.
	frozen, dead, deaf bool
	// onStart may change the worker, and onAnswer the answer.
	onStart  func(*wire.Task)
	onAnswer func(*wire.Result)

	tasks     []wire.Task
	cancelled map[uint64]bool
	spent     time.Duration
	chunks    map[wire.Hash]bool
}

func newSimulation(t *testing.T, workers int) *simulation {
	sim := &simulation{t: t}
	sim.scheduler = newScheduler(1, sim, simulatedNumerics, &counters{}, hclog.New(&hclog.LoggerOptions{Output: &sim.logged}))
	sim.now = time.Unix(0, 0)
	for range workers {
		sim.join()
	}
	return sim
}

func (sim *simulation) join(changes ...func(*wire.Heartbeat)) *simulatedWorker {
	w := &simulatedWorker{
		beat:     wire.Heartbeat{Worker: wire.ID(len(sim.workers)), Phase: wire.Serving, Slots: 1, Numerics: simulatedNumerics},
		cellTime: time.Millisecond, cancelled: map[uint64]bool{}, chunks: map[wire.Hash]bool{},
	}
	for _, change := range changes {
		change(&w.beat)
	}
	sim.workers = append(sim.workers, w)
	sim.heartbeat(w)
	return w
}

func (sim *simulation) sendTask(worker wire.ID, task *wire.Task) {
	if w := sim.workers[worker]; !w.deaf {
		w.tasks = append(w.tasks, *task)
	}
}

func (sim *simulation) sendCancel(worker wire.ID, attempt uint64) {
	sim.workers[worker].cancelled[attempt] = true
}

func (sim *simulation) heartbeat(w *simulatedWorker) {
	w.beat.Attempts = map[wire.ID][]uint64{}
	for _, task := range w.tasks {
		w.beat.Attempts[sim.id] = append(w.beat.Attempts[sim.id], task.Attempt)
	}
	sim.onHeartbeat(&w.beat)
}

func (w *simulatedWorker) kill() { w.dead, w.tasks = true, nil }

func (sim *simulation) step() {
	sim.elapsed += simulatedStep
	sim.now = sim.now.Add(simulatedStep)
	if sim.each != nil {
		sim.each()
	}
	for _, w := range sim.workers {
		switch {
		case w.dead:
			for _, task := range w.tasks {
				sim.onBounce(task.Attempt)
			}
			w.tasks = nil
		case !w.frozen:
			if sim.elapsed%wire.HeartbeatInterval == 0 {
				sim.heartbeat(w)
			}
			sim.work(w)
		}
	}
	if sim.elapsed%tickInterval == 0 {
		sim.onTick()
	}
	sim.dispatch()
}

func (sim *simulation) work(w *simulatedWorker) {
	if len(w.tasks) == 0 {
		return
	}
	task := w.tasks[0]
	result := wire.Result{Attempt: task.Attempt, Outcome: wire.Declined}
	if !w.cancelled[task.Attempt] {
		if w.spent == 0 && task.Announce {
			sim.onResult(&wire.Result{Attempt: task.Attempt, Outcome: wire.Started})
		}
		if w.spent == 0 && w.onStart != nil {
			w.onStart(&task)
		}
		cells := task.ResultValues() / simulatedWidth
		if w.spent += simulatedStep; w.dead || w.spent < time.Duration(cells)*w.cellTime {
			return
		}
		w.beat.Cells += int64(cells)
		for _, chunk := range task.Chunks {
			w.chunks[chunk.Hash] = true
		}
		result = wire.Result{Attempt: task.Attempt, Busy: w.spent, Values: simulatedValues(&task)}
		if w.onAnswer != nil {
			w.onAnswer(&result)
		}
	}
	w.tasks, w.spent = w.tasks[1:], 0
	sim.onResult(&result)
}

func simulatedValue(item []byte, chunk wire.Hash) float64 {
	number, _ := strconv.Atoi(string(item))
	return float64(number<<16 | int(chunk[0])<<8 | int(chunk[1]))
}

func simulatedValues(task *wire.Task) wire.Values {
	values, next := make(wire.Values, task.ResultValues()*wire.ValueBytes), 0
	for _, chunk := range task.Chunks {
		for _, item := range task.Items.Slice(chunk.Skip, task.Items.Len()-chunk.Spare).All() {
			values.Set(next, simulatedValue(item, chunk.Hash))
			next += chunk.Width
		}
	}
	return values
}

func simulatedGrid(chunks int) *grid {
	columns := make([]column, chunks)
	for i := range columns {
		columns[i] = column{chunk: wire.Chunk{Hash: wire.Hash{byte(i >> 8), byte(i)}, Width: simulatedWidth}, weight: 1e-3}
	}
	return newGrid("test", nil, columns)
}

// begin opens a round that checks each cell as it is stored.
func (sim *simulation) begin(g *grid, count int) *round {
	items := make([][]byte, count)
	for i := range items {
		items[i] = []byte(strconv.Itoa(i))
	}
	stored := map[[2]int]bool{}
	r, err := newRound(g, items, wire.BodyLimit(1<<20), func(item, column int, cell wire.Values) {
		if want := simulatedValue(items[item], g.columns[column].chunk.Hash); cell.At(0) != want || stored[[2]int{item, column}] {
			sim.t.Fatalf("item %d, column %d: stored %v, want %v once", item, column, cell.At(0), want)
		}
		stored[[2]int{item, column}] = true
	})
	if err != nil {
		sim.t.Fatal(err)
	}
	sim.open(r)
	sim.dispatch()
	return r
}

func (sim *simulation) pass(d time.Duration) {
	for range d / simulatedStep {
		sim.step()
	}
}

// await returns the outcome of a round, which must come within the limit.
func (sim *simulation) await(r *round, limit time.Duration) error {
	sim.t.Helper()
	for end := sim.elapsed + limit; !r.closed; sim.step() {
		if sim.elapsed >= end {
			sim.t.Fatalf("%d cells are missing after %v; log:\n%s", r.missing, limit, &sim.logged)
		}
	}
	return <-r.done
}

func (sim *simulation) complete(r *round, limit time.Duration) {
	sim.t.Helper()
	if err := sim.await(r, limit); err != nil || r.missing != 0 {
		sim.t.Fatalf("the round ended with %d cells missing: %v", r.missing, err)
	}
}

// checkTidy lets things settle, and then expects no trace of any task.
func (sim *simulation) checkTidy() {
	sim.t.Helper()
	sim.pass(longestRest + time.Second)
	if len(sim.attempts)+len(sim.hedges)+len(sim.retries)+len(sim.rounds) > 0 || sim.idle.Len() != sim.serving {
		sim.t.Errorf("left over: attempts %v, %d hedges, %d retries, %d rounds; %d of %d workers idle",
			slices.Collect(maps.Keys(sim.attempts)), len(sim.hedges), len(sim.retries), len(sim.rounds), sim.idle.Len(), sim.serving)
	}
}

func (sim *simulation) chunksFetched() (total int) {
	for _, w := range sim.workers {
		total += len(w.chunks)
	}
	return total
}
