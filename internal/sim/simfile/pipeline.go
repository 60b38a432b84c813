package simfile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/sim"
)

const (
	// A thread may run ahead of the file by queuedChunks pieces of text.
	chunkSize    = 256 << 10
	queuedChunks = 256
	// maxHeld bounds the bytes that a format keeps until it can write them.
	maxHeld = 4 << 30
	// checkEvery is the number of variants between looks at the context and maxHeld.
	checkEvery = 1024
)

var errTooLarge = errors.New("this format would need over 4 GB of memory for these data: write VCF or multihetsep, which stream")

// chromosome is one chromosome on its way through a thread.
type chromosome struct {
	contig
	index int
	// ancestor seeds the ancestral sequence.
	ancestor uint64
	// text is output that has yet to be passed on.
	text []byte
	// holding counts the bytes newly kept in memory.
	holding int

	ctx       context.Context
	job       *Job
	simulator *sim.Simulator
	send      func([]byte) error
	held      *atomic.Int64
}

// run calls render for each chromosome, in parallel, and writes their text in order.
func (j *Job) run(ctx context.Context, w io.Writer, render func(*chromosome) error) error {
	threads := min(parallel.Threads(j.Threads), j.Chromosomes)
	idle := make(chan *sim.Simulator, threads)
	for range threads {
		simulator, err := sim.New(j.Demography, j.Haplotypes)
		if err != nil {
			return err
		}
		simulator.Window = float64(j.Window)
		idle <- simulator
	}
	var held atomic.Int64
	chunks := parallel.Ordered[[]byte]{
		Threads: threads, Jobs: j.Chromosomes, JobsAhead: 2 * threads, ValuesAhead: queuedChunks, Progress: j.Progress,
		Job: func(ctx context.Context, i int, send func([]byte) error) error {
			c := &chromosome{
				contig: j.contig(i), index: j.first + i, ancestor: j.ancestor(j.first + i),
				ctx: ctx, job: j, simulator: <-idle, send: send, held: &held,
			}
			defer func() { idle <- c.simulator }()
			if err := render(c); err != nil {
				return err
			}
			return send(c.text)
		},
	}
	for chunk, err := range chunks.All(ctx) {
		if err != nil {
			return err
		}
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

// flush passes the text on, once there is enough.
func (c *chromosome) flush() error {
	if len(c.text) < chunkSize {
		return nil
	}
	chunk := c.text
	c.text = make([]byte, 0, chunkSize+chunkSize/16)
	return c.send(chunk)
}

// variants simulates the chromosome and calls visit for each called base that
// mutated. Text is flushed between calls.
func (c *chromosome) variants(visit func(position int64, v *sim.Variant)) error {
	called, count := c.called, 0
	err := c.simulator.Variants(c.End-c.Start, c.job.Mutation, sim.Seed(c.job.Seed, 2*c.index), func(v *sim.Variant) error {
		position := c.Start + v.Position
		for len(called) > 0 && called[0].End <= position {
			called = called[1:]
		}
		if len(called) > 0 && called[0].Start <= position {
			visit(position, v)
		}
		count++
		if count%checkEvery == 0 {
			return cmp.Or(c.check(), c.flush())
		}
		return c.flush()
	})
	return cmp.Or(err, c.check())
}

func (c *chromosome) check() error {
	held := c.held.Add(int64(c.holding))
	c.holding = 0
	if held > maxHeld {
		return errTooLarge
	}
	return c.ctx.Err()
}
