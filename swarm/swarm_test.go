package swarm

import (
	"math"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/searchtest"
	"github.com/coalswarm/coalswarm/search"
)

func subject(settings Settings) searchtest.Subject {
	return searchtest.NewSubject(New, &settings, &settings.Limits)
}

func TestContract(t *testing.T) { subject(DefaultSettings()).CheckContract(t) }

func TestSettings(t *testing.T) { searchtest.CheckSettings(t, DefaultSettings()) }

func TestBothTopologiesFindTheHigherPeak(t *testing.T) {
	for _, topology := range []Topology{Global, Ring} {
		settings := DefaultSettings()
		settings.Topology = topology
		subject(settings).Finds(t, searchtest.TwoPeaks, []float64{0.8, 0.8}, []float64{0.2, 0.2}, 0.01)
	}
}

func TestRingSpreadsNewsOnlyToNeighbours(t *testing.T) {
	for topology, want := range map[Topology][]int{Global: {1, 2, 3, 4, 5}, Ring: {1, 5}} {
		settings := DefaultSettings()
		settings.ParticleCount, settings.MaxInitialVelocity, settings.Topology = 6, 0, topology
		s := mustNew(t, settings)
		before := s.Ask().Points
		scores := slices.Repeat([]search.Score{searchtest.Feasible(0)}, 6)
		scores[0].Value = 1
		s.Tell(scores)
		var moved []int
		for particle, point := range s.Ask().Points {
			if !slices.Equal(point, before[particle]) {
				moved = append(moved, particle)
			}
		}
		if !slices.Equal(moved, want) {
			t.Errorf("%s: particles %v moved, want %v", topology, moved, want)
		}
	}
}

func TestUnpulledParticlesSlowByOmega(t *testing.T) {
	settings := DefaultSettings()
	settings.PhiParticle, settings.PhiSwarm, settings.ParticleCount = 0, 0, 2
	_, asked, _ := subject(settings).Run(t, searchtest.Flat, 1, []float64{0.5}, 1)
	first, second := asked[2][0]-asked[0][0], asked[4][0]-asked[2][0]
	if math.Abs(first) > settings.MaxInitialVelocity || !(math.Abs(second/first-settings.Omega) < 1e-9) {
		t.Errorf("the first two steps are %v and %v", first, second)
	}
}

func TestPersonalBestsAreTheBestPointsVisited(t *testing.T) {
	s := mustNew(t, DefaultSettings())
	want := make([]PersonalBest, DefaultSettings().ParticleCount)
	for range 20 {
		batch := s.Ask()
		scores, _ := searchtest.TwoPeaks.Objective(t.Context(), batch)
		for particle, score := range scores {
			if score.Better(want[particle].Score) {
				want[particle] = PersonalBest{slices.Clone(batch.Points[particle]), score}
			}
		}
		s.Tell(scores)
	}
	for particle, got := range s.PersonalBests() {
		if !slices.Equal(got.Point, want[particle].Point) || got.Score.Value != want[particle].Score.Value {
			t.Errorf("particle %d: got %v, want %v", particle, got, want[particle])
		}
	}
}

func mustNew(t *testing.T, settings Settings) *Swarm {
	t.Helper()
	s, err := New(2, nil, 1, settings)
	if err != nil {
		t.Fatal(err)
	}
	return s
}
