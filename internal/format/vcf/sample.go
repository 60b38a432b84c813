package vcf

import (
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/hemizygous"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Findings are what a scan shows of one sample.
type Findings struct {
	// OneSidedPhase means that its heterozygotes are all written 0|1, or all 1|0.
	OneSidedPhase bool
	// Homozygous means that it is written as a diploid, but is hardly ever heterozygous.
	Homozygous bool
	// Inbred means that, or that it is far less heterozygous than it differs from its kin in the file.
	Inbred bool
	// InbredLine means that it is homozygous, and its alleles are linked as on one haplotype.
	// Otherwise they may have been drawn from its reads, site by site.
	InbredLine bool
	// CalledApart means that it has no genotype where it matches the reference, so that those were not lost.
	CalledApart bool
	// Unlisted is the number of SNPs that have no record because it alone carried
	// them and lost its genotype, for each SNP that has one.
	Unlisted float64
	// Heterozygotes has the bins of each contig that hold any, in order.
	Heterozygotes map[string][]hemizygous.Bin
}

// InbredError is the doubt of an analysis that takes both haplotypes of an inbred sample.
func InbredError(sample string) error {
	return doubt.Inbred.Errorf("%s is hardly ever heterozygous, so its two haplotypes are one: if it is inbred or pseudo-haploid, "+
		"take one haplotype from each line, as in --pop A=a1:0,a2:0", textio.Printable(sample))
}

// sample is a chosen column of the file.
type sample struct {
	column int
	name   string
	// firstSet and lastSet are the phase sets of the contig's first and latest
	// phased heterozygotes, once inSet. The latest set may be flipped.
	firstSet, lastSet string
	inSet, flipped    bool
	// blockEnd is where its latest reference block with a LEN ends.
	blockEnd int64

	// These count its diploid genotypes with an ALT allele.
	homozygous, heterozygous int64
	// rising and falling count the phased heterozygotes, by the order of their alleles.
	rising, falling int64
	bins            []hemizygous.Bin // of the open contig
	Findings
}

func (who *sample) count(first, second int64, phased bool) {
	switch {
	case min(first, second) < 0:
	case first == second:
		who.homozygous++
	default:
		who.heterozygous++
		if phased && first < second {
			who.rising++
		} else if phased {
			who.falling++
		}
	}
}

func (who *sample) startContig() {
	who.inSet = false
	who.blockEnd = 0
}

func (who *sample) endContig(name string) {
	if len(who.bins) == 0 {
		return
	}
	who.Heterozygotes[name] = slices.Clone(who.bins)
	who.bins = who.bins[:0]
}

// Shared ancestry with the reference makes phase one-sided, or a sample homozygous,
// over some hundreds of sites. Over these many, only an error in a thousand is allowed.
const (
	enoughGenotypes = 2000
	genotypeErrors  = 1000
)

func (who *sample) hasOneSidedPhase() bool {
	// Both haplotypes must then descend from the reference's, which is rarer.
	const enoughPhased = enoughGenotypes / 4
	more, fewer := max(who.rising, who.falling), min(who.rising, who.falling)
	return more >= enoughPhased && fewer*genotypeErrors <= more
}

func (who *sample) isHomozygous() bool {
	return who.homozygous >= enoughGenotypes && who.heterozygous*genotypeErrors <= who.homozygous
}
