package modelcheck

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/align"
)

// A window is long enough to hold about this many differences.
const windowDifferences = 10

// kind is what pairs must share to be pooled.
type kind struct {
	populations [2]int
	binSize     int64
	// deadTime is in sites.
	deadTime int64
	triple   bool
}

func kindOf(track *align.Track) kind {
	k := kind{populations: [2]int{slices.Min(track.Populations[:]), slices.Max(track.Populations[:])}, binSize: track.BinSize()}
	if len(track.Blocks) > 0 {
		k.deadTime, k.triple = track.Blocks[0].DeadTime, track.Blocks[0].IsTriple()
	}
	return k
}

// scale sorts the values of one statistic, for one kind of pair, into classes.
type scale struct {
	kind
	statistic Statistic
	// from holds the least value of each class, in sites or in differences.
	from []int64
	// window is in sites, and first is the place of the first class in a tally's rows.
	window int64
	first  int
}

// scales holds, for each kind of pair, a scale of spacings and then one of windows. Triples also have one of patterns.
type scales struct {
	all     []scale
	classes int
}

// tally holds, for each group of regions, the count in every class of every scale.
type tally [][]float64

func newScales(data *align.Dataset) (s scales) {
	var kinds []kind
	counts := map[kind]align.Counts{}
	for i := range data.Tracks {
		k := kindOf(&data.Tracks[i])
		counts[k] = counts[k].Plus(data.Tracks[i].Counts())
		if counts[k].Called() > 0 && !slices.Contains(kinds, k) {
			kinds = append(kinds, k)
		}
	}
	add := func(next scale) {
		next.first = s.classes
		s.all, s.classes = append(s.all, next), s.classes+len(next.from)
	}
	for _, k := range kinds {
		mean := float64(counts[k].Called()) / float64(max(counts[k].Different, 1))
		spacings := []int64{k.deadTime + 1}
		for power := -5; power <= 6; power++ {
			// The first class is no narrower than the others, which double.
			if from := roundly(math.Ldexp(mean, power)); from >= 2*spacings[0] {
				spacings = append(spacings, from)
			}
		}
		add(scale{kind: k, statistic: Spacing, from: slices.Compact(spacings)})
		classes := []int64{0, 1, 3, 5, 7, 9, 12, 15, 19, 24, 30, 40}
		add(scale{kind: k, statistic: Windows, from: classes, window: roundly(windowDifferences * mean)})
		if k.triple {
			var patterns []int64
			for pattern := align.Private; int(pattern) < align.Patterns; pattern++ {
				patterns = append(patterns, int64(pattern))
			}
			add(scale{kind: k, statistic: Patterns, from: patterns})
		}
	}
	return s
}

// roundly keeps two digits, and is at least 1.
func roundly(value float64) int64 {
	unit := max(math.Pow(10, math.Floor(math.Log10(value))-1), 1)
	return max(int64(math.Round(math.Round(value/unit)*unit)), 1)
}

func (s *scale) record(row []float64, value int64) {
	// Counting takes no branch on the value, and so is faster than a search.
	class := -1
	for _, from := range s.from {
		class += int(uint64(from-value-1) >> 63)
	}
	row[s.first+class]++
}

// count tallies a sample or a replica of it. Masked sites are stepped over, and so are those in a dead time.
// A window may go on into the next region, so that short loci fill some.
func (s scales) count(data *align.Dataset, in sample) tally {
	t := make(tally, in.groups())
	for group := range t {
		t[group] = make([]float64, s.classes)
	}
	for i := range data.Tracks {
		track := &data.Tracks[i]
		if at := slices.IndexFunc(s.all, func(c scale) bool { return c.kind == kindOf(track) }); at >= 0 {
			w := walker{spacings: &s.all[at], windows: &s.all[at+1], group: -1}
			if w.spacings.triple {
				w.patterns = &s.all[at+2]
			}
			for j := range track.Blocks {
				w.walk(&track.Blocks[j], t, in.groupOf(&track.Blocks[j]))
			}
		}
	}
	return t
}

// walker follows one track.
type walker struct {
	spacings, windows, patterns *scale
	group                       int
	// called and different describe the open window.
	called, different int64
}

func (w *walker) walk(block *align.Block, t tally, group int) {
	if group != w.group {
		w.group = group
		w.called = 0
		w.different = 0
	}
	row := t[group]
	spacing := int64(0)
	started := false
	for gap, last := range block.LiveGaps() {
		w.advance(row, gap.Same)
		spacing += gap.Same
		if gap.Missing > 0 || last {
			continue
		}
		if started {
			w.spacings.record(row, w.spacings.deadTime+spacing+1)
		}
		if w.patterns != nil {
			w.patterns.record(row, int64(gap.Pattern))
		}
		spacing, started = 0, true
		w.different++
		w.advance(row, 1)
	}
}

func (w *walker) advance(row []float64, sites int64) {
	for w.called += sites; w.called >= w.windows.window; w.called -= w.windows.window {
		w.windows.record(row, w.different)
		w.different = 0
	}
}
