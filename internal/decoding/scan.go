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

	// The sites that wait for their posteriors, all of one block, and the parts that they stand for.
	block   int
	contig  *Contig
	finder  *siteFinder // nil without a map
	sites   []int64
	samples []sample
	rows    []float64

	// run is not yet emitted, since a later part may share its last window, which has no summary yet.
	run       Run
	runContig *Contig
	// sums is that window's posterior so far, or only its mean, times its called sites.
	sums []float64
}

// sample is a part with so many sites in each window, of which each stands for a share of the called ones.
type sample struct {
	part
	points int
	share  float64
}

// Scan emits the windows that have called sites. Blocks that share a window must be scanned together.
// If only means are wanted, it leaves out the rest of each summary, and counts no differences.
func (d *Decoder) Scan(ctx context.Context, blocks []Block, emit func(*Run) error) error {
	chains := make([]align.Block, len(blocks))
	for i, block := range blocks {
		chains[i] = *block.Chain
	}
	states := len(d.hmm.Starts)
	if d.Layout.MeansOnly {
		states = 1
	}
	s := scanner{Decoder: d, ctx: ctx, posterior: d.hmm.Open(chains), emit: emit, sums: make([]float64, states)}
	defer s.posterior.Close()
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
	wanted := block.Contig.Wanted
	block.eachPart(s.Window/s.binSize, !s.Layout.MeansOnly, func(rest part) {
		for rest.windows > 0 && s.err == nil {
			start, end := rest.window*s.Window, (rest.window+rest.windows)*s.Window
			wanted = region.After(wanted, start)
			if len(wanted) == 0 || wanted[0].Start >= end {
				return
			}
			if wanted[0].Start > start {
				_, rest = rest.cut(wanted[0].Start/s.Window - rest.window)
			}
			windows := rest.windows
			if wanted[0].End < end {
				windows = (wanted[0].End-1)/s.Window + 1 - rest.window
			}
			var head part
			head, rest = rest.cut(windows)
			s.add(head)
		}
	})
	s.flush()
}

// add cuts each window's called sites into equal shares of at most a step, and takes the middle site of each.
func (s *scanner) add(rest part) {
	points := (rest.called + s.Step - 1) / s.Step
	share := float64(rest.called) / float64(points)
	for rest.windows > 0 && s.err == nil {
		windows := rest.windows
		if windows*points > pointsAtOnce {
			windows = max(pointsAtOnce/points, 1)
		}
		var head part
		head, rest = rest.cut(windows)
		// A window with too many points comes as several samples, of which the first has its counts.
		for first := int64(0); first < points; first += pointsAtOnce {
			s.addSample(sample{head, int(min(points-first, pointsAtOnce)), share}, first)
			head.called, head.different = 0, 0
		}
	}
}

// addSample lists the sites of a sample that starts with some share of its window.
func (s *scanner) addSample(next sample, firstShare int64) {
	count := int(next.windows) * next.points
	if len(s.sites)+count > pointsAtOnce {
		s.flush()
	}
	s.samples = append(s.samples, next)
	s.sites = slices.Grow(s.sites, count)[:len(s.sites)+count]
	sites := s.sites[len(s.sites)-count:]
	for point := range next.points {
		site := next.first + int64((float64(firstShare+int64(point))+0.5)*next.share)
		for i := point; i < len(sites); i += next.points {
			sites[i] = site
			site += next.called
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
	if s.Layout.MeansOnly {
		s.err = cmp.Or(s.ctx.Err(), s.posterior.Means(s.block, sites, s.means, rows))
	} else {
		s.err = cmp.Or(s.ctx.Err(), s.posterior.At(s.block, sites, rows))
	}
	for i := 0; i < len(samples) && s.err == nil; i++ {
		s.join(&samples[i].part)
		if s.Layout.MeansOnly {
			rows = s.addMeans(&samples[i], rows)
		} else {
			rows = s.addPosteriors(&samples[i], rows)
		}
	}
}

// join counts a part in the open run if it shares that window, and otherwise starts a new one.
func (s *scanner) join(p *part) {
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
