package align

import (
	"cmp"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/region"
)

// alignedContig is a contig of a whole-genome alignment's reference.
type alignedContig struct {
	name       string
	used       bool
	start, end int64     // of its blocks, whatever genomes they hold
	pieces     [][]piece // for each track
}

// piece is one block of one track: its place in the contig, and in the track's runs.
type piece struct {
	start, end int64
	from, to   int
}

func (w *wgaReader) contig(name []byte) *alignedContig {
	contig := w.byName[string(name)]
	if contig == nil {
		contig = &alignedContig{name: string(name), start: math.MaxInt64, pieces: make([][]piece, len(w.tracks))}
		contig.used = w.selection.LeftOut(contig.name) == ""
		w.byName[contig.name], w.order = contig, append(w.order, contig)
	}
	return contig
}

// layOut puts the pieces in their places. Joining them end to end would invent linkage.
func (w *wgaReader) layOut() error {
	for _, contig := range w.order {
		if _, err := w.startContig(contig.name, contig.start); err != nil {
			return err
		}
		for i, track := range w.tracks {
			track.addPieces(contig.pieces[i], w.runs[i])
			track.mask(Unaligned, contig.end-track.position)
		}
		contig.pieces = nil
	}
	return nil
}

// addPieces masks the space between pieces, and wherever two overlap.
func (t *trackBuilder) addPieces(pieces []piece, all runs) {
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.start, b.start) })
	var twice []region.Interval
	var reach int64
	for _, p := range pieces {
		if p.start < reach {
			twice = append(twice, region.Interval{Start: p.start, End: min(p.end, reach)})
		}
		reach = max(reach, p.end)
	}
	twice = append(region.Merge(twice), region.Interval{Start: region.Unbounded})
	for _, p := range pieces {
		t.mask(Unaligned, max(p.start-t.position, 0))
		for list, end := all[p.from:p.to], p.start; len(list) > 0; {
			var r run
			r, list = list.cut()
			for end += r.length; t.position < end; {
				if t.position < twice[0].Start {
					t.addRun(r.part(min(end, twice[0].Start) - t.position))
				} else {
					t.mask(AlignedTwice, twice[0].End-t.position)
					twice = twice[1:]
				}
			}
		}
	}
}
