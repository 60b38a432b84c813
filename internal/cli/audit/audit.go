// Package audit describes data that have been read, for the verb inspect.
package audit

import (
	"encoding/json"
	"fmt"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Report is the audit of a data set.
type Report struct {
	Pairs []Pair `json:"pairs"`
	// Populations is empty if none was named.
	Populations []string           `json:"populations,omitempty"`
	Inputs      []align.Input      `json:"inputs"`
	LeftOut     []align.LeftOut    `json:"left_out"`
	Masks       []align.MaskEffect `json:"masks,omitempty"`
	Warnings    []string           `json:"warnings"`
	// Phasing is nil unless some pair would depend on the phase of a diploid.
	Phasing *align.Phasing `json:"phasing,omitempty"`
	// Triples is nil unless there are three populations and an outgroup.
	Triples *Triples `json:"triples,omitempty"`
}

// Pair is the audit of one pair of haplotypes.
type Pair struct {
	Name        string `json:"name"`
	Populations [2]int `json:"populations"`
	align.Counts
	Divergence float64 `json:"divergence"`
	align.Audit
	Unphased   bool     `json:"unphased"`
	BinSize    int64    `json:"bin_size"`
	Blocks     int      `json:"blocks"`
	LongestRun Run      `json:"longest_identical_run"`
	Outliers   []Window `json:"outlying_windows"`
	Contigs    []Contig `json:"contigs"`
	// Repeated counts the called sites of an alignment's files that another of them has too.
	Repeated int64 `json:"repeated_sites,omitempty"`

	barren Window // the most called sites without a difference
}

// Contig is the audit of one contig of a pair.
type Contig struct {
	*align.Contig
	LongestRun Run `json:"longest_identical_run"`
}

// MarshalJSON lists the contig's audit among its other fields.
func (c Contig) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		*align.Contig
		align.Audit
		LongestRun Run `json:"longest_identical_run"`
	}{c.Contig, c.Audit(), c.LongestRun})
}

// New audits a data set.
func New(data *align.Dataset) Report {
	report := Report{
		Populations: data.Populations, Inputs: data.Inputs, Masks: data.Masks, Phasing: data.Phasing, Triples: TriplesOf(data),
		LeftOut: append([]align.LeftOut{}, data.LeftOut...), Warnings: append([]string{}, data.Warnings...),
	}
	for i := range data.Tracks {
		track := &data.Tracks[i]
		pair := newPair(track)
		if data.IsCutAlignment(track) {
			_, pair.Repeated = track.Tiling()
		}
		report.Pairs = append(report.Pairs, pair)
	}
	if warning := report.RunWarning(); warning != "" {
		report.Warnings = append(report.Warnings, warning)
	}
	return report
}

func newPair(track *align.Track) Pair {
	pair := Pair{
		Name: track.Name, Populations: track.Populations,
		Counts: track.Counts(), Divergence: track.Counts().Divergence(), Audit: track.Audit(),
		Unphased: track.Unphased, BinSize: track.BinSize(), Blocks: len(track.Blocks), Contigs: make([]Contig, 0, len(track.Contigs)),
	}
	w := newWalker(pair.Divergence, pair.BinSize)
	w.windows = make([]Window, 0, len(track.Contigs))
	for contig, blocks := range track.ByContig() {
		longest := w.walk(contig.Name, blocks)
		pair.Contigs = append(pair.Contigs, Contig{contig, longest})
		if longest.Length > pair.LongestRun.Length {
			pair.LongestRun = longest
		}
	}
	pair.Outliers, pair.barren = outliers(w.windows), w.barren
	return pair
}

// RunWarning tells of the first pair with a stretch without differences that its divergence cannot explain, and
// names the others. It is empty if there is none.
func (r *Report) RunWarning() string {
	var first string
	var others []string
	for i := range r.Pairs {
		warning := r.Pairs[i].runWarning()
		if first == "" {
			first = warning
		} else if warning != "" {
			others = append(others, "("+r.Pairs[i].Name+")")
		}
	}
	if len(others) > 0 {
		return first + ". Likewise for " + textio.List(others)
	}
	return first
}

func (p *Pair) runWarning() string {
	// Recent coalescence hides some hundreds of expected differences in outbred genomes.
	const mostHidden = 2000
	if expected := p.Divergence * float64(p.barren.Called); expected > mostHidden {
		return fmt.Sprintf("pair %q has no difference in %s:%d-%d, where %.0f are expected: unless it is inbred, these sites were not called and need a mask",
			p.Name, textio.Printable(p.barren.Contig), p.barren.Start+1, p.barren.End, expected)
	}
	return ""
}
