package result

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
)

// NuisanceRow words one parameter of the genome.
type NuisanceRow struct {
	// Feature is what the nuisance describes, with others.
	Feature, Name, Meaning string
	// Value has its unit. Remark is empty for a value that was fitted freely.
	Value, Remark string
}

// The features of a genome.
const (
	unevenRates   = "uneven rates"
	hotspots      = "hotspots"
	outliers      = "outlying stretches"
	identical     = "identical stretches"
	callingErrors = "calling errors"
	substitution  = "kinds of mutation"
	tips          = "lengths of tips"
)

// nuisanceWords gives each of [demography.Nuisances] its feature and its unit.
var nuisanceWords = map[string]struct {
	feature string
	inUnits func(float64) string
}{
	"mutation_spread":   {unevenRates, asSpread},
	"size_spread":       {unevenRates, asSpread},
	"class_length":      {unevenRates, asLength},
	"hotspot_share":     {hotspots, asShare},
	"hotspot_heat":      {hotspots, asLength},
	"outlier_share":     {outliers, asShare},
	"outlier_length":    {outliers, asLength},
	"outlier_excess":    {outliers, asRate},
	"identical_share":   {identical, asShare},
	"identical_length":  {identical, asLength},
	"identical_residue": {identical, asShare},
	"false_hets":        {callingErrors, asRate},
	"missed_hets":       {callingErrors, asShare},
	"clustered_share":   {"clusters", asShare},
	"transition_bias":   {substitution, Rough},
	"fast_share":        {substitution, asShare},
	"fast_rate":         {substitution, Rough},
	"fast_bias":         {substitution, Rough},
	"tip_b":             {tips, asRatio},
	"tip_c":             {tips, asRatio},
}

func asSpread(value float64) string { return fmt.Sprintf("%.2f", value) }
func asRatio(value float64) string  { return fmt.Sprintf("%.3f", value) }
func asShare(value float64) string  { return Rough(100*value) + "%" }
func asRate(value float64) string   { return Rough(value) + " per base" }

func asLength(bases float64) string {
	// From these lengths on, three digits round up to the next unit.
	const kilobase, megabase = 999.5, 999.5e3
	switch {
	case bases >= megabase:
		return Rough(bases/1e6) + " Mb"
	case bases >= kilobase:
		return Rough(bases/1e3) + " kb"
	}
	return Rough(bases) + " bases"
}

// NuisanceRows lists the nuisances that were fitted or stated.
func (r *Result) NuisanceRows() (rows []NuisanceRow) {
	stated := r.Settings.StatedOver(demography.Genome{})
	for _, nuisance := range demography.Nuisances() {
		value, remark := *nuisance.In(&stated), "stated"
		if fitted := r.fittedNuisance(nuisance.Name); fitted != nil {
			value, remark = fitted.Value, ""
			if fitted.AtBound {
				remark = "at bound"
			}
		} else if _, named := r.Settings.Nuisances.Find(nuisance.Name); value == 0 && !named {
			continue
		}
		if remark == "stated" && r.Genome != nil && *nuisance.In(&r.History.Genome) != value {
			remark = "stated, but not used"
		}
		row := NuisanceRow{Feature: "other", Name: nuisance.Name, Meaning: nuisance.Meaning, Value: Rough(value), Remark: remark}
		if words, known := nuisanceWords[nuisance.Name]; known {
			row.Feature, row.Value = words.feature, words.inUnits(value)
		}
		rows = append(rows, row)
	}
	return rows
}

// fittedNuisance is nil for one that was not fitted.
func (r *Result) fittedNuisance(name string) *fit.NuisanceEstimate {
	if r.Genome == nil {
		return nil
	}
	i := slices.IndexFunc(r.Genome.Nuisances, func(n fit.NuisanceEstimate) bool { return n.Name == name })
	if i < 0 {
		return nil
	}
	return &r.Genome.Nuisances[i]
}

// writeNuisances has a line for each feature of the genome, and then what allowing for them did.
func (r *Result) writeNuisances(w io.Writer) {
	rows := r.NuisanceRows()
	if len(rows) == 0 {
		return
	}
	fmt.Fprintln(w, "Nuisance parameters of the genome, apart from the history:")
	for len(rows) > 0 {
		feature := rows[0].Feature
		var items []string
		for ; len(rows) > 0 && rows[0].Feature == feature; rows = rows[1:] {
			item := rows[0].Name + " " + rows[0].Value
			if rows[0].Remark != "" {
				item += " [" + rows[0].Remark + "]"
			}
			items = append(items, item)
		}
		fmt.Fprintf(w, "  %s\t%s\n", feature, strings.Join(items, ", "))
	}
	for _, line := range r.NuisanceEffects() {
		fmt.Fprintln(w, "  "+line)
	}
	fmt.Fprintln(w)
}

// NuisanceEffects says how far fitting the nuisances moved the estimates, and how to read them.
func (r *Result) NuisanceEffects() (lines []string) {
	if r.Genome == nil || len(r.Genome.Nuisances) == 0 {
		return nil
	}
	effect := fmt.Sprintf("Fitting them gained %.1f in log-likelihood", r.Genome.Gain)
	if r.foundFastSites() {
		effect += ". No move of the MLE is given: without fast sites, a history bends in arbitrary ways to mimic repeated mutations"
	} else if moves := r.moves(); len(moves) > 0 {
		effect += ", and moved the MLE: " + strings.Join(moves, ", ")
	}
	lines = append(lines, effect+".")
	if r.fittedNuisance("mutation_spread") != nil || r.fittedNuisance("size_spread") != nil {
		lines = append(lines, "A spread is the SD of a log rate. Do not read it as biology: "+
			"within a population, variation in mutation and in Ne are nearly the same thing.")
	}
	return lines
}

// foundFastSites reports whether the fit added them itself. Its first search then lacked them, and may have
// ended at any of several distant optima, so that the way from there says nothing of the result.
func (r *Result) foundFastSites() bool {
	return r.History.Genome.FastShare > 0 && r.Settings.StatedOver(demography.Genome{}).FastShare == 0
}

// moves words the change in each shown estimate, and the range of those in the steps of the size curves.
func (r *Result) moves() (moves []string) {
	// Beyond this factor a percentage says less than the two values.
	const far = 5
	for _, name := range r.Shown().Order {
		e := r.Parameters[name]
		before, known := r.Genome.Without[name]
		switch factor := e.MLE / before; {
		case !known || e.Fixed || e.AlreadyMixed || e.Derived && e.MLE == before:
		case e.MLE == before:
			moves = append(moves, name+" "+asChange(1))
		case !(factor > 1.0/far && factor < far):
			moves = append(moves, name+" from "+Rounded(before)+" to "+Rounded(e.MLE))
		case e.Kind == demography.CoalRate:
			moves = append(moves, name+" "+asChange(factor)+" (Ne "+asChange(1/factor)+")")
		default:
			moves = append(moves, name+" "+asChange(factor))
		}
	}
	if factors := r.sizeFactors(); len(factors) > 0 {
		moves = append(moves, "the curves' Ne "+asChange(slices.Min(factors))+" to "+asChange(slices.Max(factors)))
	}
	return moves
}

// sizeFactors gives the change in Ne for each step of a smooth curve that the data inform.
func (r *Result) sizeFactors() (factors []float64) {
	for _, name := range r.Order {
		e, before := r.Parameters[name], r.Genome.Without[name]
		if e.Smoothed && e.Kind == demography.CoalRate && !e.AtBound && !e.PoorlyIdentified && before > 0 && e.MLE > 0 {
			factors = append(factors, before/e.MLE)
		}
	}
	return factors
}

func asChange(factor float64) string { return fmt.Sprintf("%+.1f%%", 100*(factor-1)) }
