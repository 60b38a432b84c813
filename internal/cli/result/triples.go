package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
)

// Triples adds Patterson's D to their audit.
type Triples struct {
	audit.Triples
	PattersonsD *fit.Contrast `json:"pattersons_d"`
}

// TriplesOf is nil for data without any. The history says which two are sisters.
func TriplesOf(data *align.Dataset, history demography.Demography) *Triples {
	if data.Triples == nil {
		return nil
	}
	return &Triples{*audit.TriplesOf(data), fit.PattersonsD(data, history)}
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

// Alert is empty unless the times of three populations are not to be quoted, whatever the model check says.
func (r *Result) Alert() string { return cmp.Or(r.wrongTree(), r.collapse()) }

// wrongTree is for a model with gene flow, which is not refused beforehand since that might have explained the patterns.
func (r *Result) wrongTree() string {
	const clearly = 4 // standard errors
	if r.Triples == nil {
		return ""
	}
	d := r.Triples.PattersonsD
	oddOf := func(pair [2]int) int { return 3 - pair[0] - pair[1] }
	sisters := r.Triples.Patterns[(align.Shared + align.Pattern(3-oddOf(d.Pairs[0])-oddOf(d.Pairs[1]))).String()]
	for i, count := range d.Counts {
		if float64(count-sisters) > clearly*math.Sqrt(float64(count+sisters)) {
			return fmt.Sprintf("The site patterns support ANOTHER TREE: the most mutations are shared %s. Do not quote this fit's times. "+
				"Make those two the sisters, by the order of --pop.", DescribeKind(d.Pairs[i], r.Populations))
		}
	}
	return ""
}

// collapse is empty unless the fit made the ancestor between two splits a brief bottleneck.
func (r *Result) collapse() string {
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
