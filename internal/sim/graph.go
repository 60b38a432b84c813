package sim

import "math"

// none is the number of no piece. Piece 0 exists, and takes the writes that
// would otherwise need a test.
const none = 0

// local is the lastUsed of a piece of the current genealogy.
const local = math.MaxFloat64

// piece is a stretch of one lineage within one cell: one population during
// one slice of time.
type piece struct {
	from, to float64
	// lastUsed is the last position whose genealogy passed through the piece.
	lastUsed float64
	// parent is the piece that this one runs into at time to. It may do so in
	// the parent's middle: only the current genealogy is cut at its nodes.
	parent int32
	// child starts the list, linked by next and previous, of the pieces whose
	// parent this is.
	child, next, previous int32
	// slot is the piece's index in its cell's list.
	cell, slot int32
	// branch is the branch of the current genealogy that holds the piece, or noNode.
	branch int32
}

// graph holds the lineages ancestral to the positions in the window. At a
// recombination it links only the lineage that carries the right-hand side,
// which is the one that later positions follow, so it is a forest.
type graph struct {
	pieces []piece
	// free lists the unused pieces; expired is room for forget.
	free, expired []int32
	// cells lists the pieces in each cell, slice by slice.
	cells [][]int32
	// lowest is the first piece of each branch of the current genealogy.
	lowest []int32
	// visits counts the pieces looked at, as a measure of work.
	visits int
}

func (g *graph) reset(branches int) {
	g.pieces, g.free = append(g.pieces[:0], piece{branch: noNode}), g.free[:0]
	for i := range g.cells {
		g.cells[i] = g.cells[i][:0]
	}
	g.lowest = resize(g.lowest, branches)
}

// add makes a piece with no parent. It may move the others in memory.
func (g *graph) add(from, to, lastUsed float64, cell, branch int32) int32 {
	id := int32(len(g.pieces))
	if last := len(g.free) - 1; last >= 0 {
		id, g.free = g.free[last], g.free[:last]
	} else {
		g.pieces = append(g.pieces, piece{})
	}
	p, list := &g.pieces[id], &g.cells[cell]
	p.from = from
	p.to = to
	p.lastUsed = lastUsed
	p.parent = none
	p.child = none
	p.cell = cell
	p.slot = int32(len(*list))
	p.branch = branch
	*list = append(*list, id)
	return id
}

// remove frees a piece that has no parent and no children.
func (g *graph) remove(id int32) {
	p := &g.pieces[id]
	list := &g.cells[p.cell]
	last := (*list)[len(*list)-1]
	(*list)[p.slot], g.pieces[last].slot = last, p.slot
	*list = (*list)[:len(*list)-1]
	p.lastUsed = local // keeps it from being forgotten again
	g.free = append(g.free, id)
}

// link gives a parent to a piece that is in no list of children.
func (g *graph) link(id, parent int32) {
	pieces := g.pieces
	p, first := &pieces[id], pieces[parent].child
	p.parent = parent
	p.next = first
	p.previous = none
	pieces[first].previous, pieces[parent].child = id, id
}

// unlink parts a piece from its parent, and returns that.
func (g *graph) unlink(id int32) (parent int32) {
	pieces := g.pieces
	p := &pieces[id]
	parent = p.parent
	if parent == none {
		return none
	}
	pieces[parent*int32(oneIf(p.previous == none))].child = p.next
	pieces[p.previous].next, pieces[p.next].previous, p.parent = p.next, p.previous, none
	return parent
}

// shareChildren hands the children of a piece to three parents: those that
// arrive up to time early, then up to time late, and the rest.
func (g *graph) shareChildren(id int32, early, late float64, parents [3]int32) {
	pieces := g.pieces
	child := pieces[id].child
	for pieces[id].child = none; child != none; g.visits++ {
		next, arrives := pieces[child].next, pieces[child].to
		g.link(child, parents[oneIf(arrives > early)+oneIf(arrives > late)])
		child = next
	}
}

// cut takes the part below time t from a local piece, and returns it without a parent.
func (g *graph) cut(id int32, t float64) (lower int32) {
	p := &g.pieces[id]
	lower = g.add(p.from, t, local, p.cell, p.branch)
	p = &g.pieces[id]
	p.from = t
	if g.lowest[p.branch] == id {
		g.lowest[p.branch] = lower
	}
	g.shareChildren(id, t, t, [3]int32{lower, id, id})
	return lower
}

// fuse undoes a cut: a local piece becomes part of its parent, if they share a
// cell. Without it, branches would fall into ever more pieces.
func (g *graph) fuse(id int32) {
	p := &g.pieces[id]
	if g.pieces[p.parent].cell != p.cell {
		return
	}
	upper := g.unlink(id)
	g.pieces[upper].from = p.from
	if g.lowest[p.branch] == id {
		g.lowest[p.branch] = upper
	}
	g.shareChildren(id, 0, 0, [3]int32{upper, upper, upper})
	g.remove(id)
}

// takeOver lengthens the local piece top over the stretch of an older piece
// that it shares from one time to another. It returns the piece that lies
// ahead: the rest of the old one, or its parent.
func (g *graph) takeOver(top, old int32, from, to float64) (ahead int32) {
	p := &g.pieces[old]
	lower, hasLower := top, p.from < from
	if to < p.to {
		if hasLower {
			lower = g.add(p.from, from, p.lastUsed, p.cell, noNode)
			g.link(lower, top)
		}
		g.pieces[old].from = to
		g.shareChildren(old, from, to, [3]int32{lower, top, old})
		return old
	}
	ahead = g.unlink(old)
	if !hasLower {
		g.shareChildren(old, from, to, [3]int32{top, top, top})
		g.remove(old)
		return ahead
	}
	p.to = from
	g.shareChildren(old, from, to, [3]int32{old, top, top})
	g.link(old, top)
	return ahead
}

// relabel moves the pieces of a branch, from the given one up to but not
// including stop, to another branch or out of the genealogy.
func (g *graph) relabel(id, stop, branch int32, lastUsed float64) {
	for old := g.pieces[id].branch; id != stop && g.pieces[id].branch == old; id = g.pieces[id].parent {
		g.pieces[id].branch, g.pieces[id].lastUsed = branch, lastUsed
	}
}

// pieceAt finds the piece of a branch that holds time t, or else its last.
func (g *graph) pieceAt(branch int32, t float64) int32 {
	id := g.lowest[branch]
	for p := &g.pieces[id]; p.to <= t && g.pieces[p.parent].branch == branch; p = &g.pieces[id] {
		id = p.parent
	}
	return id
}

// forget removes the pieces last used before a position.
func (g *graph) forget(position float64) {
	pieces, count := g.pieces, 0
	g.expired = resize(g.expired, cap(pieces))
	for id := 1; id < len(pieces); id++ {
		g.expired[count] = int32(id)
		count += oneIf(pieces[id].lastUsed < position)
	}
	for _, id := range g.expired[:count] {
		g.unlink(id)
	}
	for _, id := range g.expired[:count] {
		// Only above a root can a piece outlive its parent.
		for child := pieces[id].child; child != none; child = pieces[child].next {
			pieces[child].parent = none
		}
		g.remove(id)
	}
}
