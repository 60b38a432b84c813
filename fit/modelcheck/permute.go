package modelcheck

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// permutations sets the least p-value, 1/1000.
const permutations = 999

// normal95 is the number of standard deviations that hold 95%.
const normal95 = 1.96

// test compares the first of some tallies, the real one, with the others.
type test struct {
	tallies []tally
	// distance is that of each class's real count from the mean of all the
	// tallies, in standard deviations of the permutations.
	distance []float64
	// largest holds the greatest distance over all classes in each permutation.
	largest []float64
}

// newTest builds data sets by taking each group from one of the tallies, at random.
func newTest(tallies []tally, seed uint64) *test {
	groups, classes := len(tallies[0]), len(tallies[0][0])
	centre, variance := moments(tallies)
	distances := func(pick func() int) []float64 {
		sum := make([]float64, classes)
		for group := range groups {
			floats.Add(sum, tallies[pick()][group])
		}
		for k := range sum {
			sum[k] = math.Abs(sum[k] - centre[k])
			if variance[k] > 0 {
				sum[k] /= math.Sqrt(variance[k])
			}
		}
		return sum
	}
	t := &test{tallies: tallies, distance: distances(func() int { return 0 })}
	random := rand.New(rand.NewPCG(seed, 0))
	for range permutations {
		t.largest = append(t.largest, floats.Max(distances(func() int { return random.IntN(len(tallies)) })))
	}
	return t
}

// moments gives each class's mean and variance, when every group comes from a tally drawn at random.
func moments(tallies []tally) (mean, variance []float64) {
	classes, n := len(tallies[0][0]), float64(len(tallies))
	mean, variance = make([]float64, classes), make([]float64, classes)
	for group := range tallies[0] {
		for k := range classes {
			var sum, squares float64 // whole numbers, so exact
			for _, t := range tallies {
				sum, squares = sum+t[group][k], squares+t[group][k]*t[group][k]
			}
			mean[k], variance[k] = mean[k]+sum, variance[k]+(n*squares-sum*sum)/(n*n)
		}
	}
	for k := range mean {
		mean[k] /= n
	}
	return mean, variance
}

// p is the chance of so great a distance in any class of any curve.
func (t *test) p(distance float64) float64 {
	asFar := 1
	for _, largest := range t.largest {
		if largest >= distance*(1-1e-9) { // ties must count
			asFar++
		}
	}
	return float64(asFar) / (permutations + 1)
}

// classes describes count classes from the first.
func (t *test) classes(first, count int) []Class {
	replicas, groups := float64(len(t.tallies)-1), float64(len(t.tallies[0]))
	observed, _ := moments(t.tallies[:1])
	mean, variance := moments(t.tallies[1:])
	classes := make([]Class, count)
	for i := range classes {
		k := first + i
		// The variance of the observed count less the simulated one. With a
		// single replica, it shows in how that difference varies among groups.
		spread := 0.0
		if replicas > 1 {
			spread = variance[k] * (replicas + 1) / (replicas - 1)
		} else {
			for group, row := range t.tallies[0] {
				deviation := row[k] - t.tallies[1][group][k] - (observed[k]-mean[k])/groups
				spread += deviation * deviation * groups / (groups - 1)
			}
		}
		reach := normal95 * math.Sqrt(max(spread, 0))
		classes[i] = Class{Observed: observed[k], Simulated: mean[k], Low: max(mean[k]-reach, 0), High: mean[k] + reach}
	}
	return classes
}

func (s *scale) curve(t *test) Curve {
	distances := t.distance[s.first:][:len(s.from)]
	c := Curve{
		Statistic: s.statistic, Populations: s.populations, Triple: s.triple, Window: s.window * s.binSize, DeadTime: s.deadTime * s.binSize,
		Classes: t.classes(s.first, len(s.from)), Worst: floats.MaxIdx(distances), P: t.p(floats.Max(distances)),
	}
	for i, from := range s.from {
		c.Classes[i].From = from
		if s.statistic == Spacing {
			c.Classes[i].From *= s.binSize
		}
	}
	c.Misfit = measureMisfit(c.Classes)
	return c
}
