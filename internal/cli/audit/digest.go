package audit

import "github.com/coalswarm/coalswarm/align"

// Digest is the part of a Report that a fit saves: it does not grow with the genome.
type Digest struct {
	Pairs []PairDigest `json:"pairs"`
	// LeftOut has a line for each cause.
	LeftOut  []string           `json:"left_out,omitempty"`
	Masks    []align.MaskEffect `json:"masks,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
}

// PairDigest is a Pair whose contigs and outlying windows are only counted.
type PairDigest struct {
	Name string `json:"name"`
	// Populations is nil in a result of the first release.
	Populations *[2]int `json:"populations,omitempty"`
	align.Counts
	align.Audit
	Unphased   bool  `json:"unphased,omitempty"`
	BinSize    int64 `json:"bin_size"`
	Contigs    int   `json:"contigs"`
	LongestRun Run   `json:"longest_identical_run"`
	Outliers   int   `json:"outlying_windows"`
}

// Digest shortens the report.
func (r Report) Digest() *Digest {
	d := &Digest{LeftOut: LeftOutLines(r.LeftOut), Masks: r.Masks, Warnings: r.Warnings}
	for i := range r.Pairs {
		p := &r.Pairs[i]
		d.Pairs = append(d.Pairs, PairDigest{
			Name: p.Name, Populations: new(p.Populations), Counts: p.Counts, Audit: p.Audit, Unphased: p.Unphased,
			BinSize: p.BinSize, Contigs: len(p.Contigs), LongestRun: p.LongestRun, Outliers: len(p.Outliers),
		})
	}
	return d
}
