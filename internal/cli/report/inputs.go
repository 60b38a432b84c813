package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

func auditSection(r *result.Result) section {
	digest, noun := r.Audit, r.PairNoun()
	var sum align.Audit
	var outliers, unphased, binned int64
	for _, p := range digest.Pairs {
		sum, outliers = sum.Plus(p.Audit), outliers+int64(p.Outliers)
		if p.Unphased {
			unphased++
		}
		if p.BinSize > 1 {
			binned = p.BinSize
		}
	}
	s := section{Title: "Input audit", Alerts: digest.Warnings, Tables: []table{pairsTable(digest, r.Populations, noun)}}
	if r.Phasing != nil {
		s.Text = append(s.Text, audit.PhaseLine(r.Phasing))
	}
	if len(digest.Pairs) > 1 {
		s.Text = append(s.Text, "Counts of sites and windows are per genome: means over the "+noun+"s.")
	}
	note := func(number int64, format string) {
		if number > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf(format, humanize.Comma(number)))
		}
	}
	perPair := func(number int64, format string) {
		pairs := int64(max(len(digest.Pairs), 1))
		note((number+pairs-1)/pairs, format)
	}
	note(binned, "Sites are bins of %s bases.")
	for reason, number := range sum.Masked {
		perPair(number, "Missing, "+align.Reason(reason).String()+": %s sites.")
	}
	perPair(sum.AmbiguousPhases, "Phase drawn at random: %s sites.")
	note(unphased, "Pairs formed without known phase: %s.")
	perPair(sum.LowerCase, "In lower case, and counted as data: %s sites.")
	perPair(sum.DroppedGapColumns, "Dropped, with a gap in both haplotypes: %s columns.")
	perPair(sum.MovedSites, "Differences moved to a free base: %s.")
	perPair(outliers, "Windows with outlying divergence: %s; coalswarm inspect lists them.")
	for _, line := range digest.LeftOut {
		s.Notes = append(s.Notes, "Left out, "+line)
	}
	return s
}

// pairsTable has a row for each pair, or if there are many for each kind of pair.
func pairsTable(digest *audit.Digest, populations []string, noun string) table {
	t := table{Of: "pairs", Header: []string{"Pair", "Called sites", "Differences", "Longest identical run"}}
	percent := func(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }
	add := func(name cell, sites align.Counts, spread string, run audit.Run) {
		t.Rows = append(t.Rows, []cell{
			name,
			{humanize.Comma(sites.Called()), percent(float64(sites.Missing)/float64(max(sites.Sites(), 1))) + " missing"},
			{humanize.Comma(sites.Different), percent(sites.Divergence()) + spread},
			{humanize.Comma(run.Length), fmt.Sprintf("%s:%d", chart.Fitted(run.Contig, 120), run.Start+1)},
		})
	}
	if len(digest.Pairs) <= audit.MostPairs {
		for _, p := range digest.Pairs {
			add(cell{textio.Printable(p.Name), count(p.Contigs, "contig")}, p.Counts, "", p.LongestRun)
		}
		return t
	}
	t.Header[0] = "Pairs"
	extreme := func(p *audit.PairDigest) string { return percent(p.Divergence()) + " in " + chart.Fitted(p.Name, 120) }
	for _, k := range digest.Kinds(populations) {
		spread := ", from " + extreme(k.Closest) + " to " + extreme(k.Furthest)
		add(cell{k.Name, count(k.Pairs, noun)}, k.Counts, spread, k.LongestRun.LongestRun)
	}
	return t
}

// recordSection tells what made the result. Drawn is the units of this page, and saved those of result.json.
func recordSection(version string, seed uint64, inputs []align.Input, drawn, saved units) section {
	s := section{Title: "Record", Text: []string{fmt.Sprintf("Made by coalswarm %s with seed %d. The settings are in result.json.", version, seed)}}
	if drawn.Mu != 0 {
		s.Text = append(s.Text, drawn.assumptions())
	}
	if drawn != saved {
		s.Text = append(s.Text, "It was redrawn in other units than the run's, which result.json keeps.")
	}
	files := table{Of: "input files", Header: []string{"File, SHA-256", "Format"}}
	for _, input := range inputs {
		files.Rows = append(files.Rows, []cell{{textio.Printable(input.Path), input.SHA256}, {Text: input.Format}})
	}
	if len(inputs) > 0 {
		s.Tables = []table{files}
	}
	return s
}
