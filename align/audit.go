package align

import (
	"encoding/json"
	"fmt"
)

// Reason is why a site is missing.
type Reason uint8

// The reasons. The packed format stores them by number, so new ones go last.
const (
	MissingInInput Reason = iota
	OutsideRegions
	NotIncluded
	Excluded
	NoRecord
	NoGenotype
	FailedFilter
	LowQuality
	DepthOutOfRange
	Indel
	NearIndel
	SymbolicAllele
	Conflict
	Unaligned
	AlignedTwice
	ShortAlignment
	SoftMasked
	reasonCount
)

var reasonTexts = [reasonCount]struct{ key, meaning string }{
	MissingInInput:  {"missing_in_input", "unknown in the input"},
	OutsideRegions:  {"outside_regions", "between the stretches of --region"},
	NotIncluded:     {"not_included", "outside --include"},
	Excluded:        {"excluded", "inside --exclude"},
	NoRecord:        {"no_record", "without a VCF record (among variants alone, the share that lost genotypes imply)"},
	NoGenotype:      {"no_genotype", "without a genotype"},
	FailedFilter:    {"failed_filter", "with a FILTER or FT other than PASS"},
	LowQuality:      {"low_quality", "with a GQ of 0 or flat likelihoods, or below --min-qual or --min-gq"},
	DepthOutOfRange: {"depth", "with no reads, or outside --min-depth and --max-depth"},
	Indel:           {"indel", "in an indel or against a gap"},
	NearIndel:       {"near_indel", "within --indel-margin of an indel"},
	SymbolicAllele:  {"symbolic_allele", "with a symbolic or unknown allele"},
	Conflict:        {"conflict", "with records that disagree"},
	Unaligned:       {"unaligned", "in no alignment block of both genomes"},
	AlignedTwice:    {"aligned_twice", "aligned more than once"},
	ShortAlignment:  {"short_alignment", "in blocks below --min-alignment-length"},
	SoftMasked:      {"lower_case", "in lower case"},
}

// String describes sites that are missing for this reason.
func (r Reason) String() string { return reasonTexts[r].meaning }

// ByReason counts missing sites, indexed by Reason. A site counts once: under
// its own fault if it has one, and otherwise under the mask that removed it.
type ByReason [reasonCount]int64

// MarshalJSON writes an object of the counts that are not zero.
func (b ByReason) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for reason, count := range b {
		if count == 0 {
			continue
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = fmt.Appendf(text, "%q:%d", reasonTexts[reason].key, count)
	}
	return append(text, '}'), nil
}

// UnmarshalJSON reverses MarshalJSON.
func (b *ByReason) UnmarshalJSON(text []byte) error {
	var counts map[string]int64
	err := json.Unmarshal(text, &counts)
	for reason := range b {
		b[reason] = counts[reasonTexts[reason].key]
	}
	return err
}

// Audit counts the sites at which a reader made a choice, by reason.
type Audit struct {
	// AmbiguousPhases counts sites whose symbol depends on a phase that the
	// file leaves open, so that it was drawn.
	AmbiguousPhases int64 `json:"ambiguous_phases"`
	// LowerCase counts called sites with either base in lower case.
	LowerCase int64 `json:"lower_case"`
	// DroppedGapColumns counts alignment columns with a gap in both records.
	// They are not sites, so Counts leaves them out.
	DroppedGapColumns int64 `json:"dropped_gap_columns"`
	// MovedSites counts simulated mutations that fell on a base already taken.
	MovedSites int64    `json:"moved_sites"`
	Masked     ByReason `json:"masked"`
}

const counterCount = 4 + int(reasonCount)

// counters lists the counts in the order of the packed format.
func (a *Audit) counters() (all [counterCount]*int64) {
	n := copy(all[:], []*int64{&a.AmbiguousPhases, &a.LowerCase, &a.DroppedGapColumns, &a.MovedSites})
	for reason := range a.Masked {
		all[n+reason] = &a.Masked[reason]
	}
	return all
}

func (a *Audit) appendCounters(dst []byte) []byte {
	for _, count := range a.counters() {
		dst = appendNumbers(dst, *count)
	}
	return dst
}

// Plus returns the sum of two audits.
func (a Audit) Plus(b Audit) Audit {
	a.AmbiguousPhases += b.AmbiguousPhases
	a.LowerCase += b.LowerCase
	a.DroppedGapColumns += b.DroppedGapColumns
	a.MovedSites += b.MovedSites
	for reason, count := range b.Masked {
		a.Masked[reason] += count
	}
	return a
}
