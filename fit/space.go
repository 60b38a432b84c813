package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/search"
)

// plausible is the range of a kind of parameter, and a guess within it, given
// the pair's mean coalescence time.
func plausible(kind demography.Kind, meanTime float64) (low, guess, high float64) {
	switch kind {
	case demography.Time:
		return 1e-3 * meanTime, 0.4 * meanTime, 20 * meanTime
	case demography.CoalRate:
		return 0.1 / meanTime, 2 / meanTime, 1000 / meanTime
	case demography.MigrationRate:
		return 1e-3 / meanTime, 0.5 / meanTime, 100 / meanTime
	case demography.Ratio:
		return 1e-2, 1, 100
	case demography.Proportion:
		return 1e-4, 0.1, 1
	}
	return 1e-3, 0.4, 100
}

// conceivable is the range beyond which a bound is never widened.
func conceivable(kind demography.Kind, meanTime float64) (low, high float64) {
	switch kind {
	case demography.MigrationRate:
		// Populations that mix this fast are one, and faster mixing cannot be simulated.
		return 1e-4, 200 / meanTime
	case demography.Time:
		return 1e-12, 10
	case demography.Proportion:
		return 1e-8, 1
	case demography.RecombRate:
		return 1e-6, 1e4
	}
	return 1e-4, 1e11
}

// space maps the unit cube of the free parameters to histories.
type space struct {
	model      *demography.Model
	parameters modelfile.Space // each with a value: fixed, the user's start or a guess
	meanTime   float64
	free       []int
	box        search.Box
	// started reports whether the user gave a start for any free parameter.
	started bool
	// separations has one for each two sampled populations.
	separations []Separation
	// genome is that of every history, but for the nuisances among the parameters. Those come last.
	genome demography.Genome
}

// ErrNothingToFit means that a model has no free parameter.
var ErrNothingToFit = errors.New("every parameter is fixed, so there is nothing to fit")

func newSpace(model *demography.Model, given []Parameter, meanTime float64) (*space, error) {
	parameters, err := allParameters(model, given)
	if err != nil {
		return nil, &OptionError{"Parameters", err}
	}
	s := &space{model: model, meanTime: meanTime, parameters: parameters}
	for _, i := range model.Unused {
		_, s.parameters[i].Value, _ = plausible(s.parameters[i].Kind, meanTime)
		s.parameters[i].Fixed = true
	}
	s.free = s.parameters.Free()
	for _, i := range s.free {
		p := &s.parameters[i]
		low, guess, high := plausible(p.Kind, meanTime)
		s.started = s.started || p.HasValue
		if !p.HasValue {
			p.Value = guess
		} else if p.Value > 0 {
			_, highest := conceivable(p.Kind, meanTime)
			low, high = min(low, p.Value/2), max(high, p.Value, min(p.Value*2, highest))
		}
		bound := search.Bound{Low: low, High: high, Log: true}
		if p.Bound != nil {
			// The search is in logarithms, so a small value stands for 0.
			bound.Low, bound.High = cmp.Or(p.Bound.Low, min(low, p.Bound.High/1000)), p.Bound.High
		}
		s.box = append(s.box, bound)
	}
	if len(s.free) == 0 {
		return nil, ErrNothingToFit
	}
	return s, model.Penalty.Check(s.values(s.start()))
}

// allParameters lists a model's parameters, in order, with what is given of each.
func allParameters(model *demography.Model, given []Parameter) ([]Parameter, error) {
	all := make([]Parameter, len(model.Parameters))
	for _, p := range given {
		i, err := model.Index(p.Name)
		if err != nil {
			return nil, err
		}
		p.Parameter = model.Parameters[i]
		if err := checkGiven(p); err != nil {
			return nil, err
		}
		all[i] = p
	}
	for i := range all {
		all[i].Parameter = model.Parameters[i]
	}
	return all, nil
}

// checkGiven refuses a value or bounds that a parameter cannot have.
func checkGiven(p Parameter) error {
	if err := checkPrior(p); err != nil {
		return fmt.Errorf("the prior of %s: %w", p.Name, err)
	}
	var problem error
	least := p.Value // that the fit is held to, or starts from
	switch {
	case p.Fixed && !p.HasValue && p.Value == 0:
		return fmt.Errorf("%s is fixed, but has no value; to fix it at 0, set HasValue", p.Name)
	case p.Bound != nil && !(0 <= p.Bound.Low && p.Bound.Low < p.Bound.High):
		return fmt.Errorf("the bounds of %s need 0 <= low < high", p.Name)
	case p.Bound != nil && !p.Fixed:
		problem = p.Check(p.Bound.High)
		least = p.Bound.Low
	}
	if _, latest := conceivable(demography.Time, 0); p.Kind == demography.Time && least > latest {
		return fmt.Errorf("%s is %g substitutions per site, far beyond saturation; write generations times mu", p.Name, least)
	}
	if p.Fixed || p.HasValue {
		return cmp.Or(problem, p.Check(p.Value))
	}
	return problem
}

// name is that of a coordinate's parameter.
func (s *space) name(k int) string { return s.parameters[s.free[k]].Name }

// coordinates finds free parameters by name.
func (s *space) coordinates(names []string) (coordinates []int, err error) {
	for _, name := range names {
		i, err := s.model.Index(name)
		if err != nil {
			return nil, err
		}
		if s.parameters[i].Fixed {
			return nil, fmt.Errorf("%s is fixed", name)
		}
		coordinates = append(coordinates, slices.Index(s.free, i))
	}
	return coordinates, nil
}

// logSpan is the range of the logarithm of a coordinate's parameter.
func (s *space) logSpan(k int) float64 { return math.Log(s.box[k].High / s.box[k].Low) }

// widened moves out each bound that was derived from the data, and beyond which
// the log-likelihood rises by more than leastGain for a factor e.
func (s *space) widened(point, gradient []float64, leastGain float64) *space {
	const factor = 30
	wider := *s
	wider.box = slices.Clone(s.box)
	for k, i := range s.free {
		p, before := s.parameters[i], s.box[k]
		if !onBound(point[k]) || p.Bound != nil && (p.Bound.Low > 0 || point[k] > 0.5) {
			continue
		}
		lowest, highest := conceivable(p.Kind, s.meanTime)
		switch gain := gradient[k] / s.logSpan(k); {
		case point[k] < 0.5 && gain < -leastGain:
			wider.box[k].Low = min(max(before.Low/factor, lowest), before.Low)
		case point[k] > 0.5 && gain > leastGain:
			wider.box[k].High = max(min(before.High*factor, highest), before.High)
		}
	}
	return &wider
}

// history is the demography at a point, which need not be feasible.
func (s *space) history(point []float64) demography.Demography { return s.model.Build(s.values(point)) }

// start is the user's start, completed by guesses from the data.
func (s *space) start() []float64 { return s.point(s.parameters.Values(nil)) }

// point is the nearest point of the cube to the values of all the parameters.
func (s *space) point(values []float64) []float64 {
	point := make([]float64, len(s.free))
	for k, i := range s.free {
		point[k] = s.box[k].ToUnit(values[i])
	}
	return point
}

// values gives every parameter, fixed ones too, at a point of the cube.
func (s *space) values(point []float64) []float64 {
	free := make([]float64, len(point))
	for k, bound := range s.box {
		free[k] = bound.FromUnit(point[k])
	}
	return s.parameters.Values(free)
}

// named gives the values of all the parameters by name.
func (s *space) named(values []float64) map[string]float64 {
	named := map[string]float64{}
	for i, p := range s.parameters {
		named[p.Name] = values[i]
	}
	return named
}

// onBound reports whether a coordinate of the cube is, for all purposes, on a bound.
func onBound(unit float64) bool { return min(unit, 1-unit) < 1e-4 }
