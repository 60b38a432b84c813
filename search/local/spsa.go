package local

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/searchkit"
	"github.com/coalswarm/coalswarm/search"
)

const (
	// trailSweeps is the number of sweeps over which movement is measured. A
	// sweep is enough steps to probe as many directions as there are parameters.
	trailSweeps = 20
	// maxStretch limits what one measurement can do to the ellipsoid.
	maxStretch = 3
	// resolution is the least second difference, relative to the score, that
	// stands clear of the objective's rounding error.
	resolution = 1e-10
)

type spsa struct {
	searchkit.Rounds
	settings SPSASettings
	random   *rand.Rand
	shape    ellipsoid

	trail       [][]float64 // recent positions, the present one last
	trailLength int
	// targetBend is the second difference that every perturbation should give.
	targetBend float64
	// climbed sums gains measured within batches, since scores from different
	// batches of a simulating objective cannot be compared.
	climbed float64
	stall   searchkit.Stall
}

// NewSPSA returns a second-order form of simultaneous perturbation stochastic
// approximation. The start may be nil.
//
// The first round of a step perturbs all parameters at once, forwards and
// backwards along random directions, which gives a slope and a curvature along
// each. The second tries several multiples of the Newton step that they imply
// and keeps the best, so no gain needs tuning to the scale of the objective.
// The curvatures also reshape later perturbations until the objective bends
// equally along all of them, which undoes correlation and unequal scales.
func NewSPSA(dimensions int, start []float64, seed uint64, settings SPSASettings) (search.Strategy, error) {
	if err := searchkit.CheckArguments(dimensions, start, settings); err != nil {
		return nil, err
	}
	settings.Perturbations = min(cmp.Or(settings.Perturbations, dimensions), dimensions)
	stepsPerSweep := (dimensions + settings.Perturbations - 1) / settings.Perturbations
	settings.StallIterations *= stepsPerSweep
	s := &spsa{
		trailLength: trailSweeps * stepsPerSweep,
		settings:    settings,
		random:      searchkit.NewRand(seed),
		shape:       newSphere(dimensions, settings.PerturbationSize),
		stall:       searchkit.Stall{Limits: settings.Limits},
	}
	s.Begin(s.random, searchkit.StartOrCentre(dimensions, start), s.moveTo)
	return s, nil
}

func (s *spsa) moveTo(position searchkit.Scored) {
	s.trail = append(s.trail, position.Point)
	if len(s.trail) > s.trailLength {
		s.trail = s.trail[1:]
		if searchkit.Spread(s.trail) <= s.settings.MinSpread {
			return
		}
	}
	if !s.stall.Stalled() {
		s.perturb(position.Point)
	}
}

func (s *spsa) perturb(centre []float64) {
	directions := s.shape.draw(s.random, s.settings.Perturbations)
	points := [][]float64{centre}
	for _, direction := range directions {
		points = append(points, searchkit.Along(centre, 1, direction), searchkit.Along(centre, -1, direction))
	}
	s.Request(points, func(probes []searchkit.Scored) {
		s.recordGain(0)
		measured := measure(probes)
		s.calibrate(measured)
		s.reshape(measured)
		s.searchAlong(centre, s.newtonStep(directions, measured), searchkit.Best(probes).Point)
	})
}

// differences describe the objective along one perturbation.
type differences struct {
	feasible bool
	slope    float64
	// bend is the size of the second difference. Dropping its sign makes a
	// Newton step go uphill even where the objective is convex.
	bend float64
}

// measure takes the centre, followed by pairs of opposite perturbations.
func measure(probes []searchkit.Scored) []differences {
	centre := probes[0].Score
	measured := make([]differences, len(probes)/2)
	for i := range measured {
		ahead, behind := probes[2*i+1].Score, probes[2*i+2].Score
		if centre.Feasible && ahead.Feasible && behind.Feasible {
			rise, fall := ahead.Value-centre.Value, centre.Value-behind.Value
			measured[i] = differences{feasible: true, slope: (rise + fall) / 2, bend: math.Abs(rise - fall)}
		}
	}
	return measured
}

// calibrate takes the scale of the objective from the first batch that shows it.
func (s *spsa) calibrate(measured []differences) {
	if s.targetBend > 0 {
		return
	}
	for _, m := range measured {
		s.targetBend += m.bend / float64(len(measured))
	}
}

func (s *spsa) reshape(measured []differences) {
	for i, m := range measured {
		factor := float64(maxStretch)
		if !m.feasible {
			factor = 1.0 / maxStretch
		} else if m.bend > 0 {
			factor = min(max(math.Sqrt(s.targetBend/m.bend), 1.0/maxStretch), maxStretch)
		}
		s.shape.stretch(i, math.Pow(factor, s.settings.AdaptationRate))
	}
}

func (s *spsa) newtonStep(directions [][]float64, measured []differences) []float64 {
	step := make([]float64, len(directions[0]))
	for i, m := range measured {
		if m.slope != 0 {
			// A bend near zero would let one direction swamp the rest.
			reach := s.settings.MaxStep / floats.Norm(directions[i], 2)
			floats.AddScaled(step, min(max(m.slope/m.bend, -reach), reach), directions[i])
		}
	}
	return step
}

// searchAlong moves to the best of several trial points, or stays at centre.
func (s *spsa) searchAlong(centre, step, bestProbe []float64) {
	points := [][]float64{centre, bestProbe}
	longest := min(2, s.settings.MaxStep/floats.Norm(step, 2))
	for _, share := range []float64{1, 0.5, 0.25, 0.0625} {
		points = append(points, searchkit.Along(centre, share*longest, step))
	}
	s.Request(points, func(trials []searchkit.Scored) {
		best := searchkit.Best(trials)
		var gain float64
		if trials[0].Score.Feasible {
			gain = best.Score.Value - trials[0].Score.Value
		}
		s.recordGain(gain)
		// Perturbations must be finer than the progress that is left to make.
		if gain <= s.targetBend && s.targetBend > resolution*math.Abs(best.Score.Value) {
			s.targetBend /= 4
			s.shape.scale(0.5)
		}
		s.moveTo(best)
	})
}

func (s *spsa) recordGain(gain float64) {
	s.climbed += gain
	s.stall.Observe(search.Score{Value: s.climbed, Feasible: true})
}
