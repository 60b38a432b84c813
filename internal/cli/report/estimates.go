package report

import (
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// estimatesTable has a column for the MLE only if the estimates differ from it.
func estimatesTable(r result.Estimates, corrected bool) table {
	t := table{Of: "estimates", Header: []string{"Parameter", "Estimate, 95% interval"}}
	scaled := slices.ContainsFunc(r.Order, func(name string) bool { return r.Parameters[name].Scaled != nil })
	if scaled {
		t.Header = append(t.Header, "In your units")
	}
	if corrected {
		t.Header = append(t.Header, "MLE")
	}
	for _, name := range r.Order {
		e := r.Parameters[name]
		row := []cell{{name, e.Remarks()}, {result.Rounded(e.Estimate), e.Span() + e.OpenEnds()}}
		if scaled {
			var words cell
			words.Text, words.Detail = e.InUnits()
			row = append(row, words)
		}
		if corrected {
			row = append(row, cell{Text: result.Rounded(e.MLE)})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// headlineEstimates words the split times, or else the first estimates of a small model.
func headlineEstimates(r result.Estimates, mle demography.Demography) (sentences []string) {
	const most = 3
	names := r.Names(func(e *result.Estimate) bool { return !e.Fixed && (!e.Derived || e.Span() != "") })
	splits := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !r.Parameters[name].IsSplit(mle) })
	if len(splits) > 0 {
		names = splits
	}
	if len(names) > most {
		return nil
	}
	for _, name := range names {
		e := r.Parameters[name]
		value, span := e.InUnits()
		if value == "" {
			value, span = result.Rounded(e.Estimate), e.Span()
			if e.Kind == demography.Time {
				value += " substitutions per site"
			}
		}
		if span != "" {
			value += " (95% interval " + span + ")"
		}
		if doubt := e.Weakness(); doubt != "" {
			value += ", " + doubt
		}
		sentences = append(sentences, name+": "+value+".")
	}
	return sentences
}
