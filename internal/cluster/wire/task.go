package wire

import (
	"errors"
	"math"
	"time"
)

// Limits on a task.
const (
	// MaxItems is the most items in a task, and in a round.
	MaxItems = 128
	// MaxChunks is the most chunks in a task.
	MaxChunks = 64
	// MaxValues is the most values in a result.
	MaxValues = 1 << 17
	// TasksPerSlot is how many tasks one coordinator may have on each slot
	// of a worker: one running, and one to hide the round trip.
	TasksPerSlot = 2
)

// Kind says what a task computes.
type Kind string

// Task asks for the cell of every item with every chunk, but for those that a chunk leaves out.
type Task struct {
	Coordinator ID
	// Attempt is new each time that a task is sent.
	Attempt uint64
	// Announce asks for a Started result before the work begins. It lets the
	// coordinator tell a task that kills workers from workers that were dead.
	Announce bool
	// RoundItems is the number of items in the whole round, and so the number
	// that are worth keeping prepared for the next task.
	RoundItems int
	Kind       Kind
	// Settings are common to all the cells.
	Settings []byte
	Items    Items
	Chunks   []Chunk
}

// ResultValues is the number of values that answer the task.
func (t *Task) ResultValues() (values int) {
	for _, chunk := range t.Chunks {
		values += chunk.Width * (t.Items.Len() - chunk.Skip - chunk.Spare)
	}
	return values
}

// Rectangles cuts the task into those that leave out nothing. Their values, in turn, are the task's.
func (t *Task) Rectangles() (parts []Task) {
	for rest := t.Chunks; len(rest) > 0; {
		part, first := *t, rest[0]
		part.Items, part.Chunks = t.Items.Slice(first.Skip, t.Items.Len()-first.Spare), nil
		for ; len(rest) > 0 && rest[0].Skip == first.Skip && rest[0].Spare == first.Spare; rest = rest[1:] {
			chunk := rest[0]
			chunk.Skip, chunk.Spare = 0, 0
			part.Chunks = append(part.Chunks, chunk)
		}
		parts = append(parts, part)
	}
	return parts
}

// Append appends the task's binary form to dst.
func (t *Task) Append(dst []byte) []byte {
	var announce uint64
	if t.Announce {
		announce = 1
	}
	dst = AppendNumbers(dst, uint64(t.Coordinator), t.Attempt, announce, uint64(t.RoundItems))
	dst = AppendField(dst, []byte(t.Kind))
	dst = AppendField(dst, t.Settings)
	dst = append(AppendNumbers(dst, uint64(t.Items.Len())), t.Items.encoded...)
	dst = AppendNumbers(dst, uint64(len(t.Chunks)))
	for _, chunk := range t.Chunks {
		dst = AppendNumbers(append(dst, chunk.Hash[:]...), uint64(chunk.Size), uint64(chunk.Width), uint64(chunk.Skip), uint64(chunk.Spare))
		dst = AppendField(dst, []byte(chunk.Detail))
	}
	return dst
}

// DecodeTask reverses Append. The task shares memory with data.
func DecodeTask(data []byte) (Task, error) {
	in := NewReader(data)
	task := Task{
		Coordinator: ID(in.Number()),
		Attempt:     in.Number(),
		Announce:    in.AtMost("a flag", 1) == 1,
		RoundItems:  in.AtMost("the size of the round", MaxItems),
		Kind:        Kind(in.Field()),
		Settings:    in.Field(),
	}
	task.Items = in.items(in.AtMost("the number of items", MaxItems))
	task.Chunks = make([]Chunk, in.AtMost("the number of chunks", MaxChunks))
	for i := range task.Chunks {
		task.Chunks[i] = Chunk{
			Hash:   in.hash(),
			Size:   in.AtMost("a chunk's size", MaxChunkBytes),
			Width:  in.AtMost("a chunk's width", MaxValues),
			Skip:   in.AtMost("the number of items left out", MaxItems),
			Spare:  in.AtMost("the number of items left out", MaxItems),
			Detail: string(in.Field()),
		}
		if task.Chunks[i].Skip+task.Chunks[i].Spare >= task.Items.Len() {
			in.Fail(errors.New("a chunk is left without items"))
		}
	}
	if values := task.ResultValues(); values == 0 || values > MaxValues {
		in.Fail(errors.New("it asks for no values or too many"))
	}
	return task, in.Finish("task")
}

// Outcome says what became of an attempt.
type Outcome uint8

const (
	// Done comes with the task's values.
	Done Outcome = iota
	// Started answers Task.Announce. Another result follows it.
	Started
	// Declined means that the worker was full or leaving, or that the attempt
	// was cancelled.
	Declined
	// Unreachable means that a chunk or a piece did not arrive, which is not the task's fault.
	Unreachable
	// Failed means that the task could not be computed.
	Failed
	// Piece holds the next part of a long output, and is a request. The end of the output comes with Done.
	Piece
)

// Result answers one attempt.
type Result struct {
	Attempt uint64
	Outcome Outcome
	// Busy is the time spent on the cells, without queueing or fetching.
	Busy time.Duration
	// Problem explains the outcomes Unreachable and Failed.
	Problem string
	// Values holds the cells chunk by chunk, and within a chunk item by item. For a task with an output, it holds bytes of that.
	Values Values
}

// Append appends the result's binary form to dst.
func (r *Result) Append(dst []byte) []byte {
	dst = AppendNumbers(dst, r.Attempt, uint64(r.Outcome), uint64(r.Busy))
	return AppendField(AppendField(dst, []byte(Printable(r.Problem))), r.Values)
}

// DecodeResult reverses Append. The result shares memory with data.
func DecodeResult(data []byte) (Result, error) {
	in := NewReader(data)
	result := Result{
		Attempt: in.Number(),
		Outcome: Outcome(in.AtMost("the outcome", int(Piece))),
		Busy:    time.Duration(min(in.Number(), math.MaxInt64)),
		Problem: Printable(string(in.Field())),
		Values:  in.Field(),
	}
	return result, in.Finish("result")
}

// Cancel tells a worker that an attempt is no longer wanted.
type Cancel struct {
	Coordinator ID
	Attempt     uint64
}

// Encode returns the message's binary form.
func (c Cancel) Encode() []byte { return AppendNumbers(nil, uint64(c.Coordinator), c.Attempt) }

// DecodeCancel reverses Encode.
func DecodeCancel(data []byte) (Cancel, error) {
	in := NewReader(data)
	cancel := Cancel{Coordinator: ID(in.Number()), Attempt: in.Number()}
	return cancel, in.Finish("cancellation")
}
