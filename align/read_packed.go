package align

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// readPacked passes the stored sites through builders again, so that they can
// be chosen, masked and cut like those of any other file.
func readPacked(file *source) error {
	size := 0
	if info, err := os.Stat(file.input.Path); err == nil {
		size = int(info.Size())
	}
	content, err := file.text.Rest(size)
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
	if file.Outgroup != "" {
		return errors.New("--outgroup needs a third genome, but a packed file holds only pairs: give the data that it was made from, or --mutation-map")
	}
	file.input.Format, file.packedAutosomes = formatPacked, header.Autosomes
	file.packedColumns = slices.ContainsFunc(header.Sources, func(in Input) bool { return in.Format == formatMultihetsep })
	for _, warning := range header.Warnings {
		file.warnings = append(file.warnings, strings.Map(printable, warning))
	}
	choose := header.chooseAll
	if len(file.names()) > 0 {
		choose = header.chooseNamed
	}
	origins, err := choose(file)
	if err != nil {
		return err
	}
	takers := make([][]*trackBuilder, len(header.Tracks))
	for i, track := range file.tracks {
		track.track.Unphased = header.Tracks[origins[i]].Unphased
		takers[origins[i]] = append(takers[origins[i]], track)
	}
	respread := header.needsSpreading(file)
	for _, tracks := range takers {
		if err := file.replayTrack(in, tracks, respread); err != nil {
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

// replayTrack passes the next stored track to the builders that take it, if any.
// It decodes a contig at a time, since an assembly may have very many.
func (s *source) replayTrack(in *decoder, tracks []*trackBuilder, respread bool) error {
	// Whoever packed a sex chromosome asked for it.
	selection := *s.selection
	selection.AllContigs = true
	count := in.contigCount()
	for _, t := range tracks {
		if !selection.UsesCoordinates() { // which may leave most contigs out
			t.track.Contigs, t.track.Blocks = slices.Grow(t.track.Contigs, count), slices.Grow(t.track.Blocks, count)
		}
	}
	var contig packedContig
	for range count {
		in.contig(&contig)
		if in.err != nil {
			break
		}
		if len(tracks) > 0 && !s.seen[contig.Name] {
			s.seen[contig.Name] = true
			s.meet(&selection, contig.Name)
		}
		if len(tracks) == 0 || selection.LeftOut(contig.Name) != "" {
			continue
		}
		if respread && contig.binSize <= 1 && len(contig.dropped) == 0 {
			contig.respread()
		}
		s.binSize = contig.binSize
		s.startTracks(tracks, contig.Name, contig.Start/max(contig.binSize, 1), true)
		for _, t := range tracks {
			if !t.replay(&contig) {
				return fmt.Errorf("the packed file is malformed: the blocks of contig %q overlap or overrun it", contig.Name)
			}
		}
	}
	return in.malformed()
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return '?'
}

// chooseAll takes every stored pair, and gives the number of each.
func (h *packedHeader) chooseAll(file *source) (origins []int, err error) {
	wanted := file.PopulationNames
	if len(wanted) == 0 {
		file.populations = h.Populations
	}
	byName := slices.ContainsFunc(h.Populations, func(name string) bool { return slices.Contains(wanted, name) })
	if n := len(h.Populations); !byName && 1 < n && n <= len(wanted) {
		file.warnf("its populations %s are taken as the model's %s; --pop assigns them otherwise", textio.List(h.Populations), textio.List(wanted[:n]))
	}
	for i, stored := range h.Tracks {
		p := pair{populations: stored.Populations}
		for side, number := range p.populations {
			p.haplotypes[side] = haplotype{name: stored.Haplotypes[side], individual: stored.Individuals[side]}
			switch {
			case len(wanted) == 1 && (len(h.Tracks) == 1 || h.withinOnePopulation()):
				p.populations[side] = 0
			case byName && number < len(h.Populations):
				p.populations[side] = slices.Index(wanted, h.Populations[number])
			}
			if len(wanted) > 0 && (p.populations[side] < 0 || p.populations[side] >= len(wanted)) {
				return nil, fmt.Errorf("the model's populations are %s, but pair %q is from others (%s): assign its haplotypes with --pop, or choose a --pair",
					textio.List(wanted), stored.Name, textio.List(h.Populations))
			}
		}
		if p.populations[0] > p.populations[1] {
			slices.Reverse(p.populations[:])
			slices.Reverse(p.haplotypes[:])
		}
		track := newTrackBuilder(p)
		track.track.Name = stored.Name
		file.tracks, origins = append(file.tracks, track), append(origins, i)
	}
	return origins, nil
}

func (h *packedHeader) withinOnePopulation() bool {
	first := h.Tracks[0].Populations[0]
	return !slices.ContainsFunc(h.Tracks, func(t packedTrack) bool { return t.Populations != [2]int{first, first} })
}

// chooseNamed takes the pairs that the options ask for, and gives the number of each.
func (h *packedHeader) chooseNamed(file *source) (origins []int, err error) {
	var all []haplotype
	var pairs []string
	numbers := map[[2]string]int{}
	for i, stored := range h.Tracks {
		a, b := stored.Haplotypes[0], stored.Haplotypes[1]
		numbers[[2]string{a, b}], numbers[[2]string{b, a}], pairs = i, i, append(pairs, stored.Name)
		for side, name := range stored.Haplotypes {
			if name != "" && !slices.ContainsFunc(all, func(known haplotype) bool { return known.name == name }) {
				all = append(all, haplotype{name: name, individual: stored.Individuals[side]})
			}
		}
	}
	lacks := func(what string) error {
		return fmt.Errorf("the packed file has no %s: its pairs are %s", what, textio.List(pairs))
	}
	err = file.choose(catalogue{find: func(name string) ([]haplotype, error) {
		found := slices.DeleteFunc(slices.Clone(all), func(h haplotype) bool { return h.name != name && h.individual != name })
		if len(found) == 0 {
			return nil, lacks(fmt.Sprintf("haplotype %q", name))
		}
		return found, nil
	}})
	for _, track := range file.tracks {
		number, found := numbers[track.track.Haplotypes]
		if !found {
			return nil, errors.Join(err, lacks(fmt.Sprintf("pair %q", track.track.Name)))
		}
		origins = append(origins, number)
	}
	return origins, err
}

// replay adds a stored contig to the open one, and reports whether its blocks fit.
func (t *trackBuilder) replay(stored *packedContig) bool {
	bin, dropped := max(stored.binSize, 1), stored.dropped
	end := stored.End / bin
	// The stored audit cannot be split, so it holds only for the whole contig.
	if t.start == t.position && t.plan.Window.End >= end {
		t.contig.Audit, t.contig.DroppedGapColumns = stored.Audit, 0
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
