package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
)

// UninformedError is a free parameter that has no bearing on the pairs in the data.
type UninformedError struct {
	Parameter string
	// Pairs lists the kinds of pair that would inform it, such as "12" for one between the first two populations.
	Pairs []string
}

func (e *UninformedError) Error() string {
	if len(e.Pairs) == 0 {
		return fmt.Sprintf("no pair can inform %s, given the values that are fixed", e.Parameter)
	}
	return fmt.Sprintf("the given pairs cannot inform %s; add a pair of the kind %s", e.Parameter, strings.Join(e.Pairs, " or "))
}

// checkInformed refuses a parameter that has no bearing on when any of the
// given pairs coalesces, and says which pairs it would bear on.
func (s *space) checkInformed(data *align.Dataset) error {
	err := s.checkInformedNear(s.start(), data)
	if err == nil || !s.started {
		return err
	}
	// A start may lie on a plateau, as the best point of a stopped run often does.
	guesses := make([]float64, len(s.parameters))
	for i, p := range s.parameters {
		_, guesses[i], _ = plausible(p.Kind, s.meanTime)
	}
	return s.checkInformedNear(s.point(guesses), data)
}

func (s *space) checkInformedNear(point []float64, data *align.Dataset) error {
	// Unequal values, so that no effect hides in a symmetry or at 0.
	for k := range point {
		point[k] = min(max(point[k], 0.02), 0.95) + 1e-3*math.Sin(float64(k))
	}
	history, err := s.model.Resolve(s.values(point))
	if err != nil {
		return nil //nolint:nilerr // the search may yet find a feasible point
	}
	sampled := history.Epochs[0].Populations()
	if named := len(s.model.Populations); named > 0 { // the others are ghosts
		sampled = min(sampled, named)
	}
	given := map[[2]int]bool{}
	for _, track := range data.Tracks {
		a, b := min(track.Populations[0], sampled-1), min(track.Populations[1], sampled-1)
		given[[2]int{min(a, b), max(a, b)}] = true
	}
	informing := make([][]string, len(s.free))
	informed := make([]bool, len(s.free))
	for a := range sampled {
		for b := a; b < sampled; b++ {
			for _, k := range s.bearingOn([2]int{a, b}, history, point) {
				informed[k] = informed[k] || given[[2]int{a, b}]
				informing[k] = append(informing[k], fmt.Sprint(a+1, "", b+1))
			}
		}
	}
	var problems []error
	for k, i := range s.free {
		if p := s.parameters[i]; !informed[k] && p.Kind != demography.RecombRate {
			problems = append(problems, &UninformedError{Parameter: p.Name, Pairs: informing[k]})
		}
	}
	return errors.Join(problems...)
}

// bearingOn lists the coordinates that change a pair's coalescence times.
func (s *space) bearingOn(pair [2]int, history demography.Demography, point []float64) (coordinates []int) {
	const (
		states     = 32
		step       = 1e-2
		noticeable = 1e-11
	)
	grid := ctmc.AutoGrid(history.Stepped(), pair, states)
	oneLocus := func(d demography.Demography) []float64 {
		matrices, err := ctmc.Build(d.Stepped(), pair, grid)
		if err != nil {
			return nil
		}
		logs := slices.Clone(matrices.PDifferent)
		for row := range slices.Chunk(matrices.Joint, len(logs)) {
			logs = append(logs, numeric.Sum(row))
		}
		for i, value := range logs {
			logs[i] = math.Log(value)
		}
		return logs
	}
	before := oneLocus(history)
	for k := range point {
		other, err := s.model.Resolve(s.values(moved(point, k, step)))
		if err != nil || before == nil || !floats.EqualApprox(before, oneLocus(other), noticeable) {
			coordinates = append(coordinates, k)
		}
	}
	return coordinates
}
