package region

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// CheckNames takes the contigs of the data. It refuses a region that they lack,
// and a mask that misses some or all of them by name, as when one says chr1 and the other 1.
func (s *Selection) CheckNames(contigs []string) error {
	if !s.UsesCoordinates() {
		return nil
	}
	known := map[string]bool{}
	for _, contig := range contigs {
		known[key(contig)] = true
	}
	isKnown := func(contig string) bool { return known[key(contig)] }
	if s.HasRegions() {
		for _, contig := range s.Regions.Contigs {
			if !isKnown(contig) {
				return fmt.Errorf("--region names %q, but the data have %s", contig, textio.List(contigs))
			}
		}
	}
	var own []*Set
	for _, sample := range slices.Sorted(maps.Keys(s.own)) {
		own = append(own, s.own[sample])
	}
	for _, sets := range [][]*Set{s.Include, s.Exclude, own} {
		partMatches := slices.ContainsFunc(sets, func(set *Set) bool { return set.isPart() && isKnown(set.Contigs[0]) })
		for _, set := range sets {
			if !slices.ContainsFunc(set.Contigs, isKnown) && (!set.isPart() || !partMatches) {
				return errNoSharedName(set.Source, set.Contigs, contigs)
			}
		}
	}
	if s.Trust.Has(doubt.Masks) {
		return nil
	}
	wanted := slices.DeleteFunc(slices.Clone(contigs), func(contig string) bool { return s.unwanted(contig) != "" })
	used := slices.DeleteFunc(slices.Clone(wanted), func(contig string) bool { return s.LeftOut(contig) != "" })
	return cmp.Or(
		checkSpellings(slices.Concat(s.Include, s.Exclude, own), wanted, isKnown),
		s.checkStrayRows(used, isKnown),
		checkParts("--include", s.Include, used),
		checkParts("--exclude", s.Exclude, used),
	)
}

func errNoSharedName(source string, own, ofData []string) error {
	return fmt.Errorf("%s shares no contig name with the data: it has %s, and the data have %s",
		source, textio.List(own), textio.List(ofData))
}

// numberedName finds what two spellings of a name share: chr02, Chr_2 and 2 all end in 2, and chrII in II.
var numberedName = regexp.MustCompile(`^([a-z]*?)[_.-]?0*(\d+[a-z]?|[ivx]+)$`)

// checkSpellings refuses a mask that has a contig of the data only with a prefix more or less.
func checkSpellings(sets []*Set, contigs []string, isKnown func(string) bool) error {
	type spelling struct{ contig, prefix string }
	if !slices.ContainsFunc(sets, func(set *Set) bool { return !all(set.Contigs, isKnown) }) {
		return nil
	}
	byNumber := map[string][]spelling{}
	for _, contig := range contigs {
		if parts := numberedName.FindStringSubmatch(key(contig)); parts != nil {
			byNumber[parts[2]] = append(byNumber[parts[2]], spelling{contig, parts[1]})
		}
	}
	for _, set := range sets {
		for _, stray := range set.Contigs {
			if isKnown(stray) {
				continue
			}
			parts := numberedName.FindStringSubmatch(key(stray))
			if parts == nil {
				continue
			}
			for _, own := range byNumber[parts[2]] {
				alike := strings.HasPrefix(own.prefix, parts[1]) || strings.HasPrefix(parts[1], own.prefix)
				if alike && len(set.Intervals(own.contig)) == 0 {
					return doubt.Masks.Errorf("%s has rows for %q, which the data lack, and none for their %q: spell the contigs as the data do",
						set.Source, stray, own.contig)
				}
			}
		}
	}
	return nil
}

func all(contigs []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(contigs, func(contig string) bool { return !holds(contig) })
}

// checkStrayRows refuses an exclude mask that is dense on contigs which the data
// lack, and absent from many which they have. Such an include mask only leaves those out.
func (s *Selection) checkStrayRows(contigs []string, isKnown func(string) bool) error {
	// A mask with this many rows on a contig misses no other by chance.
	const dense = 100
	for _, set := range s.Exclude {
		strays := slices.DeleteFunc(slices.Clone(set.Contigs), func(contig string) bool {
			return isKnown(contig) || isSexOrOrganelle(contig) || len(set.Intervals(contig)) < dense
		})
		bare := slices.DeleteFunc(slices.Clone(contigs), func(contig string) bool { return len(set.Intervals(contig)) > 0 })
		if !set.isPart() && len(strays) > 0 && len(bare) > 0 && len(bare) <= 2*len(strays) {
			return doubt.Masks.Errorf("%s has many rows for %s, which the data lack, and none for their %s: spell the contigs as the data do",
				set.Source, textio.List(strays), textio.List(bare))
		}
	}
	return nil
}

// checkParts refuses masks that come as a file for each contig, if most contigs have more files than some other.
func checkParts(flag string, sets []*Set, contigs []string) error {
	parts := map[string][]string{}
	for _, set := range sets {
		if set.isPart() {
			parts[key(set.Contigs[0])] = append(parts[key(set.Contigs[0])], set.Source)
		}
	}
	if len(parts) < 2 {
		return nil
	}
	// Scaffolds, whose names have other letters, need no part beside the chromosomes'.
	stems := map[string]bool{}
	for contig := range parts {
		stems[strings.Map(keepLetters, contig)] = true
	}
	contigs = slices.DeleteFunc(slices.Clone(contigs), func(contig string) bool { return !stems[strings.Map(keepLetters, key(contig))] })
	if len(contigs) < 2 {
		return nil
	}
	count := func(contig string) int { return len(parts[key(contig)]) }
	sorted := slices.SortedStableFunc(slices.Values(contigs), func(a, b string) int { return cmp.Compare(count(a), count(b)) })
	poorest, usual := sorted[0], sorted[len(sorted)/2]
	if count(poorest) == count(usual) {
		return nil
	}
	return doubt.Masks.Errorf("%s has %d file(s) for %s (%s) but %d for %s, so a part of a mask seems to be missing: "+
		"add it, or leave that contig out with --region",
		flag, count(usual), textio.Printable(usual), textio.List(parts[key(usual)]), count(poorest), textio.Printable(poorest))
}
