package align

import (
	"math"
)

// joinSides makes the track of a triple from its six pairs, on the contigs that they all have.
func joinSides(pairs [len(sides)]*Track, blockSize int64) (Track, error) {
	t := newTrackBuilder(pair{populations: [2]int{0, 2}})
	var byContig [len(sides)]map[contigKey]sideReader
	var order []contigKey
	for i, track := range pairs {
		byContig[i], order = readersOf(track)
	}
contigs:
	for _, key := range order {
		var readers [len(sides)]sideReader
		for i := range readers {
			var found bool
			readers[i], found = byContig[i][key]
			if !found {
				continue contigs
			}
		}
		contig := readers[0].contig
		t.startContig(contig.Name, contig.Path, contig.Start, newLayout(unmasked, blockSize, 0))
		for t.position < contig.End && t.err == nil {
			var symbols [len(sides)]Symbol
			end := contig.End
			for i := range readers {
				run := readers[i].runAt(t.position)
				symbols[i], end = run.symbol, min(end, run.end)
			}
			t.add(symbolOfSides(symbols), end-t.position)
		}
	}
	return t.finish()
}

// contigKey tells apart the contigs of a track. A packed file may repeat a name.
type contigKey struct {
	name, path string
	repeat     int
}

func readersOf(track *Track) (readers map[contigKey]sideReader, order []contigKey) {
	readers = map[contigKey]sideReader{}
	for contig, blocks := range track.ByContig() {
		key := contigKey{name: contig.Name, path: contig.Path}
		for readers[key].contig != nil {
			key.repeat++
		}
		readers[key], order = sideReader{contig: contig, blocks: blocks}, append(order, key)
	}
	return readers, order
}

// sideReader goes along one contig of a pair.
type sideReader struct {
	contig *Contig
	// blocks are those not yet opened. The open one has runs, of which next is the first that is not passed.
	blocks []Block
	runs   []endedRun
	next   int
}

type endedRun struct {
	symbol Symbol
	end    int64
}

// runAt takes positions that never fall.
func (r *sideReader) runAt(position int64) endedRun {
	for ; ; r.next++ {
		if r.next == len(r.runs) {
			r.open()
		}
		if run := r.runs[r.next]; run.end > position {
			return run
		}
	}
}

// open lists the runs up to the end of the next block. What no block holds is missing.
func (r *sideReader) open() {
	r.runs, r.next = r.runs[:0], 0
	if len(r.blocks) == 0 {
		r.runs = append(r.runs, endedRun{Missing, math.MaxInt64})
		return
	}
	r.runs = append(r.runs, endedRun{Missing, r.blocks[0].Start})
	for symbol, sites := range r.contig.placedRuns(&r.blocks[0]) {
		r.runs = append(r.runs, endedRun{symbol, sites.End})
	}
	r.blocks = r.blocks[1:]
}

// symbolOfSides takes those of the six pairs. A pair of a VCF also masks some identical sites, in place of
// those that its lost genotypes hide. Two pairs that cover the four stand for all in that, and spare any variant.
func symbolOfSides(symbols [len(sides)]Symbol) Symbol {
	const firstTwo, lastTwo = 0, len(sides) - 1
	if symbols == [len(sides)]Symbol{} {
		return Same
	}
	var missing [4]int
	bases, varies := [4]byte{0, 1, 2, 3}, false
	for i, side := range sides {
		if symbols[i] == Different {
			varies = true
			continue
		}
		bases[side[1]] = bases[side[0]]
		if symbols[i] == Missing {
			missing[side[0]]++
			missing[side[1]]++
		}
	}
	uncalled := max(missing[0], missing[1], missing[2], missing[3]) == len(missing)-1
	if uncalled || !varies && (symbols[firstTwo] == Missing || symbols[lastTwo] == Missing) {
		return Missing
	}
	return PatternOf(bases[0], bases[1], bases[2], bases[3]).Symbol()
}
