package compare

import (
	"math"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/replica"
)

const (
	// cellBases is the length in which differences are counted.
	cellBases = 1000
	// Windows are 2, 4, ... 512 cells wide. Two wider ones do not fit in one place of a replica.
	windowWidths = 9
	// A cell counts for at most so many times what is expected of it, and so many
	// more. That tames paralogues, and leaves cells with few differences alone.
	mostPerCell = 3
)

// variogram says how much the divergence, relative to its mean, varies on each scale. For each width of
// window it has half the mean squared difference of neighbours, and last the variance among whole places.
type variogram [windowWidths + 1]scatter

// scatter is a weighted mean of squares.
type scatter struct {
	squares, weights, squaredWeights float64
	// bases is the length of what was compared.
	bases float64
}

func (s *scatter) add(square, weight float64) {
	s.squares += weight * square
	s.weights += weight
	s.squaredWeights += weight * weight
}

func (s scatter) mean() float64 {
	if s.weights == 0 {
		return 0
	}
	return s.squares / s.weights
}

// count is the number of equally weighted squares that would say as much.
func (s scatter) count() float64 {
	if s.weights == 0 {
		return 0
	}
	return s.weights * s.weights / s.squaredWeights
}

func square(x float64) float64 { return x * x }

// tally is the differences of all pairs in a stretch, and what an even rate would give its called sites.
type tally struct{ seen, expected float64 }

func (t tally) plus(u tally) tally { return tally{t.seen + u.seen, t.expected + u.expected} }

// variogramOf takes the observed data of a layout, or a replica.
func variogramOf(layout *replica.Layout, data *align.Dataset) (v variogram) {
	type member struct {
		*align.Block
		divergence float64
	}
	members, next := make([][]member, len(layout.Bases)), 0
	for i := range data.Tracks {
		track := &data.Tracks[i]
		divergence := track.Counts().Divergence()
		for j := range track.Blocks {
			place := layout.Place[next]
			members[place], next = append(members[place], member{&track.Blocks[j], divergence}), next+1
		}
	}
	like := &layout.Blocks[0]
	sitesPerBase := float64(max(like.Dilation, 1)) / float64(like.BasesPerSite())
	cellSites := max(int64(cellBases*sitesPerBase), 1)

	var all tally
	places := make([]tally, len(members))
	for place := range members {
		var cells []tally
		for _, m := range members[place] {
			cells = addToCells(cells, m.Block, cellSites, m.divergence)
		}
		for i := range cells {
			cells[i].seen = min(cells[i].seen, mostPerCell*(cells[i].expected+1))
			places[place] = places[place].plus(cells[i])
		}
		v.addNeighbours(cells)
		all = all.plus(places[place])
		v[windowWidths].bases += places[place].expected * float64(len(cells))
	}
	if all.seen == 0 {
		return variogram{}
	}
	mean, cell := all.seen/all.expected, float64(cellSites)/sitesPerBase
	for _, place := range places {
		if place.expected > 0 {
			v[windowWidths].add(square(place.seen/place.expected-mean), place.expected)
		}
	}
	v[windowWidths].bases *= cell / all.expected
	for i := range v {
		v[i].squares /= mean * mean
		if i < windowWidths {
			v[i].bases = cell * float64(int(2)<<i)
		}
	}
	return v
}

// addToCells counts a block's differences as the likelihood does, without those in a dead time.
func addToCells(cells []tally, block *align.Block, cellSites int64, divergence float64) []tally {
	for int64(len(cells))*cellSites < block.Counts().Sites() {
		cells = append(cells, tally{})
	}
	var position, live int64
	call := func(sites int64) {
		for end := position + sites; position < end; {
			cell := position / cellSites
			next := min(end, (cell+1)*cellSites)
			cells[cell].expected += divergence * float64(next-position)
			position = next
		}
	}
	for gap := range block.Gaps() {
		if gap.Missing > 0 {
			call(gap.Same)
			position += gap.Missing
			continue
		}
		if call(gap.Same + 1); position > live {
			cells[(position-1)/cellSites].seen++
			live = position + block.DeadTime
		}
	}
	call(block.Tail())
	return cells
}

// addNeighbours overwrites the cells of one place with ever wider windows.
func (v *variogram) addNeighbours(windows []tally) {
	for width := range windowWidths {
		for i := 0; i < len(windows); i += 2 {
			windows[i/2] = windows[i]
			if i+1 < len(windows) {
				windows[i/2] = windows[i].plus(windows[i+1])
			}
		}
		windows = windows[:(len(windows)+1)/2]
		for i := 1; i < len(windows); i++ {
			// A window that is mostly masked is noisy, and weighs little.
			if a, b := windows[i-1], windows[i]; a.expected > 0 && b.expected > 0 {
				v[width].add(square(a.seen/a.expected-b.seen/b.expected)/2, square(min(a.expected, b.expected)))
			}
		}
	}
}

// response is what an Ornstein-Uhlenbeck rate with the variance 1 and some correlation length adds to a row.
func (v *variogram) response(row int, length float64) float64 {
	x := v[row].bases / length
	lost := -math.Expm1(-x)
	variance, covariance := 2*(x-lost)/(x*x), lost*lost/(x*x)
	if row == windowWidths {
		return variance * (1 - 1/v[row].count())
	}
	return variance - covariance
}
