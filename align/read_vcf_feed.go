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
	// stretches counts them.
	stretches int
	// implies is true if each sample has its own file, which says nothing at the SNPs of others.
	implies bool
}

// feed has the calls of a pair, which hold from its track's position onwards.
type feed struct {
	track *trackBuilder
	slots [2]int
	calls pairCalls
	// snps counts those that listed one of the pair. The latest was the file's nextSNP-1.
	snps, nextSNP int
	// taken is the latest stretch that changed one of the pair.
	taken int
}

type pairCalls struct{ a, b vcf.Call }

var (
	referenceCall  = vcf.Call{Allele: vcf.Reference, Other: vcf.Reference}
	referenceCalls = pairCalls{referenceCall, referenceCall}
)

// followTracks makes a feed for each of the source's tracks, of which it may drop some on the way.
func (f *vcfFeeder) followTracks() {
	earlier := map[*trackBuilder]feed{}
	for _, old := range f.feeds {
		earlier[old.track] = old
	}
	f.feeds, f.bySlot = make([]feed, len(f.tracks)), make([][]*feed, len(f.chosen))
	for i, track := range f.tracks {
		f.feeds[i] = earlier[track]
		f.feeds[i].track, f.feeds[i].slots = track, track.slots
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
	f.stretches++
	for _, slot := range s.Changed {
		for _, feed := range f.bySlot[slot] {
			if feed.taken != f.stretches {
				feed.taken = f.stretches
				feed.take(s)
			}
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
	f.implies = s.Implied != nil
	for _, slot := range s.Listed {
		for _, feed := range f.bySlot[slot] {
			if feed.nextSNP <= number && s.Shows(feed.slots) {
				feed.snps, feed.nextSNP = feed.snps+1, number+1
				feed.track.addSNP(number, s)
			}
		}
	}
}

// finish also counts the SNPs that did not list a pair.
func (f *vcfFeeder) finish() {
	f.endContig()
	for _, feed := range f.feeds {
		unlisted := int64(f.snps.Count() - feed.snps)
		if f.implies {
			feed.track.losses.unshown = unlisted
		} else {
			feed.track.losses.kept.snps += unlisted
		}
	}
}

func (f *vcfFeeder) endContig() {
	for i := range f.feeds {
		f.feeds[i].flush(f.end)
	}
}

func (f *feed) take(s *vcf.Stretch) {
	calls := pairCalls{s.Calls[f.slots[0]], s.Calls[f.slots[1]]}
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
		t.addCalls(f.calls.a, f.calls.b, end-t.position)
	}
}
