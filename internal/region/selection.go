package region

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/coalswarm/coalswarm/internal/textio"
)

// Unbounded is the end of an interval that runs to the end of its contig.
const Unbounded int64 = 1 << 62

// Selection is what a user asked for. The zero value takes every autosome whole.
type Selection struct {
	// Include keeps the sites that are in every set. Sets of one contig each
	// are a mask cut into files, so each speaks only for its own contig.
	Include []*Set
	// Exclude masks the sites that are in any set.
	Exclude []*Set
	// Regions, unless nil or empty, is all that is read.
	Regions *Set
	// AllContigs keeps sex chromosomes and mitochondria.
	AllContigs bool
}

// Select reads the BED files and parses the regions of a selection.
func Select(ctx context.Context, include, exclude, regions []string, allContigs bool) (*Selection, error) {
	s := &Selection{AllContigs: allContigs}
	for i, path := range slices.Concat(include, exclude) {
		set, err := ReadBED(ctx, path)
		if err != nil {
			return nil, err
		}
		if i < len(include) {
			s.Include = append(s.Include, set)
		} else {
			s.Exclude = append(s.Exclude, set)
		}
	}
	var err error
	s.Regions, err = Parse(regions)
	return s, err
}

// HasRegions reports whether only some regions are read.
func (s *Selection) HasRegions() bool { return s.Regions != nil && len(s.Regions.Contigs) > 0 }

// UsesCoordinates reports whether any mask or region is set.
func (s *Selection) UsesCoordinates() bool {
	return s.HasRegions() || len(s.Include)+len(s.Exclude) > 0
}

var notAutosome = regexp.MustCompile(`^(?i)(chr)?([XYZWM]|MT)$`)

// LeftOut says why nothing of a contig is used. It is empty for one that is.
func (s *Selection) LeftOut(contig string) string {
	switch {
	case s.HasRegions() && len(s.Regions.Intervals(contig)) == 0:
		return "not in --region"
	case !s.HasRegions() && !s.AllContigs && len(contig) <= len("chrMT") && notAutosome.MatchString(contig):
		return "not an autosome (--all-contigs or --region keeps it)"
	case len(s.Include) > 0 && s.includesFor(contig) == nil:
		return "not in --include"
	}
	return ""
}

// includesFor gives each list of intervals that a site of the contig must be
// in, or nil if no site can be.
func (s *Selection) includesFor(contig string) (lists [][]Interval) {
	perContig, found := false, false
	for _, set := range s.Include {
		intervals, single := set.Intervals(contig), len(set.Contigs) == 1
		switch {
		case len(intervals) > 0:
			lists, found = append(lists, intervals), found || single
		case single:
			perContig = true
		default:
			return nil
		}
	}
	if perContig && !found {
		return nil
	}
	return lists
}

// CheckNames refuses a region that the data lack, and a mask that shares no
// name with them, as when one says chr1 and the other 1.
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
	for _, sets := range [][]*Set{s.Include, s.Exclude} {
		partMatches := slices.ContainsFunc(sets, func(set *Set) bool { return len(set.Contigs) == 1 && isKnown(set.Contigs[0]) })
		for _, set := range sets {
			if !slices.ContainsFunc(set.Contigs, isKnown) && (len(set.Contigs) > 1 || !partMatches) {
				return fmt.Errorf("%s shares no contig name with the data: it has %s, and the data have %s",
					set.Source, textio.List(set.Contigs), textio.List(contigs))
			}
		}
	}
	return nil
}
