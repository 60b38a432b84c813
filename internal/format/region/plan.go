package region

// Zone is what a selection does with a site.
type Zone uint8

// The zones. A site that several would mask is in the first of them.
const (
	Kept Zone = iota
	OutsideRegions
	NotIncluded
	Excluded
	zoneCount
)

// Plan is a selection's verdict on one contig. Copies walk it independently.
type Plan struct {
	// Window runs from the first region to the last. Nothing outside it is read.
	Window Interval
	// IncludedEnd is where the include masks end, or 0 if there are none.
	IncludedEnd int64

	masked [zoneCount][]Interval
}

// Plan prepares to walk a contig that is not left out.
func (s *Selection) Plan(contig string) Plan {
	if s.wide != nil {
		return s.narrowPlan(contig)
	}
	plan := Plan{Window: Interval{0, Unbounded}}
	if s.HasRegions() {
		regions := s.Regions.Intervals(contig)
		plan.Window = Interval{regions[0].Start, regions[len(regions)-1].End}
		plan.masked[OutsideRegions] = complement(regions)
	}
	for _, intervals := range s.includesFor(contig) {
		plan.masked[NotIncluded] = append(plan.masked[NotIncluded], complement(intervals)...)
		plan.IncludedEnd = max(plan.IncludedEnd, intervals[len(intervals)-1].End)
	}
	for _, set := range s.Exclude {
		plan.masked[Excluded] = append(plan.masked[Excluded], set.Intervals(contig)...)
	}
	for zone := range plan.masked {
		plan.masked[zone] = Merge(plan.masked[zone])
	}
	return plan
}

// InBins gives the plan for sites that are each a bin of some bases. A bin is
// masked if any of its bases is.
func (p Plan) InBins(size int64) Plan {
	binned := Plan{Window: Interval{(p.Window.Start + size - 1) / size, p.Window.End / size}}
	for zone, intervals := range p.masked {
		for _, interval := range intervals {
			binned.masked[zone] = append(binned.masked[zone], Interval{interval.Start / size, (interval.End + size - 1) / size})
		}
		binned.masked[zone] = Merge(binned.masked[zone])
	}
	return binned
}

// At gives a position's zone, and a later position up to which that holds.
// Positions must not fall from one call to the next.
func (p *Plan) At(position int64) (zone Zone, end int64) {
	end = Unbounded
	for zone := OutsideRegions; zone < zoneCount; zone++ {
		ahead := p.masked[zone]
		for len(ahead) > 0 && ahead[0].End <= position {
			ahead = ahead[1:]
		}
		p.masked[zone] = ahead
		switch {
		case len(ahead) == 0:
		case ahead[0].Start <= position:
			return zone, min(end, ahead[0].End)
		default:
			end = min(end, ahead[0].Start)
		}
	}
	return Kept, end
}

// CountKept counts the sites of an interval that are read and not masked. Like
// At, it walks forwards only.
func (p *Plan) CountKept(within Interval) (kept int64) {
	limit := min(within.End, p.Window.End)
	for position := max(within.Start, p.Window.Start); position < limit; {
		zone, end := p.At(position)
		if zone == Kept {
			kept += min(end, limit) - position
		}
		position = end
	}
	return kept
}
