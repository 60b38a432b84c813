package decoding

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/likelihood"
)

// pointsAtOnce is the number of sites whose posteriors are asked for together.
const pointsAtOnce = 64

// Window is a stretch of a contig, from Start (counted from 0) up to End, in bases.
type Window struct {
	Contig     string
	Start, End int64
	// Called and Different count sites, which are bins in binned data.
	Called, Different int64
	Summary
}

// scanner finds the posteriors of the windows of some blocks, in order.
type scanner struct {
	*Decoder
	ctx       context.Context
	posterior likelihood.Posterior
	emit      func(*Window) error
	err       error

	// The points that wait for their posteriors, all of one block.
	block   int
	finder  *siteFinder // nil without a map
	sites   []int64
	weights []float64
	rows    []float64
	// windows are those that are not yet emitted. Only the last can gain points.
	windows []waitingWindow
	// sums is the posterior of the first so far, or only its mean, times its called sites.
	sums []float64
}

type waitingWindow struct {
	Window
	contig *Contig
	points int // those that wait
}

// Scan emits each window that has called sites. Blocks that share a window must be scanned together.
func (d *Decoder) Scan(ctx context.Context, blocks []Block, emit func(*Window) error) error {
	chains := make([]align.Block, len(blocks))
	for i, block := range blocks {
		chains[i] = *block.Chain
	}
	states := len(d.hmm.Starts)
	if d.Layout.MeansOnly {
		states = 1
	}
	s := scanner{
		Decoder: d, ctx: ctx, posterior: d.hmm.Open(chains), emit: emit,
		rows: make([]float64, pointsAtOnce*states), sums: make([]float64, states),
	}
	defer s.posterior.Close()
	for s.block = 0; s.block < len(blocks) && s.err == nil; s.block++ {
		contig := blocks[s.block].Contig
		wanted := contig.Wanted
		if s.finder = nil; blocks[s.block].Coordinates != nil {
			s.finder = newSiteFinder(blocks[s.block])
		}
		blocks[s.block].eachPart(d.Window/d.binSize, func(part part) {
			start := part.window * d.Window
			wanted = region.After(wanted, start)
			if s.err == nil && len(wanted) > 0 && wanted[0].Start < start+d.Window {
				s.add(contig, max(start, contig.Start), min(start+d.Window, contig.End), part)
			}
		})
		s.flush()
	}
	if len(s.windows) > 0 && s.err == nil {
		s.finish(&s.windows[0].Window)
	}
	return s.err
}

// add cuts a part's called sites into equal shares of at most a step, and takes the middle site of each.
func (s *scanner) add(contig *Contig, start, end int64, part part) {
	if last := len(s.windows) - 1; last < 0 || s.windows[last].contig != contig || s.windows[last].Start != start {
		s.windows = append(s.windows, waitingWindow{Window: Window{Contig: contig.Name, Start: start, End: end}, contig: contig})
	}
	window := &s.windows[len(s.windows)-1]
	window.Called, window.Different = window.Called+part.called, window.Different+part.different
	points := (part.called + s.Step - 1) / s.Step
	share := float64(part.called) / float64(points)
	for i := range points {
		s.sites, s.weights = append(s.sites, part.first+int64((float64(i)+0.5)*share)), append(s.weights, share)
		s.windows[len(s.windows)-1].points++
		if len(s.sites) == pointsAtOnce {
			s.flush()
		}
	}
}

// flush gives the waiting points to their windows, and emits all of those but the last.
func (s *scanner) flush() {
	sites := s.sites
	weights := s.weights
	rows := s.rows
	sums := s.sums
	s.sites, s.weights = sites[:0], weights[:0]
	if len(sites) == 0 || s.err != nil {
		return
	}
	if s.finder != nil {
		s.finder.renumber(sites)
	}
	if s.Layout.MeansOnly {
		s.err = cmp.Or(s.ctx.Err(), s.posterior.Means(s.block, sites, s.means, rows))
	} else {
		s.err = cmp.Or(s.ctx.Err(), s.posterior.At(s.block, sites, rows))
	}
	for i := 0; i < len(s.windows) && s.err == nil; i++ {
		window := &s.windows[i]
		for _, weight := range weights[:window.points] {
			if len(sums) == 1 {
				sums[0] += float64(weight * rows[0])
			} else {
				floats.AddScaled(sums, weight, rows[:len(sums)])
			}
			rows = rows[len(sums):]
		}
		weights, window.points = weights[window.points:], 0
		if i+1 < len(s.windows) {
			s.finish(&window.Window)
		}
	}
	s.windows = append(s.windows[:0], s.windows[len(s.windows)-1])
}

func (s *scanner) finish(window *Window) {
	if s.Layout.MeansOnly {
		window.Mean, s.sums[0] = s.sums[0]/float64(window.Called), 0
	} else {
		window.Summary = s.Summarise(s.sums, float64(window.Called))
		clear(s.sums)
	}
	s.err = s.emit(window)
}
