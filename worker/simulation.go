package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cluster/store"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/internal/sim/simulators"
)

const (
	// simulationCacheBytes limits the settings of the simulators that are kept between tasks.
	simulationCacheBytes = 64 << 20
	// simulationOverhead stands for a simulator's buffers.
	simulationOverhead = 1 << 20
	// A simulation that is no longer wanted is interrupted within this time.
	cancelCheck = time.Second
)

// simulations makes and keeps the simulators that coordinators ask for.
type simulations struct {
	factories map[string]aml.Factory
	cache     *store.Cache[wire.Hash, *simulation]
}

// simulation is a request, and a simulator for each thread that has served it.
type simulation struct {
	aml.Request
	byThread []aml.Simulator
}

func newSimulations(factories map[string]aml.Factory) *simulations {
	return &simulations{factories, store.New[wire.Hash, *simulation](simulationCacheBytes)}
}

// open can only choose among what is built in and what the operator named.
func (s *simulations) open(request aml.Request) (aml.Simulator, error) {
	factory := s.factories[request.Simulator]
	if factory == nil {
		factory = simulators.Builtin(request.Simulator)
	}
	if factory == nil {
		return nil, fmt.Errorf("it has no simulator %.40q; name the program with --program when starting each worker of the pool", request.Simulator)
	}
	return factory(request)
}

// simulate fills t.values for a job of the kind wire.Simulation.
func (t *thread) simulate(ctx context.Context, j *job) error {
	if len(j.Chunks) != 1 {
		return fmt.Errorf("a task of simulations needs one chunk, not %d", len(j.Chunks))
	}
	load := func() (*simulation, int64, error) { return t.loadSimulation(ctx, j) }
	return t.simulations.cache.Use(j.Chunks[0].Hash, load, func(s *simulation) error {
		if s.byThread[t.index] == nil {
			simulator, err := t.simulations.open(s.Request)
			if err != nil {
				return err
			}
			s.byThread[t.index] = simulator
		}
		return t.simulateItems(j, s.byThread[t.index], make([]float64, len(s.Summaries)))
	})
}

func (t *thread) loadSimulation(ctx context.Context, j *job) (*simulation, int64, error) {
	s := &simulation{byThread: make([]aml.Simulator, t.threads)}
	encoded, err := t.fetchWhole(ctx, j.Coordinator, j.Chunks[0])
	if err == nil {
		err = json.Unmarshal(encoded, &s.Request)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("the simulator's settings: %w", err)
	}
	return s, int64(simulationOverhead + len(encoded)), nil
}

func (t *thread) simulateItems(j *job, simulator aml.Simulator, summaries []float64) error {
	ctx, stop := whileWanted(j)
	defer stop()
	clear(t.values)
	rest := t.values
	for _, item := range j.Items {
		var cell wire.Values
		cell, rest = rest.Cut(j.Chunks[0].Width)
		err := wire.EachDraw(item, func(draw aml.Draw) error {
			if len(cell) < len(summaries)*wire.ValueBytes {
				return errors.New("a group has more draws than its cell has room for")
			}
			clear(summaries)
			err := t.cell(j, func() error { return simulator.Simulate(ctx, draw.Values, draw.Seed, summaries) })
			for i, value := range summaries {
				cell.Set(i, value)
			}
			_, cell = cell.Cut(len(summaries))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// whileWanted is a context that ends soon after the job is cancelled.
func whileWanted(j *job) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	first := time.AfterFunc(cancelCheck, func() {
		for !j.cancelled.Load() && ctx.Err() == nil {
			time.Sleep(cancelCheck)
		}
		cancel()
	})
	return ctx, func() { first.Stop(); cancel() }
}
