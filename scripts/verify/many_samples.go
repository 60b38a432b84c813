package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// checkEightDiploids fits 8+8 under gene flow: with true phase, without any, with a tenth of the genotypes missing, and on realistic genomes.
func checkEightDiploids(s *workspace) (missed error) {
	const each = 8
	size := fmt.Sprintf("--length %de6 ", cmp.Or(s.megabases, 30))
	for _, c := range phaseCases {
		if c.flow == 0 || !s.wants(c.name) {
			continue
		}
		var phased, free, lacking, realistic tally
		for i, seed := range s.seedsOr(0) {
			fit := func(into *tally, flags string, vcf []byte) {
				into.add(s.result(c.fitLine(s, each, seed)+flags, s.write("calls.vcf", vcf)), c.truth())
			}
			contigs, random := s.generateDiploids(size, c.history(each), 2*each, seed), rand.New(rand.NewPCG(uint64(seed), 2))
			if i < 2 { // standard errors vary little, and true phase takes longest
				fit(&phased, " --phased", asVCF(contigs, 2*each, nil, false))
				fit(&free, "", withoutPhase(asVCF(contigs, 2*each, nil, false)))
			}
			fit(&lacking, "", withoutPhase(asVCF(contigs, 2*each, func(int, int, int64) bool { return random.Float64() < 0.1 }, false)))
			fit(&realistic, "", withoutPhase(asVCF(s.generateDiploids(size+"--realistic", c.history(each), 2*each, seed), 2*each, nil, false)))
		}
		fmt.Printf("%s, true phase: %s\n%[1]s, no phase: %[3]s\n%[1]s, 10%% missing: %[4]s\n%[1]s, realistic: %[5]s\n", c.name, &phased, &free, &lacking, &realistic)
		for _, name := range []string{"split_time", "migration_rate"} {
			missed = errors.Join(missed, target(free.width(name) <= 2*phased.width(name), "%s: %s is over twice as uncertain without phase", c.name, name),
				target(math.Abs(lacking.bias(name)) < 0.05, "%s: missing genotypes bias %s", c.name, name),
				target(math.Abs(realistic.bias(name)) < 0.1, "%s: realistic genomes bias %s", c.name, name))
		}
	}
	return missed
}

// checkFlatHistory wants five unphased diploids of a constant population to stay within 25% of its size wherever they inform it.
func checkFlatHistory(s *workspace) (missed error) {
	const diploids, trueSize = 5, 5e-4
	for _, seed := range s.seedsOr(0) {
		vcf := withoutPhase(asVCF(s.generateDiploids("--length 50e6", "", diploids, seed), diploids, nil, false))
		fit := s.sound("fit --all-callable --pop A="+strings.Join(sampleNames(0, diploids), ","), s.write("calls.vcf", vcf))
		var ratios []float64
		covered := 0.0
		for _, step := range fit.Curves[0].Steps {
			if step.Informed {
				ratios, covered = append(ratios, step.Estimate/trueSize), covered+count(step.Covers(trueSize))
			}
		}
		fmt.Printf("seed %d: %.2f to %.2f of the true size; the band covers %g of %d steps; %.1f s\n",
			seed, slices.Min(ratios), slices.Max(ratios), covered, len(ratios), fit.cost.seconds)
		missed = errors.Join(missed, target(slices.Min(ratios) > 0.8 && slices.Max(ratios) < 1.25, "seed %d: the history is not flat", seed))
	}
	return missed
}
