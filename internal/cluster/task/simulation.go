package task

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
)

// Simulation tasks run simulators. There are no settings. The one chunk is an
// aml.Request as JSON, and each item is a group of draws from AppendDraws. A
// cell holds the summaries of each draw in turn, and then zeros if the group
// is not full. An item's size is that of a full group.
var Simulation = Kind[SimulationChunk]{
	Name:   "simulation",
	Append: func(dst []byte, chunk SimulationChunk) []byte { return append(dst, chunk.JSON...) },
	TooLarge: func(chunk SimulationChunk) error {
		return fmt.Errorf("the settings of %s are too large to send to a worker", chunk.Simulator)
	},
	Width:   func(chunk SimulationChunk, draws int) int { return len(chunk.Summaries) * draws },
	Compute: simulate,
}

// SimulationChunk is a request and its encoding.
type SimulationChunk struct {
	aml.Request
	JSON []byte
}

// DrawBytes is the most that one draw adds to an item.
func DrawBytes(draw aml.Draw) int { return 2*binary.MaxVarintLen64 + len(draw.Values)*wire.ValueBytes }

// AppendDraws appends an item. Values that repeat the last draw's are left out.
func AppendDraws(dst []byte, draws []aml.Draw) []byte {
	for i, draw := range draws {
		values := draw.Values
		if i > 0 && slices.Equal(values, draws[i-1].Values) {
			values = nil
		}
		dst = wire.AppendNumbers(dst, draw.Seed, uint64(len(values)*wire.ValueBytes))
		for _, value := range values {
			dst = appendFloat(dst, value)
		}
	}
	return dst
}

// eachDraw reverses AppendDraws. A draw's values are valid during the call.
func eachDraw(item []byte, visit func(aml.Draw) error) error {
	in := wire.NewReader(item)
	var draw aml.Draw
	for in.More() {
		draw.Seed = in.Number()
		values := wire.Values(in.Field())
		if len(values) > 0 {
			draw.Values = slices.Grow(draw.Values[:0], len(values)/wire.ValueBytes)[:len(values)/wire.ValueBytes]
			for i := range draw.Values {
				draw.Values[i] = values.At(i)
			}
		}
		if len(draw.Values) == 0 || len(values)%wire.ValueBytes != 0 {
			in.Fail(errors.New("a draw has no values, or part of one"))
		}
		if in.Failed() {
			break
		}
		if err := visit(draw); err != nil {
			return err
		}
	}
	return in.Finish("group of draws")
}

func simulate(j Job) error {
	if len(j.Chunks) != 1 {
		return fmt.Errorf("a task of simulations needs one chunk, not %d", len(j.Chunks))
	}
	return j.UseSimulator(j.Chunks[0], func(request aml.Request, simulator aml.Simulator) error {
		return simulateItems(j, simulator, make([]float64, len(request.Summaries)))
	})
}

func simulateItems(j Job, simulator aml.Simulator, summaries []float64) error {
	ctx, stop := j.WhileWanted()
	defer stop()
	clear(j.Values)
	rest := j.Values
	for _, item := range j.Items.All() {
		var cell wire.Values
		cell, rest = rest.Cut(j.Chunks[0].Width)
		err := eachDraw(item, func(draw aml.Draw) error {
			if len(cell) < len(summaries)*wire.ValueBytes {
				return errors.New("a group has more draws than its cell has room for")
			}
			clear(summaries)
			err := j.Cell(func() error { return simulator.Simulate(ctx, draw.Values, draw.Seed, summaries) })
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
