package vcf

import "slices"

// Findings are what a scan shows of one sample.
type Findings struct {
	// OneSidedPhase means that its heterozygotes are all written 0|1, or all 1|0.
	OneSidedPhase bool
	// Homozygous means that it is written as a diploid, but is hardly ever heterozygous.
	Homozygous bool
	// InbredLine means that its alleles are also linked as on one haplotype.
	// Otherwise they may have been drawn from its reads, site by site.
	InbredLine bool
	// CalledApart means that it has no genotype where it matches the reference, so that those were not lost.
	CalledApart bool
	// Unlisted is the number of SNPs that have no record because it alone carried
	// them and lost its genotype, for each SNP that has one.
	Unlisted float64
	// Heterozygotes has the bins of each contig that hold any, in order.
	Heterozygotes map[string][]Bin
}

// BinLength is the bases in a Bin.
const BinLength = 10_000

// Bin counts the unmasked heterozygous sites from Index times BinLength on.
type Bin struct{ Index, Count uint32 }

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
	bins            []Bin // of the open contig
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

func (who *sample) addHeterozygote(position int64) {
	index := uint32(position / BinLength)
	if last := len(who.bins) - 1; last >= 0 && who.bins[last].Index == index {
		who.bins[last].Count++
		return
	}
	who.bins = append(who.bins, Bin{index, 1})
}

func (who *sample) endContig(name string) {
	if len(who.bins) == 0 {
		return
	}
	if who.Heterozygotes == nil {
		who.Heterozygotes = map[string][]Bin{}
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
