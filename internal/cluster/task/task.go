// Package task defines what workers compute. Each [Kind] holds both ends of one
// kind of task, so its encoding, its width and its computation change together.
//
// To add a kind, define it in a file here, list it in the worker's table, and
// give the coordinator a type that binds it to a pool. Work whose output has no
// fixed length is a [Producer] instead.
package task

import (
	"context"
	"fmt"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Kind is a computation on chunks that the coordinator holds as a C.
type Kind[C any] struct {
	Name wire.Kind
	// Append appends a chunk's encoding.
	Append func(dst []byte, chunk C) []byte
	// TooLarge is the error for a chunk whose encoding exceeds wire.MaxChunkBytes.
	TooLarge func(chunk C) error
	// Detail, unless nil, gives what travels with each reference to a chunk.
	Detail func(chunk C) string
	// Width is the number of values in a chunk's cell, for items of some size.
	Width func(chunk C, itemSize int) int
	// Compute fills in a job's Values.
	Compute func(Job) error
}

// Job is a task on a thread of a worker.
type Job struct {
	*wire.Task
	Host
	// Values has room for the result, and still holds an earlier one.
	Values wire.Values
	// Thread is the number of this one among the worker's Threads.
	Thread, Threads int
}

// Host is what a worker does for a job: it fetches, caches, counts and cancels.
type Host interface {
	// Cell runs and counts the computation of one cell, unless the job is cancelled.
	Cell(compute func() error) error
	// WhileWanted is a context that ends soon after the job is cancelled.
	WhileWanted() (context.Context, context.CancelFunc)
	// UseChunk lends a chunk, which it fetches and decodes if it does not hold it.
	UseChunk(ref wire.Chunk, decode func([]byte) (Sized, error), use func(Sized) error) error
	// KeepScorers sets how many of its coordinator's scorers outlast the job.
	KeepScorers(count int)
	// UseScorer lends a scorer, which it loads if it does not hold it.
	UseScorer(key ScorerKey, use func(*likelihood.Scorer) error) error
	// UseSimulator lends this thread's simulator for the request in a chunk.
	UseSimulator(ref wire.Chunk, use func(aml.Request, aml.Simulator) error) error
}

// Sized is a chunk in the form that its kind of task needs.
type Sized interface{ Bytes() int64 }

// eachChunk calls use with each chunk of a job, and that chunk's cells.
func eachChunk[C Sized](j Job, decode func([]byte) (C, error), use func(wire.Chunk, C, wire.Values) error) error {
	rest := j.Values
	for _, ref := range j.Chunks {
		var cells wire.Values
		cells, rest = rest.Cut(j.Items.Len() * ref.Width)
		err := j.UseChunk(ref, func(encoded []byte) (Sized, error) { return decode(encoded) }, func(held Sized) error {
			if chunk, fits := held.(C); fits {
				return use(ref, chunk, cells)
			}
			return fmt.Errorf("chunk %s belongs to another kind of task", ref.Hash)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
