package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// patternsSection has the expected counts only if the model was checked.
func patternsSection(r *result.Result) section {
	s := section{Title: "Site patterns", Text: []string{
		"A pattern spells the bases of the three populations and then of the outgroup, whose own is A.",
		"Patterson's D is " + r.Triples.DescribeD(r.Populations) + ".",
	}}
	t := table{Of: "patterns", Header: []string{"Pattern", "In the data"}}
	checked := r.Check.Curve(modelcheck.Patterns)
	if checked != nil {
		t.Header = append(t.Header, "Observed", "Expected", "Ratio")
		s.Notes = []string{"Observed and expected count the sites of the model check, which takes a part of large data and passes over any dead time. " +
			"Small print gives the range that chance allows 95% of the time."}
	}
	for p := align.Private; int(p) < align.Patterns; p++ {
		row := []cell{{p.String(), result.DescribePattern(p, r.Populations)}, {Text: humanize.Comma(r.Triples.Patterns[p.String()])}}
		if checked != nil && int(p) <= len(checked.Classes) {
			row = append(row, expectedCells(checked.Classes[p-align.Private])...)
		}
		t.Rows = append(t.Rows, row)
	}
	s.Tables = []table{t}
	return s
}

func expectedCells(c modelcheck.Class) []cell {
	whole := func(count float64) string { return humanize.Comma(int64(max(count, 0) + 0.5)) }
	ratio := "-"
	if c.Simulated > 0 {
		ratio = fmt.Sprintf("%.3f", c.Observed/c.Simulated)
	}
	return []cell{{Text: whole(c.Observed)}, {whole(c.Simulated), whole(c.Low) + " to " + whole(c.High)}, {Text: ratio}}
}
