package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// The histories are in kya and diploid sizes, with the rates of humans.
var separationHistories = []steppedHistory{
	{"clean split, bottleneck", []steppedEpoch{{0, 20e3, 12e3, 0}, {25, 20e3, 2500, 0}, {70, 16e3, 0, 0}, {450, 24e3, 0, 0}}},
	{"gradual separation", []steppedEpoch{
		{0, 14e3, 7e3, 0}, {50, 14e3, 7e3, 4e-5}, {120, 10e3, 7e3, 1e-4}, {260, 10e3, 10e3, 3e-4}, {500, 18e3, 0, 0},
	}},
	{"secondary contact", []steppedEpoch{{0, 9e3, 16e3, 1.2e-4}, {40, 9e3, 16e3, 0}, {380, 13e3, 0, 0}}},
	{"old split", []steppedEpoch{{0, 18e3, 6e3, 0}, {200, 11e3, 9e3, 0}, {950, 15e3, 0, 0}}},
	{"no split", []steppedEpoch{{0, 22e3, 0, 0}, {60, 9e3, 0, 0}, {320, 17e3, 0, 0}}},
}

var tenfoldFall = steppedHistory{"tenfold fall", []steppedEpoch{{0, 3e3, 0, 0}, {110, 30e3, 0, 0}}}

// checkSeparation fits 2+2 haplotypes with no model named. It wants separation_time within 15% on
// average, 85% of its intervals and 88% of the bands to cover, and no separation seen in one population.
func checkSeparation(s *workspace) error { return s.judgeSeparations(s.fitStepped) }

// checkRealisticSeparation asks the same of realistic genomes.
func checkRealisticSeparation(s *workspace) error {
	return s.judgeSeparations(func(h steppedHistory, diploids int, flags string, seed int) result {
		c := h.coalescent(diploids)
		size := fmt.Sprintf(" --length %de6 --chromosomes 16 --haplotypes %d --theta %g", cmp.Or(s.megabases, 400), c.haplotypes, c.theta)
		return s.sound(fmt.Sprintf("fit --seed %d %s", seed, flags), s.generate(wellCalled+size, c.history, seed))
	})
}

func (s *workspace) judgeSeparations(fit func(h steppedHistory, diploids int, flags string, seed int) result) (missed error) {
	var all curveErrors
	var times, timesCovered float64
	fmt.Println("| History | Error of `separation_time` | It covers | Error of log size | Of cross-coalescence | Bands cover |\n|---|--:|--:|--:|--:|--:|")
	for _, h := range separationHistories {
		var own curveErrors
		var timeError, bias, covered, seen float64
		truth, seeds := h.separationTime(), s.seedsOr(0)
		for _, seed := range seeds {
			r := fit(h, 2, "--pop a=0,1 --pop b=2,3", seed)
			own.add(h, r.Curves)
			all.add(h, r.Curves)
			e := r.Parameters["separation_time"]
			timeError += math.Abs(e.Estimate/truth-1) / float64(len(seeds))
			bias += (e.Estimate/truth - 1) / float64(len(seeds))
			covered += oneIf(e.Covers(truth))
			seen += oneIf(r.Separations[0].Seen)
		}
		if truth == 0 {
			fmt.Printf("| %s | seen in %g of %d | | %s |\n", h.name, seen, len(seeds), own)
			missed = errors.Join(missed, target(seen == 0, "one population is reported as separated"))
			continue
		}
		fmt.Printf("| %s | %.0f%% (bias %+.0f%%) | %g of %d | %s |\n", h.name, 100*timeError, 100*bias, covered, len(seeds), own)
		missed = errors.Join(missed, target(timeError <= 0.15, "%s: separation_time is over 15%% off", h.name),
			target(int(seen) == len(seeds), "%s: the separation is not always seen", h.name))
		times, timesCovered = times+float64(len(seeds)), timesCovered+covered
	}
	fmt.Printf("| all | | %g of %g | %s |\n", timesCovered, times, all)
	return errors.Join(missed, target(timesCovered >= 0.85*times, "the intervals of separation_time cover too seldom"),
		target(all.coverage() >= 0.88, "the bands cover too seldom"))
}

// checkSizeHistory fits one diploid with no model named, and with squared steps. It wants 88% of the default's bands to cover.
func checkSizeHistory(s *workspace) (missed error) {
	fmt.Println("| History | Flags | Error of log size | | Bands cover |\n|---|---|--:|--:|--:|")
	for _, h := range []steppedHistory{tenfoldFall, separationHistories[len(separationHistories)-1]} {
		for _, flags := range []string{"", "--model size-history:20 --smoothing 10"} {
			var own curveErrors
			for _, seed := range s.seedsOr(0) {
				own.add(h, s.fitStepped(h, 1, "--pop a=0,1 "+flags, seed).Curves)
			}
			fmt.Printf("| %s | %s | %s |\n", h.name, flags, own)
			missed = errors.Join(missed, target(flags != "" || own.coverage() >= 0.88, "%s: the bands cover too seldom", h.name))
		}
	}
	return missed
}

func (s *workspace) fitStepped(h steppedHistory, diploids int, flags string, seed int) result {
	chromosomes := max(cmp.Or(s.megabases, 400)*1_000_000/chromosomeLength, 1)
	data := s.withRepeatedHits(s.msFile(h.coalescent(diploids), chromosomes, chromosomeLength, seed), chromosomeLength, seed)
	return s.sound(fmt.Sprintf("fit --seed %d %s", seed, flags), data)
}

// curveErrors compares curves with the truth at 40 times from 15 kya to 1 Mya.
type curveErrors struct {
	sizeSquares, sizes, crossSquares, crosses float64
	// Coverage counts sizes, cross-coalescence and shared ancestry, where they are marked as informed.
	shown, covered float64
}

func (e *curveErrors) add(h steppedHistory, curves []script.Curve) {
	const points = 40
	for i := range points {
		time := 15 * math.Pow(1000.0/15, float64(i)/(points-1)) * kya
		truth := h.at(time)
		for _, curve := range curves {
			step := curve.At(time)
			var value float64
			switch curve.Curve {
			case "size":
				value = truth.sizes[curve.Populations[0]]
				e.sizeSquares += square(math.Log(step.Estimate / value))
				e.sizes++
			case "cross_coalescence":
				value = truth.crossCoalescence
				e.crossSquares += square(step.Estimate - value)
				e.crosses++
			case "shared_ancestry":
				value = truth.sharedAncestry
			default:
				continue
			}
			e.shown += oneIf(step.Informed)
			e.covered += oneIf(step.Informed && step.Covers(value))
		}
	}
}

func (e curveErrors) coverage() float64 { return e.covered / e.shown }

// String gives the root mean square errors and the coverage, as cells of a table.
func (e curveErrors) String() string {
	cross := fmt.Sprintf("%.3f", math.Sqrt(e.crossSquares/e.crosses))
	return fmt.Sprintf("%.3f | %s | %.0f%%", math.Sqrt(e.sizeSquares/e.sizes), strings.TrimPrefix(cross, "NaN"), 100*e.coverage())
}
