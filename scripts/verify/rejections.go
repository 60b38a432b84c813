package main

import (
	"errors"
	"fmt"
	"path/filepath"
)

// checkCompare tests at the 5% level, on contigs of 10 Mbp. A lone pair gets constant sizes, and six pairs free ones.
func checkCompare(s *workspace) (missed error) {
	const (
		// A test that these stop early would not have rejected, so they only save time.
		lone39 = "--simulations 39 --stop-after 4"
		lone19 = "--simulations 19 --stop-after 4"
		six    = "--simulations 19 --stop-after 1 --pop A=0,1 --pop B=2,3"

		// One population is a fifth as large from 3e-5 until the split at 1.5e-4, and the ancestor twice as large before 5e-4.
		changingSizes = "-I 2 2 2 -en 0.03 2 0.2 -ej 0.15 2 1 -en 0.5 1 2"
		// The same sizes, with migration at a rate of 1000 from 3e-5 back to a split at 1e-3.
		withMigration = "-I 2 2 2 -en 0.03 2 0.2 -eM 0.03 1 -en 0.15 2 1 -en 0.5 1 2 -en 0.5 2 2 -ej 1 2 1"
	)
	for _, c := range []struct {
		name, sizes, flags string
		truth              coalescent
		dataSets, contigs  int
		least, most        int
	}{
		{"true isolation", "constant", lone39, twoPopulations(1, cleanSplit), 60, 1, 0, 8},
		{"gene flow", "constant", lone19, twoPopulations(1, geneFlow), 10, 10, 9, 10},
		{"gene flow and changing sizes", "free", six, coalescent{4, 0.001, 0.0008, withMigration}, 5, 3, 4, 5},
		{"isolation and changing sizes", "free", six, coalescent{4, 0.001, 0.0008, changingSizes}, 40, 3, 0, 5},
	} {
		if s.models != "" && s.models != c.sizes {
			continue
		}
		missed = errors.Join(missed, s.countRejections(rejections{c.name, "compare " + c.flags, c.dataSets, c.least, c.most},
			func(seed int) string { return s.msFile(c.truth, c.contigs, 10_000_000, seed) }))
	}
	return missed
}

// rejections is a test to run on so many data sets, and the least and the most that it may reject.
type rejections struct {
	name, line            string
	dataSets, least, most int
}

func (s *workspace) countRejections(c rejections, data func(seed int) string) error {
	count, seeds := 0, s.seedsOr(c.dataSets)
	for _, seed := range seeds {
		r := s.sound(fmt.Sprintf("%s --seed %d", c.line, seed), data(seed))
		fmt.Printf("%s %d: ratio %.2f, p %.3f, %.0f s\n", c.name, seed, r.Ratio, r.P, r.cost.seconds)
		if r.Rejected {
			count++
		}
	}
	fmt.Printf("%s: %d of %d rejected\n", c.name, count, len(seeds))
	return errors.Join(
		target(count*c.dataSets <= c.most*len(seeds), "%s is rejected too often", c.name),
		target(count*c.dataSets >= c.least*len(seeds), "%s is missed too often", c.name))
}

// checkModelCheck counts the default fits that pass the model check. A true model must pass 90% of the time.
func checkModelCheck(s *workspace) (missed error) {
	row := func(label string, dataSets, leastPercent int, model string, data func(seed int) string) {
		passed, seeds := 0, s.seedsOr(dataSets)
		for _, seed := range seeds {
			if s.result(fmt.Sprintf("fit --seed %d --model %s", seed, model), data(1000+seed)).Check.Status == "passed" {
				passed++
			}
		}
		fmt.Printf("| %s | %d of %d |\n", label, passed, len(seeds))
		missed = errors.Join(missed, target(100*passed >= leastPercent*len(seeds), "%s passes too seldom", label))
	}
	ours := func(flags string, like ...string) func(int) string {
		return func(seed int) string { return s.simulate("data", fmt.Sprint(flags, " --seed ", seed), like...) }
	}
	// The same isolation history, from another simulator.
	theirs := func(seed int) string {
		return s.msFile(coalescent{2, 0.0008, 0.00032, "-I 2 1 1 -ej 0.25 2 1"}, 1, 10_000_000, seed)
	}
	const isolation = "--model isolation --set split_time=0.0002,coal_rate=2500,recomb_rate=0.4 "
	const iim = "--model iim --set isolation_period=0.0002,migration_period=0.0005,coal_rate=2500,recomb_rate=0.4,migration_rate=500 "
	row("isolation, 65 kb", 60, 90, "isolation", ours(isolation+"--length 65kb"))
	row("isolation, 1 Mbp", 50, 90, "isolation", ours(isolation+"--length 1Mb"))
	row("isolation, 10 Mbp from scrm", 20, 90, "isolation", theirs)
	row("isolation, 10 Mbp in blocks of 10 kb", 20, 90, "isolation --block-size 10kb", ours(isolation+"--length 10Mb"))
	row("iim, 5 Mbp, six pairs among four haplotypes", 15, 90, "iim", ours(iim+"--length 5Mb --haplotypes 2,2"))
	if human, _ := filepath.Glob(filepath.Join(s.shared, "data/multihetsep/*.chr2[12].multihetsep.txt.gz")); human != nil {
		row("isolation, under the mask of human chromosomes 21 and 22", 20, 90, "isolation", ours(isolation+"--pair 0,4", human...))
	}
	row("isolation, 1 Gbp", 12, 90, "isolation", ours(isolation+"--length 100Mb --chromosomes 10"))
	row("a false model: isolation on 100 Mbp from iim", 10, 0, "isolation", ours(iim+"--length 100Mb"))
	return missed
}
