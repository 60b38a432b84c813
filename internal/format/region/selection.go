package region

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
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
	// Trust lists the checks not to make.
	Trust doubt.Trust

	own map[string]*Set // the masks of single samples
	// wide is set in a selection for some samples, and keeps the plans that all such share.
	wide  *Selection
	plans map[string]Plan
}

// Request is a selection as a user gives it.
type Request struct {
	// Include and Exclude are paths of BED files.
	Include, Exclude []string
	// SampleMasks gives some samples BED files that are as Include, for them alone.
	SampleMasks map[string][]string
	// IncludeRows and ExcludeRows are conditions on the files that have over three columns.
	IncludeRows, ExcludeRows []string
	Regions                  []string
	AllContigs               bool
	Trust                    doubt.Trust
}

// Select reads the BED files and parses the regions of a selection.
func Select(ctx context.Context, r Request) (s *Selection, err error) {
	s = &Selection{AllContigs: r.AllContigs, Trust: r.Trust, own: map[string]*Set{}}
	// Some classes of uncallable regions also touch each other, so an exclude mask must cover more to be refused.
	include := maskKind{flag: "--include", includes: true, mostUncovered: 0.1, trust: r.Trust}
	exclude := maskKind{flag: "--exclude", mostUncovered: 0.01, trust: r.Trust}
	samples, paths := slices.Sorted(maps.Keys(r.SampleMasks)), slices.Clone(r.Include)
	for _, sample := range samples {
		paths = append(paths, r.SampleMasks[sample]...)
	}
	sets, err := include.readAll(ctx, paths, r.IncludeRows)
	if err != nil {
		return nil, err
	}
	s.Include, sets = slices.Clone(sets[:len(r.Include)]), sets[len(r.Include):]
	for _, sample := range samples {
		if files := len(r.SampleMasks[sample]); files > 0 {
			s.own[sample], sets = intersect(sets[:files]), sets[files:]
		}
	}
	s.Exclude, err = exclude.readAll(ctx, r.Exclude, r.ExcludeRows)
	if err != nil {
		return nil, err
	}
	s.Regions, err = Parse(r.Regions)
	return s, err
}

func (k maskKind) readAll(ctx context.Context, paths, texts []string) (sets []*Set, err error) {
	conditions, err := ParseConditions(texts)
	if err != nil {
		return nil, fmt.Errorf("%s-rows %w", k.flag, err)
	}
	read := map[string]*Set{} // several samples may share a file
	for _, path := range paths {
		if read[path] != nil {
			sets = append(sets, read[path])
			continue
		}
		k.conditions = slices.DeleteFunc(slices.Clone(conditions), func(c Condition) bool { return !c.suits(path) })
		set, err := readBED(ctx, path, &k)
		if err != nil {
			return nil, err
		}
		sets, read[path] = append(sets, set), set
	}
	for _, c := range conditions {
		if !slices.ContainsFunc(sets, func(set *Set) bool { return set.chosenByRows && c.suits(set.Source) }) {
			return nil, fmt.Errorf("%s-rows %q suits no %[1]s file of over three columns", k.flag, c.text)
		}
	}
	return sets, nil
}

// HasRegions reports whether only some regions are read.
func (s *Selection) HasRegions() bool { return s.Regions != nil && len(s.Regions.Contigs) > 0 }

// UsesCoordinates reports whether any mask or region is set.
func (s *Selection) UsesCoordinates() bool {
	return s.HasRegions() || len(s.Include)+len(s.Exclude)+len(s.own) > 0
}

var notAutosome = regexp.MustCompile(`^(?i)(chr)?([XYZWM]|MT)$`)

func isSexOrOrganelle(contig string) bool {
	return len(contig) <= len("chrMT") && notAutosome.MatchString(contig)
}

// LeftOut says why nothing of a contig is used. It is empty for one that is.
func (s *Selection) LeftOut(contig string) string {
	cause := s.unwanted(contig)
	if cause == "" && len(s.Include) > 0 && s.includesFor(contig) == nil {
		return "not in --include"
	}
	return cause
}

// unwanted is LeftOut, apart from the masks.
func (s *Selection) unwanted(contig string) string {
	switch {
	case s.HasRegions() && len(s.Regions.Intervals(contig)) == 0:
		return "not in --region"
	case s.AutosomesOnly() && isSexOrOrganelle(contig):
		return "not an autosome (--all-contigs or --region keeps it)"
	}
	return ""
}

// AutosomesOnly reports whether sex chromosomes and organelles are to be left out.
func (s *Selection) AutosomesOnly() bool { return !s.HasRegions() && !s.AllContigs }

// includesFor gives each list of intervals that a site of the contig must be
// in, or nil if no site can be.
func (s *Selection) includesFor(contig string) (lists [][]Interval) {
	perContig, found := false, false
	for _, set := range s.Include {
		intervals, single := set.Intervals(contig), set.isPart()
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
