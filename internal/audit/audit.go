// Package audit describes data that have been read, for the verb inspect.
package audit

import (
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/align"
)

// mostContigs limits the rows of a summary; JSON lists them all.
const mostContigs = 50

// Report is the audit of a data set.
type Report struct {
	Pairs  []Pair        `json:"pairs"`
	Inputs []align.Input `json:"inputs"`
}

// Pair is the audit of one pair of haplotypes.
type Pair struct {
	Name string `json:"name"`
	align.Counts
	align.Audit
	Blocks  int            `json:"blocks"`
	Contigs []align.Contig `json:"contigs"`
}

// New audits a data set.
func New(data *align.Dataset) Report {
	report := Report{Inputs: data.Inputs}
	for i := range data.Tracks {
		track := &data.Tracks[i]
		report.Pairs = append(report.Pairs, Pair{track.Name, track.Counts(), track.Audit(), len(track.Blocks), track.Contigs})
	}
	return report
}

// Summarise writes the report for a person to read.
func (r Report) Summarise(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', tabwriter.AlignRight)
	for _, pair := range r.Pairs {
		fmt.Fprintf(w, "Pair %s\n", printable(pair.Name))
		fmt.Fprintln(w, "contig\tsame\tdifferent\tmissing\tdivergence\t")
		for _, contig := range pair.Contigs[:min(len(pair.Contigs), mostContigs)] {
			writeCounts(w, contig.Name, contig.Counts)
		}
		if more := len(pair.Contigs) - mostContigs; more > 0 {
			fmt.Fprintf(w, "(%d more)\t\t\t\t\t\n", more)
		}
		writeCounts(w, "total", pair.Counts)
		for _, note := range []struct {
			count int64
			text  string
		}{
			{pair.AmbiguousPhases, "sites of ambiguous phase were drawn at random (see --phase-seed)"},
			{pair.LowerCase, "called sites are in lower case, and count as data"},
			{pair.DroppedGapColumns, "columns with a gap in both haplotypes were dropped"},
		} {
			if note.count > 0 {
				fmt.Fprintf(w, "%s %s.\n", humanize.Comma(note.count), note.text)
			}
		}
	}
	return w.Flush()
}

func writeCounts(w io.Writer, name string, counts align.Counts) {
	divergence := "-"
	if counts.Called() > 0 {
		divergence = fmt.Sprintf("%.3g", float64(counts.Different)/float64(counts.Called()))
	}
	fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t\n", printable(name),
		humanize.Comma(counts.Same), humanize.Comma(counts.Different), humanize.Comma(counts.Missing), divergence)
}

// printable keeps control characters in a name from acting on the terminal.
func printable(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}
