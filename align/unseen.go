package align

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/dropout"
)

// A VCF of variants shows a lost genotype only where there is a record, but whatever
// lost it lost the identical sites around it as often. Masking the variants alone
// would lower the divergence, so the same local share of the identical sites is masked too.
const (
	// enoughSNPs show a pair's share of losses.
	enoughSNPs = 100
	// longestUnseenRun stands in for scattered sites. Runs of 1,000 put a recent split 2% too high, and these 0.5%.
	longestUnseenRun = 300
)

// maskUnseen masks, for each pair, the share of the sites without a record that its lost genotypes imply.
func (j *joiner) maskUnseen() {
	if j.trusts(doubt.Unrecorded) {
		return
	}
	for _, group := range j.variantsByPair() {
		snps, lost := 0, 0
		for _, p := range group {
			snps += p.file.snps.Count()
			lost += p.losses.Count()
		}
		if snps < enoughSNPs || lost == 0 || slices.ContainsFunc(group, (*part).calledApart) {
			continue
		}
		for _, p := range group {
			p.maskUnseen(float64(lost) / float64(snps))
		}
	}
}

func (p *part) calledApart() bool { return p.samples[0].CalledApart || p.samples[1].CalledApart }

// maskUnseen takes the pair's overall share of losses, for the contigs that cannot show their own.
func (p *part) maskUnseen(overall float64) {
	unlisted := p.samples[0].Unlisted
	if p.samples[1] != p.samples[0] {
		unlisted += p.samples[1].Unlisted
	}
	m := unseenMasker{weight: 1 + unlisted/overall}
	var shares map[string][]dropout.Stretch
	if p.file.snps.Count() >= enoughSNPs {
		shares = dropout.Shares(&p.file.snps, &p.losses)
	}
	kept := p.Blocks[:0]
	for contig, blocks := range p.ByContig() {
		m.stretches = shares[contig.Name]
		if m.stretches == nil {
			m.stretches = []dropout.Stretch{{End: math.MaxInt64, Share: overall}}
		}
		for _, block := range blocks {
			masked := m.mask(&block)
			contig.Same -= masked
			contig.Missing += masked
			contig.Masked[NoRecord] += masked
			if block.counts.Called() > 0 {
				kept = append(kept, block)
			}
		}
	}
	p.Blocks = kept
}

// unseenMasker rewrites the blocks of a pair in order.
type unseenMasker struct {
	// weight is the losses that each one on record stands for.
	weight    float64
	stretches []dropout.Stretch // those of the contig that are not yet passed
	due       float64           // the part of a site that is still to be masked
	out       trackBuilder
}

// mask replaces a block, and returns how many of its identical sites it masked.
func (m *unseenMasker) mask(block *Block) int64 {
	m.out.position, m.out.plainEnd = block.Start, math.MaxInt64
	reused := m.out.block.gaps[:0]
	m.out.block = block.Empty()
	m.out.block.gaps = reused
	for symbol, n := range block.Runs() {
		if symbol == Same {
			m.addIdentical(n)
		} else {
			m.out.add(symbol, n)
		}
	}
	masked := block.counts.Same - m.out.block.counts.Same
	*block = m.out.block
	block.gaps = slices.Clip(slices.Clone(block.gaps))
	return masked
}

// addIdentical takes n sites, which may lie in several stretches. It pools the short ones, since the HMM pays for each masked run.
func (m *unseenMasker) addIdentical(n int64) {
	position := m.out.position
	for end := position + n; position < end; {
		for m.stretches[0].End <= position {
			m.stretches = m.stretches[1:]
		}
		share, next := m.stretches[0].Share, min(m.stretches[0].End, end)
		m.due += float64(next-position) * m.weight * share / (m.weight*share + 1 - share)
		position = next
		if pooled := position - m.out.position; pooled >= longestUnseenRun || position == end {
			masked := min(int64(m.due), pooled)
			m.due -= float64(masked)
			m.out.addSpread(masked, pooled-masked, longestUnseenRun)
		}
	}
}
