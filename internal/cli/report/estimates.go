package report

import (
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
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

func timesTable(times result.Timetable) table {
	t := table{Of: "times", Header: times.Header}
	for _, row := range times.Rows {
		cells := []cell{{Text: row.Time}}
		for _, reading := range row.Readings {
			cells = append(cells, cell{reading.Value, reading.Band})
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// headlines words a fit's separations, and then any splits at other times.
func headlines(r *result.Result) []string {
	shown := r.Shown()
	if len(r.Separations) == 0 && len(shown.Order) == len(r.Order) {
		return headlineEstimates(shown, r.History)
	}
	splits := shown.Names(func(e *result.Estimate) bool {
		return e.IsSplit(r.History) && !r.Smooth &&
			!slices.ContainsFunc(r.Separations, func(s fit.Separation) bool { return r.Parameters[s.Time].Estimate == e.Estimate })
	})
	splits = slices.DeleteFunc(splits, r.IsSeparationTime)
	return append(r.Headlines(), headlineEstimates(shown.Only(splits), r.History)...)
}

// headlineEstimates words the split times, or else the first estimates of a small model.
func headlineEstimates(r result.Estimates, history demography.Demography) (sentences []string) {
	const most = 3
	names := r.Names(func(e *result.Estimate) bool { return !e.Fixed && !e.AlreadyMixed && (!e.Derived || e.Span() != "") })
	splits := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !r.Parameters[name].IsSplit(history) })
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
		if e.Effective {
			value += ", an " + result.EffectiveRemark
		}
		sentences = append(sentences, name+": "+value+".")
	}
	return sentences
}
