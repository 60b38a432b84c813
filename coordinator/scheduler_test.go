package coordinator

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// Durations in this file are simulated. A cell takes 1 ms unless a test says otherwise.

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestRoundsKeepEverySlotBusy(t *testing.T) {
	for _, c := range []struct{ workers, items, chunks int }{
		{1, 1, 1}, {2, 2, 1}, {2, 1, 2}, {2, 10, 1}, {4, 2, 500}, {4, 100, 100}, {16, 128, 3}, {256, 100, 600},
	} {
		sim, g := newSimulation(t, c.workers), simulatedGrid(c.chunks)
		ideal := time.Duration(c.items*c.chunks) * time.Millisecond / time.Duration(c.workers)
		for range 3 {
			sim.complete(sim.begin(g, c.items), ideal*110/100)
		}
		if extra := sim.counters.hedges.Load() + sim.counters.retries.Load(); extra > 0 {
			t.Errorf("%+v: %d tasks were repeated for no reason", c, extra)
		}
		sim.checkTidy()
	}
}

func TestWorkersKeepTheirSlices(t *testing.T) {
	const chunks = 120
	sim, g := newSimulation(t, 4), simulatedGrid(chunks)
	for range 20 {
		sim.complete(sim.begin(g, 20), time.Second)
	}
	sim.complete(sim.begin(simulatedGrid(chunks), 20), time.Second)
	if fetched := sim.chunksFetched(); fetched > chunks*115/100 {
		t.Errorf("four workers fetched %d chunks of %d", fetched, chunks)
	}

	newcomer := sim.join()
	for range 20 {
		sim.complete(sim.begin(g, 20), 520*time.Millisecond)
	}
	if held := len(newcomer.chunks); held > chunks/4 {
		t.Errorf("the fifth worker fetched %d chunks of %d", held, chunks)
	}
}

func TestFasterWorkersGetMore(t *testing.T) {
	sim, g := newSimulation(t, 4), simulatedGrid(31)
	slow := sim.workers[0]
	slow.cellTime *= 10
	for range 5 {
		sim.complete(sim.begin(g, 100), 1100*time.Millisecond)
	}
	if fast := sim.workers[1].beat.Cells; slow.beat.Cells == 0 || fast < 8*slow.beat.Cells {
		t.Errorf("the slow worker did %d cells and a fast one %d", slow.beat.Cells, fast)
	}
}

func TestTasksFitInMessages(t *testing.T) {
	const limit = 500
	for _, c := range []struct{ items, itemBytes int }{{100, 1}, {100, 200}, {1, 1}} {
		items := make([][]byte, c.items)
		for i := range items {
			items[i] = make([]byte, c.itemBytes)
		}
		r, err := newRound(simulatedGrid(200), items, limit, nil)
		if err != nil {
			t.Fatal(err)
		}
		for p := (&peer{}); r.uncutCells > 0; {
			task := r.cut(p, 1e9).message()
			if size := max(len(task.Append(nil)), task.ResultValues()*wire.ValueBytes); size > limit+20 {
				t.Fatalf("%+v: a message needs %d bytes", c, size)
			}
		}
	}
	_, err := newRound(simulatedGrid(1), [][]byte{make([]byte, limit)}, limit, nil)
	wantError(t, err, "only 500 fit")
}

func TestLosingOneWorkerBarelyStallsARound(t *testing.T) {
	for name, fault := range map[string]func(*simulation, *simulatedWorker){
		"killed":  func(_ *simulation, w *simulatedWorker) { w.kill() },
		"frozen":  func(_ *simulation, w *simulatedWorker) { w.frozen = true },
		"cut off": func(_ *simulation, w *simulatedWorker) { w.deaf, w.tasks = true, nil },
		"left": func(sim *simulation, w *simulatedWorker) {
			w.beat.Phase = wire.Left
			sim.heartbeat(w)
			w.kill()
		},
		"failing": func(_ *simulation, w *simulatedWorker) {
			w.onAnswer = func(r *wire.Result) { r.Outcome = wire.Failed }
		},
		"answering short": func(_ *simulation, w *simulatedWorker) {
			w.onAnswer = func(r *wire.Result) { r.Values = r.Values[1:] }
		},
	} {
		t.Run(name, func(t *testing.T) {
			sim, g := newSimulation(t, 4), simulatedGrid(30)
			r := sim.begin(g, 50)
			sim.pass(100 * time.Millisecond)
			fault(sim, sim.workers[0])
			sim.complete(r, 800*time.Millisecond)
			for range 10 {
				sim.complete(sim.begin(g, 50), 800*time.Millisecond)
			}
			sim.checkTidy()
		})
	}
}

func TestFrozenWorkerIsReadmitted(t *testing.T) {
	sim, g := newSimulation(t, 2), simulatedGrid(100)
	r := sim.begin(g, 100)
	sim.workers[0].frozen = true
	sim.pass(5 * time.Second)
	if sim.serving != 1 {
		t.Errorf("%d workers are serving", sim.serving)
	}
	sim.workers[0].frozen = false
	sim.complete(r, 3500*time.Millisecond)
	sim.checkTidy()
}

func TestLostTasksAreFoundByHeartbeat(t *testing.T) {
	sim := newSimulation(t, 1)
	sim.workers[0].deaf = true
	r := sim.begin(simulatedGrid(5), 100)
	sim.workers[0].deaf = false
	sim.complete(r, 3*time.Second)
	if retries := sim.counters.retries.Load(); retries != wire.TasksPerSlot {
		t.Errorf("%d tasks were sent again", retries)
	}
}

func TestRoundOutlivesEveryWorker(t *testing.T) {
	for name, fault := range map[string]func(*simulatedWorker){
		"killed": (*simulatedWorker).kill,
		"frozen": func(w *simulatedWorker) { w.frozen = true },
	} {
		t.Run(name, func(t *testing.T) {
			sim := newSimulation(t, 5)
			r := sim.begin(simulatedGrid(1), 1) // leaves idle workers to receive copies
			for _, w := range sim.workers {
				fault(w)
			}
			sim.pass(2 * forgetAfter)
			if !strings.Contains(sim.logged.String(), "waiting for workers") || len(sim.peers) > 0 {
				t.Errorf("%d workers are remembered; log:\n%s", len(sim.peers), &sim.logged)
			}
			sim.join()
			sim.complete(r, 10*time.Millisecond)
			sim.checkTidy()
		})
	}
}

func TestRoundWaitsAfterTwoWorkersDieInTurn(t *testing.T) {
	sim := newSimulation(t, 0)
	r := sim.begin(simulatedGrid(1), 1)
	for range 2 {
		w := sim.join()
		w.onStart = func(*wire.Task) { w.kill() }
		sim.pass(2 * silentAfter)
	}
	sim.pass(10 * remindEvery)
	if reminders := strings.Count(sim.logged.String(), "waiting for workers"); reminders < 10 {
		t.Errorf("%d reminders in the log:\n%s", reminders, &sim.logged)
	}
	sim.join()
	sim.complete(r, time.Second)
	sim.checkTidy()
}

func TestClocksStopWhileWeHearNobody(t *testing.T) {
	sim := newSimulation(t, 2)
	r := sim.begin(simulatedGrid(10), 100)
	sim.now = sim.now.Add(time.Hour)
	sim.excuse()
	sim.complete(r, time.Second)
	if lost := sim.counters.workersLost.Load(); lost > 0 {
		t.Errorf("%d workers were given up", lost)
	}
}

func TestTaskThatAlwaysFailsEndsTheRound(t *testing.T) {
	for _, outcome := range []wire.Outcome{wire.Failed, wire.Unreachable} {
		for _, workers := range []int{1, 2, 5} {
			sim := newSimulation(t, workers)
			for _, w := range sim.workers {
				w.onAnswer = func(r *wire.Result) { r.Outcome, r.Problem = outcome, "no luck" }
			}
			wantError(t, sim.await(sim.begin(simulatedGrid(10), 20), time.Minute), "gave up", "no luck")
			for _, w := range sim.workers {
				w.onAnswer = nil
			}
			sim.complete(sim.begin(simulatedGrid(10), 20), longestRest+time.Second)
			sim.checkTidy()
		}
	}
}

func TestTaskThatKillsWorkersEndsTheRound(t *testing.T) {
	for _, c := range []struct {
		workers int
		restart bool
	}{{1, true}, {2, true}, {3, false}, {8, false}} {
		sim := newSimulation(t, 0)
		sim.each = func() {
			alive := 0
			for _, w := range sim.workers {
				if !w.dead {
					alive++
				}
			}
			if alive < c.workers && (c.restart || len(sim.workers) < c.workers) {
				w := sim.join()
				w.onStart = func(task *wire.Task) {
					if string(task.Items.First()) == "0" && task.Chunks[0].Hash == (wire.Hash{}) {
						w.kill()
					}
				}
			}
		}
		sim.pass(10 * time.Millisecond)
		wantError(t, sim.await(sim.begin(simulatedGrid(10), 20), time.Minute), "gave up", "died with it")
	}
}

func TestFlakyLinkIsNotBlamedOnTheTask(t *testing.T) {
	sim := newSimulation(t, 1)
	w := sim.workers[0]
	w.cellTime = 10 * time.Second
	r := sim.begin(simulatedGrid(1), 1)
	for range 2 * maxStrikes {
		w.frozen = true
		sim.pass(2 * silentAfter)
		w.frozen, w.tasks, w.spent = false, nil, 0
		sim.pass(2 * time.Second)
	}
	sim.complete(r, w.cellTime)
}

func TestSlowCellIsWaitedForButNotForEver(t *testing.T) {
	sim := newSimulation(t, 1)
	sim.workers[0].cellTime = 3 * time.Minute
	sim.complete(sim.begin(simulatedGrid(1), 1), 3*time.Minute)
	sim.workers[0].cellTime = 24 * time.Hour
	wantError(t, sim.await(sim.begin(simulatedGrid(1), 1), 10*time.Minute), "made no progress")
}

func TestDisagreeingWorkersStopThePool(t *testing.T) {
	sim := newSimulation(t, 2)
	faulty := sim.workers[0]
	faulty.frozen, faulty.onAnswer = true, func(r *wire.Result) { r.Values[0] ^= 1 }
	sim.complete(sim.begin(simulatedGrid(1), 1), 100*time.Millisecond)
	faulty.frozen = false
	clear(faulty.cancelled)
	sim.step()
	wantError(t, sim.await(sim.begin(simulatedGrid(1), 1), 0), "different answers", wire.ID(0).String(), wire.ID(1).String())
}

func TestWorkersWithOtherArithmetic(t *testing.T) {
	sim := newSimulation(t, 1)
	old := sim.join(func(b *wire.Heartbeat) { b.Numerics.Version++ })
	wrong := sim.join(func(b *wire.Heartbeat) { b.Numerics.SelfTest = []float64{-100.001} })
	sim.complete(sim.begin(simulatedGrid(5), 20), time.Second)
	if old.beat.Cells+wrong.beat.Cells > 0 || sim.counters.inexact.Load() || strings.Count(sim.logged.String(), "refusing") != 2 {
		t.Errorf("two workers should have been refused; log:\n%s", &sim.logged)
	}
	sim.join(func(b *wire.Heartbeat) { b.Numerics.SelfTest = []float64{-100 + 1e-12} })
	sim.complete(sim.begin(simulatedGrid(5), 20), time.Second)
	if !sim.counters.inexact.Load() {
		t.Error("a worker that rounds differently went unnoticed")
	}
}

func TestRandomFaultsLoseNoCell(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		sim, g := newSimulation(t, 4), simulatedGrid(1+random.IntN(40))
		sim.each = func() {
			w := sim.workers[random.IntN(len(sim.workers))]
			switch random.IntN(600) {
			case 0:
				w.frozen = !w.frozen
			case 1:
				w.deaf = !w.deaf
			case 2:
				w.tasks, w.spent = nil, 0
			case 3:
				w.cellTime = time.Duration(1+random.IntN(10)) * time.Millisecond
			}
		}
		for range 10 {
			first, abandoned, last := sim.begin(g, 1+random.IntN(50)), sim.begin(g, 30), sim.begin(g, 1+random.IntN(50))
			sim.pass(time.Duration(random.IntN(300)) * time.Millisecond)
			sim.close(abandoned, ErrClosed)
			sim.complete(first, time.Minute)
			sim.complete(last, time.Minute)
		}
		sim.each = nil
		for _, w := range sim.workers {
			w.frozen, w.deaf = false, false
		}
		sim.checkTidy()
	}
}

func TestRoundsSideBySideAreCutLess(t *testing.T) {
	sim := newSimulation(t, 2)
	grids := []*grid{simulatedGrid(5), simulatedGrid(5)}
	for _, g := range grids {
		alone := sim.begin(g, 2)
		if sim.complete(alone, time.Second); len(alone.tasks) < 2 {
			t.Errorf("a round by itself has %d tasks for two workers", len(alone.tasks))
		}
	}
	first, second := sim.begin(grids[0], 2), sim.begin(grids[1], 2)
	if err := errors.Join(sim.await(first, time.Second), sim.await(second, time.Second)); err != nil || len(second.tasks) != 1 {
		t.Errorf("a round beside one as long has %d tasks, and the error %v", len(second.tasks), err)
	}
}

func TestALargePoolFinishesTogetherWithFewTasks(t *testing.T) {
	const workers, chunks, items = 600, 430, 100
	for name, slowEvery := range map[string]int{"equal workers": workers + 1, "a third at half speed": 3} {
		sim, cellsPerSecond := newSimulation(t, workers), 0.0
		for i, w := range sim.workers {
			if (i+1)%slowEvery == 0 {
				w.cellTime *= 2
			}
			cellsPerSecond += 1 / w.cellTime.Seconds()
		}
		g := simulatedGrid(chunks)
		sim.complete(sim.begin(g, items), time.Second) // shows their speeds
		for range 3 {
			start, r := sim.elapsed, sim.begin(g, items)
			sim.complete(r, time.Second)
			if busy := chunks * items / cellsPerSecond / (sim.elapsed - start).Seconds(); busy < 0.85 || len(r.tasks) > 2*workers {
				t.Errorf("with %s, %d tasks keep them %.0f%% busy", name, len(r.tasks), 100*busy)
			}
		}
	}
}
