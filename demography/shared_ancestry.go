package demography

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Mixed is the shared ancestry from which two populations count as one.
const Mixed = 0.95

// whereabouts has a row for each of two lineages: its chance of being in each population.
type whereabouts struct{ *mat.Dense }

func (d Demography) sample(a, b int) whereabouts {
	w := mat.NewDense(2, d.Epochs[0].Populations(), nil)
	w.Set(0, a, 1)
	w.Set(1, b, 1)
	return whereabouts{w}
}

// overlap is one less the total variation distance between the two lineages.
func (w whereabouts) overlap() (shared float64) {
	first, second := w.RawRowView(0), w.RawRowView(1)
	for p := range first {
		shared += min(first[p], second[p])
	}
	return min(max(shared, 0), 1)
}

func (w whereabouts) times(moves mat.Matrix) whereabouts {
	var moved mat.Dense
	moved.Mul(w, moves)
	for lineage := range 2 { // a long exponential drifts
		row, total := moved.RawRowView(lineage), 0.0
		for _, chance := range row {
			total += chance
		}
		floats.Scale(1/total, row)
	}
	return whereabouts{&moved}
}

// entering moves the lineages across the recent end of an epoch.
func (w whereabouts) entering(e *Epoch) whereabouts {
	_, recent := w.Dims()
	origins := mat.NewDense(recent, e.Populations(), nil)
	origins.Apply(func(from, to int, _ float64) float64 { return e.Origin(from, to) }, origins)
	return w.times(origins)
}

// after lets the lineages migrate for some time in an epoch.
func (w whereabouts) after(e *Epoch, elapsed float64) whereabouts {
	// So many moves mix the lineages fully, and more would only add rounding errors.
	const mostMoves = 1e9
	if e.Migration == nil {
		return w
	}
	n := e.Populations()
	rates := mat.NewDense(n, n, nil)
	for from := range n {
		leaving := 0.0
		for to := range n {
			rates.Set(from, to, e.MigrationRate(from, to))
			leaving += e.MigrationRate(from, to)
		}
		rates.Set(from, from, -leaving)
	}
	rates.Scale(min(elapsed, mostMoves/-mat.Trace(rates)), rates)
	var moves mat.Dense
	moves.Exp(rates)
	return w.times(&moves)
}

// SharedAncestry follows one lineage from each of two populations back to a time, and
// gives the overlap of their distributions over populations. It never falls with time. Under
// a clean split it jumps from 0 to 1, and under symmetric migration it is MSMC-IM's M(t).
func (d Demography) SharedAncestry(a, b int, time float64) float64 {
	return d.SharedAncestries(a, b, []float64{time})[0]
}

// SharedAncestries is [Demography.SharedAncestry] at times that are in order.
func (d Demography) SharedAncestries(a, b int, times []float64) []float64 {
	shares := make([]float64, len(times))
	w, epoch := d.sample(a, b), 0
	for i, time := range times {
		for ; d.End(epoch) <= time; epoch++ {
			e := &d.Epochs[epoch]
			w = w.after(e, d.End(epoch)-e.Start).entering(&d.Epochs[epoch+1])
		}
		shares[i] = w.after(&d.Epochs[epoch], time-d.Epochs[epoch].Start).overlap()
	}
	return shares
}

// SeparationTime is the time at which the shared ancestry of two populations
// reaches a share, or [MaxTime] if it never does.
func (d Demography) SeparationTime(a, b int, share float64) float64 {
	w := d.sample(a, b)
	for i := range d.Epochs {
		e := &d.Epochs[i]
		if i > 0 {
			w = w.entering(e)
		}
		if w.overlap() >= share {
			return e.Start
		}
		length := min(d.End(i), MaxTime) - e.Start
		end := w.after(e, length)
		if end.overlap() >= share {
			return e.Start + firstAt(length, func(elapsed float64) bool { return w.after(e, elapsed).overlap() >= share })
		}
		w = end
	}
	return MaxTime
}

// firstAt finds by bisection the least time at which something holds, as it does at limit.
func firstAt(limit float64, holds func(time float64) bool) float64 {
	const precision = 1e-14
	low, high := 0.0, limit
	for high-low > precision*high {
		if middle := (low + high) / 2; holds(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

// SeenSplits is [Demography.Splits] without the merges of populations that are
// [Mixed] by then. Such a merge leaves no trace in genomes.
func (d Demography) SeenSplits() (times []float64) {
	for epoch, shared := range d.sharedAtMerges() {
		if epoch > 0 && d.merges(epoch) && shared < Mixed {
			times = append(times, d.Epochs[epoch].Start)
		}
	}
	return times
}

// sharedAtMerges gives, for each epoch, the least shared ancestry of two populations of the first that merge as it starts, or else 0.
func (d Demography) sharedAtMerges() []float64 {
	// lines holds the population that continues each of the first epoch's.
	lines := make([]int, d.Epochs[0].Populations())
	for i := range lines {
		lines[i] = i
	}
	least := make([]float64, len(d.Epochs))
	for epoch := 1; epoch < len(d.Epochs); epoch++ {
		parents, younger := d.Parents(epoch), Demography{Epochs: d.Epochs[:epoch]}
		var shares []float64
		for a := range lines {
			for b := range a {
				if lines[a] != lines[b] && parents[lines[a]] == parents[lines[b]] {
					shares = append(shares, younger.SharedAncestry(a, b, d.Epochs[epoch].Start))
				}
			}
		}
		if shares != nil {
			least[epoch] = slices.Min(shares)
		}
		for i, line := range lines {
			lines[i] = parents[line]
		}
	}
	return least
}

// MigrationAt is the rate at which a lineage moves, at a time, from the population that
// continues one of the first epoch's to that which continues another. It is 0 once they have merged.
func (d Demography) MigrationAt(from, to int, time float64) float64 {
	epoch := 0
	for ; d.End(epoch) <= time; epoch++ {
		parents := d.Parents(epoch + 1)
		from, to = parents[from], parents[to]
	}
	return d.Epochs[epoch].MigrationRate(from, to)
}
