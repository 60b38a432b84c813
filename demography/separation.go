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
// coalescence rates of a, those of b, the migration rates, the ancestor's ratio and the recombination rate.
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
			sizesOf(0, k), sizesOf(1, k), numbered("migration_rate", MigrationRate, k),
			[]Parameter{{"ancestor_ratio", Ratio}, {"recomb_rate", RecombRate}}),
		Build: l.build,
		Scaled: func(meanTime float64) *Model {
			return newSeparationLayout(k, MeanTimes{meanTime, meanTime}, nil).model()
		},
		Adapted: func(times MeanTimes, rough *RoughFit) (*Model, []float64) {
			if rough == nil {
				return newSeparationLayout(k, times, nil).model(), nil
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

// mixing describes an epoch by means over it.
type mixing struct {
	// shared is the shared ancestry, and together the chance that two lineages from one population are in the same one.
	shared, together float64
}

func (l separationLayout) mixings(p []float64) []mixing {
	k := len(l.starts)
	all := slices.Repeat([]mixing{{1, 1}}, k)
	moves := 0.0 // that a lineage is expected to have made
	for i := range l.apart {
		more := p[2*k+i] * (l.starts[i+1] - l.starts[i])
		all[i] = mixing{1 - math.Exp(-2*moves)*meanOfExp(-2*more), (1 + math.Exp(-4*moves)*meanOfExp(-4*more)) / 2}
		moves += more
	}
	return all
}

// pairRates gives about the rates at which pairs from a and from b coalesce in an epoch. As they
// mix, both move to the geometric mean of their parameters, over ancestor_ratio. So sizes can jump
// where the populations part, as they often did, and the penalty does not push that time aside.
func (l separationLayout) pairRates(p []float64, epoch int, shared float64) (a, b float64) {
	k := len(l.starts)
	a, b = p[epoch], p[k+epoch]
	if epoch >= l.apart {
		b = a
	}
	ancestor := math.Sqrt(a*b) / p[3*k]
	return a * math.Pow(ancestor/a, shared), b * math.Pow(ancestor/b, shared)
}

func (l separationLayout) build(p []float64) Demography {
	k := len(l.starts)
	epochs := make([]Epoch, k)
	for i, m := range l.mixings(p) {
		a, b := l.pairRates(p, i, m.shared)
		epochs[i] = Epoch{Start: l.starts[i], CoalRates: []float64{a}}
		if i < l.apart {
			epochs[i].CoalRates = []float64{a / m.together, b / m.together}
			epochs[i].Migration = symmetric(p[2*k+i])
		}
	}
	return Demography{RecombRate: p[3*k+1], Epochs: epochs}
}

// resample gives the parameters for about the curves of a fit in another layout.
func (l separationLayout) resample(from separationLayout, rough *RoughFit) []float64 {
	k, p := len(l.starts), rough.Params
	breaks := append(slices.Clone(l.starts), 2*l.starts[k-1])
	a, b := rough.CoalRates(0, breaks), rough.CoalRates(1, breaks)
	migration, mixings := make([]float64, k), from.mixings(p)
	for i := range k {
		j := epochAt(from.starts, (breaks[i]+breaks[i+1])/2)
		pairA, pairB := from.pairRates(p, j, mixings[j].shared)
		if j < from.apart {
			a[i], b[i], migration[i] = p[j]*a[i]/pairA, p[k+j]*b[i]/pairB, p[2*k+j]
		} else {
			a[i], b[i], migration[i] = p[j]*a[i]/pairA, p[j]*b[i]/pairB, 1/(breaks[i+1]-breaks[i]) // which mixes them at once
		}
		if i >= l.apart {
			a[i] = math.Sqrt(a[i] * b[i])
		}
	}
	return slices.Concat(a, b, migration, p[3*k:])
}
