package decoding

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/likelihood"
)

// pointsAtOnce is about the number of sites whose posteriors are asked for together.
const pointsAtOnce = 128

// scanner finds the posteriors of the windows of some blocks, in order.
type scanner struct {
	*Decoder
	ctx       context.Context
	posterior likelihood.Posterior
	emit      func(*Run) error
	err       error

	// The sites that wait for their posteriors, all of one block, and the samples that they make up.
	block   int
	contig  *Contig
	finder  *siteFinder // nil without a map
	sites   []int64
	samples []sample
	rows    []float64
	// averaging means that each of those sites is the first of a full window, and stands for all its points.
	averaging bool
	// canAverage means that the block allows that. The points lie at these offsets from the first.
	canAverage bool
	offsets    []int64

	// run is not yet emitted, since a later sample may share its last window, which has no summary yet.
	run       Run
	runContig *Contig
	// sums is that window's posterior so far, or only its mean, times its called sites.
	sums []float64
}

// sample is some windows of a part, with so many points in each. A point stands for a share of the called sites.
type sample struct {
	window, windows   int64
	called, different int64
	points            int
	share             float64
}

// Scan emits the windows that have called sites. Blocks that share a window must be scanned together.
// If only means are wanted, it leaves out the rest of each summary, and counts no differences.
func (d *Decoder) Scan(ctx context.Context, blocks []Block, emit func(*Run) error) error {
	chains := make([]align.Block, len(blocks))
	for i, block := range blocks {
		chains[i] = *block.Chain
	}
	states := d.hmm.States()
	if d.Layout.MeansOnly {
		states = 1
	}
	s := scanner{Decoder: d, ctx: ctx, posterior: d.hmm.Open(chains), emit: emit, sums: make([]float64, states)}
	defer s.posterior.Close()
	if d.Layout.MeansOnly {
		s.offsets = d.sharesOf(d.Window / d.binSize).offsets()
	}
	for s.block = 0; s.block < len(blocks) && s.err == nil; s.block++ {
		s.scanBlock(blocks[s.block])
	}
	s.finishRun()
	return s.err
}

func (s *scanner) scanBlock(block Block) {
	s.contig, s.finder = block.Contig, nil
	if block.Coordinates != nil {
		s.finder = newSiteFinder(block)
	}
	// Among masks, full windows would be too scattered to be asked for together.
	s.canAverage = s.offsets != nil && s.finder == nil && block.Counts().Missing == 0 && s.posterior.CanAverage(s.block)
	wanted := block.Contig.Wanted
	block.eachPart(s.Window/s.binSize, !s.Layout.MeansOnly, func(rest *part) {
		for rest.windows > 0 && s.err == nil {
			start, end := rest.window*s.Window, (rest.window+rest.windows)*s.Window
			wanted = region.After(wanted, start)
			if len(wanted) == 0 || wanted[0].Start >= end {
				return
			}
			if wanted[0].Start > start {
				rest.drop(wanted[0].Start/s.Window - rest.window)
			}
			windows := rest.windows
			if wanted[0].End < end {
				windows = (wanted[0].End-1)/s.Window + 1 - rest.window
			}
			s.add(rest, windows)
		}
	})
	s.flush()
}

// add takes so many windows off a part.
func (s *scanner) add(rest *part, windows int64) {
	if averaging := s.canAverage && rest.called*s.binSize == s.Window; averaging != s.averaging {
		s.flush()
		s.averaging = averaging
	}
	shares := s.sharesOf(rest.called)
	points, share := shares.count, shares.size
	if s.averaging {
		points, share = 1, float64(rest.called)
	}
	for windows > 0 && s.err == nil {
		together := windows
		if together*points > pointsAtOnce {
			together = max(pointsAtOnce/points, 1)
		}
		// A window with too many points comes as several samples, of which the first has its counts.
		for first := int64(0); first < points; first += pointsAtOnce {
			next := s.newSample(together, int(min(points-first, pointsAtOnce)))
			next.window, next.share = rest.window, share
			if first == 0 {
				next.called, next.different = rest.called, rest.different
			}
			s.addSites(next, rest, shares, first)
		}
		rest.drop(together)
		windows -= together
	}
}

// newSample adds one to those that wait, once there is room for its sites.
func (s *scanner) newSample(windows int64, points int) *sample {
	if len(s.sites)+int(windows)*points > pointsAtOnce {
		s.flush()
	}
	s.samples = append(s.samples, sample{})
	next := &s.samples[len(s.samples)-1]
	next.windows, next.points = windows, points
	return next
}

// addSites lists those of a sample, which starts with some share of a part's first window.
func (s *scanner) addSites(next *sample, from *part, shares shares, firstShare int64) {
	count := int(next.windows) * next.points
	s.sites = slices.Grow(s.sites, count)[:len(s.sites)+count]
	sites := s.sites[len(s.sites)-count:]
	for point := range next.points {
		site := from.first + shares.middle(firstShare+int64(point))
		for i := point; i < len(sites); i += next.points {
			sites[i] = site
			site += from.called
		}
	}
}

// flush finds the posteriors of the waiting sites, and gives them to their windows.
func (s *scanner) flush() {
	sites, samples := s.sites, s.samples
	s.sites, s.samples = sites[:0], samples[:0]
	if len(sites) == 0 || s.err != nil {
		return
	}
	if s.finder != nil {
		s.finder.renumber(sites)
	}
	s.rows = slices.Grow(s.rows[:0], len(sites)*len(s.sums))
	rows := s.rows[:len(sites)*len(s.sums)]
	switch {
	case s.averaging:
		s.err = cmp.Or(s.ctx.Err(), s.posterior.Averages(s.block, sites, s.offsets, s.means, rows))
	case s.Layout.MeansOnly:
		s.err = cmp.Or(s.ctx.Err(), s.posterior.Means(s.block, sites, s.means, rows))
	default:
		s.err = cmp.Or(s.ctx.Err(), s.posterior.At(s.block, sites, rows))
	}
	for i := 0; i < len(samples) && s.err == nil; i++ {
		s.join(&samples[i])
		if s.Layout.MeansOnly {
			rows = s.addMeans(&samples[i], rows)
		} else {
			rows = s.addPosteriors(&samples[i], rows)
		}
	}
}

// join counts a sample in the open run if it shares that window, and otherwise starts a new one.
func (s *scanner) join(p *sample) {
	start := max(p.window*s.Window, s.contig.Start)
	if s.runContig != s.contig || s.run.Start != start {
		s.finishRun()
		s.runContig, s.run.Contig = s.contig, s.contig.Name
		s.run.Start, s.run.End = start, min((p.window+p.windows)*s.Window, s.contig.End)
		s.run.Called, s.run.Different, s.run.Summaries = 0, 0, s.run.Summaries[:0]
	}
	s.run.Called += p.called
	s.run.Different += p.different
}

// addPosteriors takes the rows of a sample, and returns the rest.
func (s *scanner) addPosteriors(next *sample, rows []float64) []float64 {
	for window := range next.windows {
		if window > 0 {
			s.finishWindow()
		}
		for range next.points {
			floats.AddScaled(s.sums, next.share, rows[:len(s.sums)])
			rows = rows[len(s.sums):]
		}
	}
	return rows
}

// addMeans is addPosteriors for rows of one number, which need no calls.
func (s *scanner) addMeans(next *sample, means []float64) []float64 {
	sum, called, summaries := s.sums[0], float64(s.run.Called), s.run.Summaries
	for window := range next.windows {
		if window > 0 {
			summaries = append(summaries, Summary{Mean: sum / called})
			sum = 0
		}
		for _, mean := range means[:next.points] {
			sum += float64(next.share * mean)
		}
		means = means[next.points:]
	}
	s.sums[0], s.run.Summaries = sum, summaries
	return means
}

func (s *scanner) finishWindow() {
	summary := Summary{Mean: s.sums[0] / float64(s.run.Called)}
	if !s.Layout.MeansOnly {
		summary = s.Summarise(s.sums, float64(s.run.Called))
	}
	s.run.Summaries = append(s.run.Summaries, summary)
	clear(s.sums)
}

// finishRun emits the open run, if there is one.
func (s *scanner) finishRun() {
	if s.runContig != nil && s.err == nil {
		s.finishWindow()
		s.err = s.emit(&s.run)
	}
}
