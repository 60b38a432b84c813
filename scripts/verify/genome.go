package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/msout"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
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

// coalescent is what scrm is asked for. Theta and rho are per base, and the history is in scrm's own arguments.
type coalescent struct {
	haplotypes int
	theta, rho float64
	history    string
}

// runScrm gives scrm's output for some contigs of one length. Linkage is exact within a window of bases.
func (s *workspace) runScrm(c coalescent, count int, length int64, window float64, seed int) []byte {
	args := fmt.Sprintf("%d %d -t %g -r %g %d -l %.0f -p 12 -seed %d %s",
		c.haplotypes, count, c.theta*float64(length), c.rho*float64(length), length, window, seed, c.history)
	output, err := exec.CommandContext(s.ctx, "scrm", strings.Fields(args)...).Output()
	script.Require(target(err == nil, "scrm %s: %w", args, err))
	return output
}

// twoPopulations has coal_rate 1000 and recomb_rate 0.4. scrm's unit of time is then 0.002 substitutions per site.
func twoPopulations(haplotypesEach int, events string) coalescent {
	return coalescent{2 * haplotypesEach, 0.002, 0.0008, fmt.Sprintf("-I 2 %d %[1]d %s", haplotypesEach, events)}
}

// Events for twoPopulations: a split at 0.001, and migration at a rate of 250 from then back to 0.005.
const (
	cleanSplit = "-ej 0.5 2 1"
	geneFlow   = "-eM 0.5 0.5 -ej 2.5 2 1 -eM 2.5 0"
)

// msFile saves scrm's output, with a window of 50 kb, and returns its path.
func (s *workspace) msFile(c coalescent, count int, length int64, seed int) string {
	return s.write("data.ms", s.runScrm(c, count, length, 50_000, seed))
}

// scrm simulates some contigs of one length, all callable.
func (s *workspace) scrm(c coalescent, count int, length int64, seed int) (contigs []contig) {
	output := s.runScrm(c, count, length, 10/c.rho, seed) // 10 units of rho
	replicates := script.Must(msout.NewReader(textio.NewCursor(s.ctx, bytes.NewReader(output))))
	err := replicates.Scan(func(locus *msout.Locus) error {
		positions, _, err := replicates.Bases(locus, length)
		next := contig{name: "c" + strconv.Itoa(len(contigs)+1), length: length, called: []region.Interval{{End: length}}}
		for site, position := range positions {
			alleles := make([]byte, c.haplotypes)
			for i := range alleles {
				alleles[i] = locus.Haplotypes[i][site]
			}
			next.snps = append(next.snps, snp{position, alleles})
		}
		contigs = append(contigs, next)
		return err
	})
	script.Require(err)
	return contigs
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
