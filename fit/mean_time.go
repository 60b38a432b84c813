package fit

import (
	"fmt"
	"math"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

// saturated is the share of differing sites beyond which haplotypes are too
// far apart for their times to be told: unrelated sequences differ at 3/4.
const saturated = 0.25

// MeanTime is the mean coalescence time that the share of differences implies.
func MeanTime(data *align.Dataset) (float64, error) { return meanTimeOf(data, data.KindCounts()) }

func meanTimeOf(data *align.Dataset, kinds map[[2]int]align.Counts) (float64, error) {
	if err := data.Informative(); err != nil {
		return 0, err
	}
	within, between := poolKinds(kinds)
	return timeOf(within.Plus(between), data.Tracks[0].BinSize())
}

func poolKinds(kinds map[[2]int]align.Counts) (within, between align.Counts) {
	for kind, counts := range kinds {
		if kind[0] == kind[1] {
			within = within.Plus(counts)
		} else {
			between = between.Plus(counts)
		}
	}
	return within, between
}

func timeOf(counts align.Counts, binSize int64) (float64, error) {
	divergence := counts.Divergence()
	if binSize > 1 {
		divergence = -math.Expm1(math.Log1p(-divergence) / float64(binSize))
	}
	if divergence > saturated {
		return 0, fmt.Errorf("%.0f%% of the called sites differ, so divergence is saturated; check the alignment and the pair",
			100*divergence)
	}
	return -3.0 / 8 * math.Log1p(-4.0/3*divergence), nil
}

// meanTimesOf takes the mean time of all pairs for a kind that the data lack.
func meanTimesOf(data *align.Dataset, kinds map[[2]int]align.Counts, meanTime float64) demography.MeanTimes {
	of := func(counts align.Counts) float64 {
		if time, err := timeOf(counts, data.Tracks[0].BinSize()); err == nil && time > 0 {
			return time
		}
		return meanTime
	}
	within, between := poolKinds(kinds)
	return demography.MeanTimes{Within: of(within), Between: max(of(between), of(within))}
}
