package audit

import (
	"cmp"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/align"
)

// Run is adjacent identical sites. Start counts from 0, and both are in bases.
type Run struct {
	Contig string `json:"contig,omitempty"`
	Start  int64  `json:"start"`
	Length int64  `json:"length"`
}

// Window is a stretch of a contig, from Start (counted from 0) up to End.
type Window struct {
	Contig     string  `json:"contig"`
	Start      int64   `json:"start"`
	End        int64   `json:"end"`
	Called     int64   `json:"called"`
	Different  int64   `json:"different"`
	Divergence float64 `json:"divergence"`
	// Score is the distance from the median window, in robust standard deviations.
	Score float64 `json:"score"`
}

// walker finds a track's identical runs and tallies its windows. Its positions count sites.
type walker struct {
	binSize, windowSize int64
	windows             []Window

	contig       string
	position     int64
	windowEnd    int64
	run, longest Run
	// stretch has no difference; barren is the track's with the most called sites.
	// Unlike runs they pass over missing sites, which a mask puts every few kb.
	stretch, barren Window
}

// newWalker takes the smallest power of ten, from 10 kb, whose windows should hold 50 differences.
func newWalker(divergence float64, binSize int64) *walker {
	bases := int64(1e4)
	for bases < 1e9 && divergence*float64(bases/binSize) < 50 {
		bases *= 10
	}
	return &walker{binSize: binSize, windowSize: bases / binSize}
}

// walk takes one contig, and gives its longest identical run.
func (w *walker) walk(contig string, blocks []align.Block) Run {
	w.contig = contig
	w.position = 0
	w.windowEnd = 0
	w.run = Run{}
	w.longest = Run{}
	w.stretch = Window{Contig: contig}
	for i := range blocks {
		block := &blocks[i]
		if start, _ := block.SiteRange(); start != w.position {
			w.position, w.run.Length = start, 0
		}
		for gap := range block.Gaps() { // faster here than Runs
			w.addSame(gap.Same)
			w.run.Length = 0
			if gap.Missing == 0 {
				w.addCalled(1).Different++
				w.stretch.Called = 0
			}
			w.position += gap.Missing
		}
		w.addSame(block.Tail())
	}
	return Run{contig, w.longest.Start * w.binSize, w.longest.Length * w.binSize}
}

func (w *walker) addSame(n int64) {
	if w.run.Length == 0 {
		w.run.Start = w.position
	}
	w.run.Length += n
	if w.run.Length > w.longest.Length {
		w.longest = w.run
	}
	if w.stretch.Called == 0 {
		w.stretch.Start = w.position * w.binSize
	}
	w.stretch.Called += n
	if w.stretch.Called > w.barren.Called {
		w.stretch.End = (w.position + n) * w.binSize
		w.barren = w.stretch
	}
	w.addCalled(n)
}

// addCalled gives the window of the last of n called sites.
func (w *walker) addCalled(n int64) (last *Window) {
	for n > 0 {
		if w.position >= w.windowEnd {
			start := w.position - w.position%w.windowSize
			w.windowEnd = start + w.windowSize
			w.windows = append(w.windows, Window{Contig: w.contig, Start: start * w.binSize, End: w.windowEnd * w.binSize})
		}
		fits := min(n, w.windowEnd-w.position)
		last = &w.windows[len(w.windows)-1]
		last.Called += fits
		w.position += fits
		n -= fits
	}
	return last
}

// outliers gives the windows over five deviations from the median, the furthest
// first. Genealogies vary, so the spread is measured; it is taken on the square
// root of the counts, where it cannot be below Poisson's one half.
func outliers(windows []Window) []Window {
	const fewest, limit = 10, 5
	const deviationPerMAD = 1.4826
	found := []Window{}
	if len(windows) < fewest {
		return found
	}
	for i := range windows {
		windows[i].Divergence = float64(windows[i].Different) / float64(windows[i].Called)
	}
	typical := weightedMedian(windows, func(w *Window) float64 { return w.Divergence })
	residual := func(w *Window) float64 {
		return math.Sqrt(float64(w.Different)+0.375) - math.Sqrt(typical*float64(w.Called)+0.375)
	}
	spread := max(0.5, deviationPerMAD*weightedMedian(windows, func(w *Window) float64 { return math.Abs(residual(w)) }))
	for _, w := range windows {
		w.Score = residual(&w) / spread
		if math.Abs(w.Score) > limit {
			found = append(found, w)
		}
	}
	slices.SortStableFunc(found, func(a, b Window) int { return cmp.Compare(math.Abs(b.Score), math.Abs(a.Score)) })
	return found
}

// weightedMedian weighs each window by its called sites.
func weightedMedian(windows []Window, value func(*Window) float64) float64 {
	type entry struct {
		value  float64
		weight int64
	}
	entries, total := make([]entry, len(windows)), int64(0)
	for i := range windows {
		entries[i] = entry{value(&windows[i]), windows[i].Called}
		total += windows[i].Called
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
	i := 0
	for below := entries[0].weight; 2*below < total; below += entries[i].weight {
		i++
	}
	return entries[i].value
}
