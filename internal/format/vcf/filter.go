package vcf

import (
	"bytes"
	"errors"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// filterFault applies the filters to the values just picked. A key that the
// record lacks passes, but a value left as "." does not. A call that nothing
// supports is no call, whatever the filters.
func (s *scanner) filterFault() (Allele, error) {
	filters := &s.opts.Filters
	limitsDepth := filters.MinDepth > 0 || filters.MaxDepth > 0
	if s.layout.present&^(1<<gtField) == 0 && !limitsDepth {
		return Reference, nil
	}
	if fault, err := s.depthFault(limitsDepth); fault != Reference {
		return fault, err
	}
	quality := s.quality()
	if !s.trustsAll {
		if filter := s.values[ftField]; len(filter) > 0 && !passes(filter) {
			return FailedFilter, nil
		}
		if s.isUnsupported(quality) {
			return LowQuality, nil
		}
	}
	if filters.MinGQ == 0 || !s.layout.has(gqField) {
		return Reference, nil
	}
	if isAbsent(quality) {
		return LowQuality, nil
	}
	if value, err := parseNumber("GQ", quality); err != nil || !(value >= filters.MinGQ) {
		return LowQuality, err
	}
	return Reference, nil
}

func (s *scanner) depthFault(limited bool) (Allele, error) {
	typical, lowest := s.values[dpField], s.values[minDPField]
	if !s.layout.hasDepth() {
		if !limited || len(s.Samples) > 1 {
			return Reference, nil
		}
		// The depth of the site is that of its only sample.
		typical, lowest = s.row.info("DP"), s.row.info("MinDP")
		if typical == nil && lowest == nil {
			return Reference, nil
		}
		s.siteDepths = true
	}
	if isAbsent(lowest) {
		lowest = typical
	} else if isAbsent(typical) {
		typical = lowest
	}
	switch {
	case string(lowest) == "0", limited && isAbsent(lowest):
		return DepthOutOfRange, nil
	case !limited:
		return Reference, nil
	}
	filters := &s.opts.Filters
	low, err := parseNumber("the depth", lowest)
	if err != nil || low < float64(filters.MinDepth) {
		return DepthOutOfRange, err
	}
	high, err := parseNumber("the depth", typical)
	if err != nil || filters.MaxDepth > 0 && high > float64(filters.MaxDepth) {
		return DepthOutOfRange, err
	}
	return Reference, nil
}

// lacksReads reports whether the fault of the values just picked leaves their genotype meaningless.
func (s *scanner) lacksReads(fault Allele) bool {
	return fault == DepthOutOfRange || s.isUnsupported(s.quality())
}

func (s *scanner) quality() []byte {
	if quality := s.values[gqField]; !isAbsent(quality) {
		return quality
	}
	return s.values[spareGQField]
}

// isUnsupported reports whether the genotype just picked has a quality of 0 or flat likelihoods.
func (s *scanner) isUnsupported(quality []byte) bool {
	if len(quality) == 2 && textio.IsDigit(quality[1]) && quality[0] != '0' {
		return false
	}
	if len(s.layout.eager) < len(s.layout.fields) {
		s.row.pick(s.layout.fields, s.column, &s.values)
	}
	return isZero(quality) || isFlat(s.values[likelihoodField])
}

func isZero(number []byte) bool {
	return len(number) > 0 && number[0] == '0' && len(bytes.Trim(number, "0.")) == 0
}

// isFlat reports whether a list gives every genotype the same likelihood.
func isFlat(likelihoods []byte) bool {
	first, rest := cut(likelihoods, ',')
	if len(rest) == 0 || isAbsent(first) {
		return false
	}
	// The list repeats its first value if shifting it by one value changes nothing.
	return bytes.HasPrefix(likelihoods, rest) && len(likelihoods)%(len(first)+1) == len(first)
}

// cannotShowReads reports whether the invariant record at hand has, for each of several
// samples, only the likelihood of one genotype. That is 0 with any number of reads.
func (s *scanner) cannotShowReads() bool {
	return s.layout.present == 1<<gtField|1<<likelihoodField && len(s.Samples) > 1 && s.Kind == AllSites &&
		!s.trustsAll && string(s.row.column(altColumn)) == "." && !s.row.hasList()
}

var errUnsupportedCalls = doubt.Genotypes.Errorf("this invariant site gives every sample 0/0, " +
	"with no depth or quality to show which had reads, " +
	"as bcftools call -c does: call them again after bcftools mpileup -a FORMAT/DP")

// checkFilters refuses a filter that had nothing to act on.
func (s *scanner) checkFilters() error {
	all := layout{present: s.anyField}
	switch {
	case s.anyField == 0:
	case s.opts.MinGQ > 0 && !all.has(gqField):
		return errors.New("--min-gq is set, but no record has GQ in its FORMAT column")
	case (s.opts.MinDepth > 0 || s.opts.MaxDepth > 0) && !all.hasDepth() && !s.siteDepths:
		return errors.New("a depth filter is set, but no record has DP in its FORMAT column, or in INFO if there is one sample")
	}
	return nil
}
