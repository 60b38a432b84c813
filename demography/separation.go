package demography

import (
	"fmt"
	"math"
	"os"
	"slices"
)

// The numbers of epochs that [Separation] can have, and its usual one.
const (
	MinSeparationK   = 8
	MaxSeparationK   = 100
	usualSeparationK = 32
)

// Separation is two populations with smooth sizes and smooth, symmetric migration,
// in k epochs that follow the data. In the oldest three eighths they are one population.
//
// A coalescence rate among its parameters is about that of two lineages that were
// sampled in the population. It is lower than the population's own, since migration parts them.
func Separation(k int) *Model { return separation(k, MeanTimes{humanMeanTime, humanMeanTime}, 0, 0) }

// separationLayout places the epochs and the parameters of a separation model.
type separationLayout struct {
	starts []float64
	// apart is the number of epochs with two populations.
	apart int
}

// The parameters are the rates of a and of b, the ancestor's, the migration rates and the recombination rate.
func (l separationLayout) ancestor() int  { return 2 * l.apart }
func (l separationLayout) migration() int { return l.apart + len(l.starts) }
func (l separationLayout) recomb() int    { return l.migration() + l.apart }

// separation takes the times at which shared ancestry reaches a half and nine tenths, or 0 if they are unknown.
func separation(k int, times MeanTimes, half, nearlyMixed float64) *Model {
	l := newSeparationLayout(k, times, half, nearlyMixed)
	ancestral := k - l.apart
	m := &Model{
		Name: fmt.Sprintf("separation:%d", k),
		Parameters: slices.Concat(
			sizesOf(0, l.apart), sizesOf(1, l.apart), numbered("coal_rate_ancestor", CoalRate, ancestral),
			numbered("migration_rate", MigrationRate, l.apart), []Parameter{{"recomb_rate", RecombRate}}),
		Build:  l.build,
		Scaled: func(meanTime float64) *Model { return separation(k, MeanTimes{meanTime, meanTime}, 0, 0) },
	}
	m.tie(consecutive(0, l.apart), sizeStepWeight)
	m.tie(consecutive(l.apart, l.apart), sizeStepWeight)
	m.tie([][2]int{{l.apart - 1, l.ancestor()}, {2*l.apart - 1, l.ancestor()}}, sizeStepWeight/2)
	m.tie(consecutive(l.ancestor(), ancestral), sizeStepWeight)
	m.tie(consecutive(l.migration(), l.apart), migrationStepWeight)
	m.tie(alongside(0, l.apart, l.apart), sizeGapWeight)
	m.Adapted = func(times MeanTimes, params []float64) (*Model, []float64) {
		if params == nil {
			return separation(k, times, 0, 0), nil
		}
		history := l.build(params)
		half, nearlyMixed := history.SeparationTime(0, 1, 0.5), history.SeparationTime(0, 1, 0.9)
		return separation(k, times, half, nearlyMixed), newSeparationLayout(k, times, half, nearlyMixed).resample(l, params)
	}
	return m
}

// newSeparationLayout merges the populations soon after they have mixed. Left
// apart for longer, they would mimic the uneven rates of real genomes by structure.
func newSeparationLayout(k int, times MeanTimes, half, nearlyMixed float64) separationLayout {
	first, last := times.informedSpan()
	merge := 1.7 * times.Between
	if nearlyMixed > 0 {
		merge = min(max(2*nearlyMixed, 10*first), last/2)
	}
	l := separationLayout{apart: 5 * k / 8}
	recent := gathered(first, merge, half, l.apart)
	l.starts = slices.Concat([]float64{0}, recent, geometric(merge, last, k-l.apart)[1:])
	return l
}

// gathered is like geometric, but moves a quarter of the times into a bell around a centre, if that is well after the first.
func gathered(first, last, centre float64, count int) []float64 {
	const (
		share = 0.25
		width = 0.3 // in log time
	)
	times := geometric(first, last, count)
	if centre < 2*first || centre > last {
		return times
	}
	bell := func(time float64) float64 { return math.Erf(math.Log(time/centre) / width / math.Sqrt2) }
	before := func(time float64) float64 {
		even := math.Log(time/first) / math.Log(last/first)
		return (1-share)*even + share*(bell(time)-bell(first))/(bell(last)-bell(first))
	}
	for i := 1; i < count-1; i++ {
		times[i] = firstAt(last, func(time float64) bool { return before(time) >= float64(i)/float64(count-1) })
	}
	return times
}

var plain = os.Getenv("X_PLAIN") != ""

func (l separationLayout) build(p []float64) Demography {
	epochs := make([]Epoch, len(l.starts))
	moves := 0.0 // that a lineage is expected to have made
	for i, start := range l.starts {
		if i >= l.apart {
			epochs[i] = Epoch{Start: start, CoalRates: []float64{p[l.apart+i]}}
			continue
		}
		migration := p[l.migration()+i]
		more := migration * (l.starts[i+1] - start)
		// This is the mean chance, over the epoch, that two lineages from one population are in the same one.
		together := (1 + math.Exp(-4*moves)*meanOfExp(-4*more)) / 2
		if plain {
			together = 1
		}
		moves += more
		epochs[i] = Epoch{Start: start, CoalRates: []float64{p[i] / together, p[l.apart+i] / together}, Migration: symmetric(migration)}
	}
	return Demography{RecombRate: p[l.recomb()], Epochs: epochs}
}

// resample gives the parameters for about the history that some describe in another layout.
func (l separationLayout) resample(from separationLayout, p []float64) []float64 {
	resampled := make([]float64, len(p))
	for i, start := range l.starts {
		end := l.starts[min(i+1, len(l.starts)-1)]
		j := epochAt(from.starts, (start+end)/2)
		a, b := p[from.apart+j], p[from.apart+j]
		migration := 1 / (end - start) // which mixes them in this epoch
		if j < from.apart {
			a, migration = p[j], p[from.migration()+j]
		}
		if i < l.apart {
			resampled[i], resampled[l.apart+i], resampled[l.migration()+i] = a, b, migration
		} else {
			resampled[l.apart+i] = math.Sqrt(a * b)
		}
	}
	resampled[l.recomb()] = p[from.recomb()]
	return resampled
}
