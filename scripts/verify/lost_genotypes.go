package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
)

// lossPattern says which genotypes are missing.
type lossPattern struct {
	share float64
	// patch is the length of the stretches that a sample loses in part or whole, or 1 for even losses.
	patch int64
	// within is the share of a patch's genotypes that are lost.
	within     float64
	dropUnseen bool
}

var lossPatterns = []lossPattern{
	{0.05, 1, 1, false}, {0.3, 1, 1, false}, {0.2, 1, 1, true},
	{0.2, 100, 1, false}, {0.2, 300, 1, false}, {0.3, 5000, 1, false}, {0.1, 100_000, 1, false}, {0.2, 20_000, 0.6, true},
}

func (p lossPattern) lost(seed int) func(contig, sample int, position int64) bool {
	random := rand.New(rand.NewPCG(uint64(seed), 2))
	patches := map[[3]int64]bool{}
	return func(contig, sample int, position int64) bool {
		key := [3]int64{int64(contig), int64(sample), position / p.patch}
		if _, drawn := patches[key]; !drawn {
			patches[key] = random.Float64() < p.share/p.within
		}
		return patches[key] && random.Float64() < p.within
	}
}

// checkLostGenotypes compares each pattern's split with that of the same genome whole.
func checkLostGenotypes(s *workspace) (missed error) {
	for _, c := range []struct {
		split     float64
		samples   int
		megabases int
	}{{0.0005, 4, 20}, {0.0001, 2, 60}} {
		const theta = 0.001
		history := fmt.Sprintf("-I 2 %d %[1]d -ej %g 2 1", c.samples, c.split/theta)
		changes := make([][]float64, len(lossPatterns))
		for _, seed := range s.seedsOr(0) {
			contigs := s.scrm(coalescent{2 * c.samples, theta, 0.8 * theta, history}, c.megabases/5, 5_000_000, seed)
			whole := s.splitUnder(lossPattern{patch: 1, within: 1}, contigs, c.samples, seed)
			for i, loss := range lossPatterns {
				changes[i] = append(changes[i], 100*(s.splitUnder(loss, contigs, c.samples, seed)/whole-1))
			}
		}
		for i, pattern := range lossPatterns {
			mean, deviation := stat.MeanStdDev(changes[i], nil)
			fmt.Printf("split %g, %d samples, %+v: %+.1f%% (standard error %.1f)\n",
				c.split, c.samples, pattern, mean, stat.StdErr(deviation, float64(s.seeds)))
			if !(math.Abs(mean) <= 3) {
				missed = errors.New("a split moves by over 3%")
			}
		}
	}
	return missed
}

func (s *workspace) splitUnder(pattern lossPattern, contigs []contig, samples, seed int) float64 {
	calls := s.write("lossy.vcf", asVCF(contigs, samples, pattern.lost(seed), pattern.dropUnseen))
	line := fmt.Sprintf("fit --model isolation --all-callable --pair s0:0,s%d:0", samples-1)
	return s.sound(line, calls).Parameters["split_time"].Estimate
}
