package fit

import (
	"context"
	"math"

	"github.com/coalswarm/coalswarm/likelihood"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/search/auto"
)

// Doubling the grid may move an estimate by this many standard errors, or by this share.
const allowedErrors, allowedShare = 0.5, 0.01

// GridCheck is what doubling the number of states would do to the estimates.
type GridCheck struct {
	// Parameter is the one that would move most, and Shift is by how much, as a
	// multiple of what is allowed: half a standard error, or 1% if that is more.
	// After a refinement it may be extrapolated from the coarser grid.
	Parameter string  `json:"parameter,omitempty"`
	Shift     float64 `json:"shift"`
}

// checksGrid is false if the user chose the grid.
func (f *fitter) checksGrid() bool {
	return f.Settings.States == 0 && f.grid.Grid != likelihood.GridPaper
}

// refineGrid checks the default grid by one Newton step on a grid twice as fine.
// If that moves too far, it refines the grid and searches on.
func (s *summit) refineGrid(ctx context.Context) (refined bool, err error) {
	const margin, aim, mostStates, vector = 0.95, 0.7, likelihood.MaxStates / 2, 8
	// Away from an optimum, a Newton step says nothing about the grid.
	if !s.checksGrid() || s.stop != search.Converged {
		return false, nil
	}
	if s.gridCheck != nil && s.gridCheck.Shift <= aim { // foreseen when the grid was refined
		return false, nil
	}
	if s.gridCheck, err = s.checkGrid(ctx); err != nil || s.gridCheck.Shift <= margin || s.grid.States >= mostStates {
		return false, err
	}
	// The error falls with the square of the number of states.
	states := float64(s.grid.States)
	finer := min(vector*math.Ceil(states*math.Sqrt(s.gridCheck.Shift/aim)/vector), 2*states, mostStates)
	if err := s.checkMemory(int(finer)); err != nil {
		return false, err
	}
	s.grid.States, s.gridCheck.Shift = int(finer), s.gridCheck.Shift*(states/finer)*(states/finer)
	delete(s.levels, auto.AllData)
	s.best = nil
	return true, s.climb(ctx, s.peak.Point)
}

func (s *summit) checkGrid(ctx context.Context) (*GridCheck, error) {
	s.announce("grid check", 0, 1)
	finer, err := s.Backend(s.layout.Blocks, likelihood.Options{Grid: s.grid.Grid, States: 2 * s.grid.States})
	if err != nil {
		return nil, err
	}
	score, err := s.slopesAtPeak(ctx, s.Remember(s.logLikelihood(finer, s.regions.blocks)))
	if err != nil {
		return nil, err
	}
	check, covariance := &GridCheck{}, s.peak.Covariance(s.variance.Matrix)
	for k, shift := range s.peak.Shift(score.Gradient()) {
		allowed := max(allowedErrors*math.Sqrt(covariance.At(k, k)), allowedShare*s.peak.Fold[k])
		if shift = math.Abs(shift) / allowed; shift > check.Shift && allowed < s.peak.Fold[k]/2 { // else it is flat
			check.Parameter, check.Shift = s.parameters[s.free[k]].Name, shift
		}
	}
	return check, nil
}
