package report

import (
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/fit"
)

// estimatesTable has a column for the MLE only if the estimates differ from it.
func estimatesTable(r *fit.Result) table {
	t := table{Of: "estimates", Header: []string{"Parameter", "Estimate, 95% interval"}}
	scaled := slices.ContainsFunc(r.Order, func(name string) bool { return r.Parameters[name].Scaled != nil })
	if scaled {
		t.Header = append(t.Header, "In your units")
	}
	if r.Replicas > 0 {
		t.Header = append(t.Header, "MLE")
	}
	for _, name := range r.Order {
		e := r.Parameters[name]
		row := []cell{{name, e.Remarks()}, {fit.Rounded(e.Estimate), e.Span() + e.OpenEnds()}}
		if scaled {
			var words cell
			words.Text, words.Detail = e.InUnits()
			row = append(row, words)
		}
		if r.Replicas > 0 {
			row = append(row, cell{Text: fit.Rounded(e.MLE)})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// headlineEstimates words the split times, or else the first estimates of a small model.
func headlineEstimates(r *fit.Result) (sentences []string) {
	const most = 3
	names := slices.DeleteFunc(slices.Clone(r.Order), func(name string) bool {
		e := r.Parameters[name]
		return e.Fixed || e.Derived && e.Span() == ""
	})
	if splits := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !r.IsSplit(name) }); len(splits) > 0 {
		names = splits
	}
	if len(names) > most {
		return nil
	}
	for _, name := range names {
		e := r.Parameters[name]
		value, span := e.InUnits()
		if value == "" {
			if value, span = fit.Rounded(e.Estimate), e.Span(); e.Kind == demography.Time {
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
