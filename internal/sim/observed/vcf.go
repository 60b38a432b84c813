package observed

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/format/hemizygous"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/internal/sim/summary"
)

// vcfWalker turns the stretches of one file into loci. A position is callable
// if it is not masked and at least two haplotypes are called.
type vcfWalker struct {
	*collector
	kind vcf.Kind
	size int // of the sample; the outgroup's calls follow its calls

	callable         []int64 // of the locus so far
	locusEnd         int64
	absent, carriers sim.Set
}

func (c *collector) readVCF(text *textio.Cursor) error {
	options := c.VCF
	options.Ancestral = c.Outgroup == ""
	reader, err := vcf.NewReader(text, options)
	if err != nil {
		return err
	}
	chosen, size, err := c.chooseSamples(reader)
	if err != nil {
		return err
	}
	w := &vcfWalker{collector: c, kind: reader.Kind, size: size, absent: summary.NewSet(size), carriers: summary.NewSet(size)}
	if err := reader.Scan(chosen, w.add); err != nil {
		return err
	}
	c.contigs, c.Warnings = append(c.contigs, reader.Contigs...), append(c.Warnings, reader.Warnings...)
	if c.survey == nil {
		c.survey = reader.Survey
		for i, h := range chosen[:size] {
			if h.Copy == 1 && slices.Contains(chosen[:i], vcf.Haplotype{Sample: h.Sample}) {
				c.diploids = append(c.diploids, reader.Samples[h.Sample])
			}
		}
	} else if !c.survey.Join(reader.Survey) {
		return fmt.Errorf("it has other samples than %s, or only one of them lists invariant sites", c.Inputs[0].Path)
	}
	return w.flush()
}

func (c *collector) chooseSamples(reader *vcf.Reader) (chosen []vcf.Haplotype, size int, err error) {
	var outgroup []vcf.Haplotype
	populations := slices.Clone(c.Populations)
	if c.FromTable {
		var warning string
		populations, warning, err = align.SkipAbsent(populations, func(member string) error {
			_, err := reader.Haplotypes(member)
			return err
		})
		if err != nil {
			return nil, 0, err
		}
		if warning != "" && !slices.Contains(c.Warnings, warning) {
			c.Warnings = append(c.Warnings, warning)
		}
	}
	if c.Outgroup != "" {
		outgroup, err = reader.Haplotypes(c.Outgroup)
		if err != nil {
			return nil, 0, fmt.Errorf("the outgroup: %w", err)
		}
	}
	if len(populations) == 0 {
		everyone := slices.Clone(reader.Samples)
		if outgroup != nil {
			everyone = slices.Delete(everyone, outgroup[0].Sample, outgroup[0].Sample+1)
		}
		populations = []align.Population{{Members: everyone}}
	}
	sampled := len(populations)
	if outgroup != nil {
		populations = append(populations, align.Population{Members: []string{c.Outgroup}})
	}
	chosen, sizes, err := choose(populations, reader.Haplotypes)
	if err != nil {
		return nil, 0, err
	}
	return chosen, len(chosen) - len(outgroup), c.useSample(sizes[:sampled])
}

func (w *vcfWalker) add(s *vcf.Stretch) error {
	if s.First {
		name := strings.ToLower(s.Contig)
		if w.seen[name] {
			return fmt.Errorf("%s was in an earlier file too; a contig must be whole in one file", textio.Printable(s.Contig))
		}
		w.seen[name], w.locusEnd = true, 0
		if err := w.flush(); err != nil {
			return err
		}
	}
	if s.Zone != region.Kept {
		return nil
	}
	var copies [math.MaxUint8 + 1]int32 // of each allele
	var alleles []vcf.Allele
	called := 0
	clear(w.absent)
	for i, call := range s.Calls[:w.size] {
		if !call.Allele.Called() {
			summary.Insert(w.absent, i)
			continue
		}
		called, copies[call.Allele] = called+1, copies[call.Allele]+1
		if copies[call.Allele] == 1 {
			alleles = append(alleles, call.Allele)
		}
	}
	if called < 2 {
		return nil
	}
	if err := w.cover(s.Start, s.End); err != nil {
		return err
	}
	w.called[s.Contig] = hemizygous.Count(w.called[s.Contig], s.Start, s.End-s.Start)
	var coverage summary.Coverage
	if called < w.size {
		coverage.Missing = w.absent
	}
	switch {
	case w.kind == vcf.AllSites:
		w.missing.add(coverage.Missing, float64(s.End-s.Start))
	case len(alleles) > 1:
		// Only sites that vary show their missing calls, and a site with more calls varies more often.
		w.missing.add(coverage.Missing, w.tally.InverseHarmonic(called))
	}
	if len(alleles) > 1 {
		w.addSite(s, coverage, alleles, slices.MaxFunc(alleles, func(a, b vcf.Allele) int { return int(copies[a] - copies[b]) }))
	}
	return nil
}

// addSite counts each allele but one as a mutation of its own. The one is the
// ancestral allele, or the commonest if that is not known to be among them.
func (w *vcfWalker) addSite(s *vcf.Stretch, coverage summary.Coverage, alleles []vcf.Allele, commonest vcf.Allele) {
	root := w.ancestral(s)
	w.sites += len(alleles) - 1
	if !slices.Contains(alleles, root) {
		root, coverage.Unpolarised = commonest, true
		w.unpolarised += len(alleles) - 1
	}
	for _, allele := range alleles {
		if allele == root {
			continue
		}
		clear(w.carriers)
		for i, call := range s.Calls[:w.size] {
			if call.Allele == allele {
				summary.Insert(w.carriers, i)
			}
		}
		w.tally.Add(w.carriers, coverage, 1)
	}
}

// ancestral is 0, or a fault, if the allele is unknown.
func (w *vcfWalker) ancestral(s *vcf.Stretch) vcf.Allele {
	switch outgroup := s.Calls[w.size:]; {
	case len(outgroup) == 0 && s.Ancestral == s.Ref:
		return vcf.Reference
	case len(outgroup) == 0:
		return vcf.Allele(s.Ancestral)
	case outgroup[0].Allele == outgroup[len(outgroup)-1].Allele:
		return outgroup[0].Allele
	}
	return 0
}

// cover makes some positions callable. A locus starts at the first callable
// position that the last one does not reach.
func (w *vcfWalker) cover(start, end int64) error {
	for start < end {
		last := len(w.callable) - 1
		if start >= w.locusEnd {
			w.adjacent = w.adjacent || last > 0 && w.callable[last] == start
			if err := w.flush(); err != nil {
				return err
			}
			last, w.locusEnd = -1, math.MaxInt64
			if w.LocusLength > 0 {
				w.locusEnd = start + w.LocusLength
			}
		}
		if last < 0 || w.callable[last] < start {
			w.callable = append(w.callable, start, start)
		}
		start = min(end, w.locusEnd)
		w.callable[len(w.callable)-1] = start
	}
	return nil
}

func (w *vcfWalker) flush() error {
	callable := w.callable
	w.callable = callable[:0]
	if len(callable) == 0 {
		return nil
	}
	return w.endLocus(callable)
}
