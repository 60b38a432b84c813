package align

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Triples holds the site patterns of data with three populations and an outgroup.
type Triples struct {
	// Outgroup names its haplotype.
	Outgroup string `json:"outgroup"`
	// Haplotypes names those of each triple, in the order of their populations. None is in two.
	Haplotypes [][3]string `json:"haplotypes"`
	// Tracks has one for each triple. Their Populations and Haplotypes are the first and the last of the three.
	Tracks []Track `json:"-"`

	// aside holds the pairs that only they need, for a packed file.
	aside []Track
}

// OfTriples returns the data with the tracks of their Triples in place of the pairs, or d itself if it has none.
func (d *Dataset) OfTriples() *Dataset {
	if d.Triples == nil || d.HoldsTriples() {
		return d
	}
	swapped := *d
	swapped.Tracks = d.Triples.Tracks
	return &swapped
}

// HoldsTriples reports whether the triples have been swapped into the Tracks, as by [Dataset.OfTriples].
// It does not say whether there are any: that is Triples != nil, which [Load] gives while the Tracks are still pairs.
func (d *Dataset) HoldsTriples() bool {
	return len(d.Tracks) > 0 && len(d.Tracks[0].Blocks) > 0 && d.Tracks[0].Blocks[0].IsTriple()
}

// triplesIn takes the haplotypes of a sample in order, one from each population. It is nil unless there are three.
func triplesIn(sample []member) (triples [][3]member) {
	var populations [3][]member
	for _, m := range sample {
		if m.population >= len(populations) {
			return nil
		}
		populations[m.population] = append(populations[m.population], m)
	}
	for i := range min(len(populations[0]), len(populations[1]), len(populations[2])) {
		triples = append(triples, [3]member{populations[0][i], populations[1][i], populations[2][i]})
	}
	return triples
}

// sides lists the pairs among a triple and its outgroup, which together show the pattern of a site.
var sides = [...][2]int{{0, 1}, {0, 2}, {1, 2}, {0, 3}, {1, 3}, {2, 3}}

// addTriples notes a file's triples, and adds to some pairs the sides that they lack.
func (s *source) addTriples(triples [][3]member, outgroup haplotype, pairs []pair) []pair {
	have := map[[2]string]bool{}
	for _, p := range pairs {
		have[unordered(p.haplotypes[0].name, p.haplotypes[1].name)] = true
	}
	s.outgroup = outgroup.name
	for _, triple := range triples {
		s.triples = append(s.triples, [3]string{triple[0].name, triple[1].name, triple[2].name})
		four := append(triple[:], member{haplotype: outgroup})
		for _, side := range sides {
			if a, b := four[side[0]].haplotype, four[side[1]].haplotype; !have[unordered(a.name, b.name)] {
				pairs = append(pairs, pair{haplotypes: [2]haplotype{a, b}, outgroup: forTriples})
			}
		}
	}
	return pairs
}

func unordered(a, b string) [2]string { return [2]string{min(a, b), max(a, b)} }

// joinTriples gives the data their triples, if the files have any and no pair rests on a drawn phase.
func (j *joiner) joinTriples(files []*source) error {
	data := j.data
	drawn := slices.ContainsFunc(data.Tracks, func(t Track) bool { return t.Unphased })
	if data.PhaseFree() || drawn || data.Informative() != nil {
		return nil //nolint:nilerr // such data have a better message coming
	}
	triples := &Triples{aside: tracksOf(j.aside)}
	tracks := map[[2]string]*Track{}
	for _, list := range [][]Track{triples.aside, data.Tracks} {
		for i := range list {
			tracks[unordered(list[i].Haplotypes[0], list[i].Haplotypes[1])] = &list[i]
		}
	}
	for _, file := range files {
		for _, names := range file.triples {
			if names, apart := inOrderOfPopulation(names, data.Tracks); apart && !slices.Contains(triples.Haplotypes, names) {
				triples.Haplotypes, triples.Outgroup = append(triples.Haplotypes, names), file.outgroup
			}
		}
	}
	if triples.Haplotypes == nil {
		return nil
	}
	for _, file := range files {
		if file.triples == nil || file.outgroup != triples.Outgroup {
			return fmt.Errorf("%s: it lacks the three populations with the outgroup %q, which other files have: "+
				"give --outgroup, and prepare every packed file with the same", file.input.Path, triples.Outgroup)
		}
	}
	j.warnOfSpareHaplotypes(triples)
	if j.TransversionsOnly {
		return errors.New("--outgroup with three populations models transitions itself: leave out --transversions-only")
	}
	var fromOutgroup Counts
	for _, names := range triples.Haplotypes {
		four := append(names[:], triples.Outgroup)
		var pairs [len(sides)]*Track
		for i, side := range sides {
			pairs[i] = tracks[unordered(four[side[0]], four[side[1]])]
			if pairs[i] == nil {
				return fmt.Errorf("the data lack the pair %s,%s, which --outgroup needs", four[side[0]], four[side[1]])
			}
		}
		if err := checkOutgroup(triples.Outgroup, pairs[3:], pairs[:3]); err != nil {
			return err
		}
		track, err := joinSides(pairs, j.BlockSize)
		track.Name, track.Haplotypes = strings.Join(names[:], ","), [2]string{names[0], names[2]}
		if err == nil && track.Counts().Different == 0 {
			err = fmt.Errorf("%s differ at no site at which they and --outgroup %q are all called", track.Name, triples.Outgroup)
		}
		if err != nil {
			return err
		}
		triples.Tracks, fromOutgroup = append(triples.Tracks, track), fromOutgroup.Plus(pairs[3].Counts())
	}
	if share := fromOutgroup.Divergence(); share > maxOutgroup/outgroupUnit {
		return fmt.Errorf("--outgroup %q differs at %.0f%% of its sites, too many to tell which base is the old one: name a closer genome",
			triples.Outgroup, 100*share)
	}
	distance := int64(math.Ceil(fromOutgroup.Divergence() * outgroupUnit))
	(&Dataset{Tracks: triples.Tracks}).Treat(func(_ *Track, t *Treatment) { t.Outgroup = distance })
	data.Triples = triples
	return nil
}

func (j *joiner) warnOfSpareHaplotypes(triples *Triples) {
	var spare []string
	for i := range j.data.Tracks {
		for _, name := range j.data.Tracks[i].Haplotypes {
			if !slices.ContainsFunc(triples.Haplotypes, func(names [3]string) bool { return slices.Contains(names[:], name) }) {
				spare = append(spare, name)
			}
		}
	}
	slices.Sort(spare)
	if spare != nil {
		j.data.Warnings = append(j.data.Warnings, "a triple takes one haplotype from each population, "+
			"so these are in none: "+textio.List(slices.Compact(spare)))
	}
}

// inOrderOfPopulation reports false unless some haplotypes are from the three populations of the tracks.
func inOrderOfPopulation(names [3]string, tracks []Track) (ordered [3]string, apart bool) {
	for i := range tracks {
		for side, name := range tracks[i].Haplotypes {
			if population := tracks[i].Populations[side]; population < len(ordered) && slices.Contains(names[:], name) {
				ordered[population] = name
			}
		}
	}
	return ordered, !slices.Contains(ordered[:], "")
}
