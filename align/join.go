package align

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// joiner adds up tracks over files.
type joiner struct {
	*request
	data  *Dataset
	parts []*part
	// assumed gives the file that took each contig of a pair to be identical between its records.
	assumed map[[3]string]string
	contigs []string
	seen    map[string]bool // contigs, in lower case
	listed  map[LeftOut]bool
	inbred  map[string]bool // by individual
	// triangle holds each file's first pair, and its two pairs with the outgroup.
	triangle [3][]Track
	// aside holds every part that is read only for the outgroup's sake.
	aside []*part
}

// trackKey has no haplotypes for files of one pair, so that those share a track
// for each kind, whatever they call their haplotypes.
type trackKey struct {
	haplotypes  [2]string
	populations [2]int
	outgroup    int // as in pair
}

// part is one pair's sites from one file, on their way into a track.
type part struct {
	Track
	*evidence
	file *source
	key  trackKey
	kind *[2]int // if Options.PairFiles gives it
	// These are as in its pair.
	needsPhase, spare bool
}

// evidence is what reading a pair shows beside its sites.
type evidence struct {
	// samples is what a VCF shows of who carries each haplotype.
	samples [2]*vcf.Findings
	losses  losses
	// heterozygousCodes counts the sites of an alignment that IUPAC codes of two bases masked.
	heterozygousCodes int64
	// maskedDifferences counts those that the user's masks removed.
	maskedDifferences int64
}

// join makes one data set of the files. Kinds, if any, gives the kind of pair in each.
func (r *request) join(files []*source, kinds [][2]int, inputs []Input) (*Dataset, error) {
	data := &Dataset{Inputs: inputs, Populations: r.populationNames(), Warnings: mergeWarnings(files), transversionsOnly: r.TransversionsOnly}
	j := joiner{
		request: r, data: data,
		assumed: map[[3]string]string{}, seen: map[string]bool{}, listed: map[LeftOut]bool{}, inbred: map[string]bool{},
	}
	for i, file := range files {
		if err := j.addFile(file, kinds[min(i, len(kinds)):]); err != nil {
			return nil, fmt.Errorf("%s: %w", file.input.Path, err)
		}
	}
	if err := cmp.Or(r.selection.CheckNames(j.contigs), j.checkCopies(), j.completeVCFs()); err != nil {
		return nil, err
	}
	j.data.pairedColumns = slices.ContainsFunc(files, func(f *source) bool { return f.packedColumns || f.input.Format == formatMultihetsep })
	j.keepPackedNames(files)
	j.setOutgroupAside()
	j.checkMaskedRows()
	j.dropShortContigs()
	j.dropHemizygous()
	if err := j.joinGenotypes(files); err != nil {
		return nil, err
	}
	j.settlePhase(files)
	j.judgeSamples()
	j.data.Tracks = tracksOf(j.parts)
	if err := cmp.Or(j.checkBins(), j.checkPhases()); err != nil {
		return nil, err
	}
	j.checkInbreeding()
	j.checkKin()
	if j.data.PhaseFree() {
		j.data.Genotypes.Autozygosity = j.data.measureAutozygosity()
	}
	j.measureMasks()
	if err := j.joinTriples(files); err != nil {
		return nil, err
	}
	if err := j.attachMaps(); err != nil {
		return nil, err
	}
	return j.data, nil
}

// keepPackedNames lets packed populations that stand for the model's in order keep their names, if all files agree on them.
func (j *joiner) keepPackedNames(files []*source) {
	differs := func(file *source) bool { return file.renamed == nil || !slices.Equal(file.renamed, files[0].renamed) }
	if len(files) > 0 && !slices.ContainsFunc(files, differs) {
		j.data.Populations = files[0].renamed
	}
}

func (j *joiner) addFile(file *source, kinds [][2]int) error {
	if len(kinds) > 0 && file.pairCount > 1 {
		return fmt.Errorf("--pair-files takes files of one pair, but this holds %d", file.pairCount)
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
	for _, contig := range file.leftOut {
		j.leaveOut(contig)
	}
	file.closeContigs()
	for _, builder := range file.tracks {
		track, err := builder.finish()
		if err == nil && file.input.Format == formatVariants {
			err = j.claimContigs(&track, file.input.Path)
		}
		if err != nil {
			return err
		}
		p := &part{Track: track, evidence: &builder.evidence, file: file, needsPhase: builder.needsPhase(), spare: builder.spare}
		p.key = trackKey{populations: track.Populations, outgroup: builder.outgroup}
		if len(kinds) > 0 {
			p.kind, p.key.populations = &kinds[0], kinds[0]
		}
		if file.pairCount > 1 {
			p.key.haplotypes = track.Haplotypes
		}
		j.parts = append(j.parts, p)
	}
	return nil
}

func (j *joiner) doubt(file *source, err error) {
	j.data.doubts = append(j.data.doubts, fmt.Errorf("%s: %w", file.input.Path, err))
}

// tracksOf adds up the parts of each pair, and sorts the pairs by their populations.
func tracksOf(parts []*part) (tracks []Track) {
	numbers := map[trackKey]int{}
	for _, p := range parts {
		if p.kind != nil {
			p.relabel(*p.kind)
		}
		i, found := numbers[p.key]
		if !found {
			numbers[p.key] = len(tracks)
			tracks = append(tracks, p.Track)
			continue
		}
		track := &tracks[i]
		track.Contigs, track.Blocks = append(track.Contigs, p.Contigs...), append(track.Blocks, p.Blocks...)
		track.Unphased, track.Individuals = track.Unphased || p.Unphased, cmp.Or(track.Individuals, p.Individuals)
	}
	slices.SortStableFunc(tracks, func(a, b Track) int { return slices.Compare(a.Populations[:], b.Populations[:]) })
	return tracks
}

// relabel makes a file's pair one of the given kind. Haplotype names are
// dropped, since they mean nothing outside that file.
func (t *Track) relabel(kind [2]int) {
	t.Name = kindName(kind)
	t.Haplotypes = [2]string{}
	t.Populations = kind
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
func (j *joiner) claimContigs(track *Track, path string) error {
	if len(j.data.Inputs) == 1 {
		return nil
	}
	for i := range track.Contigs {
		name := track.Contigs[i].Name
		key := [3]string{track.Haplotypes[0], track.Haplotypes[1], strings.ToLower(name)}
		if earlier, taken := j.assumed[key]; taken {
			return fmt.Errorf("contig %q is also in %s: join the parts first, as with bcftools concat", name, earlier)
		}
		j.assumed[key] = path
	}
	return nil
}

// dropShortContigs spares regions, which the user chose.
func (j *joiner) dropShortContigs() {
	if j.MinContigLength == 0 || j.selection.HasRegions() {
		return
	}
	for _, p := range j.parts {
		j.dropContigs(p, "shorter than --min-contig-length", func(c *Contig) bool { return c.End-c.Start < j.MinContigLength })
	}
}

func (j *joiner) dropContigs(p *part, cause string, drops func(*Contig) bool) {
	var contigs []Contig
	var blocks []Block
	for contig, own := range p.ByContig() {
		if drops(contig) {
			j.leaveOut(LeftOut{contig.Name, cause})
		} else {
			contigs, blocks = append(contigs, *contig), append(blocks, own...)
		}
	}
	p.Contigs, p.Blocks = contigs, blocks
}

// measureMasks counts each contig once, however many pairs and files share it.
func (j *joiner) measureMasks() {
	sets := slices.Concat(j.selection.Include, j.selection.Exclude)
	if len(sets) == 0 || len(j.data.Tracks) == 0 {
		return
	}
	for i, set := range sets {
		j.data.Masks = append(j.data.Masks, MaskEffect{Path: set.Source, Includes: i < len(j.selection.Include)})
	}
	done := make(map[string]bool, len(j.data.Tracks[0].Contigs))
	for _, track := range j.data.Tracks {
		for k := range track.Contigs {
			contig := &track.Contigs[k]
			if done[contig.Name] {
				continue
			}
			done[contig.Name] = true
			for i, set := range sets {
				if set.SpeaksFor(contig.Name) {
					j.data.Masks[i].add(contig.End-contig.Start, set.Covers(contig.Name, region.Interval{Start: contig.Start, End: contig.End}))
				}
			}
		}
	}
}

func (m *MaskEffect) add(bases, covered int64) {
	m.Of += bases
	if m.Includes {
		m.Removed += bases - covered
	} else {
		m.Removed += covered
	}
}

func (j *joiner) checkBins() error {
	var size int64
	for i := range j.data.Tracks {
		for k := range j.data.Tracks[i].Blocks {
			own := j.data.Tracks[i].Blocks[k].BasesPerSite()
			size = cmp.Or(size, own)
			if size != own {
				return errors.New("binned data cannot be mixed with single bases, or with bins of another size")
			}
		}
	}
	return nil
}
