package align

import (
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// Under Filters.TransversionsOnly a base is read only as a purine or a pyrimidine. A transition
// is then an identical site and not a masked one, which would tie the mask to the differences.

var errBinaryAlleles = errors.New("--transversions-only needs bases, but the alleles here are 0 and 1")

// isTransition reports whether two different bases, in either case, are A and G or C and T.
func isTransition(a, b byte) bool {
	change := (a ^ b) &^ lowerCaseBit
	return change == 'A'^'G' || change == 'C'^'T'
}

// isTransitionCode reports whether a letter is the IUPAC code of A and G, or that of C and T.
func isTransitionCode(letter byte) bool {
	return letter|lowerCaseBit == 'r' || letter|lowerCaseBit == 'y'
}

// transversionCodes is alleleCodes with one code for the purines and one for the pyrimidines.
var transversionCodes = func() [256]byte {
	codes := alleleCodes
	for c, code := range codes {
		switch code {
		case 'G':
			codes[c] = 'A'
		case 'T':
			codes[c] = 'C'
		case '0', '1':
			codes[c] = badAllele
		}
	}
	return codes
}()

// foldTransitions leaves a site of a VCF two alleles: the reference, and a transversion from it.
func foldTransitions(s *vcf.Stretch) error {
	const transversion = vcf.Allele('V')
	if s.Ref == '0' || s.Ref == '1' {
		return errBinaryAlleles
	}
	for i := range s.Calls {
		for _, allele := range [...]*vcf.Allele{&s.Calls[i].Allele, &s.Calls[i].Other} {
			switch {
			case !allele.Called() || *allele == vcf.Reference:
			case *allele == '0' || *allele == '1':
				return errBinaryAlleles
			case isTransition(byte(*allele), s.Ref):
				*allele = vcf.Reference
			default:
				*allele = transversion
			}
		}
	}
	return nil
}

// checkHasBases refuses a format in which a transition cannot be told from a transversion.
func (s *source) checkHasBases() error {
	if s.TransversionsOnly && slices.Contains([]string{formatPSMCFA, formatMS, formatSymbols, formatZipHMM}, s.input.Format) {
		return fmt.Errorf("--transversions-only needs bases, but the %s format has none: give the VCF, alignment or multihetsep", s.input.Format)
	}
	return nil
}

// checkTransversions refuses a packed file whose differences are not those asked for, since --mu would be another rate.
func (h *packedHeader) checkTransversions(asked bool) error {
	switch {
	case asked && !h.TransversionsOnly:
		return errors.New("--transversions-only needs bases, but a packed file has none: prepare it again with that flag")
	case h.TransversionsOnly && !asked:
		return errors.New("it was prepared with --transversions-only: give that flag here too, and as --mu the rate of transversions")
	}
	return nil
}
