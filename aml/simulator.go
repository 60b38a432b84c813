package aml

import (
	"context"
	"encoding/json"
	"time"

	"github.com/coalswarm/coalswarm/internal/base/parallel"
)

// Simulator makes one data set and reduces it to summaries.
type Simulator interface {
	// Simulate overwrites summaries. They must depend on values and seed alone.
	// It must not change values, or keep either slice.
	Simulate(ctx context.Context, values []float64, seed uint64, summaries []float64) error
}

// SimulatorFunc makes a function a [Simulator].
type SimulatorFunc func(ctx context.Context, values []float64, seed uint64, summaries []float64) error

// Simulate calls f.
func (f SimulatorFunc) Simulate(ctx context.Context, values []float64, seed uint64, summaries []float64) error {
	return f(ctx, values, seed, summaries)
}

// Draw asks for one simulation.
type Draw struct {
	Values []float64
	Seed   uint64
}

// Runner carries out a batch of simulations, in any order and anywhere.
type Runner interface {
	// Run returns the summaries of the first draw, then of the second, and so on.
	Run(ctx context.Context, draws []Draw) ([]float64, error)
}

// Request tells a worker what the draws of a [Runner] mean.
type Request struct {
	// Simulator is a name that the worker knows. It is never a command.
	Simulator  string   `json:"simulator"`
	Parameters []string `json:"parameters"`
	Summaries  []string `json:"summaries"`
	// Timeout, unless 0, is how long one simulation may take. It is for the
	// Simulator to enforce.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Settings are the Simulator's own.
	Settings json.RawMessage `json:"settings,omitempty"`
}

// Factory makes a Simulator for one thread of a worker.
type Factory func(Request) (Simulator, error)

// Local is the [Runner] that works in this process.
type Local struct {
	// Simulator is called from several goroutines at once, unless Threads is 1.
	Simulator Simulator
	// Summaries is their number.
	Summaries int
	// Threads is 0 for one on each processor.
	Threads int
}

// Run implements [Runner].
func (l Local) Run(ctx context.Context, draws []Draw) ([]float64, error) {
	summaries := make([]float64, len(draws)*l.Summaries)
	// A failure interrupts the other simulations, which may be slow.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	share := 1 + len(draws)/(8*parallel.Threads(l.Threads))
	err := parallel.Each(ctx, l.Threads, (len(draws)+share-1)/share, func(job int) error {
		for i := job * share; i < min((job+1)*share, len(draws)); i++ {
			err := ctx.Err()
			if err == nil {
				err = l.Simulator.Simulate(ctx, draws[i].Values, draws[i].Seed, summaries[i*l.Summaries:][:l.Summaries:l.Summaries])
			}
			if err != nil {
				cancel(err)
				return err
			}
		}
		return nil
	})
	if err != nil {
		return summaries, context.Cause(ctx)
	}
	return summaries, nil
}
