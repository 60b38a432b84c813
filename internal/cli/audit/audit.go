// Package audit describes data that have been read, for the verb inspect.
package audit

import (
	"fmt"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Report is the audit of a data set.
type Report struct {
	Pairs    []Pair             `json:"pairs"`
	Inputs   []align.Input      `json:"inputs"`
	LeftOut  []align.LeftOut    `json:"left_out"`
	Masks    []align.MaskEffect `json:"masks,omitempty"`
	Warnings []string           `json:"warnings"`
}

// Pair is the audit of one pair of haplotypes.
type Pair struct {
	Name string `json:"name"`
	align.Counts
	Divergence float64 `json:"divergence"`
	align.Audit
	Unphased   bool     `json:"unphased"`
	BinSize    int64    `json:"bin_size"`
	Blocks     int      `json:"blocks"`
	LongestRun Run      `json:"longest_identical_run"`
	Outliers   []Window `json:"outlying_windows"`
	Contigs    []Contig `json:"contigs"`

	barren Window // the most called sites without a difference
}

// Contig is the audit of one contig of a pair.
type Contig struct {
	align.Contig
	LongestRun Run `json:"longest_identical_run"`
}

// New audits a data set.
func New(data *align.Dataset) Report {
	report := Report{Inputs: data.Inputs, Masks: data.Masks, LeftOut: append([]align.LeftOut{}, data.LeftOut...), Warnings: append([]string{}, data.Warnings...)}
	for i := range data.Tracks {
		pair := newPair(&data.Tracks[i])
		report.Pairs = append(report.Pairs, pair)
		if warning := pair.RunWarning(); warning != "" {
			report.Warnings = append(report.Warnings, warning)
		}
	}
	return report
}

func newPair(track *align.Track) Pair {
	pair := Pair{
		Name: track.Name, Counts: track.Counts(), Divergence: track.Counts().Divergence(), Audit: track.Audit(),
		Unphased: track.Unphased, BinSize: track.BinSize(), Blocks: len(track.Blocks), Contigs: make([]Contig, 0, len(track.Contigs)),
	}
	w := newWalker(pair.Divergence, pair.BinSize)
	for contig, blocks := range track.ByContig() {
		longest := w.walk(contig.Name, blocks)
		pair.Contigs = append(pair.Contigs, Contig{*contig, longest})
		if longest.Length > pair.LongestRun.Length {
			pair.LongestRun = longest
		}
	}
	pair.Outliers, pair.barren = outliers(w.windows), w.barren
	return pair
}

// RunWarning tells of a stretch without differences that the pair's divergence cannot explain.
// It is empty if there is none.
func (p *Pair) RunWarning() string {
	// Recent coalescence hides some hundreds of expected differences in outbred genomes.
	const mostHidden = 2000
	if expected := p.Divergence * float64(p.barren.Called); expected > mostHidden {
		return fmt.Sprintf("pair %q has no difference in %s:%d-%d, where %.0f are expected: unless it is inbred, these sites were not called and need a mask",
			p.Name, textio.Printable(p.barren.Contig), p.barren.Start+1, p.barren.End, expected)
	}
	return ""
}
