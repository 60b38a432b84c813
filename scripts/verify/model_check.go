package main

import (
	"errors"
	"fmt"
	"path/filepath"
)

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
