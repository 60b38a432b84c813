package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/msout"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

const chromosomeLength = 25_000_000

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

// withRepeatedHits rewrites ms output as multihetsep. scrm's mutations have infinite sites,
// so each is made a random change of its base: those that share a site then follow Jukes-Cantor.
func (s *workspace) withRepeatedHits(msPath string, length int64, seed int) string {
	random, contig := rand.New(rand.NewPCG(uint64(seed), 0)), 0
	var text []byte
	addLocus := func(locus *msout.Locus) {
		contig++
		siteOf := func(hit int) int { return int(locus.Positions[hit]*float64(length)) + 1 }
		for hit, last := 0, 0; hit < len(locus.Positions); {
			site, bases := siteOf(hit), make([]byte, len(locus.Haplotypes))
			for ; hit < len(locus.Positions) && siteOf(hit) == site; hit++ {
				change := byte(1 + random.IntN(3))
				for h := range bases {
					bases[h] ^= change * (locus.Haplotypes[h][hit] - '0')
				}
			}
			for h := range bases {
				bases[h] = "ACGT"[bases[h]]
			}
			text = fmt.Appendf(text, "%d\t%d\t%d\t%s\n", contig, site, site-last, bases)
			last = site
		}
	}
	_, err := textio.ReadData(s.ctx, msPath, false, func(ms *textio.Cursor) error {
		replicates := script.Must(msout.NewReader(ms))
		return replicates.Scan(func(locus *msout.Locus) error {
			addLocus(locus)
			return nil
		})
	})
	script.Require(err)
	return s.write("data.txt", text)
}
