package worker

import (
	"encoding/json"
	"fmt"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/internal/sim/simulators"
)

const (
	// simulationCacheBytes limits the settings of the simulators that are kept between tasks.
	simulationCacheBytes = 64 << 20
	// simulationOverhead stands for a simulator's buffers.
	simulationOverhead = 1 << 20
)

// simulation is a request, and a simulator for each thread that has served it.
type simulation struct {
	aml.Request
	byThread []aml.Simulator
}

// openSimulator can only choose among what is built in and what the operator named.
func (w *worker) openSimulator(request aml.Request) (aml.Simulator, error) {
	factory := w.factories[request.Simulator]
	if factory == nil {
		factory = simulators.Builtin(request.Simulator)
	}
	if factory == nil {
		return nil, fmt.Errorf("it has no simulator %.40q; name the program with --program when starting each worker of the pool",
			request.Simulator)
	}
	return factory(request)
}

// UseSimulator implements [task.Host].
func (h host) UseSimulator(ref wire.Chunk, use func(aml.Request, aml.Simulator) error) error {
	load := func() (*simulation, int64, error) { return h.loadSimulation(ref) }
	return h.simulations.Use(ref.Hash, load, func(s *simulation) error {
		if s.byThread[h.index] == nil {
			simulator, err := h.openSimulator(s.Request)
			if err != nil {
				return err
			}
			s.byThread[h.index] = simulator
		}
		return use(s.Request, s.byThread[h.index])
	})
}

func (h host) loadSimulation(ref wire.Chunk) (*simulation, int64, error) {
	s := &simulation{byThread: make([]aml.Simulator, h.threads)}
	encoded, err := h.fetchWhole(h.ctx, h.job, ref)
	if err == nil {
		err = json.Unmarshal(encoded, &s.Request)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("the simulator's settings: %w", err)
	}
	return s, int64(simulationOverhead + len(encoded)), nil
}
