package sim

import (
	"errors"
	"math"
)

// maxSteps bounds the migrations in one genealogy.
const maxSteps = 1 << 22

var errTooManySteps = errors.New("lineages migrate or recombine millions of times before they coalesce: " +
	"lower the migration and recombination rates, or raise the coalescence rates")

// kingman draws genealogies without recombination, backwards in time.
type kingman struct {
	// lineages holds the nodes that await a parent, by population.
	lineages, entering [maxPopulations][]int32
	// lastRate is the coalescence rate at the root of the last genealogy, and
	// migrations the number of moves in it.
	lastRate   float64
	migrations int
}

// draw fills the tree for haplotypes from the given populations.
func (k *kingman) draw(t *tree, epochs []epoch, populations []int, rng *random) error {
	for p := range k.lineages {
		k.lineages[p] = k.lineages[p][:0]
	}
	for haplotype, p := range populations {
		k.lineages[p] = append(k.lineages[p], int32(haplotype))
	}
	k.migrations = 0
	now, next := 0.0, int32(len(populations))
	for int(next) < len(t.nodes) {
		e := &epochs[0]
		wait, p, migrates := k.nextEvent(e, now, rng)
		now += wait
		switch {
		case now >= e.end && len(epochs) == 1:
			return errNoAncestor
		case now >= e.end:
			now, epochs = e.end, epochs[1:]
			k.enter(&epochs[0], rng)
		case migrates:
			k.migrations++
			if k.migrations > maxSteps {
				return errTooManySteps
			}
			to := e.migrate(p, rng)
			k.lineages[to] = append(k.lineages[to], k.take(p, rng))
		default:
			t.join(next, k.take(p, rng), k.take(p, rng), now)
			k.lineages[p] = append(k.lineages[p], next)
			next++
			if int(next) == len(t.nodes) {
				k.lastRate = e.rateAt(p, now)
			}
		}
	}
	t.root = next - 1
	t.measure()
	return nil
}

// nextEvent draws the first migration or coalescence after now.
func (k *kingman) nextEvent(e *epoch, now float64, rng *random) (wait float64, population int, migrates bool) {
	var rates [2 * maxPopulations]float64 // coalescence and migration in turn
	wait, total := math.Inf(1), 0.0
	for p := range e.populations {
		n := float64(len(k.lineages[p]))
		if pairs := n * (n - 1) / 2; e.growth[p] == 0 {
			rates[2*p] = float64(pairs * e.coalRate[p])
		} else if pairs > 0 {
			if w := e.waitUnderGrowth(p, now, rng.exponential()/pairs); w < wait {
				wait, population = w, p
			}
		}
		rates[2*p+1] = float64(n * e.emigration[p])
		total += rates[2*p] + rates[2*p+1]
	}
	if w := rng.exponential() / total; total > 0 && w < wait {
		event := rng.choose(rates[:2*e.populations], total)
		return w, event / 2, event%2 == 1
	}
	return wait, population, false
}

// take removes a random lineage from a population.
func (k *kingman) take(population int, rng *random) int32 {
	lineages := k.lineages[population]
	i, last := rng.below(len(lineages)), len(lineages)-1
	taken := lineages[i]
	lineages[i], k.lineages[population] = lineages[last], lineages[:last]
	return taken
}

// enter moves every lineage into an older epoch.
func (k *kingman) enter(e *epoch, rng *random) {
	k.lineages, k.entering = k.entering, k.lineages
	for p := range k.lineages {
		k.lineages[p] = k.lineages[p][:0]
	}
	for from := range k.entering {
		for _, lineage := range k.entering[from] {
			to := e.enter(from, rng)
			k.lineages[to] = append(k.lineages[to], lineage)
		}
	}
}
