package coordinator

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cluster/task"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

const (
	// Draws travel in groups of a power of two, up to 64. That hides the cost of
	// a message behind even the fastest simulator.
	groupSizes = 7
	// groupsPerSlot lets the slots finish a batch together.
	groupsPerSlot = 16
	// drawCost is a guess, which the first answer corrects.
	drawCost = 100 * time.Microsecond
)

// Runner runs simulations on a pool's workers. It is safe for concurrent use.
type Runner struct {
	binding   binding[task.SimulationChunk]
	summaries int
}

var _ aml.Runner = (*Runner)(nil)

// Runner binds a simulator to the pool. Every worker must know its name.
func (p *Pool) Runner(request aml.Request) (*Runner, error) {
	if d := len(request.Summaries); d < 1 || d > aml.MaxSummaries {
		return nil, fmt.Errorf("a simulator must give 1 to %d summaries, not %d", aml.MaxSummaries, d)
	}
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	// Until its speed is known, a slow simulator must not be taken for a hung one.
	seconds := max(drawCost, request.Timeout/stallFactor).Seconds()
	cost := func(_ task.SimulationChunk, draws int) float64 { return seconds * float64(draws) }
	chunks := []task.SimulationChunk{{Request: request, JSON: encoded}}
	r := &Runner{summaries: len(request.Summaries)}
	r.binding = binding[task.SimulationChunk]{kind: task.Simulation, chunks: chunks, cost: cost}
	if err := r.binding.open(p); err != nil {
		return nil, err
	}
	return r, nil
}

// Close lets go of the simulator's settings before the pool is closed.
func (r *Runner) Close() { r.binding.close() }

// Run implements [aml.Runner]. With no workers it waits for one.
func (r *Runner) Run(ctx context.Context, draws []aml.Draw) ([]float64, error) {
	if r.binding.closed.Load() {
		return nil, ErrClosed
	}
	slots := max(int(r.binding.pool.counters.threads.Load()), 1)
	k := r.groupPower(draws, slots)
	summaries := make([]float64, len(draws)*r.summaries)

	// One series of rounds fills only so many slots, so a large pool gets several.
	lanes := make([][]*round, 1+slots*wire.TasksPerSlot/wire.MaxItems)
	for i, size := 0, wire.MaxItems<<k; i*size < len(draws); i++ {
		next, err := r.newRound(k, draws[i*size:min((i+1)*size, len(draws))], summaries[i*size*r.summaries:])
		if err != nil {
			return nil, err
		}
		lanes[i%len(lanes)] = append(lanes[i%len(lanes)], next)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, rounds := range lanes {
		group.Go(func() error { return r.binding.pool.run(ctx, rounds) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return summaries, nil
}

// groupPower chooses the largest groups that fit a message and leave each slot enough of them.
func (r *Runner) groupPower(draws []aml.Draw, slots int) (k int) {
	bytes := r.summaries * wire.ValueBytes
	for _, draw := range draws {
		bytes = max(bytes, task.DrawBytes(draw))
	}
	for largest := min(len(draws)/(groupsPerSlot*slots), r.binding.pool.bodyLimit()/2/bytes); k+1 < groupSizes && 2<<k <= largest; {
		k++
	}
	return k
}

func (r *Runner) newRound(k int, draws []aml.Draw, summaries []float64) (*round, error) {
	var items [][]byte
	for group := range slices.Chunk(draws, 1<<k) {
		items = append(items, task.AppendDraws(make([]byte, 0, len(group)*task.DrawBytes(group[0])), group))
	}
	width, end := r.summaries<<k, len(draws)*r.summaries
	return newRound(r.binding.grid(1<<k), items, r.binding.pool.bodyLimit(), func(item, _ int, cell wire.Values) {
		for i := range min(width, end-item*width) {
			summaries[item*width+i] = cell.At(i)
		}
	})
}
