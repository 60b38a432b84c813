package aml

import (
	"context"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
)

// batchValues is about the most numbers that chains are started to ask for in
// one batch. Their later batches may be some ten times larger.
const batchValues = 1 << 19

// lockstep runs chains side by side and joins their requests into one batch.
// Batches are then large, and their sequence depends on nothing but the seed.
type lockstep struct {
	problem Problem
	runner  Runner
	// thinned, if it is on, takes the place of runner.
	thinned Thinned
	recall  Recall
	observe func(Progress)
	// beforeBatch, if set, is called while all chains stand still.
	beforeBatch func()
	// progress is that of the present phase.
	progress Progress
}

// coroutine is a chain that is waiting for the answer to its draws.
type coroutine struct {
	next   func() ([]Draw, bool)
	stop   func()
	draws  []Draw
	answer []float64
	err    error
}

// abandoned unwinds a chain whose draws will never be answered.
type abandoned struct{}

func startCoroutine(c *chain, work func(*chain) error) *coroutine {
	co := &coroutine{}
	co.next, co.stop = iter.Pull(func(yield func([]Draw) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (abandoned{}) {
				panic(cause)
			}
		}()
		c.ask = func(draws []Draw) []float64 {
			if !yield(draws) {
				panic(abandoned{})
			}
			return co.answer
		}
		co.err = work(c)
		co.answer = nil
	})
	co.resume()
	return co
}

func (co *coroutine) resume() { co.draws, _ = co.next() }

// runPhase is run for chains that make up a whole phase.
func (l *lockstep) runPhase(ctx context.Context, phase string, chains []*chain, work func(*chain) error) error {
	l.progress = Progress{Phase: phase, Planned: len(chains) * chains[0].budget}
	return l.run(ctx, chains, work)
}

// run does the work on every chain.
func (l *lockstep) run(ctx context.Context, chains []*chain, work func(*chain) error) error {
	var waiting []*coroutine
	defer func() {
		for _, co := range waiting {
			co.stop()
		}
	}()
	width := len(l.problem.Parameters) + len(l.problem.Summaries)
	for {
		draws := 0
		for _, co := range waiting {
			draws += len(co.draws)
		}
		for ; len(chains) > 0 && draws*width < batchValues; chains = chains[1:] {
			co := startCoroutine(chains[0], work)
			waiting, draws = append(waiting, co), draws+len(co.draws)
		}
		for _, co := range waiting {
			if co.err != nil {
				return co.err
			}
		}
		waiting = slices.DeleteFunc(waiting, func(co *coroutine) bool { return co.draws == nil })
		if len(waiting) == 0 {
			return nil
		}
		if l.beforeBatch != nil {
			l.beforeBatch()
		}
		if l.observe != nil {
			l.observe(l.progress)
		}
		if err := l.serve(ctx, waiting, draws); err != nil {
			return err
		}
		l.progress.Done += draws
	}
}

// serve answers the coroutines, and lets them work until they ask again or end.
func (l *lockstep) serve(ctx context.Context, waiting []*coroutine, size int) error {
	draws := make([]Draw, 0, size)
	for _, co := range waiting {
		draws = append(draws, co.draws...)
	}
	summaries, err := l.remember(draws, func() ([]float64, error) {
		runner := l.runner
		if l.thinned.isOn() {
			runner = l.thinned.Runner
		}
		summaries, err := runner.Run(ctx, draws)
		if err != nil {
			return nil, err
		}
		return summaries, l.problem.checkSummaries(draws, summaries)
	})
	if err != nil {
		return err
	}
	var group errgroup.Group
	for _, co := range waiting {
		size := len(co.draws) * len(l.problem.Summaries)
		co.answer, summaries = summaries[:size:size], summaries[size:]
		group.Go(func() error { co.resume(); return ctx.Err() })
	}
	return group.Wait()
}

// remember passes a computation, which the draws identify, through the checkpoint if there is one.
func (l *lockstep) remember(draws []Draw, compute func() ([]float64, error)) ([]float64, error) {
	if l.recall == nil {
		return compute()
	}
	var request []byte
	if l.thinned.isOn() {
		request = binary.LittleEndian.AppendUint64(request, uint64(l.thinned.Factor))
	}
	for _, draw := range draws {
		request = binary.LittleEndian.AppendUint64(request, draw.Seed)
		for _, value := range draw.Values {
			request = binary.LittleEndian.AppendUint64(request, math.Float64bits(value))
		}
	}
	return l.recall(request, compute)
}
