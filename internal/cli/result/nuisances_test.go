package result

import (
	"testing"

	"github.com/coalswarm/coalswarm/align"
)

func TestNoMoveIsMeasuredFromAFitThatLackedFastSites(t *testing.T) {
	for flags, moved := range map[string]bool{"": false, "--nuisances fast_share=0.02": true} {
		r := describe(t, apes(), align.Maps{}, flags)
		r.History.Genome.FastShare = 0.02
		summary := summaryOf(t, r)
		requirePhrases(t, summary, true, "gained 985.2")
		requirePhrases(t, summary, moved, "moved the MLE: split_time +12.5%")
		requirePhrases(t, summary, !moved, "No move of the MLE is given")
	}
}
