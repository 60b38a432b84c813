package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// scrm's unit of time is 0.004 substitutions per site here, and its fourth haplotype is the outgroup.
const (
	apeTree = "-I 4 1 1 1 1 -ej 1 2 1 -ej 1.4 3 1 -en 1.4 1 1.25 -ej 3.3 4 1"
	// apePulse takes 5% of B's ancestry from C, at 0.002.
	apePulse = "-I 4 1 1 1 1 -es 0.5 2 0.95 -ej 0.5 5 3 -ej 1 2 1 -ej 1.4 3 1 -en 1.4 1 1.25 -ej 3.3 4 1"

	asPairs   = " --pop A=0 --pop B=1 --pop C=2"
	asTriples = asPairs + " --outgroup 3"
	fitTree   = "fit --model three-populations"
)

var apeTruth = map[string]float64{
	"split_time": 0.004, "between_splits": 0.0016, "coal_rate_ab": 500, "coal_rate_root": 400, "recomb_rate": 0.8,
	"discordant_share": 2 * math.Exp(-500*0.0016) / 3,
}

func apesWith(history string) coalescent { return coalescent{4, 0.004, 0.0032, history} }

// apeFile has contigs of 10 Mbp. Linkage is exact over 10 kb, or 32 units of rho.
func (s *workspace) apeFile(history string, megabases, seed int) string {
	const length = 10_000_000
	return s.withRepeatedHits(s.write("data.ms", s.runScrm(apesWith(history), max(megabases/10, 1), length, 10_000, seed)), length, seed)
}

func checkThreeSpecies(s *workspace) error {
	var triples, pairs []result
	for _, seed := range s.seedsOr(0) {
		data, line := s.apeFile(apeTree, cmp.Or(s.megabases, 100), seed), fmt.Sprint(fitTree, " --seed ", seed)
		triples, pairs = append(triples, s.sound(line+asTriples, data)), append(pairs, s.result(line+asPairs, data))
	}
	missed := judgeTriples(triples, apeTruth, 0.02)
	fmt.Println("\n| Parameter | Half-width with the outgroup | Of pairs | Ratio |\n|---|--:|--:|--:|")
	for _, name := range slices.Sorted(maps.Keys(apeTruth)) {
		ours, theirs := medianHalfWidth(triples, name), medianHalfWidth(pairs, name)
		fmt.Printf("| `%s` | %.1f%% | %.1f%% | %.2f |\n", name, 100*ours, 100*theirs, ours/theirs)
		missed = errors.Join(missed, target(ours <= 0.8*theirs, "%s is hardly more precise than from pairs", name))
	}
	return missed
}

// checkThreeRealistic leaves out recomb_rate, which is then an effective rate.
func checkThreeRealistic(s *workspace) error {
	var fits []result
	for _, seed := range s.seedsOr(0) {
		flags := fmt.Sprintf("%s --haplotypes 4 --length %de6 --theta 0.004 --linkage 8000", wellCalled, cmp.Or(s.megabases, 25))
		fits = append(fits, s.sound(fmt.Sprint(fitTree, asTriples, " --seed ", seed), s.generate(flags, apeTree, seed)))
	}
	truth := maps.Clone(apeTruth)
	delete(truth, "recomb_rate")
	return judgeTriples(fits, truth, 0.05)
}

// judgeTriples wants no bias beyond a share or three standard errors, and 88% of the intervals to cover.
func judgeTriples(fits []result, truths map[string]float64, mostBias float64) (missed error) {
	var covered float64
	fmt.Println(biasHeader)
	for _, name := range slices.Sorted(maps.Keys(truths)) {
		b := measureBias(fits, name, truths[name])
		missed = errors.Join(missed, target(math.Abs(b.percent) <= max(100*mostBias, 3*b.standardError), "%s is biased", name))
		covered += b.coverage / float64(len(truths))
	}
	seconds, megabytes := medianCost(fits)
	fmt.Printf("\nPooled coverage: %.1f%%. A fit takes %.0f s and %.0f MB.\n", 100*covered, seconds, megabytes)
	return errors.Join(missed, target(covered >= 0.88, "under 88%% of the intervals cover"))
}

func medianHalfWidth(fits []result, name string) float64 {
	var widths []float64
	for _, fit := range fits {
		e := fit.Parameters[name]
		widths = append(widths, (e.High-e.Low)/2/e.Estimate)
	}
	return numeric.Quantile(widths, 0.5)
}

func checkIntrogression(s *workspace) (missed error) {
	if s.wants("estimate") {
		var fits []result
		for _, seed := range s.seedsOr(3) {
			fits = append(fits, s.sound(fmt.Sprint("fit --model introgression", asTriples, " --seed ", seed), s.apeFile(apePulse, 100, seed)))
			share := fits[len(fits)-1].Parameters["pulse_share"]
			fmt.Printf("pulse_share %.4f (%.4f to %.4f)\n", share.Estimate, share.Low, share.High)
			missed = errors.Join(missed, target(math.Abs(share.Estimate/0.05-1) <= 0.15, "the pulse is over 15%% off with the seed %d", seed))
		}
		missed = errors.Join(missed, judgeTriples(fits, map[string]float64{"pulse_share": 0.05, "pulse_time": 0.002, "between_splits": 0.0016}, 0.15))
	}
	// A test that this stops early would not have rejected.
	const test = "compare --simulations 19 --stop-after 1" + asTriples
	for _, c := range []struct {
		rejections
		history string
	}{{rejections{"pulse", 5, 4, 5}, apePulse}, {rejections{"null", 20, 0, 3}, apeTree}} {
		if !s.wants(c.name) {
			continue
		}
		missed = errors.Join(missed, s.countRejections(c.rejections, func(seed int) result {
			return s.seededTest(c.name, test, s.apeFile(c.history, 20, 100+seed), seed)
		}))
	}
	return missed
}

// checkRealApes fits all the files, each half of them, and the pairs of all.
func checkRealApes(s *workspace) (missed error) {
	const three, outgroup = fitTree + " --pop A=hg38 --pop B=panTro5 --pop C=gorGor5", " --outgroup ponAbe2"
	files, err := filepath.Glob(filepath.Join(s.shared, "data/maf/apes-chr1/*.xz"))
	script.Require(errors.Join(err, target(len(files) > 1, "%s lacks the apes", s.shared)))
	all, pairs := s.sound(three+outgroup, files...), s.result(three, files...)
	first, second := s.sound(three+outgroup, files[:len(files)/2]...), s.sound(three+outgroup, files[len(files)/2:]...)
	known := map[string][2]float64{"split_time": {0.0027, 0.0043}, "between_splits": {0.001, 0.003}, "discordant_share": {0.2, 0.4}}
	standardError := func(e script.Estimate) float64 { return (e.High - e.Low) / 2 / 1.96 }
	fmt.Println("| Parameter | All | First half | Second half | Their distance in standard errors | Pairs |\n|---|--:|--:|--:|--:|--:|")
	for _, name := range slices.Sorted(maps.Keys(apeTruth)) {
		e, a, b, p := all.Parameters[name], first.Parameters[name], second.Parameters[name], pairs.Parameters[name]
		distance := math.Abs(a.Estimate-b.Estimate) / math.Hypot(standardError(a), standardError(b))
		fmt.Printf("| `%s` | %.3g (%.3g to %.3g) | %.3g | %.3g | %.1f | %.3g (%.3g to %.3g) |\n",
			name, e.Estimate, e.Low, e.High, a.Estimate, b.Estimate, distance, p.Estimate, p.Low, p.High)
		missed = errors.Join(missed, target(distance <= 3, "the halves disagree on %s", name))
		if bounds, has := known[name]; has {
			missed = errors.Join(missed, target(bounds[0] <= e.Estimate && e.Estimate <= bounds[1], "%s is not from %g to %g", name, bounds[0], bounds[1]))
		}
	}
	fmt.Printf("\nAll the files take %.0f s and %.0f MB.\n", all.cost.seconds, all.cost.megabytes)
	return errors.Join(missed, target(pairs.Parameters["between_splits"].High >= known["between_splits"][0], "the pairs collapse, with a tight interval"),
		target(all.cost.seconds <= 120 && all.cost.megabytes <= 500, "the fit takes over 2 minutes or 500 MB"))
}
