package align

import (
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/dropout"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// A VCF of variants shows a lost genotype only where there is a record, but whatever
// lost it lost the identical sites around it as often. Masking the variants alone
// would lower the divergence, so the same local share of the identical sites is masked too.
const (
	// enoughSNPs show a pair's share of losses.
	enoughSNPs = 100
	// longestUnseenRun stands in for scattered sites. It puts a recent split 0.5% too high, and 1,000 would make that 2%.
	longestUnseenRun = 300
)

// losses is where a pair lacks a genotype, among the SNPs of one file.
type losses struct {
	dropout.Losses
	// These tally the SNPs at which both genotypes were kept, or were written but failed on quality.
	kept, failed writtenSNPs
	// unshown counts the SNPs of other samples' files, which cannot show a loss in the pair.
	unshown int64
}

// writtenSNPs counts some, and the quarters of a difference that their genotypes give a pair under an even phase.
type writtenSNPs struct{ snps, quarters int64 }

func (w *writtenSNPs) add(other writtenSNPs) {
	w.snps += other.snps
	w.quarters += other.quarters
}

func (t *trackBuilder) addSNP(number int, s *vcf.Stretch) {
	tally := &t.losses.kept
	if !min(s.Calls[t.slots[0]].Allele, s.Calls[t.slots[1]].Allele).Called() {
		t.losses.Add(number)
		tally = &t.losses.failed
	}
	a, b := int64(s.Written[t.slots[0]]), int64(s.Written[t.slots[1]])
	switch {
	case min(a, b) < 0:
	case t.haplotypes[0].index/2 == t.haplotypes[1].index/2:
		tally.add(writtenSNPs{1, 4 * (a & 1)})
	default:
		tally.add(writtenSNPs{1, a*(2-b) + b*(2-a)})
	}
}

// spared is how many of the failures do not stand for lost differences, since a
// filter on quality takes more homozygotes than heterozygotes.
func spared(kept, failed writtenSNPs) float64 {
	expected := float64(failed.snps) * float64(kept.quarters) / float64(max(kept.snps, 1)) / 4
	lacking := expected - float64(failed.quarters)/4
	if lacking <= 3*math.Sqrt(expected) {
		return 0
	}
	return float64(failed.snps) * lacking / expected
}

// maskUnseen masks, in the parts of one pair, the share of the sites without a record that its lost genotypes imply.
func (j *joiner) maskUnseen(parts []*part) {
	var snps, unshown, lost float64
	var kept, failed writtenSNPs
	for _, p := range parts {
		snps += float64(p.file.snps.Count())
		lost += float64(p.losses.Count())
		unshown += float64(p.losses.unshown)
		kept.add(p.losses.kept)
		failed.add(p.losses.failed)
	}
	a, b := parts[0].samples[0], parts[0].samples[1]
	if snps-unshown < enoughSNPs || lost == 0 || a.CalledApart || b.CalledApart || j.trusts(doubt.Unrecorded) {
		return
	}
	unlisted := a.Unlisted
	if b != a {
		unlisted += b.Unlisted
	}
	weight := (lost + unlisted*(snps-unshown) - spared(kept, failed)) / lost
	if unshown > 0 {
		weight *= (snps - lost) / max(snps-lost-unshown, 1)
	}
	for _, p := range parts {
		p.maskUnseen(lost/snps, max(weight, 1e-9))
	}
}

// maskUnseen takes the pair's overall share of losses, for the contigs that cannot show their own.
func (p *part) maskUnseen(overall, weight float64) {
	m := unseenMasker{weight: weight}
	var shares map[string][]dropout.Stretch
	if p.file.snps.Count() >= enoughSNPs {
		shares = dropout.Shares(&p.file.snps, &p.losses.Losses)
	}
	kept := p.Blocks[:0]
	for contig, blocks := range p.ByContig() {
		m.stretches = shares[contig.Name]
		if m.stretches == nil {
			m.stretches = []dropout.Stretch{{End: math.MaxInt64, Share: overall}}
		}
		audit := contig.Audit()
		for _, block := range blocks {
			masked := m.mask(&block)
			contig.Same -= masked
			contig.Missing += masked
			audit.Masked[NoRecord] += masked
			if block.counts.Called() > 0 {
				kept = append(kept, block)
			}
		}
		contig.SetAudit(audit)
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
	sharer    sharer
}

// mask replaces a block, and returns how many of its identical sites it masked.
func (m *unseenMasker) mask(block *Block) int64 {
	m.out.position, m.out.plainEnd = block.Start, math.MaxInt64
	reused := m.out.block.gaps[:0]
	m.out.block = block.Empty()
	m.out.block.gaps = reused
	// The dead time of a difference gets its own share. If it stayed called, a fit would
	// skip too many called sites, and most of them where the divergence is high.
	dead := int64(0)
	for symbol, n := range block.Runs() {
		skipped := min(n, dead)
		dead -= skipped
		if symbol == Same {
			m.addIdentical(skipped)
			m.addIdentical(n - skipped)
			continue
		}
		m.out.add(symbol, n)
		if symbol != Missing {
			dead = UsualDeadTime
		}
	}
	masked := block.counts.Same - m.out.block.counts.Same
	shared := block.mask
	*block = m.out.block
	if shared == nil {
		block.gaps = slices.Clip(slices.Clone(block.gaps))
	} else {
		m.sharer.shareAgain(block, shared)
	}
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
