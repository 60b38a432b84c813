package dropout

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// meanError draws losses by a share along a genome, and gives the mean error of the inferred share, with its sign and without.
func meanError(t *testing.T, share func(position int64) float64) (mean, absolute float64) {
	t.Helper()
	const length = 10_000_000
	random := rand.New(rand.NewPCG(5, 6))
	var sites Sites
	var losses Losses
	for position := int64(0); position < length; position += 1 + int64(500*random.ExpFloat64()) {
		if site := sites.Add("c", position); random.Float64() < share(position) {
			losses.Add(site)
		}
	}
	stretches := Shares(&sites, &losses)["c"]
	const step = 100
	for position := int64(0); position < length; position += step {
		for stretches[0].End <= position {
			stretches = stretches[1:]
		}
		mean += (stretches[0].Share - share(position)) * step / length
		absolute += math.Abs(stretches[0].Share-share(position)) * step / length
	}
	return mean, absolute
}

func TestSharesFollowTheLossesAtAnyScale(t *testing.T) {
	patches := func(length int64, inside, outside float64) func(int64) float64 {
		return func(position int64) float64 {
			if rand.NewPCG(uint64(position/length), 1).Uint64()%4 == 0 {
				return inside
			}
			return outside
		}
	}
	for name, c := range map[string]struct {
		share     func(int64) float64
		mostError float64
	}{
		"even":                {patches(1, 0.3, 0.3), 0.015},
		"short patches":       {patches(5000, 1, 0), 0.08},
		"patches of one read": {patches(200, 1, 0), 0.35},
		"long patches":        {patches(500_000, 1, 0), 0.005},
		"partial patches":     {patches(100_000, 0.7, 0.1), 0.04},
		"a trend":             {func(position int64) float64 { return float64(position) / 2e7 }, 0.06},
	} {
		if mean, absolute := meanError(t, c.share); !(math.Abs(mean) < 0.01 && absolute < c.mostError) {
			t.Errorf("%s: the shares are off by %.3f on average, and by %.3f either way", name, mean, absolute)
		}
	}
}

func TestPatchesShorterThanTheSitesSpacingGetTheirLength(t *testing.T) {
	for _, length := range []float64{60, 160, 400} {
		random := rand.New(rand.NewPCG(9, 10))
		sample := make([]observation, 4*batchSize)
		lost := false
		for i := range sample {
			distance := 500 * random.ExpFloat64()
			if distance > length*random.ExpFloat64() {
				lost = random.Float64() < 0.35
			}
			sample[i] = observation{distance: distance, lost: lost}
		}
		if found := 1 / fitChain(sample).changeRate; !(math.Abs(found/length-1) < 0.15) {
			t.Errorf("patches of %g bases are taken for %.0f", length, found)
		}
	}
}

func TestTheSharesBetweenSitesVaryAsTheChainsMeanDoes(t *testing.T) {
	const length, draws, share = 1000, 20_000, 0.3
	for _, patch := range []float64{50, 500, 5000} {
		random := rand.New(rand.NewPCG(11, 12))
		p := pathSampler{chain: chain{changeRate: 1 / patch, weights: perState{1 - share, share}, shares: perState{0, 1}}, random: random, mean: share}
		var filled, walked []float64
		for range draws {
			filled = append(filled, p.fill(nil, 0, length)[0].Share)
			lost := 0.0
			for left := float64(length); left > 0; {
				run := min(patch*random.ExpFloat64(), left)
				if random.Float64() < share {
					lost += run
				}
				left -= run
			}
			walked = append(walked, lost/length)
		}
		mean, deviation := stat.MeanStdDev(filled, nil)
		if want := stat.StdDev(walked, nil); !(math.Abs(mean-share) < 0.01 && math.Abs(deviation/want-1) < 0.03) {
			t.Errorf("patches of %g bases: the shares are %.3f ± %.3f, want %g ± %.3f", patch, mean, deviation, share, want)
		}
	}
}

func TestEveryContigIsCoveredByValidShares(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		var sites Sites
		var losses Losses
		share, persistence, lost := min(1.2*random.Float64(), 1), random.Float64(), false
		for contig := range 1 + random.IntN(26) {
			position := int64(0)
			for range 1 + random.IntN(1<<random.IntN(10)) {
				if random.Float64() > persistence {
					lost = random.Float64() < share
				}
				if site := sites.Add(string(rune('a'+contig)), position); lost {
					losses.Add(site)
				}
				position += 1 + random.Int64N(1<<random.IntN(24))
			}
		}
		for contig, stretches := range Shares(&sites, &losses) {
			end := int64(0)
			for _, s := range stretches {
				if s.End < end || !(s.Share >= 0 && s.Share <= 1) {
					t.Fatalf("contig %s has %+v after %d", contig, s, end)
				}
				end = s.End
			}
			if end != math.MaxInt64 {
				t.Fatalf("contig %s ends at %d", contig, end)
			}
		}
	}
}
