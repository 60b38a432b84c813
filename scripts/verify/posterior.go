package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// priorsFrom holds the lower end of each log-uniform prior. The upper is ten times as high.
var priorsFrom = map[string]map[string]float64{
	"isolation": {"split_time": 3e-4, "coal_rate": 500, "recomb_rate": 0.1},
	"iim":       {"isolation_period": 2e-4, "migration_period": 5e-4, "coal_rate": 500, "recomb_rate": 0.1, "migration_rate": 50},
}

// checkPosteriorRanks draws truths from the priors. If the posteriors are right, the truths' ranks among their draws are uniform.
func checkPosteriorRanks(s *workspace) (missed error) {
	const draws, level = 200, 0.01
	for model := range strings.SplitSeq(cmp.Or(s.models, "isolation,iim"), ",") {
		names := slices.Sorted(maps.Keys(priorsFrom[model]))
		script.Require(target(names != nil, "there are no priors for the model %q", model))
		ranks, seconds, doubted := map[string][]float64{}, 0.0, 0.0
		for _, seed := range s.seedsOr(0) {
			random, truth := rand.New(rand.NewPCG(uint64(seed), uint64(len(names)))), map[string]float64{}
			line := fmt.Sprintf("fit --model %s --seed %d --posterior %d", model, seed, draws)
			for _, name := range names {
				low := priorsFrom[model][name]
				truth[name] = low * math.Pow(10, random.Float64())
				line += fmt.Sprintf(" --prior %s=%g:%g", name, low, 10*low)
			}
			fit := s.result(line, s.scrmOf(model, truth, cmp.Or(s.megabases, 10), seed))
			seconds, doubted = seconds+fit.cost.seconds, doubted+oneIf(fit.doubted)
			for _, name := range names {
				below, _ := slices.BinarySearch(slices.Sorted(slices.Values(fit.draws[name])), truth[name])
				ranks[name] = append(ranks[name], (float64(below)+random.Float64())/(draws+1))
			}
		}
		fmt.Printf("\n%s: %.1f s a fit, and %g with status 3\n\n", model, seconds/float64(s.seeds), doubted)
		fmt.Println("| Parameter | Ranks, by fifths | In the 95% range | p, by Kolmogorov | p, by Pearson |\n|---|---|--:|--:|--:|")
		for _, name := range names {
			fifths, inside := make([]float64, 5), 0.0
			for _, rank := range ranks[name] {
				fifths[int(5*rank)]++
				inside += oneIf(math.Abs(rank-0.5) < 0.475)
			}
			p := kolmogorov(ranks[name])
			fmt.Printf("| `%s` | %g | %g | %.3f | %.3f |\n", name, fifths, inside, p, pearson(fifths, float64(s.seeds)))
			missed = errors.Join(missed, target(p >= level/float64(len(names)), "the ranks of %s in %s are not uniform", name, model))
		}
	}
	return missed
}

// kolmogorov is the p-value of a uniform distribution, with Stephens's correction for a small sample.
func kolmogorov(values []float64) (p float64) {
	n, distance := float64(len(values)), 0.0
	for i, value := range slices.Sorted(slices.Values(values)) {
		distance = max(distance, value-float64(i)/n, float64(i+1)/n-value)
	}
	x := distance * (math.Sqrt(n) + 0.12 + 0.11/math.Sqrt(n))
	for k := 1.0; k <= 100; k++ {
		p -= 2 * math.Pow(-1, k) * math.Exp(-2*k*k*x*x)
	}
	return p
}

// pearson is the p-value of equal classes.
func pearson(counts []float64, total float64) float64 {
	expected, sum := total/float64(len(counts)), 0.0
	for _, observed := range counts {
		sum += (observed - expected) * (observed - expected) / expected
	}
	return distuv.ChiSquared{K: float64(len(counts) - 1)}.Survival(sum)
}

// checkPosteriorWidths wants the 95% ranges of well identified parameters within a quarter of the
// widths of their intervals, and 1,000 effective draws of iim on 100 Mbp in a minute.
func checkPosteriorWidths(s *workspace) (missed error) {
	const draws, mostSeconds = 1250, 60
	fmt.Println("| Data | Widths of the ranges, over those of the intervals | Effective draws | Evaluations | CPU |\n|---|---|--:|--:|--:|")
	judge := func(name, model, flags string, data ...string) result {
		fit := s.sound(fmt.Sprintf("fit --model %s --posterior %d %s", model, draws, flags), data...)
		var ratios []float64
		for _, parameter := range slices.Sorted(maps.Keys(priorsFrom[model])) {
			interval, drawn := fit.Parameters[parameter], fit.Posterior.Parameters[parameter]
			ratios = append(ratios, math.Log(drawn.High/drawn.Low)/math.Log(interval.High/interval.Low))
		}
		fmt.Printf("| %s | %.2f | %.0f | %d | %.0f s |\n", name, ratios, fit.Posterior.EffectiveSize, fit.Posterior.Evaluations, fit.cost.seconds)
		missed = errors.Join(missed, target(slices.Min(ratios) >= 0.75 && slices.Max(ratios) <= 1.25, "%s: a range is unlike its interval", name))
		return fit
	}
	for _, seed := range s.seedsOr(0) {
		judge("`isolation`, 20 Mbp", "isolation", "", s.scrmOf("isolation", intervalModels["isolation"].truth, 20, seed))
		fit := judge("`iim`, 100 Mbp", "iim", "--genome ideal", s.scrmOf("iim", intervalModels["iim"].truth, 100, seed))
		fast := fit.Posterior.EffectiveSize >= 1000 && fit.cost.seconds <= mostSeconds
		missed = errors.Join(missed, target(fast, "1,000 effective draws take over %d s", mostSeconds))
	}
	return missed
}
