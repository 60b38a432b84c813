package align_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/align"
)

// patchy has a difference in about 1,000 called sites, and masked runs of which one in a hundred is long.
func patchy(seed uint64) align.Block {
	random := rand.New(rand.NewPCG(seed, 1))
	var block align.Block
	for range 3000 {
		block.Append(align.Same, 1+random.Int64N(600))
		switch chance := random.Float64(); {
		case chance < 0.3:
			block.Append(align.Different, 1)
		case chance < 0.993:
			block.Append(align.Missing, 1+random.Int64N(200))
		default:
			block.Append(align.Missing, 5000+random.Int64N(50_000))
		}
	}
	return block
}

// chainOf gives the called sites before each difference, the number of masked runs, and the length of the chain.
func chainOf(block align.Block) (called []int64, runs int, length int64) {
	same := int64(0)
	for gap, last := range block.ScoredGaps() {
		same, length = same+gap.Same, length+gap.Same+gap.Missing
		switch {
		case gap.Missing > 0:
			runs++
		case !last:
			called, length = append(called, same), length+1
		}
	}
	return called, runs, length
}

func TestASqueezeKeepsTheCalledSitesAndTheDistance(t *testing.T) {
	for seed := range uint64(20) {
		for _, dilation := range []int64{0, 8} {
			block := patchy(seed)
			block.Dilation = dilation
			wantCalled, exactRuns, wantLength := chainOf(block)
			squeeze, saved := align.SqueezeFor([]align.Block{block}, 3000)
			block.Squeeze = squeeze
			called, runs, length := chainOf(block)

			if !slices.Equal(called, wantCalled) {
				t.Fatalf("seed %d: the squeeze moved a difference among the called sites", seed)
			}
			if distance := float64(length) * squeeze.Scale(); math.Abs(distance/float64(wantLength)-1) > 0.02 {
				t.Errorf("seed %d: the chain stands for %.0f sites, want %d", seed, distance, wantLength)
			}
			if runs > exactRuns/10 || runs > block.ScoredRuns() {
				t.Errorf("seed %d: %d of %d runs stay, and at most %d are promised", seed, runs, exactRuns, block.ScoredRuns())
			}
			if want := float64(2*(exactRuns-runs)) / float64(2*exactRuns+len(called)); math.Abs(saved-want) > 0.01 {
				t.Errorf("seed %d: it claims to save %.3f of the steps, and saves %.3f", seed, saved, want)
			}
			// Short runs take 70 sites for each 300 called ones. A stretch would even out a map.
			if want := map[int64]float64{0: 1.23, 8: 1}[dilation]; math.Abs(squeeze.Scale()-want) > 0.03 {
				t.Errorf("seed %d, dilation %d: a site stands for %.3f, want %.2f", seed, dilation, squeeze.Scale(), want)
			}
		}
	}
}

func TestASqueezeKeepsALongRunInItsPlace(t *testing.T) {
	var block align.Block
	for _, masked := range []int64{10, 20, 1000, 30} {
		block.Append(align.Same, 100)
		block.Append(align.Missing, masked)
	}
	block.Append(align.Same, 100)
	block.Squeeze = align.Squeeze{Slack: 500}
	var got []align.Gap
	for gap := range block.ScoredGaps() {
		got = append(got, gap)
	}
	if want := []align.Gap{{Same: 300, Missing: 1030}, {Same: 200}}; !slices.Equal(got, want) {
		t.Errorf("the gaps are %v, want %v", got, want)
	}
}
