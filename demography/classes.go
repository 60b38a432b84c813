package demography

import (
	"math"
	"slices"
)

// ClassSwitches is the number of independent two-way switches whose sum is the class of a base.
// Each flips at the rate 1/(2 ClassLength).
const ClassSwitches = 4

// Class is one of the sets of rates among which a genome switches.
type Class struct {
	// Weight is its share of the genome.
	Weight float64
	// Level is how far its Mutation times its Size lies above their mean, as a share of that, over the
	// sum of the spreads. It has the mean 0, and a variance of about 1.
	Level float64
	// Mutation multiplies the mutation rate, and Size every Ne. Each has the mean 1.
	Mutation, Size float64
}

// HasClasses reports whether any rate varies among the classes.
func (g Genome) HasClasses() bool {
	return g.MutationSpread > 0 || g.SizeSpread > 0
}

// Classes lists them by the number of switches that are on.
func (g Genome) Classes() (classes [ClassSwitches + 1]Class) {
	perSwitch := 1 / math.Sqrt(ClassSwitches)
	weights := sumOfSwitches(0, 0.5)
	for k := range classes {
		score := float64(2*k-ClassSwitches) * perSwitch
		factor := func(spread float64) float64 {
			return math.Exp(spread*score) / math.Pow(math.Cosh(spread*perSwitch), ClassSwitches)
		}
		classes[k] = Class{weights[k], score, factor(g.MutationSpread), factor(g.SizeSpread)}
		if both := g.MutationSpread + g.SizeSpread; both > 1e-6 { // below that the two agree, but for rounding
			classes[k].Level = (factor(both) - 1) / both
		}
	}
	return classes
}

// ClassesInUse is [Genome.Classes] if any rate varies among them, and otherwise one class with the mean rates.
func (g Genome) ClassesInUse() []Class {
	if !g.HasClasses() {
		return []Class{{Weight: 1, Mutation: 1, Size: 1}}
	}
	classes := g.Classes()
	return classes[:]
}

// ClassesAfter is the distribution of the class so many called bases after a given one.
func (g Genome) ClassesAfter(class int, bases float64) [ClassSwitches + 1]float64 {
	return sumOfSwitches(class, -math.Expm1(-bases/g.ClassLength)/2)
}

// sumOfSwitches is the distribution of the number that are on, if so many were and each has flipped with some chance.
func sumOfSwitches(on int, flipped float64) (chances [ClassSwitches + 1]float64) {
	chances[0] = 1
	for i := range ClassSwitches {
		isOn, isOff := flipped, 1-flipped
		if i < on {
			isOn, isOff = isOff, isOn
		}
		for k := i + 1; k > 0; k-- {
			chances[k] = float64(chances[k]*isOff) + float64(chances[k-1]*isOn)
		}
		chances[0] *= isOff
	}
	return chances
}

// InClass returns the history with a class's sizes. Times stay as they are.
func (d Demography) InClass(c Class) Demography {
	d.Epochs = slices.Clone(d.Epochs)
	for i := range d.Epochs {
		rates := slices.Clone(d.Epochs[i].CoalRates)
		for p := range rates {
			rates[p] /= c.Size
		}
		d.Epochs[i].CoalRates = rates
	}
	return d
}
