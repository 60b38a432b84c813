package coordinator

import (
	"time"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// grid is what a series of rounds have in common: the computation, the chunks,
// and what the scheduler has learnt about them.
type grid struct {
	kind     wire.Kind
	settings []byte
	columns  []column
	byHash   map[wire.Hash][]int // equal chunks share a hash
	weight   float64             // of one item on all the columns

	*timing
	shares map[*peer]*share
}

// timing is how long tasks take. Grids of like work may share one.
type timing struct {
	pace pace
	wait time.Duration // what a task typically spends in transit and in queues
}

// column is one chunk of a grid.
type column struct {
	chunk  wire.Chunk
	weight float64 // a guess at the seconds that one cell takes
	owner  *peer   // who last began the column
}

func newGrid(kind wire.Kind, settings []byte, columns []column) *grid {
	g := &grid{
		kind: kind, settings: settings, columns: columns,
		byHash: map[wire.Hash][]int{}, shares: map[*peer]*share{}, timing: &timing{pace: pace{factor: 1}},
	}
	for i, c := range columns {
		g.byHash[c.chunk.Hash] = append(g.byHash[c.chunk.Hash], i)
		g.weight += c.weight
	}
	return g
}

// learn updates the estimates from a finished attempt.
func (g *grid) learn(a *attempt, busy, latency time.Duration) {
	factor := max(busy, time.Microsecond).Seconds() / a.task.weight
	g.pace.observe(factor)
	g.shareOf(a.peer).pace.observe(factor)
	// One reply from a worker that was frozen must not put off every hedge.
	wait := min(max(latency-busy, 0), 4*g.wait+longestTask)
	g.wait += time.Duration(smoothing * float64(wait-g.wait))
}

// smoothing is the weight of the newest sample in a running average.
const smoothing = 0.2

// pace converts weight into seconds.
type pace struct {
	factor   float64
	measured bool
}

func (p *pace) observe(factor float64) {
	if !p.measured {
		p.factor, p.measured = factor, true
		return
	}
	p.factor += smoothing * (min(factor, 10*p.factor) - p.factor)
}

func (p pace) duration(weight float64) time.Duration {
	return time.Duration(min(weight*p.factor, (24*time.Hour).Seconds()) * float64(time.Second))
}

func (p pace) weight(d time.Duration) float64 { return d.Seconds() / p.factor }
