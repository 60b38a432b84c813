package likelihood

import (
	"context"
	"encoding/binary"
	"errors"
	"math"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

// Groups says which blocks are added together. The zero value puts them all in one group.
type Groups struct {
	// Of holds the group of each block, which is below Count.
	Of    []int
	Count int
}

// Group is that of one block.
func (g Groups) Group(block int) int {
	if g.Of == nil {
		return 0
	}
	return g.Of[block]
}

// Sums is the score of one history, with its blocks added up. The sums are
// in fixed point, so their bits do not depend on who added which blocks.
type Sums struct {
	// Result has a row for each group. A history with a value or slope beyond 2^48 is not Feasible.
	Result
	// All is the log-likelihood of all the blocks.
	All float64
}

// Summer is an [Evaluator] that can add up blocks where it scores them.
type Summer interface {
	Sum(context.Context, []Query, Groups) ([]Sums, error)
}

// Sum answers each query for groups of blocks. The bits are the same whether or not e is a [Summer].
func Sum(ctx context.Context, e Evaluator, queries []Query, groups Groups) ([]Sums, error) {
	if summer, ok := e.(Summer); ok {
		return summer.Sum(ctx, queries, groups)
	}
	return SumBlocks(ctx, e, queries, groups)
}

// SumBlocks is [Sum] by way of a result for every block.
func SumBlocks(ctx context.Context, e Evaluator, queries []Query, groups Groups) ([]Sums, error) {
	results, err := e.Differentiate(ctx, queries)
	if err != nil {
		return nil, err
	}
	sums := make([]Sums, len(results))
	for i, result := range results {
		if sums[i], err = result.Sums(groups); err != nil {
			return nil, err
		}
	}
	return sums, nil
}

// Sums adds up a result's blocks. A value that is not a number is an error.
func (r Result) Sums(groups Groups) (Sums, error) {
	tally := NewTally(groups.Count, len(r.Slopes)/max(len(r.PerBlock), 1))
	err := tally.Add(r, groups)
	return tally.Sums(), err
}

// Tally is [Sums] in the making.
type Tally struct {
	// rows has, for each group, its value and then its slopes.
	rows       []numeric.Fixed
	width      int
	infeasible bool
}

// NewTally starts one with so many groups, or one if that is 0.
func NewTally(groups, directions int) *Tally {
	return &Tally{rows: make([]numeric.Fixed, max(groups, 1)*(1+directions)), width: 1 + directions}
}

// Add takes the blocks of a result.
func (t *Tally) Add(r Result, groups Groups) error {
	if !r.Feasible {
		t.infeasible = true
		return nil
	}
	for block, value := range r.PerBlock {
		row := t.rows[groups.Group(block)*t.width:][:t.width]
		for i := range row {
			if i > 0 {
				value = r.Slopes[block*(t.width-1)+i-1]
			}
			switch {
			case math.Abs(value) < numeric.MaxTerm:
				row[i] = row[i].Plus(numeric.FixedOf(value))
			case math.IsNaN(value):
				return errors.New("the log-likelihood of a block, or its slope, is not a number")
			default:
				t.infeasible = true
			}
		}
	}
	return nil
}

// TallyWords is the length of an encoded tally, in words of 8 bytes.
func TallyWords(groups, directions int) int { return 1 + 2*max(groups, 1)*(1+directions) }

// Append appends the tally's binary form to dst: 1 if it is feasible, and two words for each sum.
func (t *Tally) Append(dst []byte) []byte {
	if t.infeasible {
		return append(dst, make([]byte, 8+16*len(t.rows))...)
	}
	dst = binary.LittleEndian.AppendUint64(dst, 1)
	for _, sum := range t.rows {
		dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, sum.High), sum.Low)
	}
	return dst
}

// Merge takes the binary form of another tally, given which of t's groups each of its own is.
func (t *Tally) Merge(encoded []byte, groups []int) {
	if binary.LittleEndian.Uint64(encoded) != 1 {
		t.infeasible = true
	}
	encoded = encoded[8:]
	for _, group := range groups {
		row := t.rows[group*t.width:][:t.width]
		for i := range row {
			row[i] = row[i].Plus(numeric.Fixed{High: binary.LittleEndian.Uint64(encoded), Low: binary.LittleEndian.Uint64(encoded[8:])})
			encoded = encoded[16:]
		}
	}
}

// Sums rounds what has been added.
func (t *Tally) Sums() Sums {
	if t.infeasible {
		return Sums{}
	}
	var all numeric.Fixed
	result := NewResult(len(t.rows)/t.width, t.width-1)
	for group := range result.PerBlock {
		row := t.rows[group*t.width:][:t.width]
		all, result.PerBlock[group] = all.Plus(row[0]), row[0].Float()
		for i, slope := range row[1:] {
			result.BlockSlopes(group)[i] = slope.Float()
		}
	}
	return Sums{Result: result, All: all.Float()}
}
