package align

import (
	"fmt"
	"math"
	"slices"
)

// maxBlocks bounds the memory that one file can claim for one pair.
const maxBlocks = 1 << 22

// trackBuilder cuts one pair's sites from one file into blocks. Every reader
// feeds one, so that all formats are cut and counted alike.
type trackBuilder struct {
	pair
	path      string
	blockSize int64

	track    Track
	contig   *Contig // the open contig, whose End is the next position
	block    Block   // the open block
	blockEnd int64
	err      error
}

func newTrackBuilder(p pair, path string, blockSize int64) *trackBuilder {
	if blockSize == 0 {
		blockSize = math.MaxInt64
	}
	return &trackBuilder{pair: p, path: path, blockSize: blockSize, track: Track{Populations: p.populations}}
}

// startContig begins a new chain, whose first site is at start.
func (t *trackBuilder) startContig(name string, start int64) {
	t.keepBlock()
	t.track.Contigs = append(t.track.Contigs, Contig{Name: name, Path: t.path, Start: start, End: start})
	t.contig = &t.track.Contigs[len(t.track.Contigs)-1]
	t.openBlock()
}

// add appends n sites of one symbol to the open contig.
func (t *trackBuilder) add(symbol Symbol, n int64) {
	for n > 0 && t.err == nil {
		if t.contig.End >= t.blockEnd {
			t.keepBlock()
			if symbol == Missing {
				// Blocks that the run fills would not be kept: step over them.
				filled := n - n%t.blockSize
				t.contig.Missing += filled
				t.contig.End += filled
				n -= filled
			}
			t.openBlock()
		}
		fits := min(n, t.blockEnd-t.contig.End)
		t.block.Append(symbol, fits)
		t.contig.End += fits
		n -= fits
	}
}

// dropGapColumns passes over columns that are not sites. They still count
// towards positions, so that all pairs of an alignment are cut at the same columns.
func (t *trackBuilder) dropGapColumns(n int64) {
	t.contig.dropped = append(t.contig.dropped, columnRun{t.contig.End, n})
	t.contig.DroppedGapColumns += n
	t.contig.End += n
}

func (t *trackBuilder) openBlock() {
	start := t.contig.End
	t.block.Contig, t.block.Start, t.block.Populations = t.contig.Name, start, t.populations
	t.blockEnd = start - start%t.blockSize + t.blockSize
}

// keepBlock stores a tight copy of the open block and reuses its gap list.
func (t *trackBuilder) keepBlock() {
	if t.contig == nil {
		return
	}
	block := t.block
	t.block = Block{gaps: block.gaps[:0]}
	t.contig.Counts = t.contig.Counts.Plus(block.counts)
	switch {
	case block.counts.Called() == 0:
	case len(t.track.Blocks) == maxBlocks:
		t.err = fmt.Errorf("more than %d blocks: raise --block-size", maxBlocks)
	default:
		block.gaps = slices.Clip(append([]byte(nil), block.gaps...))
		t.track.Blocks = append(t.track.Blocks, block)
	}
}

func (t *trackBuilder) finish() (Track, error) {
	t.keepBlock()
	t.track.Name, t.track.Haplotypes = "unnamed", t.haplotypes
	if t.named() {
		t.track.Name = t.haplotypes[0] + "," + t.haplotypes[1]
	}
	return t.track, t.err
}
