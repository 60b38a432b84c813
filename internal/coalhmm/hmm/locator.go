package hmm

import (
	"math"
	"slices"
)

// mostPoints is the most that are located, and evaluated, at once. It is a multiple of lanes.
const mostPoints = 128

// movesAhead is the number of moves that a site is compared with at once.
const movesAhead = 6

// point is a site within a move: the move's row in the tapes, and the powers that lead from its two ends to the site.
type point struct {
	row   uint32
	sites [2]uint16
}

func (p point) digits(from side) [digits]uint8 { return newMove(identity, int64(p.sites[from])).digit }

// locator finds the points of ascending sites in one lane. It counts called sites from the start of the lane's chain.
type locator struct {
	// starts has the first site of each move, and then movesAhead that no site reaches.
	starts []int64
	// end is the first site beyond the lane.
	end      int64
	firstRow uint32
	// move is that of the last site.
	move   int
	points [mostPoints]point
}

// enter stands at the first site of a lane.
func (l *locator) enter(lane *lane, site int64) {
	starts := slices.Grow(l.starts[:0], len(lane.moves)+movesAhead)[:len(lane.moves)]
	for i := range starts {
		starts[i] = site
		site += lane.moves[i].calledSites()
	}
	for range movesAhead {
		starts = append(starts, math.MaxInt64)
	}
	l.starts, l.end, l.firstRow, l.move = starts, site, uint32(lane.firstRow), 0
}

// returnTo goes back to a point of the lane.
func (l *locator) returnTo(p point) { l.move = int(p.row - l.firstRow) }

// locate finds the points of the first few sites, as far as those lie in the lane.
func (l *locator) locate(sites []int64) []point {
	sites = sites[:min(len(sites), mostPoints)]
	if sites[len(sites)-1] >= l.end {
		inLane, _ := slices.BinarySearch(sites, l.end)
		sites = sites[:inLane]
	}
	points, starts := l.points[:len(sites)], l.starts
	l.move = findMoves(starts, l.move, sites, points)
	for i, site := range sites {
		point := &points[i]
		move := int(point.row)
		point.sites[right] = uint16(starts[move+1] - 1 - site)
		point.sites[left] = uint16(site + 1 - starts[move])
		point.row += l.firstRow
	}
	return points
}

// findMoves sets each point's row to the move of its site, which is the given one or later. It returns the last.
func findMoves(starts []int64, move int, sites []int64, points []point) int {
	points = points[:len(sites)]
	earlier := move
	for i, site := range sites {
		// Each search sets out from the move of the last site but one, so that two can run at once.
		move, earlier = earlier, move
		// No processor can predict how many moves a site passes, so they are counted without a branch.
		for {
			next := starts[move+1 : move+1+movesAhead : move+1+movesAhead]
			unreached := below(site, next[0]) + below(site, next[1]) + below(site, next[2]) + below(site, next[3]) + below(site, next[4])
			move += movesAhead - 1 - unreached
			if site < next[movesAhead-1] {
				break
			}
		}
		points[i].row = uint32(move)
	}
	return move
}

// below is 1 if a site is below a limit, and otherwise 0.
func below(site, limit int64) int { return int(uint64(site-limit) >> 63) }

func (m *move) calledSites() int64 {
	if m.digit[0] >= rowsPerKind {
		return 0
	}
	return int64(m.digit[0]) | int64(m.digit[1]-lowValues)<<middleShift | int64(m.digit[2]-lowValues-highValues)<<highShift
}
