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

// perPopulation counts diploids.
const perPopulation = 8

var splitAndFlow = []string{"split_time", "migration_rate"}

// checkEightDiploids fits 8+8 under gene flow: with true phase, without any, and with a tenth of the genotypes missing.
// What those do is measured against the whole genotypes of the same genomes, which takes out most of the noise.
func checkEightDiploids(s *workspace) (missed error) {
	size := fmt.Sprintf("--length %de6", cmp.Or(s.megabases, 30))
	for _, c := range phaseCases {
		if c.flow == 0 || !s.wants(c.name) {
			continue
		}
		var phased, free, lacking tally
		for i, seed := range s.seedsOr(0) {
			fit := func(into *tally, flags string, vcf []byte) {
				into.add(s.result(c.fitLine(s, perPopulation, seed)+flags, s.write("calls.vcf", vcf)), c.truth())
			}
			contigs, random := s.generateDiploids(size, c.history(perPopulation), 2*perPopulation, seed), rand.New(rand.NewPCG(uint64(seed), 2))
			if i < 3 { // standard errors vary little, and true phase takes longest
				fit(&phased, " --phased", asVCF(contigs, 2*perPopulation, nil, false))
			}
			fit(&free, "", withoutPhase(asVCF(contigs, 2*perPopulation, nil, false)))
			fit(&lacking, "", withoutPhase(asVCF(contigs, 2*perPopulation, func(int, int, int64) bool { return random.Float64() < 0.1 }, false)))
		}
		fmt.Printf("%s, true phase: %s\n%[1]s, no phase: %[3]s\n%[1]s, 10%% missing: %[4]s\n", c.name, &phased, &free, &lacking)
		for _, name := range splitAndFlow {
			missed = errors.Join(missed, target(free.width(name) <= 2*phased.width(name), "%s: %s is over twice as uncertain without phase", c.name, name),
				target(math.Abs(lacking.bias(name)-free.bias(name)) < 0.05, "%s: missing genotypes bias %s", c.name, name))
		}
	}
	return missed
}

// checkEightRealistic fits 8+8 unphased diploids with every violation of the generator, and states none of its calling errors.
func checkEightRealistic(s *workspace) (missed error) {
	flags := fmt.Sprintf("--length %de6 --realistic", cmp.Or(s.megabases, 100))
	for _, c := range phaseCases {
		if c.flow == 0 || !s.wants(c.name) {
			continue
		}
		var fits tally
		for _, seed := range s.seedsOr(0) {
			vcf := withoutPhase(asVCF(s.generateDiploids(flags, c.history(perPopulation), 2*perPopulation, seed), 2*perPopulation, nil, false))
			fits.add(s.result(c.fitLine(s, perPopulation, seed), s.write("calls.vcf", vcf)), c.truth())
		}
		fmt.Printf("%s: %s\n", c.name, &fits)
		for _, name := range splitAndFlow {
			missed = errors.Join(missed, target(math.Abs(fits.bias(name)) < 0.1, "%s: %s is biased", c.name, name))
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
				ratios, covered = append(ratios, step.Estimate/trueSize), covered+oneIf(step.Covers(trueSize))
			}
		}
		fmt.Printf("seed %d: %.2f to %.2f of the true size; the band covers %g of %d steps; %.1f s\n",
			seed, slices.Min(ratios), slices.Max(ratios), covered, len(ratios), fit.cost.seconds)
		missed = errors.Join(missed, target(slices.Min(ratios) > 0.8 && slices.Max(ratios) < 1.25, "seed %d: the history is not flat", seed))
	}
	return missed
}
