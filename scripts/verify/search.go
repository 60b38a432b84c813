package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// checkSearch fits data with unequal rates from two seeds, and once more from
// the truth. Nine runs in ten must end within 1 log-likelihood unit of the best of the three.
func checkSearch(s *workspace) error {
	runs, succeeded := 0, 0
	for name := range strings.SplitSeq(cmp.Or(s.models, "epochs:1,epochs:2,epochs:3"), ",") {
		model := script.Must(demography.Named(name))
		for _, seed := range s.seedsOr(0) {
			truth := drawTruth(model, seed)
			var data []string
			for _, pair := range [][2]string{{"11", "2,0"}, {"12", "1,1"}, {"22", "0,2"}} {
				flags := fmt.Sprintf("--model %s --set %s --length 100Mb --haplotypes %s --seed %d%s", name, truth, pair[1], seed, pair[0])
				data = append(data, "--pair-files", pair[0]+"="+s.simulate(pair[0], flags))
			}
			// One grid for all, so that their log-likelihoods can be compared.
			fit := func(flags string) float64 {
				return s.result("fit --states 24 --correct=false --model "+name+" "+flags, data...).LogLikelihood
			}
			found := []float64{fit("--seed 1"), fit("--seed 2")}
			best := max(found[0], found[1], fit("--seed 0 --set "+truth))
			fmt.Printf("%s, data set %d: behind by %.2f %.2f\n", name, seed, best-found[0], best-found[1])
			for _, value := range found {
				runs++
				if best-value <= 1 {
					succeeded++
				}
			}
		}
	}
	fmt.Printf("%d of %d runs ended within 1 of the best.\n", succeeded, runs)
	return target(10*succeeded >= 9*runs, "over a tenth of the runs miss the best optimum")
}

// drawTruth puts each parameter within a factor of 2 of a typical value.
func drawTruth(model *demography.Model, seed int) string {
	typical := map[string]float64{
		"isolation_period": 0.001, "migration_period": 0.004, "recomb_rate": 0.4, "coal_rate": 1000, "migration_rate": 250,
	}
	random := rand.New(rand.NewPCG(uint64(seed), uint64(len(model.Parameters))))
	var values []string
	for _, name := range model.Names() {
		value := typical[strings.TrimRight(name, "_0123456789")] * math.Exp2(2*random.Float64()-1)
		values = append(values, fmt.Sprintf("%s=%.3g", name, value))
	}
	return strings.Join(values, ",")
}

// checkOptimisers wants auto within 0.05 log-likelihood units of its best from every
// seed, and the named optimisers within 1 (spsa: 3), with the same bits through two workers.
func checkOptimisers(s *workspace) (missed error) {
	judge := func(name string, fit result, best, tolerance float64) {
		fmt.Printf("%-36s %16.4f %10.4f\n", name, fit.LogLikelihood, best-fit.LogLikelihood)
		missed = errors.Join(missed, target(!fit.doubted && math.Abs(best-fit.LogLikelihood) <= tolerance, "%s falls short", name))
	}
	fmt.Printf("%-36s %16s %10s\n", "fit", "log-likelihood", "shortfall")
	var data string
	var best float64
	for _, model := range [][2]string{{"iim", "-eM 0.25 0.5 -eM 0.75 0 -ej 0.75 2 1"}, {"isolation", cleanSplit}} {
		data = s.msFile(twoPopulations(1, model[1]), cmp.Or(s.megabases, 10), 1_000_000, s.firstSeed)
		best = math.Inf(-1)
		var fits []result
		for i, seed := range s.seedsOr(0) {
			fits = append(fits, s.result(fmt.Sprintf("fit --correct=false --model %s --seed %d", model[0], seed), data))
			best = max(best, fits[i].LogLikelihood)
		}
		for i, fit := range fits {
			judge(fmt.Sprintf("%s, auto, seed %d", model[0], s.firstSeed+i), fit, best, 0.05)
		}
	}
	const start = "--set split_time=0.002,coal_rate=500,recomb_rate=0.8"
	for _, c := range []struct {
		optimiser, flags string
		tolerance        float64
	}{{"pso", "", 1}, {"ga", "", 1}, {"cma-es", "", 1}, {"de", "", 1}, {"nelder-mead", start, 1}, {"spsa", start, 3}} {
		line := "fit --correct=false --model isolation --optimizer " + c.optimiser + " " + c.flags
		alone := s.result(line, data)
		judge("isolation, "+c.optimiser, alone, best, c.tolerance)
		judge("isolation, "+c.optimiser+", on workers", s.onWorkers(line, data), alone.LogLikelihood, 0)
	}
	return missed
}
