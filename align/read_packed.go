package align

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// leastMapped is the size from which a packed file is mapped, not read. A smaller one takes less than the program does.
const leastMapped = 16 << 20

// packedContent is the whole file. That of a large one takes no memory of its own, unless it is compressed or comes from a pipe.
func (s *source) packedContent() ([]byte, error) {
	info, err := os.Stat(s.input.Path)
	if err != nil || s.input.Path == textio.Stdin {
		return s.text.Rest(0)
	}
	if info.Mode().IsRegular() && info.Size() >= leastMapped {
		if content := mapPacked(s.input.Path, int(info.Size())); content != nil {
			return content, nil
		}
	}
	return s.text.Rest(int(info.Size()))
}

// readPacked passes the stored sites through builders again, so that they can
// be chosen, masked and cut like those of any other file.
func readPacked(file *source) error {
	content, err := file.packedContent()
	if err != nil {
		return err
	}
	header, in, err := unpack(content)
	if err != nil {
		return err
	}
	if err := header.checkTransversions(file.TransversionsOnly); err != nil {
		return err
	}
	if file.Outgroup != "" && header.Triples == nil {
		return errors.New("--outgroup needs a further genome, but the packed file was made without one: " +
			"give the data that it was made from, or --mutation-map")
	}
	file.input.Format, file.packedAutosomes = formatPacked, header.Autosomes
	file.packedColumns = slices.ContainsFunc(header.Sources, func(in Input) bool { return in.Format == formatMultihetsep })
	if references := References(header.Sources); len(references) == 1 {
		file.input.Reference = references[0]
	}
	for _, warning := range header.Warnings {
		file.warnings = append(file.warnings, strings.Map(printable, warning))
	}
	choose := header.chooseAll
	if len(file.names()) > 0 || file.eachDiploid != nil {
		choose = header.chooseNamed
	}
	origins, err := choose(file)
	if err != nil {
		return err
	}
	if err := header.passPhasing(file); err != nil {
		return err
	}
	stored := header.stored()
	takers := make([][]*trackBuilder, len(stored))
	for i, track := range file.tracks {
		track.track.Unphased = stored[origins[i]].Unphased
		takers[origins[i]] = append(takers[origins[i]], track)
	}
	if err := file.replayTracks(in, takers, header.needsSpreading(file)); err != nil {
		return err
	}
	if header.Sample != nil {
		if err := file.replayGenotypes(in, header.Sample); err != nil {
			return err
		}
	}
	if len(in.rest) > 0 {
		in.err = fmt.Errorf("%d bytes follow the last pair", len(in.rest))
	}
	return in.malformed()
}

// needsSpreading reports whether every masked run is the start of a multihetsep row.
func (h *packedHeader) needsSpreading(file *source) bool {
	unspread := 0
	for _, input := range h.Sources {
		if input.Format == formatMultihetsep && !h.Spread {
			unspread++
		}
	}
	if 0 < unspread && unspread < len(h.Sources) {
		file.warnf("its multihetsep sources have their uncalled sites in the wrong places, which makes splits too recent: prepare it again")
	}
	return unspread > 0 && unspread == len(h.Sources)
}

// storedTrack is one that some builders take, with a decoder at the next of its contigs.
type storedTrack struct {
	in          *decoder
	contigsLeft int
	takers      []*trackBuilder
}

// findTracks gives those that are taken. The last of the file keeps the decoder, and so leaves it at their end.
func (s *source) findTracks(in *decoder, takers [][]*trackBuilder) (found []storedTrack) {
	var contig packedContig
	// If all of the file is wanted, it may stay in memory instead of a copy.
	whole := !s.selection.UsesCoordinates() && !slices.ContainsFunc(takers, func(tracks []*trackBuilder) bool { return tracks == nil })
	for i, tracks := range takers {
		count := in.contigCount()
		for _, t := range tracks {
			t.borrows = whole
			if !s.selection.UsesCoordinates() { // which may leave most contigs out
				t.track.Contigs, t.track.Blocks = slices.Grow(t.track.Contigs, count), slices.Grow(t.track.Blocks, count)
			}
		}
		if len(tracks) > 0 && i == len(takers)-1 {
			return append(found, storedTrack{in, count, tracks})
		}
		if len(tracks) > 0 {
			own := *in
			found = append(found, storedTrack{&own, count, tracks})
		}
		for ; count > 0 && in.err == nil; count-- {
			in.contig(&contig, false)
		}
	}
	return found
}

// replayTracks passes each stored track to the builders that take it, if any. It decodes a contig at a time, since
// an assembly may have very many, and of every track in turn, so that blocks which are cut afresh soon share their masks.
func (s *source) replayTracks(in *decoder, takers [][]*trackBuilder, respread bool) error {
	// Whoever packed a sex chromosome asked for it.
	selection := *s.selection
	selection.AllContigs = true
	var contig packedContig
	for tracks := s.findTracks(in, takers); len(tracks) > 0 && in.err == nil; {
		tracks = slices.DeleteFunc(tracks, func(t storedTrack) bool { return t.contigsLeft == 0 })
		for i := range tracks {
			stored := &tracks[i]
			stored.contigsLeft--
			stored.in.contig(&contig, true)
			if stored.in.err != nil {
				return stored.in.malformed()
			}
			if err := s.replayContig(&selection, &contig, stored.takers, respread); err != nil {
				return err
			}
		}
		s.closeContigs()
	}
	return in.malformed()
}

func (s *source) replayContig(selection *region.Selection, contig *packedContig, tracks []*trackBuilder, respread bool) error {
	if !s.seen[contig.Name] {
		s.seen[contig.Name] = true
		s.meet(selection, contig.Name)
	}
	if selection.LeftOut(contig.Name) != "" {
		return nil
	}
	if respread && contig.binSize <= 1 && len(contig.dropped) == 0 {
		contig.respread()
	}
	s.binSize = contig.binSize
	s.startTracks(tracks, contig.Name, contig.Start/max(contig.binSize, 1), true)
	for _, t := range tracks {
		if !t.replay(contig) {
			return fmt.Errorf("the packed file is malformed: the blocks of contig %q overlap or overrun it", contig.Name)
		}
	}
	return nil
}

// replay adds a stored contig to the open one, and reports whether its blocks fit.
func (t *trackBuilder) replay(stored *packedContig) bool {
	bin, dropped := max(stored.binSize, 1), stored.dropped
	end := stored.End / bin
	// The stored audit cannot be split, so it holds only for the whole contig.
	if t.start == t.position && t.plan.Window.End >= end {
		t.audit = stored.audit
		t.audit.DroppedGapColumns = 0
	}
	// add puts back the dropped columns among n sites, or among those before a limit.
	add := func(symbol Symbol, n, limit int64) {
		for n > 0 && t.position < limit {
			if len(dropped) > 0 && dropped[0].start <= t.position {
				t.dropGapColumns(dropped[0].length)
				dropped = dropped[1:]
				continue
			}
			fits := min(n, limit-t.position)
			if len(dropped) > 0 {
				fits = min(fits, dropped[0].start-t.position)
			}
			t.add(symbol, fits)
			n -= fits
		}
	}
	for i := range stored.blocks {
		block := &stored.blocks[i]
		start := block.Start / bin
		if start < t.position && len(stored.dropped) == 0 {
			return false
		}
		add(Missing, MaxSites, start)
		if t.position+block.counts.Sites() > end {
			return false
		}
		if len(dropped) == 0 && t.adopt(block) {
			continue
		}
		for symbol, n := range block.Runs() {
			add(symbol, n, end)
		}
	}
	add(Missing, MaxSites, end)
	return true
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return '?'
}
