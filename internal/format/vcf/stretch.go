package vcf

import "github.com/coalswarm/coalswarm/internal/format/region"

// Allele is what a haplotype shows: Reference, another base in upper case, or a fault.
type Allele byte

// Reference is the allele of a haplotype that matches the reference.
const Reference Allele = '='

// The faults that leave a haplotype without an allele.
const (
	NoRecord Allele = iota + 1
	NoGenotype
	FailedFilter
	LowQuality
	DepthOutOfRange
	Indel
	Symbolic
	Conflict
	// Uncallable is outside the sample's own mask.
	Uncallable
	// absent is the second copy of a haploid. Scan never yields it.
	absent
)

// Called reports whether the allele is not a fault.
func (a Allele) Called() bool { return a > absent }

// Dosage is the number of ALT alleles in a diploid genotype. A haploid's counts twice.
type Dosage int8

// Unknown is the dosage of a genotype that was not called.
const Unknown Dosage = -1

// Call is one haplotype's allele.
type Call struct {
	Allele Allele
	// Other is the allele under the other phase if this one was drawn, and otherwise Allele.
	Other Allele
}

// Stretch is adjacent positions over which no chosen haplotype changes its call.
// One with an allele other than Reference is a single base.
type Stretch struct {
	Contig string
	// First marks the start of a contig. Its stretches follow without gaps.
	First bool
	// Start counts from 0, and End is excluded.
	Start, End int64
	// Zone is the selection's verdict. Calls do not depend on it.
	Zone region.Zone
	// Ref and Ancestral (INFO/AA, or 0 if unknown) are bases, set where some allele is another base.
	Ref, Ancestral byte
	// SNP marks the site of a lone SNP record that passed FILTER and QUAL. A fault
	// there is the loss of a single genotype, which could as well hit a site without a record.
	SNP bool
	// Written has, at such a SNP, the genotype of each haplotype's sample. That of a
	// fault is known only if it failed on quality, with reads to support it.
	Written []Dosage
	// Trail, under Options.Trails, counts the sites after End at which all match the reference, in the same zone.
	Trail int64
	// Calls follows the order of the chosen haplotypes.
	Calls []Call
	// Changed, unless nil, lists the only calls that may differ from those of the site before, on the same contig.
	Changed []int
	// Listed, at a SNP, leaves out only calls that plainly match the reference or, if Implied is not nil, that are implied.
	Listed []int
	// Implied is nil unless the reader is from Join. It marks, at a SNP, the calls that no record of it gave.
	Implied []bool
}

// Shows reports whether a SNP's record could show that one of two haplotypes lost its genotype.
func (s *Stretch) Shows(pair [2]int) bool {
	if s.Implied == nil {
		return true
	}
	a, b := pair[0], pair[1]
	if s.Implied[a] {
		a, b = b, a
	}
	return !s.Implied[a] && (!s.Implied[b] || s.Calls[b].Allele.Called())
}
