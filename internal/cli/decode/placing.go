package decode

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/decoding"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

// pairsOf gives one pair for a track, unless its contigs overlap and are no parts of one alignment, as when
// --pair-files pools several pairs of one kind. Then each file is a pair.
// Chains are the track's blocks as the likelihood reads them.
func (j *Job) pairsOf(track *align.Track, chains []align.Block, regions *region.Set) (pairs []*pair) {
	tiling := j.tilingOf(track)
	byFile := tiling == nil && track.Overlaps()
	for contig, blocks := range track.ByContig() {
		if len(blocks) == 0 {
			continue
		}
		if len(pairs) == 0 || byFile && pairs[len(pairs)-1].blocks[0].contig.Path != contig.Path {
			pairs = append(pairs, &pair{name: track.Name, track: track, binSize: track.BinSize()})
			if byFile {
				pairs[len(pairs)-1].name += " " + filepath.Base(contig.Path)
			} else {
				pairs[0].blocks = make([]placed, 0, len(track.Blocks))
			}
		}
		p := pairs[len(pairs)-1]
		shown := &decoding.Contig{Name: result.PlainText(contig.Name), Start: contig.Start, End: contig.End, Wanted: wantedOf(contig, regions)}
		for i := range blocks {
			p.blocks = append(p.blocks, placed{&blocks[i], contig, &chains[i], shown})
		}
		chains = chains[len(blocks):]
	}
	if tiling != nil {
		pairs[0].cutInto(tiling)
	}
	for _, p := range pairs {
		p.gatherContigs()
	}
	return pairs
}

// tilingOf is nil unless a track's files are overlapping parts of one alignment, most of whose sites are their own.
func (j *Job) tilingOf(track *align.Track) []align.Stretch {
	const mostRepeated = 0.25 // two files of the same positions repeat half
	if !j.Data.IsCutAlignment(track) {
		return nil
	}
	tiling, repeated := track.Tiling()
	if float64(repeated) > mostRepeated*float64(track.Counts().Called()) {
		return nil
	}
	if repeated > 0 {
		j.Log.Info("some sites are in several files, and are written once", "of", track.Name, "sites", repeated)
	}
	return tiling
}

// cutInto replaces the pair's blocks with those that each stretch meets. A block that meets several is decoded for each.
func (p *pair) cutInto(tiling []align.Stretch) {
	stretches := map[*align.Contig][]*decoding.Contig{}
	for _, stretch := range tiling {
		stretches[stretch.Contig] = append(stretches[stretch.Contig], &decoding.Contig{Start: stretch.Start, End: stretch.End, Partial: true})
	}
	var cut []placed
	for _, block := range p.blocks {
		start, end := block.SiteRange()
		whole := block.shown
		for _, part := range stretches[block.contig] {
			if part.Start < end && start < part.End {
				part.Name, part.Wanted = whole.Name, whole.Wanted
				block.shown = part
				cut = append(cut, block)
			}
		}
	}
	p.blocks = cut
}

// gatherContigs puts in order the parts of a contig that several files share.
func (p *pair) gatherContigs() {
	order := map[string]int{}
	for i, block := range slices.Backward(p.blocks) {
		order[block.contig.Name] = i
	}
	slices.SortStableFunc(p.blocks, func(a, b placed) int {
		return cmp.Or(cmp.Compare(order[a.contig.Name], order[b.contig.Name]), cmp.Compare(a.shown.Start, b.shown.Start))
	})
}

// everywhere is shared by all contigs, and never changed.
var everywhere = []region.Interval{{End: region.Unbounded}}

// wantedOf lists the stretches of a contig whose windows are written. Without regions, all are.
func wantedOf(contig *align.Contig, regions *region.Set) []region.Interval {
	if regions == nil || len(regions.Contigs) == 0 {
		return everywhere
	}
	return regions.Intervals(contig.Name)
}
