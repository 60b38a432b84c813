package audit

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Limits on the rows of a summary. JSON lists them all.
const (
	mostContigs = 50
	mostWindows = 5
	// mostContigRows is for all pairs together.
	mostContigRows = 150
)

// Summarise writes the report, but for its warnings, for a person to read.
func (r Report) Summarise(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', tabwriter.AlignRight)
	var formats []string
	for _, input := range r.Inputs {
		if !slices.Contains(formats, input.Format) {
			formats = append(formats, input.Format)
		}
	}
	fmt.Fprintf(w, "Read as %s\n", textio.List(formats))
	if references := align.References(r.Inputs); len(references) > 0 {
		fmt.Fprintf(w, "Contigs and positions are those of %s\n", textio.List(references))
	}
	for _, line := range LeftOutLines(r.LeftOut) {
		fmt.Fprintf(w, "Left out, %s\n", line)
	}
	for _, line := range MaskLines(r.Masks) {
		fmt.Fprintln(w, line)
	}
	if r.Phasing != nil {
		fmt.Fprintln(w, PhaseLine(r.Phasing))
	}
	if r.Triples != nil {
		fmt.Fprintf(w, "%s\n%s\n", r.Triples.Describe(), r.Triples.patternLine())
	}
	if len(r.Pairs) > MostPairs {
		r.summariseKinds(w)
		return w.Flush()
	}
	r.summarisePairs(w)
	return w.Flush()
}

// summarisePairs sets several pairs side by side before it describes each.
func (r Report) summarisePairs(w io.Writer) {
	rows := 0
	if len(r.Pairs) > 1 {
		fmt.Fprintln(w, "\npair\t"+countHeadings)
		for i := range r.Pairs {
			p := &r.Pairs[i]
			writeRow(w, p.Name, p.Counts, p.AmbiguousPhases, p.LongestRun)
			rows += min(len(p.Contigs), mostContigs)
		}
	}
	listsContigs := rows <= mostContigRows
	for i := range r.Pairs {
		p := &r.Pairs[i]
		fmt.Fprintf(w, "\nPair %s", textio.Printable(p.Name))
		if p.BinSize > 1 {
			fmt.Fprintf(w, ", counted in bins of %d bases", p.BinSize)
		}
		fmt.Fprintln(w)
		if listsContigs {
			p.writeContigs(w)
		}
		p.writeNotes(w)
	}
	if !listsContigs {
		fmt.Fprintln(w, "\ninspect --json lists the contigs of each pair, and --pair those of one.")
	}
}

// summariseKinds names the extreme pairs, in which a faulty sample shows.
func (r Report) summariseKinds(w io.Writer) {
	extreme := func(p *PairDigest) string { return fmt.Sprintf("%.3g (%s)", p.Divergence(), textio.Printable(p.Name)) }
	fmt.Fprintln(w, "\n\tpairs\tcalled per genome\tmissing\tdivergence\tleast\tgreatest\tlongest run\t")
	for _, k := range r.Digest().Kinds(r.Populations) {
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%.3g\t%s\t%s\t%s\t\n", k.Name, k.Pairs, humanize.Comma(k.Called()), humanize.Comma(k.Missing),
			k.Divergence(), extreme(k.Closest), extreme(k.Furthest), humanize.Comma(k.LongestRun.LongestRun.Length))
	}
	fmt.Fprintf(w, "\ninspect --json describes each of the %d pairs, and --pair one of them.\n", len(r.Pairs))
}

// PhaseLine says what was made of phase, and why.
func PhaseLine(p *align.Phasing) string {
	sentence := p.String()
	return strings.ToUpper(sentence[:1]) + sentence[1:] + "."
}

// MaskLines says what each mask removed.
func MaskLines(masks []align.MaskEffect) (lines []string) {
	for _, mask := range masks[:min(len(masks), mostContigs)] {
		flag := "--exclude"
		if mask.Includes {
			flag = "--include"
		}
		lines = append(lines, fmt.Sprintf("%s %s removes %s of %s bases (%.3g%%)", flag, textio.Printable(mask.Path),
			humanize.Comma(mask.Removed), humanize.Comma(mask.Of), 100*float64(mask.Removed)/float64(max(mask.Of, 1))))
	}
	if more := len(masks) - mostContigs; more > 0 {
		lines = append(lines, fmt.Sprintf("inspect --json lists %d more masks", more))
	}
	return lines
}

// LeftOutLines gives a line for each cause, with its contigs.
func LeftOutLines(contigs []align.LeftOut) (lines []string) {
	var causes []string
	names := map[string][]string{}
	for _, contig := range contigs {
		if names[contig.Cause] == nil {
			causes = append(causes, contig.Cause)
		}
		names[contig.Cause] = append(names[contig.Cause], contig.Name)
	}
	for _, cause := range causes {
		lines = append(lines, textio.Printable(cause)+": "+textio.List(names[cause]))
	}
	return lines
}

// writeContigs tells the parts of a contig that several files share by their ranges, as --region takes them.
func (p *Pair) writeContigs(w io.Writer) {
	parts := map[string]int{}
	for _, contig := range p.Contigs {
		parts[contig.Name]++
	}
	fmt.Fprintln(w, "contig\t"+countHeadings)
	for _, contig := range p.Contigs[:min(len(p.Contigs), mostContigs)] {
		name := contig.Name
		if parts[name] > 1 {
			name = fmt.Sprintf("%s:%d-%d", name, contig.Start+1, contig.End)
		}
		writeRow(w, name, contig.Counts, contig.Audit().AmbiguousPhases, contig.LongestRun)
	}
	if more := len(p.Contigs) - mostContigs; more > 0 {
		fmt.Fprintf(w, "(%d more)\t\t\t\t\t\t\t\n", more)
	}
	writeRow(w, "total", p.Counts, p.AmbiguousPhases, p.LongestRun)
}

func (p *Pair) writeNotes(w io.Writer) {
	note := func(count int64, format string, args ...any) {
		if count > 0 {
			fmt.Fprintf(w, "  %s %s\n", humanize.Comma(count), fmt.Sprintf(format, args...))
		}
	}
	for reason, count := range p.Masked {
		note(count, "missing: %s", align.Reason(reason))
	}
	note(p.AmbiguousPhases, "of ambiguous phase, drawn at random (see --phase-seed)")
	note(p.LowerCase, "in lower case (%.2g%% of the called sites), counted as data", 100*float64(p.LowerCase)/float64(max(p.Called(), 1)))
	note(p.DroppedGapColumns, "columns with a gap in both haplotypes, dropped")
	note(p.Repeated, "called sites that another file has too, counted again")
	note(p.MovedSites, "differences moved to a free base")
	note(p.LongestRun.Length, "bases in the longest identical run, from %s:%d", textio.Printable(p.LongestRun.Contig), p.LongestRun.Start+1)
	note(int64(len(p.Outliers)), "windows with outlying divergence; the furthest:")
	for _, window := range p.Outliers[:min(len(p.Outliers), mostWindows)] {
		fmt.Fprintf(w, "    %s:%d-%d has %.3g (%s of %s)\n", textio.Printable(window.Contig), window.Start+1, window.End,
			window.Divergence, humanize.Comma(window.Different), humanize.Comma(window.Called))
	}
}

// countHeadings name the cells of writeRow after the first.
const countHeadings = "same\tdifferent\tmissing\tdivergence\tambiguous\tlongest run\t"

func writeRow(w io.Writer, name string, counts align.Counts, ambiguous int64, longest Run) {
	divergence := "-"
	if counts.Called() > 0 {
		divergence = fmt.Sprintf("%.3g", counts.Divergence())
	}
	fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t\n", textio.Printable(name), humanize.Comma(counts.Same), humanize.Comma(counts.Different),
		humanize.Comma(counts.Missing), divergence, humanize.Comma(ambiguous), humanize.Comma(longest.Length))
}
