package report

import (
	"slices"
	"strings"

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
		row := []cell{{name, remarks(e)}, {fit.Rounded(e.Estimate), e.Span() + openEnds(e)}}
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

func weakness(e *fit.Estimate) string {
	switch {
	case e.AtBound:
		return "at bound"
	case e.PoorlyIdentified:
		return "poorly identified"
	}
	return ""
}

// remarks adds to the status of a derived quantity, which hides its weakness.
func remarks(e *fit.Estimate) string {
	if doubt := weakness(e); e.Derived && doubt != "" {
		return e.Status() + ", " + doubt
	}
	return strings.TrimPrefix(e.Status(), "fitted")
}

// openEnds follows an interval that the search limits, and not the data. An end at 0 needs no word.
func openEnds(e *fit.Estimate) string {
	if e.Span() == "" {
		return ""
	}
	switch below := e.OpenBelow && e.Low > 0; {
	case below && e.OpenAbove:
		return " (the search's limits)"
	case below:
		return " (starts at the search's limit)"
	case e.OpenAbove:
		return " (ends at the search's limit)"
	}
	return ""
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
		if doubt := weakness(e); doubt != "" {
			value += ", " + doubt
		}
		sentences = append(sentences, name+": "+value+".")
	}
	return sentences
}
