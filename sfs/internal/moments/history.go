package moments

import "github.com/coalswarm/coalswarm/demography"

const maxPopulations = demography.MaxPopulations

// The equations are linear in these kinds of rate. Those of two populations come first, to fit in one block of lanes.
const (
	mutation         = 0
	firstCoalescence = 1
	firstMigration   = firstCoalescence + maxPopulations
	kinds            = firstMigration + len(routes)
)

// routes are the populations that a lineage leaves and enters, for each kind of migration.
var routes = [...][2]int{{0, 1}, {1, 0}, {0, 2}, {2, 0}, {1, 2}, {2, 1}}

// rates has a number for each kind.
type rates [kinds]float64

// origins is laid out like [demography.Epoch.Origins].
type origins [maxPopulations][maxPopulations]float64

// epoch holds the numbers of a constant epoch, or their slopes in some direction.
type epoch struct {
	// duration is 1 in the last epoch, whose equilibrium depends only on the ratios of its rates.
	duration float64
	rates    rates
	origins  origins
}

func epochOf(stepped demography.Demography, i int) epoch {
	given := &stepped.Epochs[i]
	e := epoch{duration: 1}
	if i+1 < len(stepped.Epochs) {
		e.duration = stepped.End(i) - given.Start
	}
	e.rates[mutation] = 1
	copy(e.rates[firstCoalescence:], given.CoalRates)
	for r, route := range routes {
		if max(route[0], route[1]) < given.Populations() {
			e.rates[firstMigration+r] = given.MigrationRate(route[0], route[1])
		}
	}
	for from := range stepped.Epochs[max(i-1, 0)].Populations() {
		for to := range given.Populations() {
			e.origins[from][to] = given.Origin(from, to)
		}
	}
	return e
}

// class is a share of the genome, with the factor by which it multiplies each kind of rate.
type class struct {
	weight  float64
	factors rates
}

func classesOf(g demography.Genome) (classes []class) {
	for _, c := range g.ClassesInUse() {
		classes = append(classes, class{c.Weight, factorsOf(c)})
	}
	return classes
}

func factorsOf(c demography.Class) (factors rates) {
	factors[mutation] = c.Mutation
	for kind := firstCoalescence; kind < firstMigration; kind++ {
		factors[kind] = 1 / c.Size
	}
	for kind := firstMigration; kind < kinds; kind++ {
		factors[kind] = 1
	}
	return factors
}

// amounts are a class's rates times the duration. Nothing else of an epoch matters.
func (e *epoch) amounts(c *class) (amounts rates) {
	for kind, rate := range e.rates {
		amounts[kind] = e.duration * rate * c.factors[kind]
	}
	return amounts
}

// circulates reports whether migration has a net flow round three populations.
// Only then can the equations have complex eigenvalues.
func (r *rates) circulates() bool {
	oneWay, otherWay := 1.0, 1.0
	for i, route := range routes {
		if route[1] == (route[0]+1)%maxPopulations {
			oneWay *= r[firstMigration+i]
		} else {
			otherWay *= r[firstMigration+i]
		}
	}
	return min(oneWay, otherWay) < (1-1e-12)*max(oneWay, otherWay)
}
