package compare

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
)

const apeLimit = 0.4

func limitFor(null demography.Demography, data *align.Dataset) float64 {
	return apeLimit
}

// shareBeforeMeeting is the share of all differences that arose before their pairs' lineages could meet.
func shareBeforeMeeting(history demography.Demography, data *align.Dataset) float64 {
	var young float64
	for i := range data.Tracks {
		track := &data.Tracks[i]
		counts := track.Counts()
		young += min(2*meetingTime(history, track)*float64(counts.Called()*track.BinSize()), float64(counts.Different))
	}
	return young / float64(max(data.Counts().Different, 1))
}

// meetingTime is how long the lineages of a pair stay apart, which is 0 within a population.
func meetingTime(history demography.Demography, track *align.Track) float64 {
	a, b := track.Populations[0], track.Populations[1]
	if a == b || history.Epochs[0].Populations() == 1 {
		return 0
	}
	const someAncestry = 0.01
	return history.SeparationTime(a, b, someAncestry)
}

// BelowLimit reports whether variation in the mutation rate could explain the ratio, whatever the p-value.
func (r *Result) BelowLimit() bool { return r.Genome != nil && r.Genome.PerThousand < r.Genome.Limit }

// Planned is the most simulations that the test runs. Below the limit they cannot change the
// verdict, so unless the user asked for a number, small data get few and large data none.
func (r *Result) Planned() int {
	switch {
	case !r.Settings.unasked || !r.BelowLimit():
		return r.Settings.Simulations
	case r.Sites.Different <= fewDifferences:
		return leastSimulations
	}
	return 0
}
