// Package auto is the default search. It explores cheaply on samples of the
// data and spends evaluations of all the data only near the best optima:
//
//  1. a short ring swarm on a small sample finds promising regions;
//  2. quasi-Newton ascents from diverse points of it run on a larger sample;
//  3. their distinct optima are ranked on all the data, and those that may
//     still win are climbed to the top;
//  4. if the best is a wide one, ascents restart from around it.
package auto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
	"github.com/coalswarm/coalswarm/swarm"
)

const (
	roughTolerance = 0.02
	// An optimum that is this far behind on a sample will not win on all the data.
	decisive = 25
	// Steps on a sample are cheap, so ascents there may lag for longer.
	samplePatience, finalPatience = 100, 20
)

// MaxCount limits each of the counts in Settings.
const MaxCount = 100_000

// Settings configure the search. Those that are 0 grow with the number of parameters.
type Settings struct {
	ParticleCount   int `json:"particle_count"   yaml:"particle_count"`
	SwarmIterations int `json:"swarm_iterations" yaml:"swarm_iterations"`
	// Starts is the number of ascents from points of the swarm.
	Starts int `json:"starts" yaml:"starts"`
	// RestartSteps limits the points that restarts score on all the data.
	RestartSteps int `json:"restart_steps" yaml:"restart_steps"`
	// MaxIterations limits the steps of each ascent.
	MaxIterations int `json:"max_iterations" yaml:"max_iterations"`
	// Tolerance ends the last ascents when a step is expected to gain less.
	Tolerance float64 `json:"tolerance" yaml:"tolerance"`
}

// DefaultSettings suit a log-likelihood.
func DefaultSettings() Settings { return Settings{MaxIterations: 300, Tolerance: 1e-3} }

// Validate reports the settings that are out of range.
func (s Settings) Validate() error {
	var problems []error
	if counts := []int{s.ParticleCount, s.SwarmIterations, s.Starts, s.RestartSteps, s.MaxIterations}; slices.Min(counts) < 0 || slices.Max(counts) > MaxCount {
		problems = append(problems, fmt.Errorf("particle_count, swarm_iterations, starts, restart_steps and max_iterations must be from 0 to %d", MaxCount))
	}
	if !(s.Tolerance > 0) {
		problems = append(problems, errors.New("tolerance must be above 0"))
	}
	return errors.Join(problems...)
}

// Level is an amount of data.
type Level int

// The levels, from the cheapest.
const (
	SmallSample Level = iota
	LargeSample
	AllData
)

// Restarts is the name of the stage that [Settings.RestartSteps] limits.
const Restarts = "restarts"

// Stage is one strategy to run on one level of the data.
type Stage struct {
	Name          string
	Level         Level
	Strategy      search.Strategy
	MaxIterations int
}

// Runner runs a stage through search.Maximize. Any error ends the search.
type Runner func(context.Context, Stage) (search.Result, error)

// Optimum is the end of an ascent.
type Optimum struct {
	Point     []float64
	Score     search.Score
	Converged bool
}

// Search returns the distinct optima that it finds, best first. Start is one
// of the points that it climbs from.
func Search(ctx context.Context, run Runner, start []float64, seed uint64, settings Settings) ([]Optimum, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	starts, err := explore(ctx, run, start, seed, settings)
	if err != nil {
		return nil, err
	}
	finalists, err := ascend(ctx, run, starts, settings)
	if err != nil {
		return nil, err
	}
	leader := finalists.climbers[0]
	if isWide(leader) {
		finalists.knowsPeaks = true
		more := &restarts{race: finalists, neutral: start, random: rand.New(rand.NewPCG(seed, 1)), record: leader.Score().Value}
		more.steps = cmp.Or(settings.RestartSteps, 50*len(start))
		if _, err := run(ctx, Stage{Restarts, AllData, more, more.steps + settings.MaxIterations}); err != nil {
			return nil, err
		}
	}
	optima := finalists.optima()
	if finalists.climbers[0] != leader {
		optima[0], err = Climb(ctx, run, optima[0].Point, settings)
	}
	return optima, err
}

// Climb is one ascent on all the data, or the best of a race if there are more starts.
func Climb(ctx context.Context, run Runner, start []float64, settings Settings, more ...[]float64) (Optimum, error) {
	r, err := finish(ctx, run, append([][]float64{start}, more...), settings)
	if err != nil {
		return Optimum{}, err
	}
	return r.optima()[0], nil
}

// Ascend is Search for a function with one peak: it only climbs from start,
// first on a sample.
func Ascend(ctx context.Context, run Runner, start []float64, settings Settings) ([]Optimum, error) {
	r, err := ascend(ctx, run, [][]float64{start}, settings)
	if err != nil {
		return nil, err
	}
	return r.optima(), nil
}

func ascend(ctx context.Context, run Runner, starts [][]float64, settings Settings) (*race, error) {
	ascents := newRace(starts, roughTolerance, samplePatience)
	if _, err := run(ctx, Stage{"ascents", LargeSample, ascents, settings.MaxIterations}); err != nil {
		return nil, err
	}
	starts = starts[:0]
	for _, c := range ascents.climbers {
		if ascents.climbers[0].Score().Value-c.Score().Value < decisive {
			starts = append(starts, c.Point())
		}
	}
	return finish(ctx, run, starts, settings)
}

func finish(ctx context.Context, run Runner, starts [][]float64, settings Settings) (*race, error) {
	r := newRace(starts, settings.Tolerance, finalPatience)
	_, err := run(ctx, Stage{"finalists", AllData, r, settings.MaxIterations})
	return r, err
}

// explore returns start and some good points that lie far from each other.
func explore(ctx context.Context, run Runner, start []float64, seed uint64, settings Settings) ([][]float64, error) {
	n := len(start)
	flight := swarm.DefaultSettings()
	flight.ParticleCount = cmp.Or(settings.ParticleCount, min(10+3*n, 60))
	// The constriction coefficients of Clerc and Kennedy settle within a few rounds.
	flight.Omega, flight.PhiParticle, flight.PhiSwarm = 0.73, 1.5, 1.5
	flight.Topology, flight.MaxInitialVelocity = swarm.Ring, 0.2
	particles, err := swarm.New(n, start, seed, flight)
	if err != nil {
		return nil, err
	}
	stage := Stage{"swarm", SmallSample, particles, cmp.Or(settings.SwarmIterations, min(5+n, 20))}
	if _, err := run(ctx, stage); err != nil {
		return nil, err
	}
	bests := slices.DeleteFunc(particles.PersonalBests(), func(b swarm.PersonalBest) bool { return !b.Score.Feasible })
	slices.SortStableFunc(bests, func(a, b swarm.PersonalBest) int { return searchkit.BetterFirst(a.Score, b.Score) })
	bests = bests[:(len(bests)+1)/2]
	starts := [][]float64{start, bests[0].Point}
	for range min(cmp.Or(settings.Starts, min(n, 10)), len(bests)) - 1 {
		isolation := func(b swarm.PersonalBest) float64 {
			nearest := floats.Distance(b.Point, start, 2)
			for _, chosen := range starts {
				nearest = min(nearest, floats.Distance(b.Point, chosen, 2))
			}
			return nearest
		}
		farthest := slices.MaxFunc(bests, func(a, b swarm.PersonalBest) int { return cmp.Compare(isolation(a), isolation(b)) })
		starts = append(starts, farthest.Point)
	}
	return starts, nil
}
