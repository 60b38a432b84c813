package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/aml"
)

// Simulation tasks run simulators. There are no settings. The one chunk is an
// aml.Request as JSON, and each item is a group of draws from AppendDraws. A
// cell holds the summaries of each draw in turn, and then zeros if the group
// is not full.
const Simulation Kind = "simulation"

// DrawBytes is the most that one draw adds to an item.
func DrawBytes(draw aml.Draw) int { return 2*binary.MaxVarintLen64 + len(draw.Values)*ValueBytes }

// AppendDraws appends an item. Values that repeat the last draw's are left out.
func AppendDraws(dst []byte, draws []aml.Draw) []byte {
	for i, draw := range draws {
		values := draw.Values
		if i > 0 && slices.Equal(values, draws[i-1].Values) {
			values = nil
		}
		dst = appendNumbers(dst, draw.Seed, uint64(len(values)*ValueBytes))
		for _, value := range values {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
		}
	}
	return dst
}

// EachDraw reverses AppendDraws. A draw's values are valid during the call.
func EachDraw(item []byte, visit func(aml.Draw) error) error {
	in := reader{rest: item}
	var draw aml.Draw
	for len(in.rest) > 0 {
		draw.Seed = in.number()
		values := Values(in.field())
		if len(values) > 0 {
			draw.Values = slices.Grow(draw.Values[:0], len(values)/ValueBytes)[:len(values)/ValueBytes]
			for i := range draw.Values {
				draw.Values[i] = values.At(i)
			}
		}
		if len(draw.Values) == 0 || len(values)%ValueBytes != 0 {
			in.fail(errors.New("a draw has no values, or part of one"))
		}
		if in.err != nil {
			break
		}
		if err := visit(draw); err != nil {
			return err
		}
	}
	return in.finish("group of draws")
}
