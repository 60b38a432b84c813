package differential

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/internal/testkit/searchtest"
	"github.com/coalswarm/coalswarm/search"
)

func subject(settings Settings) searchtest.Subject {
	return searchtest.NewSubject(New, &settings, &settings.Limits)
}

func TestContract(t *testing.T) { subject(DefaultSettings()).CheckContract(t) }

func TestSettings(t *testing.T) { searchtest.CheckSettings(t, DefaultSettings()) }

func TestFollowsRidges(t *testing.T) { subject(DefaultSettings()).CheckRidges(t) }

func TestManyCorrelatedParameters(t *testing.T) {
	peak := floats.Span(make([]float64, 15), 0.3, 0.7)
	errors := floats.LogSpan(make([]float64, 15), 0.005, 0.3)
	subject(DefaultSettings()).Finds(t, searchtest.LogLikelihood(peak, errors, 0.8), nil, peak, 0.1)
}

func TestEveryBaseFindsTheHigherPeak(t *testing.T) {
	for _, base := range []Base{RandomMember, Leader, TowardsLeader} {
		t.Run(string(base), func(t *testing.T) {
			settings := DefaultSettings()
			settings.Base, settings.PopulationSize = base, 100
			subject(settings).Finds(t, searchtest.TwoPeaks, nil, []float64{0.2, 0.2}, 0.01)
		})
	}
}

func TestCrossoverRateSetsHowManyCoordinatesChange(t *testing.T) {
	const dimensions = 6
	for rate, want := range map[float64]int{0: 1, 1: dimensions} {
		settings := DefaultSettings()
		settings.CrossoverRate = rate
		strategy, err := New(dimensions, nil, 1, settings)
		if err != nil {
			t.Fatal(err)
		}
		parents := strategy.Ask().Points
		strategy.Tell(slices.Repeat([]search.Score{searchtest.Feasible(0)}, len(parents)))
		for i, child := range strategy.Ask().Points {
			differences := floats.SubTo(make([]float64, dimensions), child, parents[i])
			if got := floats.Count(func(d float64) bool { return d != 0 }, differences); got != want {
				t.Errorf("at rate %v, child %d changes %d coordinates, want %d", rate, i, got, want)
			}
		}
	}
}
