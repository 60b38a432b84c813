package simfile

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/internal/sim"
)

// writeVCF writes the variants, with the ancestral base as REF. Samples are
// phased diploids if every population's haplotypes pair up, and else haploid.
func writeVCF(_ context.Context, w io.Writer, j *Job, chromosomes func(io.Writer) error) error {
	if err := writeVCFHeader(w, j, j.ploidy()); err != nil {
		return err
	}
	return chromosomes(w)
}

func (j *Job) ploidy() int {
	if slices.ContainsFunc(j.Haplotypes, func(n int) bool { return n%2 == 1 }) {
		return 1
	}
	return 2
}

func renderVCF(j *Job) func(*chromosome) error {
	ploidy := j.ploidy()
	var ancestral []byte // the genotypes of a site at which nothing changed
	for haplotype := range j.populations() {
		ancestral = append(ancestral, "\t|"[haplotype%ploidy], '0')
	}
	return func(c *chromosome) error {
		return c.variants(func(position int64, v *sim.Variant) { c.addVCFRecord(position, v, ancestral) })
	}
}

func writeVCFHeader(w io.Writer, j *Job, ploidy int) error {
	header := bufio.NewWriter(w)
	fmt.Fprintf(header, "##fileformat=VCFv4.2\n##source=%s\n", j.Source)
	for i := range j.Chromosomes {
		c := j.contig(i)
		fmt.Fprintf(header, "##contig=<ID=%s,length=%d>\n", c.name, c.End)
	}
	fmt.Fprint(header, `##INFO=<ID=AA,Number=1,Type=String,Description="Ancestral allele">`, "\n",
		`##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">`, "\n",
		"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT")
	for population, n := range j.Haplotypes {
		for sample := range n / ploidy {
			fmt.Fprintf(header, "\t%s_%d", j.populationName(population), sample+1)
		}
	}
	fmt.Fprintln(header)
	return header.Flush()
}

func (c *chromosome) addVCFRecord(position int64, v *sim.Variant, ancestral []byte) {
	base := ancestralBase(c.ancestor, position)
	var alleles [4]byte // the digit of each change
	alternatives := make([]byte, 0, len("A,C,G,"))
	for _, change := range v.Changes() {
		if alleles[change] == 0 {
			alleles[change] = '1' + byte(len(alternatives)/2)
			alternatives = append(alternatives, letters[base^change], ',')
		}
	}
	if len(alternatives) == 0 {
		return
	}
	text := strconv.AppendInt(append(append(c.text, c.name...), '\t'), position+1, 10)
	text = append(append(text, '\t', '.', '\t', letters[base], '\t'), alternatives[:len(alternatives)-1]...)
	text = append(append(append(text, "\t.\tPASS\tAA="...), letters[base]), "\tGT"...)
	c.text = append(append(text, ancestral...), '\n')
	for haplotype, change := range v.Changes() {
		c.text[len(text)+2*haplotype+1] = alleles[change]
	}
}

// WriteCallable writes the called sites as BED, which a VCF cannot show.
func (l Layout) WriteCallable(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, c := range l.contigs {
		for _, run := range c.called {
			fmt.Fprintf(out, "%s\t%d\t%d\n", c.name, run.Start, run.End)
		}
	}
	return out.Flush()
}
