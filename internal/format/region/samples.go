package region

import (
	"slices"
	"strings"
)

// A sample's own mask says where it alone was called. A selection holds these
// beside its other masks, and gives the selection for some samples on request.

// HasOwnMask reports whether a sample has a mask of its own.
func (s *Selection) HasOwnMask(sample string) bool { return s.own[sample] != nil }

// OwnIntervals is what a sample's own mask includes of a contig.
func (s *Selection) OwnIntervals(sample, contig string) []Interval {
	return s.own[sample].Intervals(contig)
}

// ForAll keeps only the sites at which all of some samples were called.
// The selections that it and ForAny make must stay in one goroutine.
func (s *Selection) ForAll(samples ...string) *Selection {
	narrow := *s
	narrow.own, narrow.wide, narrow.Include = nil, s, slices.Clip(s.Include)
	for _, sample := range samples {
		if s.HasOwnMask(sample) {
			narrow.Include = append(narrow.Include, s.own[sample])
		}
	}
	return &narrow
}

// ForAny keeps only the sites at which one of some samples was called.
func (s *Selection) ForAny(samples ...string) *Selection {
	if len(samples) == 1 {
		return s.ForAll(samples...)
	}
	narrow := s.ForAll()
	if !all(samples, s.HasOwnMask) {
		return narrow
	}
	union := &Set{Source: "the samples' masks", severalContigs: true}
	for _, sample := range samples {
		for _, contig := range s.own[sample].Contigs {
			union.put(contig, Merge(slices.Concat(union.Intervals(contig), s.OwnIntervals(sample, contig))))
		}
	}
	narrow.Include = append(narrow.Include, union)
	return narrow
}

// narrowPlan spares each of many samples the work on the masks that they share, which may be as many.
func (s *Selection) narrowPlan(contig string) Plan {
	wide := s.wide
	plan, known := wide.plans[key(contig)]
	if !known {
		if wide.plans == nil {
			wide.plans = map[string]Plan{}
		}
		plan = wide.Plan(contig)
		wide.plans[key(contig)] = plan
	}
	for _, own := range s.Include[len(wide.Include):] {
		intervals := own.Intervals(contig)
		plan.masked[NotIncluded] = Merge(slices.Concat(plan.masked[NotIncluded], complement(intervals)))
		if len(intervals) > 0 {
			plan.IncludedEnd = max(plan.IncludedEnd, intervals[len(intervals)-1].End)
		}
	}
	return plan
}

// intersect makes one mask of a sample's files, which combine as those of Selection.Include do.
func intersect(files []*Set) *Set {
	together, whole := Selection{Include: files}, &Set{severalContigs: true}
	var sources []string
	for _, file := range files {
		sources = append(sources, file.Source)
		for _, contig := range file.Contigs {
			lists := together.includesFor(contig)
			if len(lists) == 1 {
				whole.put(contig, lists[0])
			} else if len(lists) > 1 {
				var outside []Interval
				for _, list := range lists {
					outside = append(outside, complement(list)...)
				}
				whole.put(contig, complement(Merge(outside)))
			}
		}
	}
	whole.Source = strings.Join(sources[:min(len(sources), 2)], " with ")
	return whole
}

// put replaces the intervals of a contig with merged ones.
func (s *Set) put(contig string, intervals []Interval) {
	if len(intervals) > 0 {
		s.add(contig, Interval{})
		s.intervals[key(contig)] = intervals
	}
}
