package result

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
)

// MarkEffective marks the fitted rates of recombination as effective ones, unless a map gave their variation.
func (s *Estimates) MarkEffective(known align.Maps) {
	for _, e := range s.Parameters {
		e.Effective = e.Kind == demography.RecombRate && !e.Fixed && !known.Recombination
	}
}

// assumptions says what the estimates take for granted about the genome.
func (r *Result) assumptions() (lines []string) {
	switch {
	case !r.Settings.Realistic():
		lines = append(lines, "The genome is taken as ideal: nothing is fitted for uneven rates, clustered differences or paralogues.")
	case r.Genome == nil || len(r.Genome.Nuisances) > 0 && !r.Genome.ShortLoci:
	case r.Genome.ShortLoci:
		lines = append(lines, "These loci are too short to show well whether the mutation rate varies. If it does, the split is older and its "+
			"ancestor smaller than estimated. The intervals hold the estimates under a variation of 20%, unless the data exclude that.")
	case r.Finished() || r.SearchConverged() && !slices.Contains([]string{fit.StageCleanSplit, fit.StageGenome}, r.Unfinished.Stage):
		lines = append(lines, "These data called for no nuisance parameters, such as uneven rates, to be fitted.")
	default:
		lines = append(lines, "The fit ended before it allowed for uneven rates or paralogues, so these estimates may be biased by them.")
	}
	if allowances := r.allowances(); len(allowances) > 0 {
		lines = append(lines, "Each end of an interval has an allowance for unresolved variation in the rates: "+
			english.WordSeries(allowances, "and")+". It assumes no variation below 10 kb.")
	}
	if effective := r.Names(func(e *Estimate) bool { return e.Effective }); len(effective) > 0 {
		lines = append(lines, "Without --recombination-map, "+english.WordSeries(effective, "and")+
			" is an effective rate. The species' own can be several times higher.")
	}
	if r.Triples != nil && r.History.Genome.FastShare > 0 {
		lines = append(lines, "Repeated mutations look like short stretches with another tree. So "+fit.DiscordantShare+
			" and the ancestors' sizes rest on the model of fast sites, and recomb_rate is not to be quoted.")
	}
	return lines
}

var kindWords = map[demography.Kind]string{
	demography.Time: "times", demography.CoalRate: "sizes", demography.RecombRate: "recombination",
	demography.MigrationRate: "migration", demography.Proportion: "proportions", demography.Ratio: "ratios",
}

// allowances words those that widened the interval of some estimate.
func (r *Result) allowances() (words []string) {
	if r.Genome == nil {
		return nil
	}
	for _, kind := range slices.Sorted(maps.Keys(r.Genome.Allowances)) {
		widened := r.Names(func(e *Estimate) bool { return e.Kind == kind && e.Span() != "" })
		if share := r.Genome.Allowances[kind]; share > 0 && len(widened) > 0 && kindWords[kind] != "" {
			words = append(words, asShare(share)+" for "+kindWords[kind])
		}
	}
	return words
}

// whatCounts says what a mutation is in this fit, and so what --mu must be the rate of.
func (r *Result) whatCounts() (lines []string) {
	if r.Genome != nil && r.Genome.DeadTime > 0 {
		lines = append(lines, fmt.Sprintf("A cluster of differences within %d bases counts as one mutation, so --mu is a rate of such events.",
			r.Genome.DeadTime))
	}
	if r.Settings.TransversionsOnly {
		lines = append(lines, "Only transversions are counted, so times are in transversions per site, and --mu must be their rate.")
	}
	// These settings suggest ancient DNA.
	if stated := r.Settings.StatedOver(demography.Genome{}); stated.FalseHets > 0 || stated.MissedHets > 0 || r.Settings.TransversionsOnly {
		lines = append(lines, "All samples are taken as modern: an ancient one's age is not allowed for.")
	}
	return lines
}
