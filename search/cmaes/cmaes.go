// Package cmaes is the covariance matrix adaptation evolution strategy, as a
// [search.Strategy].
//
// Each generation is drawn from a normal distribution, which then moves towards
// the better half and learns the shape of the optimum from the ranks of the
// scores. It lives in an unbounded space that is folded smoothly onto the unit
// cube. When it collapses, the search restarts from a random point with twice
// the population, until a restart gains nothing.
package cmaes

import (
	"math"
	"math/rand/v2"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

type strategy struct {
	searchkit.Rounds
	settings Settings
	random   *rand.Rand

	restarts int
	record   search.Score // the best of the runs that have ended

	// The current run.
	normal *distribution
	best   searchkit.Scored
	stall  searchkit.Stall
}

// New returns CMA-ES. Its first run is centred on the start or, if that is nil,
// on the centre of the cube.
func New(dimensions int, start []float64, seed uint64, settings Settings) (search.Strategy, error) {
	if err := searchkit.CheckArguments(dimensions, start, settings); err != nil {
		return nil, err
	}
	if settings.PopulationSize == 0 {
		settings.PopulationSize = 4 + int(3*math.Log(float64(dimensions)))
	}
	s := &strategy{settings: settings, random: searchkit.NewRand(seed)}
	s.Begin(s.random, searchkit.StartOrCentre(dimensions, start), s.run)
	return s, nil
}

func (s *strategy) run(from searchkit.Scored) {
	s.normal = newDistribution(from.Point, s.settings.InitialSigma, s.settings.PopulationSize)
	s.best, s.stall = from, searchkit.Stall{Limits: s.settings.Limits}
	s.Request(s.normal.draw(s.random), s.learn)
}

func (s *strategy) learn(generation []searchkit.Scored) {
	searchkit.Rank(generation)
	points := searchkit.Points(generation)
	s.best = searchkit.Best([]searchkit.Scored{s.best, generation[0]})
	// One lucky point can lead for long while the distribution closes in on it.
	s.stall.Observe(searchkit.MedianScore(generation))
	if s.stall.Stalled() || searchkit.Spread(points) <= s.settings.MinSpread {
		s.restart()
		return
	}
	if generation[0].Score.Feasible {
		s.normal.update(points)
	} else {
		s.normal.retreat(s.best.Point)
	}
	s.Request(s.normal.draw(s.random), s.learn)
}

func (s *strategy) restart() {
	if !searchkit.Gains(s.best.Score, s.record, s.settings.StallTolerance) || s.restarts == s.settings.MaxRestarts {
		return
	}
	s.record = s.best.Score
	s.restarts++
	s.settings.PopulationSize = min(2*s.settings.PopulationSize, maxPopulation)
	s.Begin(s.random, searchkit.UniformPoint(s.random, len(s.best.Point)), s.run)
}
