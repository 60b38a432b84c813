package compare

import (
	"context"
	"math"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/replica"
)

// field is a [demography.Genome.MutationField]. Its first term, at 1 kb, cannot be
// measured, since it looks like the variation of coalescence times.
type field = [len(demography.FieldLengths)]float64

// fieldMeter estimates the mutation field of a layout's data.
type fieldMeter struct {
	simulate replica.Simulator
	layout   *replica.Layout
	observed variogram
	replicas int
	seed     uint64
	threads  int
}

func newFieldMeter(simulate replica.Simulator, layout *replica.Layout, seed uint64, threads int) fieldMeter {
	// Replicas of small data are cheap, and that many add little to the data's own noise.
	const mostReplicas = 4
	data := layout.Observed()
	replicas := min(1+int(fewDifferences/max(data.Counts().Different, 1)), mostReplicas)
	return fieldMeter{simulate, layout, variogramOf(layout, data), replicas, seed, threads}
}

// first fits the measurable terms, and gives the one at 1 kb a third of their sum. The
// mutation rate of the truth must be even.
func (m fieldMeter) first(ctx context.Context, truth demography.Demography) (field, error) {
	f, err := m.refit(ctx, truth)
	f[0] = tidy(numeric.Sum(f[1:]) / 3)
	return f, err
}

// refit changes the measurable terms of a truth's field by what its replicas lack of the data's variation.
func (m fieldMeter) refit(ctx context.Context, truth demography.Demography) (field, error) {
	var simulated [len(m.observed)]float64
	for i := range m.replicas {
		data, err := m.simulate(ctx, m.layout, replica.Request{Truth: truth, Seed: sim.Seed(m.seed, i)}, m.threads)
		if err != nil {
			return field{}, err
		}
		for row, s := range variogramOf(m.layout, data) {
			simulated[row] += s.mean() / float64(m.replicas)
		}
	}
	var rows []equation
	for row, s := range m.observed {
		size := (s.mean() + simulated[row]) / 2
		if s.count() == 0 || !(size > 1e-12) {
			continue
		}
		precision := math.Sqrt(s.count()) / size
		e := equation{excess: precision * (s.mean() - simulated[row])}
		for term, length := range demography.FieldLengths {
			e.slopes[term] = precision * m.observed.response(row, length)
		}
		rows = append(rows, e)
	}
	return leastSquares(rows, truth.Genome.MutationField), nil
}

// equation is one row of a variogram, in units of its noise: what is still to explain, and what each term adds.
type equation struct {
	excess float64
	slopes field
}

// leastSquares moves one measurable term at a time, and keeps each within bounds. It uses up the rows.
func leastSquares(rows []equation, f field) field {
	const (
		sweeps       = 5000
		mostVariance = 0.5
	)
	for range sweeps {
		for term := 1; term < len(f); term++ {
			var pull, stiffness float64
			for _, e := range rows {
				pull, stiffness = pull+e.slopes[term]*e.excess, stiffness+e.slopes[term]*e.slopes[term]
			}
			if stiffness == 0 {
				continue
			}
			moved := min(max(f[term]+pull/stiffness, 0), mostVariance)
			for i := range rows {
				rows[i].excess -= rows[i].slopes[term] * (moved - f[term])
			}
			f[term] = moved
		}
	}
	for term := range f {
		f[term] = tidy(f[term])
	}
	return f
}

// tidy drops the digits of a variance in which processors may differ.
func tidy(variance float64) float64 { return math.Round(variance*1e4) / 1e4 }
