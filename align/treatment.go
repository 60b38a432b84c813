package align

import (
	"iter"
	"slices"
)

// UsualDeadTime is the [Treatment.DeadTime] of a fit, in bases. In real genomes the excess of close differences ends by then.
const UsualDeadTime = 10

// Treatment says how the likelihood is to read a block. The zero value takes every site as it is.
type Treatment struct {
	// DeadTime is the number of sites that are passed over after each difference that counts.
	// A cluster of differences is then one event.
	DeadTime int64 `json:"dead_time,omitempty"`
	// Window, unless 0, is the number of called sites after which the class of rates may change.
	// Only a history with classes needs one.
	Window int64 `json:"window,omitempty"`
	// Dilation, if above 1, means that a map has changed the coordinates: so many sites, most of
	// them missing, have the recombination of one average base.
	Dilation int64 `json:"dilation,omitempty"`
	// Diploid marks the two haplotypes of one individual, which lose its missed heterozygotes.
	Diploid bool `json:"diploid,omitempty"`
	Squeeze
	// Outgroup is 0 for a pair. For a triple it counts, in a billion sites, those at which the outgroup differs from its first haplotype.
	Outgroup int64 `json:"outgroup,omitempty"`
}

// Limits on a treatment.
const (
	MaxDeadTime = 1 << 10
	MaxWindow   = 1<<16 - 1
	maxDilation = 1 << 10
	maxOutgroup = outgroupUnit / 4
)

const outgroupUnit = 1e9

// Treat changes the treatment of each block in place, and so in whatever shares the blocks.
func (d *Dataset) Treat(change func(*Track, *Treatment)) {
	for i := range d.Tracks {
		track := &d.Tracks[i]
		for j := range track.Blocks {
			change(track, &track.Blocks[j].Treatment)
		}
	}
}

// Treated returns the data with the treatment of each block changed. The sites are shared, not copied,
// and so are the blocks of a track in which none changes.
func (d *Dataset) Treated(change func(*Track, *Treatment)) *Dataset {
	treated := *d
	treated.Tracks = slices.Clone(d.Tracks)
	for i := range treated.Tracks {
		track := &treated.Tracks[i]
		shared := true
		var treatment Treatment
		for j := range track.Blocks {
			treatment = track.Blocks[j].Treatment
			change(track, &treatment)
			if treatment == track.Blocks[j].Treatment {
				continue
			}
			if shared {
				track.Blocks, shared = slices.Clone(track.Blocks), false
			}
			track.Blocks[j].Treatment = treatment
		}
	}
	return &treated
}

// LiveGaps is [Block.Gaps] without the sites in the dead time of each difference, be they called or missing.
// The last gap stands for the tail: it ends in no event, and is the only one for which last is true.
func (b *Block) LiveGaps() iter.Seq2[Gap, bool] {
	return func(yield func(gap Gap, last bool) bool) {
		dead := int64(0)
		outlive := func(sites int64) int64 {
			skipped := min(sites, dead)
			dead -= skipped
			return sites - skipped
		}
		for gap := range b.Gaps() {
			same := outlive(gap.Same)
			live := outlive(max(gap.Missing, 1))
			if live == 0 {
				continue
			}
			if gap.Missing == 0 {
				live, dead = 0, b.DeadTime
			}
			if !yield(Gap{same, live, gap.Pattern}, false) {
				return
			}
		}
		yield(Gap{Same: outlive(b.Tail())}, true)
	}
}
