package sim

import (
	"errors"
	"math"
)

const (
	// maxPieces bounds the memory of a graph, at a few hundred MB.
	maxPieces = 1 << 21
	// A step of a lineage costs as much as looking at visitsPerStep pieces.
	visitsPerStep = 8
	// maxVisits bounds the work of one recombination.
	maxVisits = visitsPerStep * maxSteps
)

var errGraphTooLarge = errors.New("the lineages within the linkage window do not fit in memory: " +
	"lower the migration or recombination rates, or the window")

// walker moves a genealogy along a sequence, one recombination at a time.
type walker struct {
	graph
	tree *tree
	rng  *random
	plan
	epochs     []epoch
	recombRate float64
	slices     []slice

	// position is genetic: it is in bases of the average recombination rate.
	position float64
	// coalFactor multiplies the coalescence rates there. Lineages drawn further left stay as they are.
	coalFactor float64
	// forgetAt is the position at which the graph is next cleared of old pieces.
	forgetAt float64
}

// begin draws the genealogy at position 0, a haplotype at a time.
func (w *walker) begin(populations []int) error {
	w.reset(len(w.tree.nodes))
	w.slices = w.slices[:0]
	w.position = 0
	w.forgetAt = w.window
	w.addSlice()
	w.tree.root, w.tree.nodes[0].parent = 0, noNode
	for i, population := range populations {
		branch := int32(i)
		w.visits = 0
		w.lowest[branch] = w.add(0, 0, local, int32(population), branch)
		if i == 0 {
			continue
		}
		top, err := w.rejoin(w.lowest[branch])
		if err != nil {
			return err
		}
		w.attach(top, int32(len(populations)+i-1))
	}
	w.tree.measure()
	return nil
}

// recombine changes the genealogy by a recombination at the given position.
func (w *walker) recombine(position float64) error {
	w.position, w.visits = position, 0
	if position > w.forgetAt {
		w.forget(position - w.window)
		w.forgetAt = position + float64(w.window/4)
	}
	branch, t := w.tree.pick(w.rng)
	abandoned := w.pieceAt(branch, t)
	if end := w.pieces[abandoned].to; t > end { // by rounding
		t = end
	}
	top, err := w.rejoin(w.cut(abandoned, t))
	if err != nil {
		return err
	}
	if w.pieces[w.pieces[top].parent].branch == branch {
		// The lineage came back to its own branch, so the genealogy is as it was.
		upper, lower := w.split(top)
		if abandoned == upper {
			abandoned = lower
		}
		w.relabel(abandoned, upper, noNode, position)
		w.fuse(top)
		return nil
	}
	w.relabel(abandoned, none, noNode, position)
	spare, sibling := w.tree.nodes[branch].parent, w.tree.sibling(branch)
	seam := w.pieceAt(sibling, math.Inf(1))
	w.relabel(w.lowest[spare], none, sibling, local)
	w.fuse(seam)
	w.tree.prune(branch)
	w.attach(top, spare)
	w.tree.measure()
	return nil
}

// rejoin climbs from a piece until it meets the genealogy. Above the root, the
// root's own lineage is drawn first, a slice at a time.
func (w *walker) rejoin(top int32) (int32, error) {
	for stem := w.lowest[w.tree.root]; w.visits < maxVisits; w.visits++ {
		if len(w.pieces) > maxPieces {
			return none, errGraphTooLarge
		}
		reached := w.pieces[stem].to
		top = w.climb(top, reached)
		if w.pieces[w.pieces[top].parent].lastUsed == local {
			return top, nil
		}
		index := int(w.pieces[stem].cell / cellsPerSlice)
		for w.sliceAt(index).end <= reached {
			index++
		}
		if math.IsInf(w.slices[index].end, 1) {
			return none, errNoAncestor
		}
		stem = w.climb(stem, w.slices[index].end)
	}
	return none, errTooManySteps
}

// split cuts the piece that top has met at the time of their meeting, and
// leaves top and the lower part as children of the upper.
func (w *walker) split(top int32) (upper, lower int32) {
	upper = w.unlink(top)
	lower = w.cut(upper, w.pieces[top].to)
	w.link(lower, upper)
	w.link(top, upper)
	return upper, lower
}

// attach makes the spare node the place where top has met the genealogy.
func (w *walker) attach(top, spare int32) {
	upper, _ := w.split(top)
	w.tree.graft(w.pieces[top].branch, w.pieces[upper].branch, spare, w.pieces[top].to)
	w.relabel(upper, none, spare, local)
	w.lowest[spare] = upper

	// Of the root's lineage, only a piece without length stays in the genealogy.
	stem := w.lowest[w.tree.root]
	if p := &w.pieces[stem]; p.from < p.to || w.pieces[p.parent].lastUsed == local {
		w.link(w.cut(stem, p.from), stem)
		w.relabel(stem, none, noNode, w.position)
	}
}
