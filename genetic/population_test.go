package genetic

import (
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/searchtest"
	"github.com/coalswarm/coalswarm/search"
)

func subject(settings Settings) searchtest.Subject {
	return searchtest.NewSubject(New, &settings, &settings.Limits)
}

func TestContract(t *testing.T) { subject(DefaultSettings()).CheckContract(t) }

func TestSettings(t *testing.T) { searchtest.CheckSettings(t, DefaultSettings()) }

func TestEveryOperatorFindsAnOptimum(t *testing.T) {
	inside, corner := []float64{0.3, 0.7, 0.55}, []float64{0, 1, 0}
	for name, c := range map[string]struct {
		change func(*Settings)
		peak   []float64
	}{
		"gaussian start":       {func(s *Settings) { s.Initialisation = GaussianInitialisation }, inside},
		"roulette":             {func(s *Settings) { s.Selection = RouletteSelection }, inside},
		"stochastic universal": {func(s *Settings) { s.Selection = StochasticUniversalSelection }, inside},
		"truncation":           {func(s *Settings) { s.Selection = TruncationSelection }, inside},
		"two-point crossover":  {func(s *Settings) { s.Crossover = TwoPointCrossover }, inside},
		"uniform crossover":    {func(s *Settings) { s.Crossover = UniformCrossover }, inside},
		"uniform mutation":     {func(s *Settings) { s.Mutation = UniformMutation }, inside},
		"boundary mutation":    {func(s *Settings) { s.Mutation = BoundaryMutation }, corner},
	} {
		t.Run(name, func(t *testing.T) {
			settings := DefaultSettings()
			c.change(&settings)
			subject(settings).Finds(t, searchtest.Bowl(c.peak...), nil, c.peak, 0.5)
		})
	}
}

func TestUnchangedIndividualsAreNotScoredAgain(t *testing.T) {
	result, asked, _ := subject(DefaultSettings()).Run(t, searchtest.Bowl(0.3), 1, nil, 1)
	seen := map[float64]bool{}
	for _, point := range asked {
		seen[point[0]] = true
	}
	if len(seen) != result.Evaluations {
		t.Errorf("%d evaluations of %d distinct points", result.Evaluations, len(seen))
	}
}

func TestEliteSurvives(t *testing.T) {
	for eliteCount, want := range []bool{false, true} {
		settings := DefaultSettings()
		settings.EliteCount, settings.MutationRate = eliteCount, 1
		strategy, err := New(1, []float64{0.3}, 1, settings)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := search.Maximize(t.Context(), strategy, searchtest.Bowl(0.3).Objective, search.Options{MaxIterations: 5}); err != nil {
			t.Fatal(err)
		}
		survived := false
		for _, member := range strategy.(*population).members {
			survived = survived || member[0] == 0.3
		}
		if survived != want {
			t.Errorf("with %d elite, the best founder survived: %v", eliteCount, survived)
		}
	}
}

func TestEndsWhenNothingNewCanBeBred(t *testing.T) {
	settings := DefaultSettings()
	settings.MutationRate, settings.Limits = 0, search.Limits{}
	result, _, err := subject(settings).Run(t, searchtest.Bowl(0.3), 1, nil, 1)
	if err != nil || result.Stop != search.Converged || result.Iteration != 1 {
		t.Errorf("%v after %d iterations (error: %v)", result.Stop, result.Iteration, err)
	}
}

func TestSmallPopulationOutlastsAGenerationWithoutMutation(t *testing.T) {
	settings := DefaultSettings()
	settings.PopulationSize = 4
	subject(settings).Finds(t, searchtest.Bowl(0.3), nil, []float64{0.3}, 0.5)
}
