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
	return fmt.Sprintf("the given pairs cannot inform %s; add a pair %s", e.Parameter, kindsInWords(e.Pairs))
}

// checkInformed refuses a parameter that has no bearing on when any of the
// given pairs coalesces, and says which pairs it would bear on.
func (s *space) checkInformed(kinds map[[2]int]align.Counts) error {
	if s.model.IsSmooth() && adapts(s.model) {
		return s.checkEveryKind(kinds)
	}
	err := s.checkInformedNear(s.start(), kinds)
	if err == nil || !s.started {
		return err
	}
	// A start may lie on a plateau, as the best point of a stopped run often does.
	guesses := make([]float64, len(s.parameters))
	for i, p := range s.parameters {
		_, guesses[i], _ = plausible(p.Kind, s.meanTime)
	}
	return s.checkInformedNear(s.point(guesses), kinds)
}

// MissingPairsError means that a smooth model of several populations lacks some kind of pair.
type MissingPairsError struct {
	Model string
	// Pairs lists those kinds, as [UninformedError] does.
	Pairs []string
}

func (e *MissingPairsError) Error() string {
	return fmt.Sprintf("model %s needs pairs within each population and between them, to tell gene flow from changes of size, "+
		"but the data have no two haplotypes to compare %s", e.Model, kindsInWords(e.Pairs))
}

func kindsInWords(kinds []string) string {
	var places []string
	for _, kind := range kinds {
		places = append(places, kindInWords(kind))
	}
	return strings.Join(places, " or ")
}

// kindInWords spells out a kind of pair, such as "11".
func kindInWords(kind string) string {
	ordinals := map[byte]string{'1': "first", '2': "second", '3': "third"}
	if kind[0] == kind[1] {
		return "within the " + ordinals[kind[0]] + " population"
	}
	return "between the " + ordinals[kind[0]] + " population and the " + ordinals[kind[1]]
}

func (s *space) checkEveryKind(kinds map[[2]int]align.Counts) error {
	count := sampled(s.model, s.history(s.start()))
	var missing []string
	for a := range count {
		for b := a; b < count; b++ {
			if _, given := kinds[[2]int{a, b}]; count > 1 && !given {
				missing = append(missing, fmt.Sprint(a+1, "", b+1))
			}
		}
	}
	if missing == nil {
		return nil
	}
	return &MissingPairsError{Model: s.model.Name, Pairs: missing}
}

func (s *space) checkInformedNear(point []float64, kinds map[[2]int]align.Counts) error {
	// Unequal values, so that no effect hides in a symmetry or at 0.
	for k := range point {
		point[k] = min(max(point[k], 0.02), 0.95) + 1e-3*math.Sin(float64(k))
	}
	history, err := s.model.Resolve(s.values(point))
	if err != nil {
		return nil //nolint:nilerr // the search may yet find a feasible point
	}
	sampled := sampled(s.model, history)
	given := map[[2]int]bool{}
	for kind := range kinds {
		given[[2]int{min(kind[0], sampled-1), min(kind[1], sampled-1)}] = true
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
		p := s.parameters[i]
		followsNeighbours := adapts(s.model) && s.model.IsSmoothed(i)
		if !informed[k] && p.Kind != demography.RecombRate && !followsNeighbours {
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
