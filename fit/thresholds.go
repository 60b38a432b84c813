package fit

import "slices"

// Threshold is a number at which a fit changes how it estimates.
type Threshold struct {
	Name  string  `json:"name"`
	Basis Basis   `json:"basis"`
	Value float64 `json:"value"`
}

// Basis is the reason for a threshold.
type Basis string

const (
	// Statistical marks a threshold beyond which the usual method does not hold.
	Statistical Basis = "statistical"
	// Budget marks one that only saves work. It counts work, and never reads the clock.
	Budget Basis = "budget"
)

// thresholds holds all of them. Each comment says what happens when one applies,
// and thresholds_test.go measures what that is worth.
type thresholds struct {
	// Short masked runs are squeezed out if that spares the share leastSqueezed of a pass,
	// and if a called site then stands for at most mostStretch sites.
	leastSqueezed, mostStretch Threshold
	// A bound that came from the data is widened if the log-likelihood rises
	// beyond it by more than leastGain for a factor e.
	leastGain Threshold
	// A search for further optima may score restartGaps gaps.
	restartGaps Threshold
	// With at most refitParameters free, [Refit] climbs from guesses in place of the whole search.
	refitParameters Threshold
	// A feature of real genomes is fitted if a guess at it raises the log-likelihood of a pair by more than featureGain.
	featureGain Threshold
	// Gene flow may gain flowGain for each difference by the likelihood's own errors. Unless it gains more, populations
	// that mix before they merge give way to a split that is seen, and with classes the intervals hold a clean split.
	// It may lose as much, so the profile of weak gene flow allows that drop.
	flowGain Threshold

	// A region has leastRegionBases, to be nearly independent of its neighbours. The
	// first and last block of a contig are short, so a little under 1 Mbp will do.
	leastRegionBases Threshold
	// Regions are longer where there would be over mostRegions.
	mostRegions Threshold
	// Fewer than leastRegions cannot estimate the variance of the score, so replicas do, and the weight of a spectrum is guessed.
	leastRegions Threshold
	// With fewer regions than regionsPerParameter for each free parameter, the
	// axes along which the curvature is measured come from short pieces of the data.
	regionsPerParameter Threshold
	// From thinningGaps gaps on, the curvature, the grid and the need for classes are judged on a half to a fifth of the blocks.
	thinningGaps Threshold
	// The curvature is measured along mostAxes axes, the narrowest, at two
	// gradients each. Along the rest it is taken to be proportional to the variance of the score.
	mostAxes Threshold

	// The grid is refined if its [GridCheck] gives a shift over gridShift.
	gridShift Threshold

	// Each of four batches of replicas holds about replicaEvents mutations or
	// recombinations, and so large data get few replicas and wider intervals.
	replicaEvents Threshold
	// A batch has at most largestBatch replicas, but enough of short data to hold leastRegionDraws regions.
	largestBatch, leastRegionDraws Threshold
	// The correction is held towards 0 with the precision damping, in
	// logarithms. Biases are of the order of 20%, so along a direction that the data
	// fix less well than that, a full correction would add more noise than it removes bias.
	damping Threshold

	// With a relative standard error above weakError, an interval follows the profile likelihood.
	weakError Threshold
}

func standardThresholds() thresholds {
	return thresholds{
		leastSqueezed:       Threshold{"least_squeezed", Budget, 0.33},
		mostStretch:         Threshold{"most_stretch", Statistical, 2},
		leastGain:           Threshold{"least_gain", Statistical, 0.05},
		restartGaps:         Threshold{"restart_gaps", Budget, 1e9},
		refitParameters:     Threshold{"refit_parameters", Budget, 6},
		featureGain:         Threshold{"feature_gain", Statistical, 3},
		flowGain:            Threshold{"flow_gain", Statistical, 4e-5},
		leastRegionBases:    Threshold{"least_region_bases", Statistical, 900_000},
		mostRegions:         Threshold{"most_regions", Budget, 200},
		leastRegions:        Threshold{"least_regions", Statistical, 20},
		regionsPerParameter: Threshold{"regions_per_parameter", Statistical, 5},
		thinningGaps:        Threshold{"thinning_gaps", Budget, 3e6},
		mostAxes:            Threshold{"most_axes", Budget, 12},
		gridShift:           Threshold{"grid_shift", Statistical, 0.95},
		replicaEvents:       Threshold{"replica_events", Budget, 400_000},
		largestBatch:        Threshold{"largest_batch", Budget, 50},
		leastRegionDraws:    Threshold{"least_region_draws", Statistical, 40},
		damping:             Threshold{"damping", Statistical, 8},
		weakError:           Threshold{"weak_error", Statistical, 0.12},
	}
}

func (t Threshold) count() int { return int(t.Value) }

// applied lists thresholds, each once.
type applied []Threshold

// with returns a longer list, and leaves a as it is.
func (a applied) with(more ...Threshold) applied {
	for _, t := range more {
		if !slices.Contains(a, t) {
			a = append(slices.Clip(a), t)
		}
	}
	return a
}
