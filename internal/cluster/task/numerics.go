package task

import (
	"context"
	"fmt"
	"sync"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/likelihood"
)

// OwnNumerics identifies this process's arithmetic by scoring a fixed history.
var OwnNumerics = sync.OnceValues(func() (wire.Numerics, error) {
	history := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
		{CoalRates: []float64{900, 1100}},
		{Start: 3e-4, CoalRates: []float64{1300, 700}, Migration: [][]float64{{0, 250}, {150, 0}}},
		{Start: 1e-3, CoalRates: []float64{1000}},
	}}
	// Short blocks, so that rounding a large total does not hide a small difference.
	blocks := make([]align.Block, 12)
	for i := range blocks {
		blocks[i].Populations = [2]int{0, 1}
		for run := range int64(i + 1) {
			blocks[i].Append(align.Same, 7*run*run*run+int64(i))
			blocks[i].Append(align.Missing, run%3*40)
			blocks[i].Append(align.Different, 1)
		}
	}
	local, err := likelihood.NewLocal(blocks, likelihood.Options{Grid: likelihood.GridAuto, States: 20}, 1)
	if err != nil {
		return wire.Numerics{}, fmt.Errorf("self-test: %w", err)
	}
	results, err := local.Evaluate(context.Background(), []demography.Demography{history})
	if err != nil {
		return wire.Numerics{}, fmt.Errorf("self-test: %w", err)
	}
	return wire.Numerics{Version: likelihood.NumericsVersion, SelfTest: results[0].PerBlock}, nil
})
