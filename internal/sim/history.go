package sim

import (
	"errors"
	"math"

	"github.com/coalswarm/coalswarm/demography"
)

const maxPopulations = demography.MaxPopulations

// epoch is a demography.Epoch with its defaults filled in.
type epoch struct {
	start, end  float64
	populations int
	coalRate    [maxPopulations]float64
	growth      [maxPopulations]float64
	linear      [maxPopulations]bool
	// emigration sums the rows of migration.
	emigration [maxPopulations]float64
	migration  [maxPopulations][maxPopulations]float64
	// origins has a row for each population of the more recent epoch.
	origins [maxPopulations][maxPopulations]float64
}

// appendEpochs flattens a valid demography.
func appendEpochs(epochs []epoch, d demography.Demography) []epoch {
	for i := range d.Epochs {
		from := &d.Epochs[i]
		e := epoch{start: from.Start, end: d.End(i), populations: from.Populations(), linear: from.Linear}
		copy(e.coalRate[:], from.CoalRates)
		copy(e.growth[:], from.GrowthRates)
		for to := range e.populations {
			for p := range e.populations {
				e.migration[p][to] = from.MigrationRate(p, to)
				e.emigration[p] += e.migration[p][to]
			}
			for p := range d.Epochs[max(i-1, 0)].Populations() {
				e.origins[p][to] = from.Origin(p, to)
			}
		}
		epochs = append(epochs, e)
	}
	return epochs
}

// rateAt is a population's coalescence rate at time t.
func (e *epoch) rateAt(population int, t float64) float64 {
	if e.growth[population] == 0 {
		return e.coalRate[population]
	}
	if e.linear[population] {
		return e.coalRate[population] / e.linearSize(population, t)
	}
	return e.coalRate[population] * math.Exp(e.growth[population]*(t-e.start))
}

// linearSize is the size at time t of a population with linear growth, relative to that at the epoch's start.
func (e *epoch) linearSize(population int, t float64) float64 {
	return 1 - float64(e.growth[population]*(t-e.start))
}

// waitUnderGrowth is the time after t in which one pair of lineages in a
// growing or shrinking population gathers the given hazard.
func (e *epoch) waitUnderGrowth(population int, t, hazard float64) float64 {
	growth := e.growth[population]
	if e.linear[population] {
		return -e.linearSize(population, t) * math.Expm1(-growth*hazard/e.coalRate[population]) / growth
	}
	scaled := growth * hazard / e.rateAt(population, t)
	if scaled <= -1 {
		return math.Inf(1)
	}
	return math.Log1p(scaled) / growth
}

// migrate draws the population to which a lineage moves.
func (e *epoch) migrate(from int, rng *random) int {
	if e.populations == 2 {
		return 1 - from
	}
	return rng.choose(e.migration[from][:], e.emigration[from])
}

// enter draws the population in which a lineage enters the epoch.
func (e *epoch) enter(from int, rng *random) int {
	for to, chance := range e.origins[from] {
		if chance == 1 {
			return to
		}
	}
	return rng.choose(e.origins[from][:], 1)
}

var errNoAncestor = errors.New("some lineages would never coalesce: " +
	"in the oldest epoch they must all be able to reach one population that does not grow without limit into the past")

// checkAncestor refuses a history in which lineages from the sampled
// populations, a bit for each, can stay apart for ever.
func checkAncestor(epochs []epoch, occupied uint) error {
	for i := range epochs {
		occupied = epochs[i].reachable(step(&epochs[i].origins, occupied))
	}
	oldest := &epochs[len(epochs)-1]
	common := occupied
	for p := range oldest.populations {
		if occupied>>p&1 == 1 {
			common &= oldest.reachable(1 << p)
		}
		if oldest.growth[p] < 0 {
			common &^= 1 << p
		}
	}
	if common == 0 {
		return errNoAncestor
	}
	return nil
}

func (e *epoch) reachable(from uint) uint {
	for range e.populations - 1 {
		from |= step(&e.migration, from)
	}
	return from
}

// step returns the populations that one move leads to.
func step(moves *[maxPopulations][maxPopulations]float64, from uint) (to uint) {
	for i := range moves {
		for j, rate := range moves[i] {
			if from>>i&1 == 1 && rate > 0 {
				to |= 1 << j
			}
		}
	}
	return to
}
