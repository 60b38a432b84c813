package result

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Triples describes data of three populations and an outgroup.
type Triples struct {
	Outgroup   string      `json:"outgroup"`
	Haplotypes [][3]string `json:"haplotypes"`
	// Patterns counts the sites of each [align.Pattern], over all the triples.
	Patterns    map[string]int64 `json:"site_patterns"`
	PattersonsD *fit.Contrast    `json:"pattersons_d"`
}

// TriplesOf is nil for data without any. The history says which two are sisters.
func TriplesOf(data *align.Dataset, history demography.Demography) *Triples {
	if data.Triples == nil {
		return nil
	}
	t := &Triples{data.Triples.Outgroup, data.Triples.Haplotypes, map[string]int64{}, fit.PattersonsD(data, history)}
	for pattern, count := range data.PatternCounts() {
		t.Patterns[align.Pattern(pattern).String()] = count
	}
	return t
}

// Describe words the size of the data.
func (t *Triples) Describe() string {
	var sites int64
	for _, count := range t.Patterns {
		sites += count
	}
	return fmt.Sprintf("%s called sites, in %s with the outgroup %s", humanize.Comma(sites/int64(max(len(t.Haplotypes), 1))),
		english.Plural(len(t.Haplotypes), "triple", ""), textio.Printable(t.Outgroup))
}

// DescribeD words Patterson's D, given the populations' names if there are any.
func (t *Triples) DescribeD(populations []string) string {
	d := t.PattersonsD
	pair := func(i int) string { return strings.TrimPrefix(DescribeKind(d.Pairs[i], populations), "between ") }
	return fmt.Sprintf("%.4f (jackknife standard error %.4f over %d blocks; Z = %.1f); %s share %s mutations, and %s %s",
		d.Value, d.StandardError, d.Blocks, t.Z(), pair(0), humanize.Comma(d.Counts[0]), pair(1), humanize.Comma(d.Counts[1]))
}

// Z is Patterson's D in standard errors, or 0 if it has none.
func (t *Triples) Z() float64 {
	if t.PattersonsD.StandardError == 0 {
		return 0
	}
	return t.PattersonsD.Value / t.PattersonsD.StandardError
}

// IsAsymmetric applies the usual rule for Patterson's D.
func (t *Triples) IsAsymmetric() bool { return math.Abs(t.Z()) >= 3 }

// DescribePattern says which of a triple carry a new base.
func DescribePattern(p align.Pattern, populations []string) string {
	name := func(number align.Pattern) string { return populationName(int(number), populations) }
	switch {
	case p == align.ThreeBases:
		return "with three different bases"
	case p >= align.Unpolarised:
		return "with " + name(p-align.Unpolarised) + " apart, and a third base in the outgroup"
	case p >= align.Shared:
		others := slices.Delete([]string{name(0), name(1), name(2)}, int(p-align.Shared), int(p-align.Shared)+1)
		return "with a mutation shared by " + others[0] + " and " + others[1]
	}
	return "with a mutation in " + name(p-align.Private) + " alone"
}

// discordantHeadline is empty unless the fit has three populations and intervals.
func (r *Result) discordantHeadline() string {
	e := r.Parameters[fit.DiscordantShare]
	if e == nil || e.Interval == nil || e.Span() == "" {
		return ""
	}
	return fmt.Sprintf("%s: %s of the genome has another tree than the commonest (95%% interval %s to %s).",
		fit.DiscordantShare, asShare(e.Estimate), asShare(e.Low), asShare(e.High))
}

// Collapse is empty unless the fit made the ancestor between two splits a brief bottleneck.
func (r *Result) Collapse() string {
	i := slices.IndexFunc(r.Optima, func(o fit.Optimum) bool { return o.Uncollapsed != "" })
	if i < 0 {
		return ""
	}
	var times []string
	for _, name := range r.Names(func(e *Estimate) bool { return e.Kind == demography.Time && !e.Fixed && !e.Derived }) {
		times = append(times, name+" "+Rounded(r.Optima[i].Parameters[name]))
	}
	remedy := "Give --outgroup, which tells these apart."
	switch {
	case r.Triples != nil && !r.Settings.Realistic():
		remedy = "Fit again without --genome ideal, which takes every repeated mutation for another tree."
	case r.Triples != nil:
		remedy = "Fix or bound " + r.Optima[i].Uncollapsed + " if you know better."
	}
	return fmt.Sprintf("The fit COLLAPSED: it makes the ancestor between the two splits a brief bottleneck, as uneven rates and repeated mutations also do. "+
		"Do not quote its times. With the root's size there, the fit has %s, and is %.0f lower in log-likelihood. %s",
		english.WordSeries(times, "and"), r.Optima[i].Behind, remedy)
}
