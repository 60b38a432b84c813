package sim

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/format/region"
)

func TestWithoutLeavesTheLongRunsOfOneListThatTheOtherLacks(t *testing.T) {
	const sites, shortest = 200, 3
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (list []region.Interval, covered [sites + 1]bool) {
		for start := random.Int64N(10); start < sites; {
			end := min(start+1+random.Int64N(20), sites)
			list = append(list, region.Interval{Start: start, End: end})
			for site := start; site < end; site++ {
				covered[site] = true
			}
			start = end + 1 + random.Int64N(20)
		}
		return list, covered
	}
	for range 200 {
		first, inFirst := draw()
		second, inSecond := draw()
		got, start := without(first, second, shortest), int64(0)
		for site := range int64(sites + 1) {
			if inFirst[site] && !inSecond[site] {
				continue
			}
			if run := (region.Interval{Start: start, End: site}); site-start >= shortest {
				if len(got) == 0 || got[0] != run {
					t.Fatalf("%v without %v lacks %v", first, second, run)
				}
				got = got[1:]
			}
			start = site + 1
		}
		if len(got) > 0 {
			t.Fatalf("%v without %v has %v too", first, second, got)
		}
	}
}

func TestDistantLociHaveTheCoalescentsMeanAndVariance(t *testing.T) {
	const loci, length, spacing, theta = 4000, 100, 20_000, 0.01
	template := align.Block{}
	for range loci {
		template.Append(align.Same, length)
		template.Append(align.Missing, spacing-length)
	}
	history := demography.Demography{RecombRate: 1, Epochs: []demography.Epoch{{CoalRates: []float64{2 / theta}}}}
	for _, haplotypes := range []int{2, 3} {
		pairs := [][2]int{{0, 1}}
		if haplotypes == 3 {
			pairs = append(pairs, [2]int{1, 2})
		}
		blocks, err := Replica(t.Context(), history, []align.Block{template, template}[:len(pairs)], pairs, Design{Populations: make([]int, haplotypes)}, 1)
		if err != nil {
			t.Fatal(err)
		}
		var sum, squares, own float64
		for gap := range blocks[0].Gaps() {
			if gap.Missing == 0 {
				own++
				continue
			}
			sum += own
			squares += own * own
			own = 0
		}
		// With a rho of 1 in a locus, the variance is the mean and about 0.8 of its square.
		mean, variance := sum/loci, squares/loci-sum*sum/loci/loci
		if math.Abs(mean/(theta*length)-1) > 0.07 || math.Abs(variance/1.8-1) > 0.2 {
			t.Errorf("of %d haplotypes, a locus has %.3f differences, with the variance %.3f", haplotypes, mean, variance)
		}
	}
}
