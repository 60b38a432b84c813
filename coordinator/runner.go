package coordinator

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/coalswarm/coalswarm/aml"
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
	pool      *Pool
	request   []byte
	hash      wire.Hash
	summaries int
	grids     [groupSizes]*grid // grids[k] is for groups of 1<<k draws
	closed    atomic.Bool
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
	if len(encoded) > wire.MaxChunkBytes {
		return nil, fmt.Errorf("the settings of %s are too large to send to a worker", request.Simulator)
	}
	r := &Runner{pool: p, request: encoded, hash: wire.HashOf(encoded), summaries: len(request.Summaries)}
	// Until its speed is known, a slow simulator must not be taken for a hung one.
	cost := max(drawCost, request.Timeout/stallFactor).Seconds()
	for k := range r.grids {
		chunk := wire.Chunk{Hash: r.hash, Size: len(encoded), Width: r.summaries << k}
		r.grids[k] = newGrid(wire.Simulation, nil, []column{{chunk: chunk, weight: cost * float64(int(1)<<k)}})
	}
	p.library.add(r)
	return r, nil
}

// Close lets go of the simulator's settings before the pool is closed.
func (r *Runner) Close() {
	r.closed.Store(true)
	r.pool.library.remove(r)
}

func (r *Runner) appendChunk(dst []byte, hash wire.Hash) ([]byte, bool) {
	if hash != r.hash {
		return dst, false
	}
	return append(dst, r.request...), true
}

// Run implements [aml.Runner]. With no workers it waits for one.
func (r *Runner) Run(ctx context.Context, draws []aml.Draw) ([]float64, error) {
	if r.closed.Load() {
		return nil, ErrClosed
	}
	slots := max(int(r.pool.counters.threads.Load()), 1)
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
		group.Go(func() error { return r.pool.run(ctx, rounds) })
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
		bytes = max(bytes, wire.DrawBytes(draw))
	}
	for largest := min(len(draws)/(groupsPerSlot*slots), r.pool.bodyLimit()/2/bytes); k+1 < groupSizes && 2<<k <= largest; {
		k++
	}
	return k
}

func (r *Runner) newRound(k int, draws []aml.Draw, summaries []float64) (*round, error) {
	var items [][]byte
	for group := range slices.Chunk(draws, 1<<k) {
		items = append(items, wire.AppendDraws(make([]byte, 0, len(group)*wire.DrawBytes(group[0])), group))
	}
	width, end := r.summaries<<k, len(draws)*r.summaries
	return newRound(r.grids[k], items, r.pool.bodyLimit(), func(item, _ int, cell wire.Values) {
		for i := range min(width, end-item*width) {
			summaries[item*width+i] = cell.At(i)
		}
	})
}
