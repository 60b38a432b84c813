package align

import (
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// vcfFeeder takes a VCF's stretches to the tracks. A track gets its sites only once
// its calls change, so that it does not pay for the variants, blocks and masks of other samples.
type vcfFeeder struct {
	*source
	kind  vcf.Kind
	feeds []feed
	// bySlot lists the feeds of each chosen haplotype.
	bySlot [][]*feed
	end    int64 // of the latest stretch
}

// feed has the calls of a pair, which hold from its track's position onwards.
type feed struct {
	track *trackBuilder
	slots [2]int
	calls [2]vcf.Call
}

var referenceCalls = [2]vcf.Call{{Allele: vcf.Reference, Other: vcf.Reference}, {Allele: vcf.Reference, Other: vcf.Reference}}

// followTracks makes a feed for each of the source's tracks, of which it may drop some on the way.
func (f *vcfFeeder) followTracks() {
	calls := map[*trackBuilder][2]vcf.Call{}
	for _, old := range f.feeds {
		calls[old.track] = old.calls
	}
	f.feeds, f.bySlot = make([]feed, len(f.tracks)), make([][]*feed, len(f.chosen))
	for i, track := range f.tracks {
		f.feeds[i] = feed{track, track.slots, calls[track]}
		for _, slot := range track.slots {
			f.bySlot[slot] = append(f.bySlot[slot], &f.feeds[i])
		}
	}
}

func (f *vcfFeeder) add(s *vcf.Stretch) error {
	if len(f.feeds) != len(f.tracks) {
		f.followTracks()
	}
	if s.First {
		f.endContig()
		f.startChain(s.Contig, s.Start, true)
	}
	if f.TransversionsOnly && s.Ref != 0 {
		if err := foldTransitions(s); err != nil {
			return err
		}
	}
	if s.Changed == nil || s.First {
		for i := range f.feeds {
			f.feeds[i].take(s)
		}
	}
	for _, slot := range s.Changed {
		for _, feed := range f.bySlot[slot] {
			feed.take(s)
		}
	}
	f.end = s.End + s.Trail
	if s.SNP && s.Zone == region.Kept && f.kind == vcf.VariantsOnly {
		f.addSNP(s)
	}
	if s.Ref != 0 && f.recorder.wants(s.Start) {
		f.recordCalls(s)
	}
	return nil
}

func (f *vcfFeeder) addSNP(s *vcf.Stretch) {
	number := f.snps.Add(s.Contig, s.Start)
	for i := range f.feeds {
		if feed := &f.feeds[i]; s.Shows(feed.slots) {
			feed.track.addSNP(number, s)
		} else {
			feed.track.losses.unshown++
		}
	}
}

func (f *vcfFeeder) endContig() {
	for i := range f.feeds {
		f.feeds[i].flush(f.end)
	}
}

func (f *feed) take(s *vcf.Stretch) {
	calls := [2]vcf.Call{s.Calls[f.slots[0]], s.Calls[f.slots[1]]}
	if calls != f.calls {
		f.flush(s.Start)
		f.calls = calls
	}
	if s.Trail > 0 && calls != referenceCalls {
		f.flush(s.End)
		f.calls = referenceCalls
	}
}

func (f *feed) flush(end int64) {
	if t := f.track; t.contig != nil && end > t.position {
		t.addCalls(f.calls[0], f.calls[1], end-t.position)
	}
}
