package align

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/textio"
)

// mostAmbiguous is the share of a pair's differences that may rest on a drawn
// phase. Each draw can switch genealogies, as a recombination would.
const mostAmbiguous = 0.05

// joiner adds up tracks over files.
type joiner struct {
	*request
	data   *Dataset
	tracks map[trackKey]int
	// variants is true once a file of variants has given a contig.
	variants bool
	// assumed gives the file that took each contig of a pair to be identical between its records.
	assumed map[[3]string]string
	contigs []string
	seen    map[string]bool // contigs, in lower case
	listed  map[LeftOut]bool
}

// trackKey has no haplotypes for files of one pair, so that those share a track
// for each kind, whatever they call their haplotypes.
type trackKey struct {
	haplotypes  [2]string
	populations [2]int
}

// join makes one data set of the files. Kinds, if any, gives the kind of pair in each.
func (r *request) join(files []*source, kinds [][2]int, inputs []Input) (*Dataset, error) {
	j := joiner{
		request: r, data: &Dataset{Inputs: inputs, Populations: r.populationNames()},
		tracks: map[trackKey]int{}, assumed: map[[3]string]string{}, seen: map[string]bool{}, listed: map[LeftOut]bool{},
	}
	for i, file := range files {
		if err := j.addFile(file, kinds[min(i, len(kinds)):]); err != nil {
			return nil, fmt.Errorf("%s: %w", file.input.Path, err)
		}
	}
	slices.SortStableFunc(j.data.Tracks, func(a, b Track) int { return slices.Compare(a.Populations[:], b.Populations[:]) })
	if err := cmp.Or(r.selection.CheckNames(j.contigs), j.checkBins(), j.checkPhases()); err != nil {
		return nil, err
	}
	j.listUnrecorded()
	j.warnOfCopies()
	return j.data, nil
}

func (j *joiner) addFile(file *source, kinds [][2]int) error {
	if len(kinds) > 0 && len(file.tracks) > 1 {
		return fmt.Errorf("--pair-files takes files of one pair, but this holds %d", len(file.tracks))
	}
	if len(file.populations) > 0 {
		if known := j.data.Populations; len(known) > 0 && !slices.Equal(known, file.populations) {
			return fmt.Errorf("its populations are %s, but those of the files before it are %s", textio.List(file.populations), textio.List(known))
		}
		j.data.Populations = file.populations
	}
	if j.selection.UsesCoordinates() { // nothing else needs the names
		for _, contig := range file.contigs {
			if key := strings.ToLower(contig); !j.seen[key] {
				j.seen[key], j.contigs = true, append(j.contigs, contig)
			}
		}
	}
	for _, warning := range file.warnings {
		if !slices.Contains(j.data.Warnings, warning) {
			j.data.Warnings = append(j.data.Warnings, warning)
		}
	}
	j.data.uncovered += file.uncovered
	for _, contig := range file.leftOut {
		j.leaveOut(contig)
	}
	for _, builder := range file.tracks {
		part, err := builder.finish()
		if err == nil && file.input.Format == formatVariants {
			err = j.claimContigs(&part, file.input.Path)
		}
		if err != nil {
			return err
		}
		j.dropShortContigs(&part)
		if len(kinds) > 0 {
			part.relabel(kinds[0])
		}
		j.addTrack(part, len(file.tracks) > 1)
	}
	return nil
}

func (j *joiner) addTrack(part Track, oneOfSeveral bool) {
	key := trackKey{populations: part.Populations}
	if oneOfSeveral {
		key.haplotypes = part.Haplotypes
	}
	i, found := j.tracks[key]
	if !found {
		j.tracks[key], j.data.Tracks = len(j.data.Tracks), append(j.data.Tracks, part)
		return
	}
	track := &j.data.Tracks[i]
	track.Contigs, track.Blocks = append(track.Contigs, part.Contigs...), append(track.Blocks, part.Blocks...)
	track.Unphased, track.Individuals = track.Unphased || part.Unphased, cmp.Or(track.Individuals, part.Individuals)
}

// relabel makes a file's pair one of the given kind. Haplotype names are
// dropped, since they mean nothing outside that file.
func (t *Track) relabel(kind [2]int) {
	t.Name, t.Haplotypes, t.Populations = kindName(kind), [2]string{}, kind
	for i := range t.Blocks {
		t.Blocks[i].Populations = kind
	}
}

func (j *joiner) leaveOut(contig LeftOut) {
	if !j.listed[contig] {
		j.listed[contig], j.data.LeftOut = true, append(j.data.LeftOut, contig)
	}
}

// claimContigs refuses a contig that is split over files of variants: each
// would count the other's part as identical.
func (j *joiner) claimContigs(part *Track, path string) error {
	if j.variants = j.variants || len(part.Contigs) > 0; len(j.data.Inputs) == 1 {
		return nil
	}
	for i := range part.Contigs {
		name := part.Contigs[i].Name
		key := [3]string{part.Haplotypes[0], part.Haplotypes[1], strings.ToLower(name)}
		if earlier, taken := j.assumed[key]; taken {
			return fmt.Errorf("contig %q is also in %s: join the parts first, as with bcftools concat", name, earlier)
		}
		j.assumed[key] = path
	}
	return nil
}

// dropShortContigs spares regions, which the user chose.
func (j *joiner) dropShortContigs(part *Track) {
	if j.MinContigLength == 0 || j.selection.HasRegions() {
		return
	}
	var contigs []Contig
	var blocks []Block
	for contig, own := range part.ByContig() {
		if contig.End-contig.Start < j.MinContigLength {
			j.leaveOut(LeftOut{contig.Name, "shorter than --min-contig-length"})
		} else {
			contigs, blocks = append(contigs, *contig), append(blocks, own...)
		}
	}
	part.Contigs, part.Blocks = contigs, blocks
}

// listUnrecorded lists the callable contigs on which no file of variants has a record.
func (j *joiner) listUnrecorded() {
	if !j.variants {
		return
	}
	for _, set := range j.selection.Include {
		for _, contig := range set.Contigs {
			if !j.seen[strings.ToLower(contig)] && j.selection.LeftOut(contig) == "" {
				j.leaveOut(LeftOut{contig, "in --include, but without a VCF record"})
			}
		}
	}
}

// warnOfCopies finds data that came twice, as from a glob that matches a file and
// its .gz. Unmasked simulations of one length can match by chance, and are passed over.
func (j *joiner) warnOfCopies() {
	for i := range j.data.Tracks {
		paths := map[Counts]string{}
		for k := range j.data.Tracks[i].Contigs {
			c := &j.data.Tracks[i].Contigs[k]
			if c.Different == 0 || c.Missing == 0 {
				continue
			}
			if earlier, found := paths[c.Counts]; found && earlier != c.Path {
				j.data.Warnings = append(j.data.Warnings, fmt.Sprintf("%s repeats the counts of %s: if it is a copy, its data count twice and the intervals come out too narrow", c.Path, earlier))
				return
			}
			paths[c.Counts] = c.Path
		}
	}
}

func (j *joiner) checkBins() error {
	var size int64
	for i := range j.data.Tracks {
		for k := range j.data.Tracks[i].Blocks {
			own := max(j.data.Tracks[i].Blocks[k].BinSize, 1)
			if size = cmp.Or(size, own); size != own {
				return errors.New("binned data cannot be mixed with single bases, or with bins of another size")
			}
		}
	}
	return nil
}

// checkPhases leaves packed files alone, as they passed when they were made.
func (j *joiner) checkPhases() error {
	if !slices.ContainsFunc(j.data.Inputs, func(in Input) bool { return in.Format != formatPacked }) {
		return nil
	}
	for i := range j.data.Tracks {
		track := &j.data.Tracks[i]
		ambiguous, different := track.Audit().AmbiguousPhases, track.Counts().Different
		if float64(ambiguous) <= mostAmbiguous*float64(different) {
			continue
		}
		if !j.Unphased && !track.Unphased {
			return fmt.Errorf("pair %q has %d sites of unknown phase, over %.0f%% of its %d differences, and guessing them mixes genealogies: "+
				"phase the data, compare the haplotypes of one individual, or accept the guess with --unphased", track.Name, ambiguous, 100*mostAmbiguous, different)
		}
		track.Unphased = true
	}
	return nil
}
