package report

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

func auditSection(digest *audit.Digest) section {
	pairs := table{Of: "pairs", Header: []string{"Pair", "Called sites", "Differences", "Longest identical run"}}
	var sum align.Audit
	var outliers, unphased, binned int64
	for _, p := range digest.Pairs {
		run := p.LongestRun
		pairs.Rows = append(pairs.Rows, []cell{
			{textio.Printable(p.Name), count(p.Contigs, "contig")},
			{humanize.Comma(p.Called()), fmt.Sprintf("%.3g%% missing", 100*float64(p.Missing)/float64(max(p.Sites(), 1)))},
			{humanize.Comma(p.Different), fmt.Sprintf("%.3g%%", 100*p.Divergence())},
			{humanize.Comma(run.Length), fmt.Sprintf("%s:%d", chart.Fitted(run.Contig, 120), run.Start+1)},
		})
		sum, outliers = sum.Plus(p.Audit), outliers+int64(p.Outliers)
		if p.Unphased {
			unphased++
		}
		if p.BinSize > 1 {
			binned = p.BinSize
		}
	}
	s := section{Title: "Input audit", Alerts: digest.Warnings, Tables: []table{pairs}}
	if len(digest.Pairs) > 1 {
		s.Text = []string{"The counts below the table are sums over the pairs."}
	}
	note := func(number int64, format string) {
		if number > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf(format, humanize.Comma(number)))
		}
	}
	note(binned, "Sites are bins of %s bases.")
	for reason, number := range sum.Masked {
		note(number, "Missing, "+align.Reason(reason).String()+": %s sites.")
	}
	note(sum.AmbiguousPhases, "Phase drawn at random: %s sites.")
	note(unphased, "Pairs formed without known phase: %s.")
	note(sum.LowerCase, "In lower case, and counted as data: %s sites.")
	note(sum.DroppedGapColumns, "Dropped, with a gap in both haplotypes: %s columns.")
	note(sum.MovedSites, "Differences moved to a free base: %s.")
	note(outliers, "Windows with outlying divergence: %s; coalswarm inspect lists them.")
	for _, line := range digest.LeftOut {
		s.Notes = append(s.Notes, "Left out, "+line)
	}
	return s
}

// recordSection tells what made the result. Drawn is the units of this page, and saved those of result.json.
func recordSection(version string, seed uint64, inputs []align.Input, drawn, saved units) section {
	s := section{Title: "Record", Text: []string{fmt.Sprintf("Made by coalswarm %s with seed %d. The settings are in result.json.", version, seed)}}
	if drawn.Mu != 0 {
		text := fmt.Sprintf("This page assumes %g mutations per site per generation", drawn.Mu)
		if drawn.GenerationTime != 0 {
			text += fmt.Sprintf(" and %g years per generation", drawn.GenerationTime)
		}
		s.Text = append(s.Text, text+". The intervals do not allow for error in these units.")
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
