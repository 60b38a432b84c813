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
	// Heterozygotes has the bins of each contig, in order.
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

	// written counts its diploid genotypes by their dosage, whether they are phased, and whether their alleles rise.
	written [3][2][2]int
	bins    []hemizygous.Bin // of the open contig
	Findings
}

func (who *sample) withDosage(dosage Dosage) int {
	counts := &who.written[dosage]
	return counts[0][0] + counts[0][1] + counts[1][0] + counts[1][1]
}

func (who *sample) heterozygous() int { return who.withDosage(1) }
func (who *sample) homozygous() int   { return who.withDosage(2) }

func (who *sample) startContig() {
	who.inSet = false
	who.blockEnd = 0
}

func (who *sample) endContig(name string, length int64) {
	// A contig within one bin is too short to be judged.
	if len(who.bins) == 0 || length < hemizygous.BinLength {
		who.bins = who.bins[:0]
		return
	}
	who.Heterozygotes[name], who.bins = slices.Clone(who.bins), who.bins[:0]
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
	orders := who.written[1][1]
	more, fewer := max(orders[0], orders[1]), min(orders[0], orders[1])
	return more >= enoughPhased && fewer*genotypeErrors <= more
}

func (who *sample) isHomozygous() bool {
	return who.homozygous() >= enoughGenotypes && who.heterozygous()*genotypeErrors <= who.homozygous()
}
