package main

import (
	"errors"
	"fmt"
	"slices"
)

// checkDiagnosis breaks one assumption at a time, and counts the failed model checks that name it first.
// That must be 80% of them or more. It needs Python with numpy, and realistic_genomes.py among the shared tools.
func checkDiagnosis(s *workspace) (missed error) {
	const (
		human = "--length 50e6 --haplotypes 4 "
		ape   = "--length 10e6 --theta 0.0035 "

		recentSplit = "-I 2 2 2 -ej 0.15 2 1"
		oldSplit    = "-I 2 1 1 -ej 1.3 2 1"

		sixPairs = "--model isolation --pop A=0,1 --pop B=2,3"
		lonePair = "--model isolation"
		diploid  = "--model size-history --pair 0,1"
	)
	realistic := func(flags, history string) func(int) string {
		return func(seed int) string {
			return s.generate(flags, history, seed)
		}
	}
	// blanked makes the first haplotypes identical in the last part of each period.
	blanked := func(c coalescent, count, haplotypes int, period, part int64) func(int) string {
		return func(seed int) string {
			contigs := s.scrm(c, count, 10_000_000, seed)
			for _, chromosome := range contigs {
				for _, site := range chromosome.snps {
					if site.position%period >= period-part {
						copy(site.alleles, slices.Repeat(site.alleles[:1], haplotypes))
					}
				}
			}
			return s.write("data.txt", asMultihetsep(contigs, []int{0, 1, 2, 3}[:c.haplotypes]...))
		}
	}
	for _, c := range []struct {
		label, cause, fit string
		data              func(seed int) string
	}{
		{"2% double mutations, six pairs", "clustered_differences", sixPairs, realistic(human+"--multinucleotide 0.02", recentSplit)},
		{"2% double mutations, one diploid", "clustered_differences", diploid, realistic("--length 50e6 --multinucleotide 0.02", "")},
		{"0.7% paralogues, old split", "paralogues", lonePair, realistic("--length 30e6 --theta 0.0035 --paralogs 0.007", oldSplit)},
		{"5% paralogues, six pairs", "paralogues", sixPairs, realistic(human+"--paralogs 0.05", recentSplit)},
		{"one diploid 15% inbred, six pairs", "identical_runs", sixPairs, blanked(coalescent{4, 0.001, 0.0008, recentSplit}, 5, 2, 4_000_000, 600_000)},
		{"2% unmasked gaps, old split", "identical_runs", lonePair, blanked(coalescent{2, 0.0035, 0.0014, oldSplit}, 1, 2, 1_000_000, 20_000)},
		{"mutation rate with a CV of 0.4, six pairs", "uneven_rates", sixPairs, realistic(human+"--mutation-cv 0.4", recentSplit)},
		{"mutation rate with a CV of 0.2, old split", "uneven_rates", lonePair, realistic(ape+"--mutation-cv 0.2", oldSplit)},
		{"a bottleneck, six pairs", "size_change", sixPairs, realistic(human, recentSplit+" -en 0.03 2 0.25")},
		{"a larger ancestor, old split", "size_change", lonePair, realistic(ape, oldSplit+" -en 2 1 4")},
		{"migration, six pairs", "gene_flow", sixPairs, realistic(human, "-I 2 2 2 -eM 0.05 0.8 -ej 1.2 2 1")},
		{"a pulse of 10%, six pairs, free sizes", "gene_flow", sixPairs + " --free-sizes", realistic(human, "-I 2 2 2 -es 0.03 2 0.9 -ej 0.03 3 1 -ej 1 2 1")},
		{"migration, old split", "gene_flow", lonePair, realistic(ape, "-I 2 1 1 -eM 0.3 0.5 -ej 2 2 1")},
	} {
		failed, named, seeds := 0, 0, s.seedsOr(3)
		genome := asIdeal // the default allows for the faults of a genome, and leaves those of a history
		if c.cause == "size_change" || c.cause == "gene_flow" {
			genome = ""
		}
		for _, seed := range seeds {
			r := s.result("fit --replicas 4 "+genome+c.fit, c.data(100+seed))
			if r.Check.Status != "failed" {
				continue
			}
			failed++
			if slices.Index(r.Advice.Causes, c.cause) == 0 {
				named++
			}
			if !slices.Equal(r.Advice.Causes, []string{c.cause}) {
				fmt.Printf("%s, seed %d: %q\n", c.label, seed, r.Advice.Causes)
			}
		}
		fmt.Printf("| %s | %d of %d | %d |\n", c.label, failed, len(seeds), named)
		missed = errors.Join(missed, target(5*named >= 4*failed, "%s is misnamed", c.label))
	}
	return missed
}
