package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/region"
)

// contig is a simulated chromosome.
type contig struct {
	name   string
	length int64
	snps   []snp
	// called lists the callable stretches.
	called []region.Interval
}

// snp has a 0 or 1 for each haplotype. Its position counts from 0.
type snp struct {
	position int64
	alleles  []byte
}

// asVCF gives phased diploids named s0, s1 and so on. Lost, if set, tells which
// genotypes are missing. With dropUnseen, a site has no record if no carrier is left.
func asVCF(contigs []contig, samples int, lost func(contig, sample int, position int64) bool, dropUnseen bool) []byte {
	text := []byte("##fileformat=VCFv4.2\n")
	for _, c := range contigs {
		text = fmt.Appendf(text, "##contig=<ID=%s,length=%d>\n", c.name, c.length)
	}
	text = append(text, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"...)
	for sample := range samples {
		text = fmt.Appendf(text, "\ts%d", sample)
	}
	for i, c := range contigs {
		for _, site := range c.snps {
			var genotypes []byte
			for sample := range samples {
				if lost != nil && lost(i, sample, site.position) {
					genotypes = append(genotypes, "\t./."...)
				} else {
					genotypes = append(genotypes, '\t', site.alleles[2*sample], '|', site.alleles[2*sample+1])
				}
			}
			if !dropUnseen || bytes.ContainsRune(genotypes, '1') {
				text = fmt.Appendf(text, "\n%s\t%d\t.\tA\tG\t.\tPASS\t.\tGT%s", c.name, site.position+1, genotypes)
			}
		}
	}
	return append(text, '\n')
}

func asBED(contigs []contig) (text []byte) {
	for _, c := range contigs {
		for _, run := range c.called {
			text = fmt.Appendf(text, "%s\t%d\t%d\n", c.name, run.Start, run.End)
		}
	}
	return text
}

// asMultihetsep gives the callable sites at which some haplotypes segregate, as MSMC's tools do.
func asMultihetsep(contigs []contig, haplotypes ...int) (text []byte) {
	for _, c := range contigs {
		runs := c.called
		var before, written int64 // called sites: before the first of runs, and up to the last row
		for _, site := range c.snps {
			for ; len(runs) > 0 && runs[0].End <= site.position; runs = runs[1:] {
				before += runs[0].End - runs[0].Start
			}
			var alleles []byte
			for _, h := range haplotypes {
				alleles = append(alleles, "AG"[site.alleles[h]-'0'])
			}
			if len(runs) == 0 || site.position < runs[0].Start || bytes.Count(alleles, alleles[:1]) == len(alleles) {
				continue
			}
			called := before + site.position + 1 - runs[0].Start
			text = fmt.Appendf(text, "%s\t%d\t%d\t%s\n", c.name, site.position+1, called-written, alleles)
			written = called
		}
	}
	return text
}

func sampleNames(first, count int) (names []string) {
	for i := range count {
		names = append(names, "s"+strconv.Itoa(first+i))
	}
	return names
}

// withSwitches exchanges an individual's haplotypes from some of its heterozygotes on.
func withSwitches(contigs []contig, rate float64, seed int) []contig {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	contigs = slices.Clone(contigs)
	for i := range contigs {
		sites := slices.Clone(contigs[i].snps)
		exchanged := make([]bool, len(sites[0].alleles)/2)
		for k := range sites {
			alleles := slices.Clone(sites[k].alleles)
			for who := range exchanged {
				if alleles[2*who] != alleles[2*who+1] && random.Float64() < rate {
					exchanged[who] = !exchanged[who]
				}
				if exchanged[who] {
					slices.Reverse(alleles[2*who:][:2])
				}
			}
			sites[k].alleles = alleles
		}
		contigs[i].snps = sites
	}
	return contigs
}

func withoutPhase(vcf []byte) []byte {
	return []byte(strings.NewReplacer("1|0", "0/1", "|", "/").Replace(string(vcf)))
}
