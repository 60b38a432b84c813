package coordinator_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/worker"
)

// echoSimulator gives back its last value and its seed, after calling before.
func echoSimulator(before func(seed uint64)) map[string]aml.Factory {
	return map[string]aml.Factory{"echo": func(aml.Request) (aml.Simulator, error) {
		return aml.SimulatorFunc(func(_ context.Context, values []float64, seed uint64, summaries []float64) error {
			before(seed)
			summaries[0], summaries[len(summaries)-1] = values[len(values)-1], float64(seed)
			return nil
		}), nil
	}}
}

func (c *cluster) checkEcho(pool *coordinator.Pool, draws, values, summaries int) {
	c.tb.Helper()
	runner := testenv.Must(pool.Runner(aml.Request{Simulator: "echo", Summaries: make([]string, summaries)}))
	defer runner.Close()
	batch, want := make([]aml.Draw, draws), make([]float64, draws*summaries)
	for i := range batch {
		batch[i] = aml.Draw{Values: slices.Repeat([]float64{float64(i / 3)}, values), Seed: uint64(i)}
		want[i*summaries], want[(i+1)*summaries-1] = float64(i/3), float64(i)
	}
	if got, err := runner.Run(c.ctx, batch); err != nil || !slices.Equal(got, want) {
		c.tb.Errorf("%d draws of %d values and %d summaries came back changed: %v", draws, values, summaries, err)
	}
}

func TestSimulationsComeBackInOrder(t *testing.T) {
	c := newCluster(t)
	pool := c.pool(coordinator.Options{})
	for count, threads := range []int{1, 2, 100} {
		c.worker(worker.Options{Threads: threads, Simulators: echoSimulator(func(uint64) {})})
		c.waitForWorkers(pool, count+1)
		for _, size := range [][3]int{{0, 1, 2}, {1, 1, 2}, {129, 3, 2}, {20_001, 3, 4}, {1100, 2000, 2}, {1100, 1, aml.MaxSummaries}} {
			c.checkEcho(pool, size[0], size[1], size[2])
		}
	}
}

func TestSimulationsSurviveALostWorker(t *testing.T) {
	c := newCluster(t)
	pool := c.pool(coordinator.Options{})
	started, lost := make(chan struct{}), make(chan struct{})
	doomed := c.worker(worker.Options{Threads: 1, Simulators: echoSimulator(func(seed uint64) {
		if seed == 500 {
			close(started)
			<-lost
		}
	})})
	var rescue sync.WaitGroup
	rescue.Go(func() {
		<-started
		doomed.nc.Close()
		close(lost)
		c.worker(worker.Options{Threads: 1, Simulators: echoSimulator(func(uint64) {})})
	})
	c.checkEcho(pool, 5000, 2, 2)
	rescue.Wait()
}

func TestAWorkerRunsOnlyTheSimulatorsItWasGiven(t *testing.T) {
	c := newCluster(t)
	c.worker(worker.Options{Threads: 1})
	runner := testenv.Must(c.pool(coordinator.Options{}).Runner(aml.Request{Simulator: "echo", Summaries: []string{"s"}}))
	if _, err := runner.Run(c.ctx, []aml.Draw{{Values: []float64{1}}}); err == nil || !strings.Contains(err.Error(), `no simulator "echo"`) {
		t.Errorf("got %v", err)
	}
}
