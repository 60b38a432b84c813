// Package region says which parts of a genome to use: BED masks, regions typed
// on the command line, and the contigs that are not autosomes. Positions count
// from 0 and ends are excluded. Contig names match in any letter case.
package region

import (
	"cmp"
	"slices"
	"strings"
)

// Interval is the positions from Start up to, but not including, End.
type Interval struct{ Start, End int64 }

// Set is some intervals of some contigs.
type Set struct {
	// Source is the file or flag that gave the set.
	Source string
	// Contigs lists the names in the order and spelling first met.
	Contigs []string

	intervals    map[string][]Interval
	chosenByRows bool
	// severalContigs also counts those of the file of which no row was chosen.
	severalContigs bool
}

// SpeaksFor reports whether a mask says anything of a contig. One file of a mask that is cut by contig does only of its own.
func (s *Set) SpeaksFor(contig string) bool { return !s.isPart() || key(s.Contigs[0]) == key(contig) }

// isPart reports whether the set is one file of a mask that is cut by contig.
func (s *Set) isPart() bool { return !s.severalContigs }

// Covers counts the positions of an interval that are in the set.
func (s *Set) Covers(contig string, within Interval) (count int64) {
	for _, interval := range s.Intervals(contig) {
		count += max(min(interval.End, within.End)-max(interval.Start, within.Start), 0)
	}
	return count
}

func key(contig string) string { return strings.ToLower(contig) }

// Intervals are those of one contig: sorted, and no two touching.
func (s *Set) Intervals(contig string) []Interval { return s.intervals[key(contig)] }

func (s *Set) add(contig string, interval Interval) {
	if s.intervals == nil {
		s.intervals = map[string][]Interval{}
	}
	k := key(contig)
	earlier, known := s.intervals[k]
	if !known {
		s.Contigs = append(s.Contigs, contig)
	}
	s.intervals[k] = append(earlier, interval)
}

// tidy must follow the last add.
func (s *Set) tidy() {
	for contig, intervals := range s.intervals {
		s.intervals[contig] = Merge(intervals)
	}
}

// Merge sorts intervals in place, joins those that touch and drops empty ones.
func Merge(intervals []Interval) []Interval {
	slices.SortFunc(intervals, func(a, b Interval) int { return cmp.Compare(a.Start, b.Start) })
	merged := intervals[:0]
	for _, next := range intervals {
		switch last := len(merged) - 1; {
		case next.Start >= next.End:
		case last >= 0 && next.Start <= merged[last].End:
			merged[last].End = max(merged[last].End, next.End)
		default:
			merged = append(merged, next)
		}
	}
	return merged
}

// complement is what merged intervals leave of all positions.
func complement(intervals []Interval) []Interval {
	gaps := make([]Interval, 0, len(intervals)+1)
	var start int64
	for _, interval := range intervals {
		if start < interval.Start {
			gaps = append(gaps, Interval{start, interval.Start})
		}
		start = interval.End
	}
	if start < Unbounded {
		gaps = append(gaps, Interval{start, Unbounded})
	}
	return gaps
}

// After drops those of some sorted intervals that end at or before a position.
func After(intervals []Interval, position int64) []Interval {
	for len(intervals) > 0 && intervals[0].End <= position {
		intervals = intervals[1:]
	}
	return intervals
}
