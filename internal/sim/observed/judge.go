package observed

import (
	"cmp"
	"fmt"

	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/hemizygous"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// judgeVCF refuses what cannot be a whole genome's variants, and adds the contigs that have none.
func (c *collector) judgeVCF() error {
	verdict, err := c.survey.Judge()
	if err != nil {
		return err
	}
	_, callable := c.Design.Size()
	if err := cmp.Or(vcf.CheckCovered(verdict.Uncovered, callable), cmp.Or(verdict.Doubts...), c.checkDiploids(verdict)); err != nil {
		return err
	}
	return c.addUnrecorded(verdict.Bare)
}

// checkDiploids refuses samples and contigs that have one haplotype, but are counted as two.
func (c *collector) checkDiploids(verdict *vcf.Verdict) error {
	selection := c.VCF.Selection
	var genomes [][]hemizygous.Contig
	for _, name := range c.diploids {
		sample := verdict.Findings[name]
		if sample.Inbred && !selection.Trust.Has(doubt.Inbred) {
			return vcf.InbredError(name)
		}
		var genome []hemizygous.Contig
		for _, contig := range c.contigs {
			called, heterozygous := c.called[contig], sample.Heterozygotes[contig]
			if len(called) > 1 {
				genome = append(genome, hemizygous.Contig{
					Name: contig, Called: hemizygous.Total(called), Heterozygous: hemizygous.Total(heterozygous),
					Bins: func() (_, _ []hemizygous.Bin) { return called, heterozygous },
				})
			}
		}
		genomes = append(genomes, genome)
	}
	if names := hemizygous.Find(genomes); len(names) > 0 && selection.AutosomesOnly() {
		return fmt.Errorf("%s lack(s) heterozygosity throughout, like a sex chromosome or an organelle: "+
			"choose the other contigs with --region or --exclude, or keep all with --all-contigs", textio.List(names))
	}
	return nil
}

// addUnrecorded adds the callable contigs that lack variants by chance, as loci do in simulations too.
func (c *collector) addUnrecorded(bare []vcf.Bare) error {
	var covered []vcf.Bare
	var uncovered []string
	for _, contig := range bare {
		if !contig.Covered {
			uncovered = append(uncovered, contig.Name)
			continue
		}
		covered = append(covered, contig)
		if err := c.addInvariant(c.VCF.Selection.Plan(contig.Name), contig.End); err != nil {
			return err
		}
	}
	if len(covered) > 0 {
		c.Warnings = append(c.Warnings, vcf.DescribeCovered(covered))
	}
	if len(uncovered) > 0 {
		c.Warnings = append(c.Warnings, "these contigs are left out, as chance cannot explain that they have no record: "+textio.List(uncovered))
	}
	return nil
}

// addInvariant adds the stretches of a contig that no mask removes.
func (c *collector) addInvariant(plan region.Plan, end int64) error {
	w := vcfWalker{collector: c}
	end = min(end, plan.Window.End)
	for start := plan.Window.Start; start < end; {
		zone, next := plan.At(start)
		next = min(next, end)
		if zone == region.Kept {
			if err := w.cover(start, next); err != nil {
				return err
			}
		}
		start = next
	}
	return w.flush()
}
