package align

import (
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/hemizygous"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// showsIndividuals reports whether a format's pairs can be the two haplotypes of one, along named contigs.
func showsIndividuals(in Input) bool {
	return slices.Contains([]string{formatVariants, formatAllSites, formatMultihetsep, formatPSMCFA, formatConsensus, formatFASTQ}, in.Format)
}

// dropHemizygous leaves out the contigs on which some of the individuals lack heterozygosity throughout.
func (j *joiner) dropHemizygous() {
	if !j.selection.AutosomesOnly() {
		return
	}
	j.data.autosomesOnly = !slices.ContainsFunc(j.parts, func(p *part) bool { return !p.file.wantsAutosomes() })
	names := hemizygous.Find(j.genomes())
	if len(names) == 0 {
		return
	}
	for _, p := range j.parts {
		j.dropContigs(p, hemizygous.Cause, func(c *Contig) bool { return slices.Contains(names, strings.ToLower(c.Name)) })
	}
}

// wantsAutosomes holds for a packed file too if it was made so, since one chromosome alone cannot be judged.
func (s *source) wantsAutosomes() bool { return s.packedAutosomes || showsIndividuals(s.input) }

// genomes has the contigs of each individual, from the first pair that holds it.
func (j *joiner) genomes() (genomes [][]hemizygous.Contig) {
	type carrier struct {
		file *source
		name string
	}
	numbers, taken := map[string]int{}, map[carrier]bool{}
	for _, p := range j.parts {
		for side, sample := range p.samples {
			name := p.Name
			if sample != nil {
				name = p.Individuals[side]
			}
			if taken[carrier{p.file, name}] || !p.file.wantsAutosomes() {
				continue
			}
			taken[carrier{p.file, name}] = true
			if _, known := numbers[name]; !known {
				numbers[name] = len(genomes)
				genomes = append(genomes, nil)
			}
			genomes[numbers[name]] = p.appendContigs(genomes[numbers[name]], sample)
		}
	}
	return genomes
}

// appendContigs takes the heterozygotes of a VCF's sample or, without one, the pair's differences.
func (p *part) appendContigs(genome []hemizygous.Contig, sample *vcf.Findings) []hemizygous.Contig {
	for contig, blocks := range p.ByContig() {
		if contig.End-contig.Start < hemizygous.BinLength || contig.Called() == 0 {
			continue
		}
		next := hemizygous.Contig{Name: contig.Name, Called: contig.Called(), Heterozygous: contig.Different}
		if sample != nil {
			next.Heterozygous = hemizygous.Total(sample.Heterozygotes[contig.Name])
		}
		next.Bins = func() (called, heterozygous []hemizygous.Bin) {
			called, heterozygous = binSites(blocks)
			if sample != nil {
				heterozygous = sample.Heterozygotes[contig.Name]
			}
			return called, heterozygous
		}
		genome = append(genome, next)
	}
	return genome
}

func binSites(blocks []Block) (called, different []hemizygous.Bin) {
	for i := range blocks {
		position, _ := blocks[i].SiteRange()
		for symbol, n := range blocks[i].Runs() {
			if symbol != Missing {
				called = hemizygous.Count(called, position, n)
			}
			if symbol == Different {
				different = hemizygous.Count(different, position, n)
			}
			position += n
		}
	}
	return called, different
}
