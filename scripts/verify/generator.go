package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// wellCalled asks the generator for every departure from the ideal genome but calling errors.
const wellCalled = "--realistic --false-hets 0 --missed-hets 0 "

// dataSuffix ends the name of the generator's data. Its true maps lie beside them.
const dataSuffix = ".multihetsep.txt"

// generate runs realistic_genomes.py, which is among the shared tools and needs numpy, and returns the path of its data.
func (s *workspace) generate(flags, history string, seed int) string {
	args := append(strings.Fields(flags), "--demography", history, "--seed", fmt.Sprint(seed))
	prefix := s.kept(strings.Join(args, " "), func(prefix string) {
		output, err := exec.CommandContext(s.ctx, filepath.Join(s.shared, "tools/realistic_genomes.py"), append(args, "--out", prefix)...).CombinedOutput()
		script.Require(target(err == nil, "realistic_genomes.py: %w\n%s", err, output))
	})
	return prefix + dataSuffix
}

// generateDiploids gives the generator's genomes. Alleles other than a site's first count as one.
func (s *workspace) generateDiploids(flags, history string, diploids, seed int) (contigs []contig) {
	text := script.Must(os.ReadFile(s.generate(fmt.Sprintf("%s --haplotypes %d", flags, 2*diploids), history, seed)))
	for line := range bytes.Lines(text) {
		fields := bytes.Fields(line)
		if len(contigs) == 0 || contigs[len(contigs)-1].name != string(fields[0]) {
			contigs = append(contigs, contig{name: string(fields[0])})
		}
		c, alleles := &contigs[len(contigs)-1], fields[3]
		c.length = script.Must(strconv.ParseInt(string(fields[1]), 10, 64))
		if bytes.Count(alleles, alleles[:1]) == len(alleles) {
			continue
		}
		site := snp{c.length - 1, bytes.Repeat([]byte{'0'}, len(alleles))}
		for i, allele := range alleles {
			if allele != slices.Min(alleles) {
				site.alleles[i] = '1'
			}
		}
		c.snps = append(c.snps, site)
	}
	return contigs
}
