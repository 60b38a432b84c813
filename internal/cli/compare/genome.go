package compare

import (
	"fmt"
	"math"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// Genome is how a test allowed for a realistic genome.
type Genome struct {
	// Nuisances holds those that were fitted, at the values which every ratio assumes.
	Nuisances []fit.NuisanceEstimate `json:"nuisances,omitempty"`
	// RatioWithout is the observed ratio without them.
	RatioWithout float64 `json:"likelihood_ratio_without"`
	// PerThousand is the observed ratio for each 1,000 differences. Below Limit, which is 0
	// where none applies, gene flow cannot be told from variation in the mutation rate.
	PerThousand float64 `json:"ratio_per_1000_differences"`
	Limit       float64 `json:"limit_per_1000_differences"`
	// Field has the terms of the null's mutation field that are not 0, and SizeSpread is that of its classes of Ne.
	Field      []FieldTerm `json:"mutation_field,omitempty"`
	SizeSpread float64     `json:"size_spread,omitempty"`
}

// FieldTerm is the variance of the log mutation rate that has one correlation length, in bases.
type FieldTerm struct {
	Length   float64 `json:"length"`
	Variance float64 `json:"variance"`
}

// allowFor records a realistic genome, and ends the test if that leaves nothing to simulate.
func (r *Result) allowFor(null *fit.Result, s statistic, ratioWithout float64, data *align.Dataset) {
	r.Genome = &Genome{
		RatioWithout: ratioWithout, PerThousand: 1000 * r.Ratio / float64(r.Sites.Different), SizeSpread: null.Truth.Genome.SizeSpread,
	}
	for _, fitted := range null.Genome.Nuisances {
		nuisance, _ := demography.FindNuisance(fitted.Name) // the fit's own names
		if value := *nuisance.In(&s.null.options.Genome.Stated); value > 0 {
			r.Genome.Nuisances = append(r.Genome.Nuisances, fit.NuisanceEstimate{Name: fitted.Name, Value: value})
		}
	}
	for term, variance := range null.Truth.Genome.MutationField {
		if variance > 0 {
			r.Genome.Field = append(r.Genome.Field, FieldTerm{demography.FieldLengths[term], variance})
		}
	}
	if r.addsFlow() && s.null.options.Genome.Stated.MutationSpread > 0 {
		r.Genome.Limit = limitFor(null.MLEHistory, data)
	}
	r.stopIfIdle()
}

// facts has none for an ideal genome.
func (g *Genome) facts() (facts [][2]string) {
	if g == nil {
		return nil
	}
	perThousand := fmt.Sprintf("%.2g", g.PerThousand)
	if g.Limit > 0 {
		perThousand += fmt.Sprintf("; uneven mutation rates can give up to %.2g", g.Limit)
	}
	facts = [][2]string{{"per 1,000 differences", perThousand}}
	if len(g.Nuisances) == 0 {
		facts = append(facts, [2]string{"nuisances", "the data call for none"})
	} else {
		var values []string
		for _, n := range g.Nuisances {
			values = append(values, n.Name+"="+strings.ReplaceAll(result.Rough(n.Value), ",", ""))
		}
		facts = append(facts, [2]string{"without the nuisances", fmt.Sprintf("%.2f", g.RatioWithout)}, [2]string{"nuisances", strings.Join(values, " ")})
	}
	if len(g.Field) > 0 {
		facts = append(facts, [2]string{"null's mutation field", g.describeField()})
	}
	if g.SizeSpread > 0 {
		facts = append(facts, [2]string{"null's classes of Ne", fmt.Sprintf("SD of log Ne %.2g", g.SizeSpread)})
	}
	return facts
}

func (g *Genome) describeField() string {
	var terms []string
	for _, term := range g.Field {
		terms = append(terms, fmt.Sprintf("%.2g at %g kb", math.Sqrt(term.Variance), term.Length/1000))
	}
	return "SD of the log rate " + strings.Join(terms, ", ")
}
