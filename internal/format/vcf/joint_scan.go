package vcf

import (
	"container/heap"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// jointScanner lays the stretches of several files side by side. Between SNPs it touches
// only the haplotypes that change, so that its work is linear in the samples.
type jointScanner struct {
	*Reader
	use func(*Stretch) error
	// masks has the samples' own masks, which the reader's selection has lost in their union.
	masks  *region.Selection
	people []jointSample
	slots  []slot // one for each chosen haplotype
	groups []*fileGroup

	// waiting has the lanes by their next contig, and done the contigs that are past, in lower case.
	waiting map[string][]*lane
	done    map[string]bool

	edges     edges
	lanesLeft int   // on the open contig
	refFrom   *lane // the first to give the stretch its Ref
	stretch   Stretch
	survey    jointSurvey
}

// jointSample is a chosen sample.
type jointSample struct {
	name  string
	slots []int
	// lane is nil if no file has a record of it on the open contig.
	lane *lane
}

// slot is what a haplotype's file and mask say of it.
type slot struct {
	person  int
	call    Call
	snp     bool
	written Dosage
	masked  bool
}

func (r *Reader) scanJoint(chosen []Haplotype, use func(*Stretch) error) error {
	s := &jointScanner{Reader: r, use: use, masks: r.opts.Selection, waiting: map[string][]*lane{}, done: map[string]bool{}}
	defer s.stopLanes()
	if err := s.prepare(chosen); err != nil {
		return err
	}
	for order := r.contigOrder(); len(s.waiting) > 0; {
		if err := s.scanContig(slices.MinFunc(slices.Collect(maps.Keys(s.waiting)), order)); err != nil {
			return err
		}
	}
	return s.endSurvey()
}

func (s *jointScanner) stopLanes() {
	for _, group := range s.groups {
		for _, l := range group.lanes {
			if l.stop != nil {
				l.stop()
			}
		}
	}
}

func (s *jointScanner) prepare(chosen []Haplotype) error {
	people := map[string]int{}
	var names []string
	for i, h := range chosen {
		name := s.Samples[h.Sample]
		if _, known := people[name]; !known {
			people[name] = len(s.people)
			s.people, names = append(s.people, jointSample{name: name}), append(names, name)
		}
		who := &s.people[people[name]]
		who.slots, s.slots = append(who.slots, i), append(s.slots, slot{person: people[name]})
	}
	s.stretch = Stretch{
		Calls: make([]Call, len(chosen)), Written: make([]Dosage, len(chosen)), Implied: make([]bool, len(chosen)), Changed: []int{},
	}
	s.survey = newJointSurvey(names)
	s.opts.Selection = s.masks.ForAny(names...)

	groups := map[string]*fileGroup{}
	for _, file := range s.files {
		l := &lane{File: file}
		var own []string
		for column, name := range file.samples {
			if i, isChosen := people[name]; isChosen {
				own = append(own, name)
				for _, slot := range s.people[i].slots {
					l.chosen, l.slots = append(l.chosen, Haplotype{column, chosen[slot].Copy}), append(l.slots, slot)
				}
			}
		}
		file.Unused = own == nil
		if file.Unused {
			continue
		}
		key := strings.Join(slices.Sorted(slices.Values(own)), "\t")
		if groups[key] == nil {
			groups[key] = &fileGroup{samples: own, selection: s.masks.ForAny(own...)}
			s.groups = append(s.groups, groups[key])
		}
		l.group, groups[key].lanes = groups[key], append(groups[key].lanes, l)
	}
	if err := s.checkMasks(); err != nil {
		return err
	}
	return s.queueFiles()
}

// queueFiles opens only those whose first contig does not tell when they are needed.
func (s *jointScanner) queueFiles() error {
	for _, file := range s.files {
		if !file.Unused {
			continue
		}
		if err := file.open(s.opts); err != nil {
			return err
		}
		if err := file.finish(); err != nil {
			return err
		}
	}
	for _, group := range s.groups {
		for _, l := range group.lanes {
			if key := strings.ToLower(l.firstContig); key != "" && group.selection.LeftOut(key) == "" {
				s.waiting[key] = append(s.waiting[key], l)
				continue
			}
			if err := l.start(s.Reader); err != nil {
				return err
			}
			if err := s.queue(l); err != nil {
				return err
			}
		}
	}
	return nil
}

// queue takes a lane that has come to another contig, or to its end.
func (s *jointScanner) queue(l *lane) error {
	if l.stretch == nil {
		return nil
	}
	key := strings.ToLower(l.stretch.Contig)
	if s.done[key] {
		return l.blame(fmt.Errorf("contig %q comes later here than in the other files: give all of them the same ##contig lines, "+
			"as with bcftools reheader --fai, and sort them with bcftools sort", l.stretch.Contig))
	}
	s.waiting[key] = append(s.waiting[key], l)
	return nil
}

func (s *jointScanner) scanContig(key string) error {
	lanes, err := s.takeLanes(key)
	if err != nil || len(lanes) == 0 {
		return err
	}
	s.done[key] = true
	out := &s.stretch
	out.Contig, out.First, out.End = lanes[0].stretch.Contig, true, lanes[0].stretch.Start
	if err := s.startContig(lanes); err != nil {
		return err
	}
	plan := s.opts.Selection.Plan(out.Contig)
	for zoneEnd := int64(0); ; out.First = false {
		out.Start, out.Ref, out.Ancestral, out.SNP = out.End, 0, 0, false
		if err := s.passEdges(); err != nil {
			return err
		}
		if s.lanesLeft == 0 {
			s.endContig()
			return nil
		}
		if out.Start >= zoneEnd {
			out.Zone, zoneEnd = plan.At(out.Start)
		}
		out.End = min(s.edges[0].position, zoneEnd)
		s.surveyStretch()
		if err := s.use(out); err != nil {
			return err
		}
		out.Changed, out.Listed = out.Changed[:0], out.Listed[:0]
	}
}

// takeLanes opens the files that start with a contig, and returns all that have it.
func (s *jointScanner) takeLanes(key string) (lanes []*lane, err error) {
	waiting := s.waiting[key]
	delete(s.waiting, key)
	for _, l := range waiting {
		if l.stretch == nil {
			if err := l.start(s.Reader); err != nil {
				return nil, err
			}
		}
		if l.stretch != nil && strings.ToLower(l.stretch.Contig) == key {
			lanes = append(lanes, l)
		} else if err := s.queue(l); err != nil {
			return nil, err
		}
	}
	return lanes, nil
}

func (s *jointScanner) startContig(lanes []*lane) error {
	contig := s.stretch.Contig
	s.edges, s.lanesLeft = s.edges[:0], len(lanes)
	for i := range s.people {
		who := &s.people[i]
		who.lane = nil
		s.leaveUnrecorded(who.slots)
		if s.masks.HasOwnMask(who.name) {
			s.edges = append(s.edges, edge{mask: &ownMask{s.masks.OwnIntervals(who.name, contig), who.slots}})
		}
	}
	for _, l := range lanes {
		s.edges = append(s.edges, edge{lane: l})
		for _, slot := range l.slots {
			who := &s.people[s.slots[slot].person]
			if who.lane != nil && who.lane != l {
				return l.blame(fmt.Errorf("sample %s has records on contig %q in %s too: give only one of the files, "+
					"or join the parts first, as with bcftools concat", textio.Printable(who.name), contig, who.lane.Path))
			}
			who.lane = l
		}
	}
	return nil
}

// passEdges moves on the lanes and masks that change at the stretch's start.
func (s *jointScanner) passEdges() (err error) {
	position := s.stretch.Start
	for s.edges[0].position <= position {
		next := &s.edges[0]
		if next.lane != nil {
			next.position, err = s.moveLane(next.lane)
			if err != nil {
				return err
			}
		} else {
			var masked bool
			masked, next.position = next.mask.at(position)
			for _, i := range next.mask.slots {
				s.slots[i].masked = masked
				s.show(i)
			}
		}
		heap.Fix(&s.edges, 0)
	}
	return nil
}

// moveLane takes a lane's next stretch, and returns where that ends.
func (s *jointScanner) moveLane(l *lane) (end int64, err error) {
	if l.taken {
		if err := l.advance(); err != nil {
			return 0, err
		}
		if l.stretch == nil || l.stretch.First {
			s.lanesLeft--
			s.leaveUnrecorded(l.slots)
			return region.Unbounded, s.queue(l)
		}
	}
	own, out := l.stretch, &s.stretch
	l.taken = true
	switch {
	case own.Ref == 0 || own.Ref == out.Ref:
	case out.Ref == 0:
		out.Ref, s.refFrom = own.Ref, l
	default:
		return 0, l.blame(fmt.Errorf("REF at %s:%d is %c, but %c in %s: the samples must be called against one assembly",
			textio.Printable(out.Contig), out.Start+1, own.Ref, out.Ref, s.refFrom.Path))
	}
	out.SNP, out.Ancestral = out.SNP || own.SNP, max(out.Ancestral, own.Ancestral)
	for k, i := range l.slots {
		slot := &s.slots[i]
		slot.call, slot.snp, slot.written = own.Calls[k], own.SNP, own.Written[k]
		s.show(i)
	}
	if own.SNP {
		out.Listed = append(out.Listed, l.slots...)
	}
	return own.End, nil
}

func (s *jointScanner) leaveUnrecorded(slots []int) {
	allele := s.Kind.unrecorded()
	for _, i := range slots {
		s.slots[i].call, s.slots[i].snp = Call{allele, allele}, false
		s.show(i)
	}
}

// show brings the stretch up to date with a slot.
func (s *jointScanner) show(i int) {
	slot, out := &s.slots[i], &s.stretch
	call := slot.call
	if slot.masked {
		call = Call{Uncallable, Uncallable}
	}
	out.Implied[i] = slot.masked || !slot.snp
	switch {
	case !out.Implied[i]:
		out.Written[i] = slot.written
	case call.Allele == Reference:
		out.Written[i] = 0
	default:
		out.Written[i] = Unknown
	}
	if call != out.Calls[i] {
		out.Calls[i], out.Changed = call, append(out.Changed, i)
	}
}
