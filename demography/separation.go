package demography

import (
	"fmt"
	"math"
	"slices"
)

// The numbers of epochs that [Separation] can have, and its usual one.
const (
	MinSeparationK   = 8
	MaxSeparationK   = 100
	usualSeparationK = 31
)

// Separation is two populations with smooth sizes and smooth, symmetric migration, in k epochs
// that follow the data. Soon after they have mixed, they merge. From there on, coal_rate_a
// is the ancestor's, and the other parameters of an epoch are [Model.Unused].
func Separation(k int) *Model {
	return newSeparationLayout(k, MeanTimes{humanMeanTime, humanMeanTime}, nil).model()
}

// separationLayout places the epochs of a separation model. Its parameters are the
// coalescence rates of a, those of b, the migration rates and the recombination rate.
type separationLayout struct {
	starts []float64
	// apart is the number of epochs with two populations.
	apart int
}

// newSeparationLayout gathers epochs where a rough history, unless that is nil, has the populations come apart.
// It merges them early: left apart for longer, they would mimic the uneven rates of real genomes by structure.
func newSeparationLayout(k int, times MeanTimes, rough *Demography) separationLayout {
	const nearlyMixed = 0.9
	first, last := times.informedSpan()
	centre, merge := 0.0, 1.7*times.Between
	if rough != nil {
		centre, merge = rough.SeparationTime(0, 1, 0.5), 2*rough.SeparationTime(0, 1, nearlyMixed)
	}
	starts := append([]float64{0}, gathered(first, last, centre, k-1)...)
	return separationLayout{starts, min(max(epochAt(starts, merge)+1, k/6), k-2)}
}

// gathered is like geometric, but moves a fifth of the times into a bell around a centre, if that is well after the first.
func gathered(first, last, centre float64, count int) []float64 {
	const (
		share = 0.2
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

func (l separationLayout) model() *Model {
	k := len(l.starts)
	m := &Model{
		Name: fmt.Sprintf("separation:%d", k),
		Parameters: slices.Concat(
			sizesOf(0, k), sizesOf(1, k), numbered("migration_rate", MigrationRate, k), []Parameter{{"recomb_rate", RecombRate}}),
		Build: l.build,
		Scaled: func(meanTime float64) *Model {
			return newSeparationLayout(k, MeanTimes{meanTime, meanTime}, nil).model()
		},
		Adapted: func(times MeanTimes, rough *RoughFit) (*Model, []float64) {
			if rough == nil {
				first := newSeparationLayout(k, times, nil)
				return first.model(), first.cleanSplit(times)
			}
			history := l.build(rough.Params)
			adapted := newSeparationLayout(k, times, &history)
			return adapted.model(), adapted.resample(l, rough)
		},
	}
	for i := l.apart; i < k; i++ {
		m.Unused = append(m.Unused, k+i, 2*k+i)
	}
	m.tie(consecutive(0, k), sizeStepWeight)
	m.tie(consecutive(k, k), sizeStepWeight)
	m.tie(consecutive(2*k, k), migrationStepWeight)
	m.tie(alongside(0, k, k), sizeGapWeight)
	return m
}

// build takes a coalescence rate among the parameters for that of two lineages which were sampled in
// the population. The population's own is higher, since migration parts them. So the penalty acts on
// the curves that are reported, and does not expect an ancestor to be as large as both its descendants.
func (l separationLayout) build(p []float64) Demography {
	k := len(l.starts)
	epochs := make([]Epoch, k)
	moves := 0.0 // that a lineage is expected to have made
	for i, start := range l.starts {
		if i >= l.apart {
			epochs[i] = Epoch{Start: start, CoalRates: []float64{p[i]}}
			continue
		}
		migration := p[2*k+i]
		more := migration * (l.starts[i+1] - start)
		// This is the mean chance, over the epoch, that the two are in one population.
		together := (1 + math.Exp(-4*moves)*meanOfExp(-4*more)) / 2
		moves += more
		epochs[i] = Epoch{Start: start, CoalRates: []float64{p[i] / together, p[k+i] / together}, Migration: symmetric(migration)}
	}
	return Demography{RecombRate: p[3*k], Epochs: epochs}
}

// cleanSplit gives the parameters for constant sizes, and a split that explains the mean times.
func (l separationLayout) cleanSplit(times MeanTimes) []float64 {
	const (
		// A lineage makes so many moves in a time as long as the split's: before the populations merge, and after.
		movesApart  = 0.01
		movesMerged = 3

		recombRate = 0.4
	)
	split := max(times.Between-times.Within, l.starts[1])
	params := slices.Repeat([]float64{1 / times.Within}, 2*len(l.starts))
	for _, start := range l.starts {
		moves := movesApart
		if start >= split {
			moves = movesMerged
		}
		params = append(params, moves/split)
	}
	return append(params, recombRate)
}

// resample gives the parameters for about the curves of a fit in another layout.
func (l separationLayout) resample(from separationLayout, rough *RoughFit) []float64 {
	k := len(l.starts)
	breaks := append(slices.Clone(l.starts), 2*l.starts[k-1])
	a, b := rough.CoalRates(0, breaks), rough.CoalRates(1, breaks)
	migration := make([]float64, k)
	for i := range k {
		migration[i] = 1 / (breaks[i+1] - breaks[i]) // which mixes them in this epoch
		if j := epochAt(from.starts, (breaks[i]+breaks[i+1])/2); j < from.apart {
			migration[i] = rough.Params[2*k+j]
		}
		if i >= l.apart {
			a[i] = math.Sqrt(a[i] * b[i])
		}
	}
	return slices.Concat(a, b, migration, rough.Params[3*k:])
}
