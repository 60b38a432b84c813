package demography

import "slices"

// Parents gives, for each population of the epoch before the given one, the
// population that continues it in the given, older epoch.
//
// A pulse of admixture, however large, leaves its recipient in place: a
// population of mixed origin goes on as the first of its sources that continues
// no other. Only if there is none does it end here, and join its main source.
func (d Demography) Parents(epoch int) []int {
	e := &d.Epochs[epoch]
	parents := make([]int, d.Epochs[epoch-1].Populations())
	taken := make([]bool, e.Populations())
	var mixed []int
	for from := range parents {
		for to := range taken {
			if e.Origin(from, to) > e.Origin(from, parents[from]) {
				parents[from] = to
			}
		}
		if e.Origin(from, parents[from]) < 1 {
			mixed = append(mixed, from)
		} else {
			taken[parents[from]] = true
		}
	}
	for _, from := range mixed {
		for to := range taken {
			if e.Origin(from, to) > 0 && !taken[to] {
				parents[from], taken[to] = to, true
				break
			}
		}
	}
	return parents
}

// Splits lists the times at which two populations have one parent, from the present backwards.
func (d Demography) Splits() (times []float64) {
	for epoch := 1; epoch < len(d.Epochs); epoch++ {
		if d.merges(epoch) {
			times = append(times, d.Epochs[epoch].Start)
		}
	}
	return times
}

// merges reports whether two populations have one parent in an epoch.
func (d Demography) merges(epoch int) bool {
	parents := d.Parents(epoch)
	slices.Sort(parents)
	return len(slices.Compact(parents)) < len(parents)
}
