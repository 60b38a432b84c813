package sfs

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Term is the weighted log-likelihood of observed spectra, as if their sites were independent. It is
// that of the shape alone, given the number of segregating sites, and so it needs no count of the others.
type Term struct {
	Projection
	Weight float64 `json:"weight"`
	// Heterozygosity, unless 0, is that of the diploids. A history that expects over a tenth more is penalised.
	Heterozygosity float64 `json:"heterozygosity,omitempty"`
	// SkipsMiddle leaves out the cell in which everyone may be heterozygous.
	SkipsMiddle bool `json:"skips_middle,omitempty"`
}

// Uses reports whether a cell is a part of the shape. The two corners never are.
func (t Term) Uses(cell int) bool {
	count := sum(t.Counts(cell))
	skipped := t.SkipsMiddle && 2*cell+1 == t.Cells()
	return count > 0 && count < sum(t.Haplotypes) && !skipped
}

// Shape is a history's spectrum over the cells that a term uses, and 0 in the others.
type Shape struct {
	// Shares sum to 1.
	Shares []float64
	// logs holds the weighted logarithm of each share, and slopes a row of its slopes for each direction.
	logs   []float64
	slopes [][]float64
}

// Shape answers a query. The error may be [ErrInfeasible].
func (t Term) Shape(q likelihood.Query) (*Shape, error) {
	independent, slopes, err := Jacobian(q, t.Haplotypes)
	if err != nil {
		return nil, err
	}
	loss, lossSlopes := t.heterozygosityPenalty(q, independent, slopes)
	expected := t.inGenome(independent, q.History.Genome)
	for i, d := range q.Directions {
		slopes[i] = t.asCalled(slopes[i], q.History.Genome)
		if d.Toward.Genome == q.History.Genome {
			continue
		}
		for cell, moved := range t.inGenome(independent, d.Toward.Genome) {
			slopes[i][cell] += (moved - expected[cell]) / d.Step
		}
	}
	for cell := range expected {
		if !t.Uses(cell) {
			expected[cell] = 0
			for _, row := range slopes {
				row[cell] = 0
			}
		}
	}
	s := &Shape{Shares: expected, logs: make([]float64, len(expected)), slopes: slopes}
	total := numeric.Sum(expected)
	for i, row := range slopes {
		ofTotal := numeric.Sum(row) / total
		for cell, chance := range expected {
			if chance > 0 {
				row[cell] = t.Weight * (row[cell]/chance - ofTotal - lossSlopes[i])
			}
		}
	}
	for cell, chance := range expected {
		if chance > 0 {
			s.Shares[cell] = chance / total
			s.logs[cell] = t.Weight * (math.Log(chance/total) - loss)
		}
	}
	return s, nil
}

// inGenome allows for homozygosity, for false heterozygotes, and for paralogues where they cannot be filtered.
func (t Term) inGenome(spectrum []float64, g demography.Genome) []float64 {
	const bases = 4
	cells := slices.Clone(t.asCalled(spectrum, g))
	addSites := func(cell int, rate float64) {
		cells[cell] += rate / bases
		cells[len(cells)-1-cell] += rate / bases
	}
	stride := len(cells)
	for _, n := range t.Haplotypes {
		stride /= n + 1
		if n > 0 {
			addSites(stride, g.FalseHets*float64(n)/2)
		}
	}
	if t.holdsParalogues() {
		addSites(len(cells)/2, g.OutlierShare*g.OutlierExcess)
	}
	return cells
}

// AddScore adds the term of an observed spectrum, and its slopes, to one block of a result.
func (s *Shape) AddScore(r likelihood.Result, block int, observed []float64) {
	r.PerBlock[block] += dot(s.logs, observed)
	for direction, row := range s.slopes {
		r.BlockSlopes(block)[direction] += dot(row, observed)
	}
}

// dot adds in one order, and fuses nothing, so that every processor gives the same bits.
func dot(a, b []float64) (total float64) {
	for i := range a {
		total += float64(a[i] * b[i])
	}
	return total
}

// Evaluator scores observed spectra, which are the blocks of its results.
type Evaluator struct {
	Term
	Observed [][]float64
	// Threads is 0 for all processors.
	Threads int
}

var _ likelihood.Evaluator = Evaluator{}

// Evaluate implements [likelihood.Evaluator].
func (e Evaluator) Evaluate(ctx context.Context, histories []demography.Demography) ([]likelihood.Result, error) {
	return e.Differentiate(ctx, likelihood.Queries(histories))
}

// Differentiate implements [likelihood.Evaluator].
func (e Evaluator) Differentiate(ctx context.Context, queries []likelihood.Query) ([]likelihood.Result, error) {
	results := make([]likelihood.Result, len(queries))
	return results, parallel.Each(ctx, e.Threads, len(queries), func(i int) error {
		shape, err := e.Shape(queries[i])
		if errors.Is(err, ErrInfeasible) {
			return nil
		}
		if err != nil {
			return err
		}
		results[i] = likelihood.NewResult(len(e.Observed), len(queries[i].Directions))
		for block, observed := range e.Observed {
			shape.AddScore(results[i], block, observed)
		}
		return nil
	})
}
