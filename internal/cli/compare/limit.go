package compare

import (
	"math"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

// limitFor is the ratio, per 1,000 differences, that unmeasurable variation in the mutation rate can give.
// A slow stretch passes for gene flow by looking younger than the split, so the limit falls with the split's depth,
// to 0 within a population. The ratio adds up over pairs, and so do their limits. docs/comparing.md has the measurements.
func limitFor(null demography.Demography, data *align.Dataset) float64 {
	const apeLimit, apeDivergence = 0.4, 0.008
	return meanOverDifferences(data, func(track *align.Track) float64 {
		return apeLimit * math.Sqrt(divergenceApart(null, track)/apeDivergence)
	})
}

// shareApart is the share of all differences that arose while their pairs' lineages could not meet.
func shareApart(history demography.Demography, data *align.Dataset) float64 {
	return meanOverDifferences(data, func(track *align.Track) float64 {
		return divergenceApart(history, track) / divergenceOf(track)
	})
}

// divergenceApart is the part of a pair's divergence that is more recent than its split.
func divergenceApart(history demography.Demography, track *align.Track) float64 {
	a, b := track.Populations[0], track.Populations[1]
	if a == b || history.Epochs[0].Populations() == 1 {
		return 0
	}
	const someAncestry = 0.01
	return min(2*history.SeparationTime(a, b, someAncestry), divergenceOf(track))
}

// divergenceOf is per base, even in bins.
func divergenceOf(track *align.Track) float64 {
	return -math.Expm1(math.Log1p(-track.Counts().Divergence()) / float64(track.BinSize()))
}

// meanOverDifferences weighs each pair by its differences, and passes over one that has none.
func meanOverDifferences(data *align.Dataset, of func(*align.Track) float64) (mean float64) {
	all := float64(data.Counts().Different)
	for i := range data.Tracks {
		if own := data.Tracks[i].Counts().Different; own > 0 {
			mean += float64(own) / all * of(&data.Tracks[i])
		}
	}
	return mean
}

// BelowLimit reports whether variation in the mutation rate could explain the ratio, whatever the p-value.
func (r *Result) BelowLimit() bool { return r.Genome != nil && r.Genome.PerThousand < r.Genome.Limit }

// Plan gives the most simulations that the test runs, and its --stop-after. Below the limit they cannot
// change the verdict. So unless the user asked for a number, small data get a rough p-value and large data none.
func (r *Result) Plan() (simulations, stopAfter int) {
	const roughStopAfter = 3
	switch {
	case !r.Settings.unasked || !r.BelowLimit():
		return r.Settings.Simulations, r.Settings.StopAfter
	case r.Sites.Different <= fewDifferences:
		return leastSimulations, min(r.Settings.StopAfter, roughStopAfter)
	}
	return 0, 0
}

// stopIfIdle ends a test that plans no simulation.
func (r *Result) stopIfIdle() {
	if most, _ := r.Plan(); most == 0 {
		r.Stop, r.Resolution = BelowLimit, 1
	}
}
