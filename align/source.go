package align

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/dropout"
	"github.com/coalswarm/coalswarm/internal/format/fasta"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// request is what one call of Load asks of every file.
type request struct {
	Options
	ctx       context.Context
	selection *region.Selection
	lengths   region.Lengths
	// namesFiles is true if the haplotypes are named after the files, each a genome.
	namesFiles bool
	// eachDiploid is nil except in LoadDiploids.
	eachDiploid *diploidChoice
	// mutation and recombination are nil without such a map.
	mutation, recombination *region.Rates
}

// source is a file as a reader meets it, with the cursor on its first line of
// data. The reader calls choose once, then startContig and the tracks' methods.
type source struct {
	*request
	text    *textio.Cursor
	input   Input
	binSize int64

	chosen []haplotype // each once, in the order first asked for
	tracks []*trackBuilder
	// held is empty except in LoadDiploids.
	held heldDiploids
	// pairCount leaves out the tracks of an outgroup.
	pairCount int
	// triples names the haplotypes of each, if the file has three populations and that outgroup.
	triples  [][3]string
	outgroup string
	// recorder is nil unless the file has Genotypes. Whole means that they hold no half of a diploid.
	recorder  *recorder
	whole     bool
	sitesKept int
	unshared  int             // blocks closed since masks were last shared
	contigs   []string        // all that the file holds
	seen      map[string]bool // the same, in lower case
	report

	// genome is set instead of tracks by a FASTA file that is not an alignment,
	// and notAlignment then says why not.
	genome       *fasta.File
	notAlignment error
}

// report is what reading a file yields beside its tracks.
type report struct {
	leftOut         []LeftOut
	warnings        []string
	populations     []string // if the file names them
	renamed         []string // PopulationNames, with the file's own in place of those that they were taken as
	packedColumns   bool     // whether a packed file was made from multihetsep
	packedAutosomes bool
	// phasing is nil unless the file has settled it.
	phasing *Phasing
	// survey is set by a VCF, and snps by one of variants.
	survey *vcf.Survey
	snps   dropout.Sites
}

func (r *request) newSource(path string) *source {
	return &source{request: r, input: Input{Path: path}, seen: map[string]bool{}}
}

// chainName names the one sequence of a format that has no contig names.
func (s *source) chainName() string { return filepath.Base(s.input.Path) }

// warnf takes a warning whose last clause is its advice, by which mergeWarnings knows it in other files.
func (s *source) warnf(format string, args ...any) {
	s.warnings = append(s.warnings, s.input.Path+": "+fmt.Sprintf(format, args...))
}

// choose makes a track for each pair that the options ask for.
func (s *source) choose(offer catalogue) error {
	if err := s.checkHasBases(); err != nil {
		return err
	}
	designOf := s.designPresent
	if s.eachDiploid != nil {
		designOf = s.diploidDesign
	}
	chosen, err := designOf(offer)
	pairs := chosen.pairs
	s.pairCount = max(len(pairs), len(chosen.sample)-1)
	s.recorder = newRecorder(chosen.sample)
	s.whole = isWhole(chosen.sample)
	if chosen.isSparse && s.whole && !s.Phased && !s.DrawPhase {
		s.phasing = &Phasing{Free: true, Reason: "the packed file lacks most pairs of these individuals (prepare --all-pairs stores every one)"}
	}
	if err == nil {
		pairs, err = s.withOutgroup(offer, chosen)
	}
	slots := map[haplotype]int{}
	slotOf := func(h haplotype) int {
		if _, known := slots[h]; !known {
			slots[h], s.chosen = len(s.chosen), append(s.chosen, h)
		}
		return slots[h]
	}
	for _, p := range pairs {
		p.slots = [2]int{slotOf(p.haplotypes[0]), slotOf(p.haplotypes[1])}
		s.tracks = append(s.tracks, newTrackBuilder(p))
	}
	if s.recorder != nil {
		for _, h := range s.recorder.haplotypes {
			s.recorder.place(slotOf(h))
		}
	}
	return err
}

// meet notes a contig, and reports whether the selection uses it.
func (s *source) meet(selection *region.Selection, contig string) bool {
	cause := selection.LeftOut(contig)
	s.contigs = append(s.contigs, contig)
	if cause != "" {
		s.leftOut = append(s.leftOut, LeftOut{contig, cause})
	}
	return cause == ""
}

// startContig begins a chain in every track. If the contig is left out, the
// tracks ignore its sites, and a reader need not bother to add them.
func (s *source) startContig(name string, start int64) (used bool, err error) {
	key := strings.ToLower(name)
	if s.seen[key] {
		return false, fmt.Errorf("contig %q appears again: keep its data together, under one spelling", name)
	}
	s.seen[key] = true
	used = s.meet(s.selection, name)
	s.startChain(name, start, used)
	return used, nil
}

// startChain is startContig for a reader that checks and notes the contigs itself.
func (s *source) startChain(name string, start int64, used bool) {
	s.closeContigs()
	for _, track := range s.tracks {
		track.file = s
	}
	s.recorder.startContig(name, s.input.Path, s.startTracks(s.tracks, name, start, used))
}

func (s *source) startTracks(tracks []*trackBuilder, name string, start int64, used bool) region.Plan {
	var plan region.Plan // its window is empty
	if used {
		plan = s.selection.Plan(name)
	}
	l := newLayout(plan, s.BlockSize, s.binSize)
	for _, track := range tracks {
		track.startContig(name, s.input.Path, start, l)
	}
	return plan
}
