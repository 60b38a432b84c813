package main

import (
	"errors"
	"fmt"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// checkSimulator runs the simulator's statistical tests with 20 times the replicates, which
// is twice as many as the msprime reference values rest on. Then it fits 1 Gbp of simulated
// pairs: on msprime's, split_time and coal_rate are 1.5 to 1.8% high and recomb_rate is 18% low.
func checkSimulator(s *workspace) error {
	script.Require(s.goTest(fmt.Sprint("./internal/sim -count 1 -timeout 30m -args -thorough -first-seed ", s.firstSeed)))
	const truth = "split_time=0.001,coal_rate=1000,recomb_rate=0.4"
	data := s.simulate("pair", fmt.Sprintf("--model isolation --set %s --length 100Mb --chromosomes 10 --seed %d", truth, s.firstSeed))
	fit := s.result("fit --model isolation --correct=false", data)
	judge := func(name string, truth, low, high float64) error {
		bias := 100 * (fit.Parameters[name].MLE/truth - 1)
		fmt.Printf("%-12s %+6.1f%%\n", name, bias)
		return target(!fit.doubted && bias >= low && bias <= high, "the bias of %s is outside %g to %g%%", name, low, high)
	}
	return errors.Join(judge("split_time", 0.001, 0.7, 2.6), judge("coal_rate", 1000, 0.7, 2.6), judge("recomb_rate", 0.4, -21, -15))
}
