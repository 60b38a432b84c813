package fit

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
)

const (
	// stateStep is the number of states in the kernel's widest vector.
	stateStep = 8
	// mostStates is the finest grid that can be checked against one twice as fine.
	mostStates = likelihood.MaxStates / 2
	// A wide peak is not refined beyond mostWideStates. Along a ridge the check's step is noise, which took fits of 4 Mbp to 128 states.
	mostWideStates = 48
	// mostEpochStates is the finest default grid of epochs. Twice as many moved 200 sizes by at most a fifth of their bands.
	mostEpochStates = 64
	// A shift of 1 moves an estimate by allowedErrors standard errors, or by allowedShare of itself if that is more.
	allowedErrors = 0.5
	allowedShare  = 0.01
)

// GridCheck is what doubling the number of states would do to the estimates.
type GridCheck struct {
	// Parameter is the one that would move most, and Shift is by how much, as a
	// multiple of what is allowed: half a standard error, or 1% if that is more.
	// After a refinement it may be extrapolated from the coarser grid.
	Parameter string  `json:"parameter,omitempty"`
	Shift     float64 `json:"shift"`
}

// refinement is a peak on a grid that is fine enough.
type refinement struct {
	peak peak
	// check is nil if the grid was not checked.
	check   *GridCheck
	applied applied
}

// GridFor completes the options with the grid on which a fit of a model starts, given one of its histories.
// A smooth model with an adapting penalty gets [likelihood.GridEpochs], if it has enough epochs to lay the grid by.
func GridFor(model *demography.Model, history demography.Demography, grid likelihood.Options) likelihood.Options {
	grid.Grid = cmp.Or(grid.Grid, likelihood.GridAuto)
	byEpochs := likelihood.Options{Grid: likelihood.GridEpochs, States: grid.States}
	if grid.Grid == likelihood.GridAuto && adapts(model) && model.IsSmooth() && 2*len(history.Epochs) >= byEpochs.StatesFor(history) {
		byEpochs.States = cmp.Or(grid.States, min(byEpochs.StatesFor(history), mostEpochStates))
		grid = byEpochs
	}
	grid.States = grid.StatesFor(history)
	return grid
}

// gridOfClasses has a quarter fewer states than a grid of epochs, unless the caller chose them. That nearly
// halves the cost of the classes, and neighbouring epochs are too short to be told apart in any case.
func (p *problem) gridOfClasses() likelihood.Options {
	grid := p.grid
	if grid.Grid == likelihood.GridEpochs && p.opts.Grid.States == 0 {
		grid.States = (3*grid.States/4 + stateStep - 1) / stateStep * stateStep
	}
	return grid
}

// checksGrid is false if the caller chose the grid, or the epochs do. It is also false with
// classes, whose grids interleave, and whose check would cost more than their whole search.
// A triple's states grow with the square of its intervals, so it leaves the grid's bias to the correction.
func (p *problem) checksGrid() bool {
	return p.opts.Grid.States == 0 && p.grid.Grid == likelihood.GridAuto && !p.space.genome.HasClasses() && !p.data.HoldsTriples()
}

// refineGrid checks the default grid, and searches on while it proves too
// coarse. Even with an error, it returns the maximum of the last whole search.
func (p *problem) refineGrid(ctx context.Context, start peak) (refinement, error) {
	r, t := refinement{peak: start}, p.thresholds
	// Away from an optimum, a Newton step says nothing about the grid.
	for p.checksGrid() && r.peak.mle.stop == search.Converged {
		check, step, err := p.checkGrid(ctx, r.peak)
		if err != nil {
			return r, err
		}
		r.check = &check
		states := float64(r.peak.mle.grid.States)
		narrow := p.isNarrow(r.peak)
		if check.Shift <= t.gridShift.Value || states >= mostStates || !narrow && states >= mostWideStates {
			break
		}

		// The error falls with the square of the number of states.
		enough := stateStep * math.Ceil(states*math.Sqrt(check.Shift/t.gridShift.Value)/stateStep)
		finer := min(enough, 2*states, mostStates)
		if err := p.checkSize(int(finer)); err != nil {
			return r, err
		}
		left := (states / finer) * (states / finer)
		const leftByDoubling = 0.25
		from := r.peak.shape.Point
		if narrow { // a straight step would leave a ridge, and the climb might never find it again
			from = r.peak.shape.Towards(step, (1-left)/(1-leftByDoubling))
		}
		mle, err := p.searchOn(ctx, r.peak.mle, int(finer), from)
		if err != nil {
			return r, err
		}
		r.check = &GridCheck{Parameter: check.Parameter, Shift: check.Shift * left}
		r.applied = r.applied.with(t.gridShift)
		next, err := p.measureCurvature(ctx, mle, &r.peak)
		if err != nil {
			r.peak = peak{mle: mle}
			return r, err
		}
		r.peak = next
		if r.check.Shift <= t.gridShift.Value {
			break
		}
	}
	return r, nil
}

// checkGrid takes one Newton step on a grid twice as fine. It returns that step in the coordinates that the data fix.
func (p *problem) checkGrid(ctx context.Context, pk peak) (check GridCheck, step []float64, err error) {
	p.announce(pk.mle, StageGrid, 0, 1)
	change, err := p.changeOnDoubling(ctx, pk)
	if err != nil {
		return GridCheck{}, nil, err
	}
	covariance := pk.shape.Covariance(pk.variance.Matrix)
	step = pk.shape.Shift(change)
	for k := range step {
		allowed := max(allowedErrors*math.Sqrt(covariance.At(k, k)), allowedShare*pk.shape.LogUnit[k])
		if identified := allowed < pk.shape.LogUnit[k]/2; !identified {
			step[k] = 0
		}
		if shift := math.Abs(step[k]) / allowed; shift > check.Shift {
			check = GridCheck{Parameter: pk.mle.space.name(k), Shift: shift}
		}
	}
	return check, step, nil
}

// changeOnDoubling is what a grid twice as fine adds to the gradient. It is much the same all along large data.
func (p *problem) changeOnDoubling(ctx context.Context, pk peak) ([]float64, error) {
	grid := p.inSingle(pk.mle.grid)
	finer := grid
	finer.States *= 2
	fine, _, err := p.scoreAt(ctx, pk.mle, forCurvature, finer)
	if err != nil {
		return nil, err
	}
	change, coarse := fine.Gradient(), pk.shape.Gradient
	if p.pairs.thinning() > 1 {
		score, _, err := p.scoreAt(ctx, pk.mle, forCurvature, grid)
		if err != nil {
			return nil, err
		}
		coarse = score.Gradient()
	}
	return floats.SubTo(change, change, coarse), nil
}
