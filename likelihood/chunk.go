package likelihood

import (
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/coalhmm/hmm"
)

// A chunk is closed once it has enough work to hide the cost of a task, and
// enough blocks to keep the kernel's lanes full. Long blocks need fewer.
const (
	enoughGaps   = 1 << 15
	enoughBlocks = 24
	manyGaps     = 1 << 20
	fewBlocks    = 4
	mostBlocks   = 1 << 8
	// mostSites limits a chunk's memory, which also grows, very slowly,
	// with the length of its runs.
	mostSites = 1 << 38
)

// Split groups consecutive blocks into chunks, the units of work. All blocks
// of a chunk are of one kind.
func Split(blocks []align.Block) (chunks [][]align.Block) {
	first, gaps, sites := 0, 0, int64(0)
	for i := range blocks {
		gaps, sites = gaps+scoredGaps(&blocks[i]), sites+blocks[i].Counts().Sites()
		count := i + 1 - first
		full := gaps >= enoughGaps && count >= enoughBlocks || gaps >= manyGaps && count >= fewBlocks
		if blocks[i].IsTriple() {
			full = gaps >= enoughGaps && count%hmm.MaxChains == 0
		}
		full = full || count == mostBlocks || sites > mostSites/2
		if full || i+1 == len(blocks) || blocks[i+1].Kind() != blocks[i].Kind() {
			chunks = append(chunks, blocks[first:i+1:i+1])
			first, gaps, sites = i+1, 0, 0
		}
	}
	return chunks
}

// Chunk is a group of blocks, arranged for the forward pass.
type Chunk struct {
	kind   align.Kind
	blocks int
	// A chunk has windowed programs if its kind has windows, and otherwise plain ones.
	programs []*hmm.Program
	windowed []*hmm.Windowed
}

// Compile arranges one of the groups that Split returns. The chunk keeps no
// reference to the blocks.
func Compile(blocks []align.Block) (*Chunk, error) {
	if err := checkGroup(blocks); err != nil {
		return nil, err
	}
	c := &Chunk{kind: blocks[0].Kind(), blocks: len(blocks)}
	chains := make([]hmm.Chain, len(blocks))
	for i := range blocks {
		chains[i] = chainOf(&blocks[i])
	}
	programs := countPrograms(blocks)
	for i := range programs {
		some := chains[i*len(chains)/programs : (i+1)*len(chains)/programs]
		if c.kind.Window > 0 {
			c.windowed = append(c.windowed, hmm.CompileWindowed(some, c.kind.Window))
		} else {
			c.programs = append(c.programs, hmm.Compile(some))
		}
	}
	return c, nil
}

func checkGroup(blocks []align.Block) error {
	if len(blocks) == 0 || len(blocks) > mostBlocks {
		return fmt.Errorf("a chunk needs 1 to %d blocks, not %d", mostBlocks, len(blocks))
	}
	kind, sites := blocks[0].Kind(), int64(0)
	if kind.Window < 0 || kind.Window > align.MaxWindow || kind.DeadTime < 0 || kind.DeadTime > align.MaxDeadTime {
		return fmt.Errorf("a window has up to %d sites, and a dead time up to %d", align.MaxWindow, align.MaxDeadTime)
	}
	for i := range blocks {
		if blocks[i].Kind() != kind {
			return errors.New("the blocks of a chunk must have the same populations, bin size and treatment")
		}
		sites += blocks[i].Counts().Sites()
		if sites > mostSites {
			return fmt.Errorf("a chunk may span at most %d sites", int64(mostSites))
		}
	}
	return nil
}

func scoredGaps(block *align.Block) int { return int(block.Counts().Different) + block.ScoredRuns() }

// movesOf is about the number that a block is compiled into. The end of a window costs as much as a masked run.
func movesOf(block *align.Block) int {
	runs := block.ScoredRuns()
	if block.Window > 0 {
		runs += int(block.Counts().Called()/block.Window + 1)
	}
	return int(block.Counts().Different) + align.StepsPerRun*runs
}

// CompiledBytes is about the memory that the chunks of some blocks hold.
func CompiledBytes(blocks []align.Block) (bytes int64) {
	for i := range blocks {
		bytes += int64(movesOf(&blocks[i])) * 9 / 2
	}
	return bytes
}

// countPrograms keeps programs short, so that a backward pass finds its tape in
// the cache, but leaves each enough chains to fill the kernel's lanes. Masked
// chains need more company, since they wait for different matrices.
func countPrograms(blocks []align.Block) int {
	const shortProgram = 1 << 15
	fewest := (len(blocks) + hmm.MaxChains - 1) / hmm.MaxChains
	// A window's tape is short, and at its end the chains wait for each other. Triples wait for ten matrices.
	if blocks[0].Window > 0 || blocks[0].IsTriple() {
		return fewest
	}
	steps, fewestChains := 0, 8
	for i := range blocks {
		steps += movesOf(&blocks[i])
		if blocks[i].Counts().Missing > 0 {
			fewestChains = 12
		}
	}
	return max(min(1+steps/shortProgram, len(blocks)/fewestChains), fewest)
}

// Blocks is the number of blocks in the chunk.
func (c *Chunk) Blocks() int { return c.blocks }

// Bytes is the memory that the chunk holds.
func (c *Chunk) Bytes() (bytes int64) {
	for _, p := range c.programs {
		bytes += p.Bytes()
	}
	for _, p := range c.windowed {
		bytes += p.Bytes()
	}
	return bytes
}

func chainOf(block *align.Block) hmm.Chain {
	return hmm.Chain{GapCount: scoredGaps(block), Moves: movesOf(block), Gaps: func(yield func(int64, int64) bool) {
		for gap, last := range block.ScoredGaps() {
			if last {
				gap.Missing = hmm.End
			} else if gap.Pattern != align.Alike {
				gap.Missing = hmm.Difference(int(gap.Pattern) - 1)
			}
			if !yield(gap.Same, gap.Missing) {
				return
			}
		}
	}}
}
