package sim

import (
	"fmt"
	"math"
	"slices"
)

// Lengths of sequence, in units of 1/(4 Ne r) bases.
const (
	// defaultWindow is the linkage kept along a long sequence. Nearly all that
	// sets the coalescent apart from a Markov chain lies within it.
	defaultWindow = 16
	// By default a locus, or a chromosome, up to this long is simulated exactly.
	// The cost of a base then grows with the length.
	exactLocus      = 1000
	exactChromosome = 320
	// alwaysWindow is that limit for replicas, whose regions should all be alike.
	alwaysWindow = 0
)

const (
	// maxWindowEvents caps the default window by the recombinations that it holds
	// for a pair. It binds if lineages are apart 250 times longer than together.
	maxWindowEvents = 4096
	// maxMigrations is the most that a pair's lineages may move, on average.
	maxMigrations = 2000
)

// scales describes the genealogies of pairs from the sampled populations.
type scales struct {
	// meanTime is the longest mean coalescence time of a kind of pair.
	meanTime float64
	// together is 2 Ne mu for the kind of pair with the smallest Ne, where Ne is
	// the mean size of the population in which the pair coalesces. It errs low.
	together float64
	// migrations is the largest mean number of moves before coalescence.
	migrations float64
}

// survey is so many genealogies of a pair from two populations.
type survey struct{ a, b, draws int }

// plan is how a walker is to treat one sequence.
type plan struct {
	scales
	window, sliceWidth float64
}

// survey measures the scales on some genealogies of each kind of pair. Its seed
// is fixed, so they depend on nothing but the demography and the sample.
func (s *Simulator) survey(draws int) (scales, error) {
	found := scales{together: math.Inf(1)}
	s.pair.reset(2)
	for a := range maxPopulations {
		for b := a; b < maxPopulations; b++ {
			first := slices.Index(s.populations, a)
			if first < 0 || !slices.Contains(s.populations, b) || a == b && !slices.Contains(s.populations[first+1:], b) {
				continue
			}
			kind, err := s.surveyPair(a, b, draws)
			if err != nil {
				return found, err
			}
			found = scales{max(found.meanTime, kind.meanTime), min(found.together, kind.together), max(found.migrations, kind.migrations)}
		}
	}
	return found, nil
}

func (s *Simulator) surveyPair(a, b, draws int) (mean scales, err error) {
	if found, known := s.surveys[survey{a, b, draws}]; known {
		return found, nil
	}
	rng := newRandom(0)
	share := 1 / float64(draws)
	square := 0.0
	for range draws {
		if err := s.kingman.draw(&s.pair, s.epochs, []int{a, b}, &rng); err != nil {
			return mean, err
		}
		size := 1 / s.kingman.lastRate
		mean.meanTime += float64(share * s.pair.length / 2)
		mean.together += float64(share * size)
		square += float64(share * size * size)
		mean.migrations += share * float64(s.kingman.migrations)
		if mean.migrations > maxMigrations {
			return mean, fmt.Errorf("a pair of lineages migrates over %d times before it coalesces, "+
				"which is too slow to simulate with recombination: lower the migration rates", maxMigrations)
		}
	}
	standardError := math.Sqrt(max(square-float64(mean.together*mean.together), 0) * share)
	mean.together = max(mean.together-float64(3*standardError), mean.together/2)
	s.surveys[survey{a, b, draws}] = mean
	return mean, nil
}

// planFor chooses the window and the slices for a sequence, which is exact if it
// is at most exactUpTo units long.
func (s *Simulator) planFor(length, exactUpTo float64) (plan, error) {
	// A rough survey is enough to see that a locus is short, and aml has many such.
	const rough, careful = 16, 256
	found, err := s.survey(rough)
	if err != nil {
		return plan{}, err
	}
	window := s.Window
	if units := 2 * s.recombRate * found.together * length; window == 0 && units <= exactUpTo/4 {
		window = length
	} else if found, err = s.survey(careful); err != nil {
		return plan{}, err
	}
	unit := 1 / (2 * s.recombRate * found.together)
	if window == 0 {
		perEvent := 1 / (2 * s.recombRate * found.meanTime)
		window = min(defaultWindow*unit, maxWindowEvents*perEvent)
		if length <= min(exactUpTo*unit, 4*maxWindowEvents*perEvent) {
			window = length
		}
	}
	// The more lineages a window holds, the thinner the slices that pay.
	width := found.together * 5 / (1 + math.Sqrt(min(window, length)/unit))
	return plan{found, window, max(width, found.meanTime/64)}, nil
}
