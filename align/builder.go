package align

import (
	"fmt"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/region"
)

const (
	// maxBlocks bounds the memory that one file can claim for one pair.
	maxBlocks = 1 << 22
	// Blocks of under tinyBlock sites suit only toy data, so their limit comes sooner.
	tinyBlock     = 100
	maxTinyBlocks = 1 << 18
)

var zoneReasons = [...]Reason{region.OutsideRegions: OutsideRegions, region.NotIncluded: NotIncluded, region.Excluded: Excluded}

// layout says how one contig is masked and cut. Its positions count sites,
// which are bases unless binSize is above 1.
type layout struct {
	plan      region.Plan
	blockSize int64
	binSize   int64
}

func newLayout(plan region.Plan, blockSize, binSize int64) layout {
	if binSize > 1 {
		plan = plan.InBins(binSize)
	}
	if blockSize == 0 {
		return layout{plan, math.MaxInt64, binSize}
	}
	return layout{plan, max(blockSize/max(binSize, 1), 1), binSize}
}

// unmasked is the plan that keeps every site of a contig.
var unmasked = region.Plan{Window: region.Interval{End: region.Unbounded}}

func (l *layout) inBases(position int64) int64 { return position * max(l.binSize, 1) }

// trackBuilder masks one pair's sites from one file and cuts them into blocks.
// Every reader feeds one, so that all formats are masked, cut and counted alike.
type trackBuilder struct {
	pair
	track Track
	err   error
	evidence
	// file, unless nil, hears of each block. It has been offered so many, to share their masks.
	file    *source
	offered int
	// borrows means that a whole block which is adopted keeps its gap list where it is.
	borrows bool
	// listedContigs is how many a header names, of which the file may hold only a few.
	listedContigs int

	layout
	contig *Contig // the open contig
	// audit and dropped become its notes when it is closed.
	audit    Audit
	dropped  []columnRun
	start    int64 // of the part of it that is kept
	position int64 // of the next site
	zone     region.Zone
	zoneEnd  int64
	block    Block // the open block
	blockEnd int64
	// plainEnd is where sites stop going straight into the open block.
	plainEnd int64
}

func newTrackBuilder(p pair) *trackBuilder {
	a, b := p.haplotypes[0], p.haplotypes[1]
	track := Track{
		Name: "unnamed", Populations: p.populations,
		Haplotypes: [2]string{a.name, b.name}, Individuals: [2]string{a.individual, b.individual},
	}
	if a.name != "" {
		track.Name = a.name + "," + b.name
	}
	return &trackBuilder{pair: p, track: track}
}

// startContig begins a new chain, whose first site is at start.
func (t *trackBuilder) startContig(name, path string, start int64, l layout) {
	t.closeContig()
	t.layout = l
	t.position = start
	t.start = max(start, l.plan.Window.Start)
	t.zoneEnd = 0
	t.blockEnd = 0
	t.plainEnd = 0
	t.reserve()
	t.track.Contigs = append(t.track.Contigs, Contig{Name: name, Path: path, Start: l.inBases(t.start)})
	t.contig = &t.track.Contigs[len(t.track.Contigs)-1]
}

// reserve makes room for all the listed contigs once a good part of them has come.
// Growing by steps would hold an assembly's long lists twice.
func (t *trackBuilder) reserve() {
	const parts = 16
	if have := len(t.track.Contigs); have > 0 && have == t.listedContigs/parts {
		t.track.Contigs = slices.Grow(t.track.Contigs, t.listedContigs-have)
		t.track.Blocks = slices.Grow(t.track.Blocks, t.listedContigs-have)
	}
}

// closeContig drops a contig of which nothing was in the window.
func (t *trackBuilder) closeContig() {
	if t.contig == nil {
		return
	}
	t.keepBlock()
	c := t.contig
	c.End, t.audit.Masked[MissingInInput] = t.inBases(min(t.position, t.plan.Window.End)), 0
	unexplained := c.Missing
	for _, count := range t.audit.Masked {
		unexplained -= count
	}
	t.audit.Masked[MissingInInput] = max(unexplained, 0)
	c.setNotes(&t.audit, t.dropped)
	t.contig, t.audit, t.dropped = nil, Audit{}, nil
	if c.End <= c.Start {
		t.track.Contigs = t.track.Contigs[:len(t.track.Contigs)-1]
	}
}

// add appends n sites of one symbol to the open contig, and returns how many the masks let through.
func (t *trackBuilder) add(symbol Symbol, n int64) (kept int64) {
	if t.position+n > t.plainEnd {
		return t.addAcrossEdges(symbol, n)
	}
	t.position += n
	t.block.Append(symbol, n)
	return n
}

// addSite is addSpread and then one more site, of any symbol.
// It reports whether the masks let that one through.
func (t *trackBuilder) addSite(missing, same int64, symbol Symbol) bool {
	if end := t.position + same + 1; missing == 0 && symbol == Same && end <= t.plainEnd {
		t.position = end
		t.block.appendSame(same + 1)
		return true
	}
	t.addSpread(missing, same, longestUncalledRun)
	return t.add(symbol, 1) == 1
}

func (t *trackBuilder) addAcrossEdges(symbol Symbol, n int64) (kept int64) {
	end := t.position + n
	from, to := t.inWindow(n)
	for t.position = from; t.position < to && t.err == nil; {
		t.prepare()
		span, put := min(to, t.zoneEnd)-t.position, symbol
		if t.zone != region.Kept {
			put = Missing
		}
		if put == Missing && t.position == t.blockEnd-t.blockSize && span >= t.blockSize {
			// Blocks that the run fills would not be kept: step over them.
			span -= span % t.blockSize
			t.contig.Missing += span
		} else {
			span = min(span, t.blockEnd-t.position)
			t.block.Append(put, span)
		}
		if put != symbol {
			t.audit.Masked[zoneReasons[t.zone]] += span
			if symbol == Different && t.zone != region.OutsideRegions {
				t.maskedDifferences += span
			}
		} else {
			kept += span
		}
		t.position += span
	}
	t.position = end
	return kept
}

// inWindow bounds those of the next n sites that are read at all.
func (t *trackBuilder) inWindow(n int64) (from, to int64) {
	from = max(t.position, t.start)
	return from, max(from, min(t.position+n, t.plan.Window.End))
}

// prepare finds the zone and opens the block of a next site within the window.
func (t *trackBuilder) prepare() {
	if t.position >= t.zoneEnd {
		t.zone, t.zoneEnd = t.plan.At(t.position)
	}
	if t.position >= t.blockEnd {
		t.keepBlock()
		multiple := t.position - t.position%t.blockSize
		t.block.Contig, t.block.Start = t.contig.Name, t.inBases(max(multiple, t.start))
		t.block.Populations, t.block.BinSize = t.populations, t.binSize
		t.blockEnd = multiple + t.blockSize
	}
	t.plainEnd = 0
	if t.zone == region.Kept {
		t.plainEnd = min(t.blockEnd, t.zoneEnd, t.plan.Window.End)
	}
}

// mask appends n sites that are missing for a reason.
func (t *trackBuilder) mask(reason Reason, n int64) { t.audit.Masked[reason] += t.add(Missing, n) }

// dropGapColumns passes over columns that are not sites. They still count
// towards positions, so that all pairs of an alignment are cut at the same columns.
func (t *trackBuilder) dropGapColumns(n int64) {
	from, to := t.inWindow(n)
	t.position += n
	t.audit.DroppedGapColumns += to - from
	if last := len(t.dropped) - 1; last >= 0 && t.dropped[last].start+t.dropped[last].length == from {
		t.dropped[last].length += to - from
	} else if from < to {
		t.dropped = append(t.dropped, columnRun{from, to - from})
	}
}

// adopt appends all the sites of a block at once, if it would come out unchanged.
func (t *trackBuilder) adopt(b *Block) bool {
	n := b.counts.Sites()
	if from, to := t.inWindow(n); from != t.position || to-from < max(n, 1) {
		return false
	}
	t.prepare()
	if t.block.counts.Sites() > 0 || t.position+n > t.plainEnd {
		return false
	}
	t.position += n
	if t.borrows && n == t.blockSize && len(b.gaps) > 0 {
		whole := t.block
		whole.content = b.content
		t.keep(whole)
		return true
	}
	gaps := append(t.block.gaps, b.gaps...) //nolint:gocritic // the open block keeps its own list
	t.block.content = b.content
	t.block.gaps = gaps
	return true
}

// keepBlock stores a tight copy of the open block and reuses its gap list.
func (t *trackBuilder) keepBlock() {
	block := t.block
	t.block = Block{content: content{gaps: block.gaps[:0]}}
	block.gaps = slices.Clip(append([]byte(nil), block.gaps...))
	t.keep(block)
}

func (t *trackBuilder) keep(block Block) {
	t.contig.Counts = t.contig.Plus(block.counts)
	switch {
	case block.counts.Called() == 0:
	case len(t.track.Blocks) == maxBlocks, len(t.track.Blocks) == maxTinyBlocks && t.blockSize < tinyBlock:
		t.err = fmt.Errorf("more than %d blocks: raise --block-size", len(t.track.Blocks))
	default:
		t.track.Blocks = append(t.track.Blocks, block)
		if t.file != nil {
			t.file.noteBlock()
		}
	}
}

func (t *trackBuilder) finish() (Track, error) {
	t.closeContig()
	return t.track, t.err
}
