package sim

import "math"

// cellsPerSlice is a power of two no smaller than the number of populations.
const cellsPerSlice = (maxPopulations + 3) &^ 3

// slice is a stretch of one epoch. Slices change no distribution: they keep
// short the lists in which a lineage looks for a partner.
type slice struct {
	end float64
	*epoch
	// number is the epoch's, and opens says whether the slice is its first.
	number int
	opens  bool
}

// sliceAt returns slice i, which is made when it is first needed.
func (w *walker) sliceAt(i int) *slice {
	if i == len(w.slices) {
		w.addSlice()
	}
	return &w.slices[i]
}

func (w *walker) addSlice() {
	next, start := slice{epoch: &w.epochs[0]}, 0.0
	if n := len(w.slices); n > 0 {
		last := w.slices[n-1]
		start, next.opens = last.end, last.end == last.epoch.end
		next.number = last.number + oneIf(next.opens)
		next.epoch = &w.epochs[next.number]
	}
	width := max(w.sliceWidth, float64((start-float64(3*w.meanTime))/2))
	next.end = start + width
	if start+float64(1.5*width) >= next.epoch.end {
		next.end = next.epoch.end
	}
	w.slices = append(w.slices, next)
	for len(w.cells) < len(w.slices)*cellsPerSlice {
		w.cells = append(w.cells, nil)
	}
}

// climb continues into the past the lineage whose last piece is top, until it
// meets the current genealogy or reaches time limit. It returns the new last
// piece, linked to whatever lies ahead.
//
// On the way the lineage may coalesce with one that was ancestral further
// left. It follows that one until a recombination between there and here
// parts them again.
func (w *walker) climb(top int32, limit float64) int32 {
	ahead := w.unlink(top)
	t, cell := w.pieces[top].to, w.pieces[top].cell
	for ; w.visits < maxVisits; w.visits += visitsPerStep {
		p := &w.pieces[ahead]
		if p.lastUsed == local || t >= limit {
			break
		}
		next := p.cell
		if ahead == none {
			t, ahead, next = w.drift(cell, t, limit)
		} else if next == cell {
			parting := t + w.rng.exponential()/(w.recombRate*(w.position-p.lastUsed))
			end := p.to
			if limit < end {
				end = limit
			}
			if parting < end {
				w.takeOver(top, ahead, t, parting)
				t, ahead = parting, none
			} else {
				t, ahead = end, w.takeOver(top, ahead, t, end)
			}
		}
		if next != cell {
			below := top
			w.pieces[below].to = t
			top, cell = w.add(t, t, local, next, w.pieces[below].branch), next
			w.link(below, top)
		}
	}
	w.pieces[top].to = t
	if ahead != none {
		w.link(top, ahead)
	}
	return top
}

// drift draws what next befalls a lineage on its own: it coalesces with a
// partner, moves to another cell, or reaches time limit.
func (w *walker) drift(cell int32, t, limit float64) (when float64, partner, nextCell int32) {
	index, population := int(uint32(cell)/cellsPerSlice), int(uint32(cell)%cellsPerSlice)
	s := &w.slices[index]
	end, migrates := s.end, false
	if limit < end {
		end = limit
	}
	if rate := s.emigration[population]; rate > 0 {
		if leaves := t + w.rng.exponential()/rate; leaves < end {
			end, migrates = leaves, true
		}
	}
	t, partner = w.findPartner(w.cells[cell], s.epoch, population, t, end)
	if partner != none {
		return t, partner, cell
	}
	switch {
	case migrates:
		population = s.migrate(population, w.rng)
	case end < limit:
		index++
		s = w.sliceAt(index)
		if s.opens {
			population = s.enter(population, w.rng)
		}
	}
	return end, none, int32(index*cellsPerSlice + population)
}

// findPartner draws the first coalescence with a piece of a cell, between t
// and end. It proposes every piece at the full rate, and rejects those that do
// not exist at the time.
func (w *walker) findPartner(cell []int32, e *epoch, population int, t, end float64) (when float64, partner int32) {
	pieces := w.pieces
	rng := w.rng
	count := float64(len(cell)) * w.coalFactor
	grows, meanWait := e.growth[population] != 0, 1/(count*e.coalRate[population])
	for t < end {
		for range 16 + 2*len(cell) {
			hazard, layer := layerPoint(rng.bits())
			if hazard >= layerWidth[layer+1] {
				hazard = rng.exponentialEdge(hazard, layer)
			}
			if grows {
				t += e.waitUnderGrowth(population, t, hazard/count)
			} else {
				t += float64(hazard * meanWait)
			}
			if t >= end {
				return end, none
			}
			id := cell[rng.below(len(cell))]
			w.visits++
			if p := &pieces[id]; oneIf(p.from <= t)&oneIf(t < p.to) != 0 {
				return t, id
			}
		}
		// In a bottleneck the rejections could go on for ever: skip to the next piece.
		first := math.Inf(1)
		for _, id := range cell {
			if p := &pieces[id]; p.to > max(t, p.from) {
				first = min(first, p.from)
			}
		}
		t = max(t, first)
	}
	return end, none
}
