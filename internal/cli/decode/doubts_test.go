package decode

import (
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/fit"
	"github.com/coalswarm/coalswarm/internal/modelcheck"
)

func TestDoubts(t *testing.T) {
	for phrase, change := range map[string]func(*fit.Result){
		"":                           func(r *fit.Result) { r.Parameters["size_time_A"].PoorlyIdentified = true },
		"(time limit)":               func(r *fit.Result) { r.Converged, r.Stop = false, "time limit" },
		"failed its model check":     func(r *fit.Result) { r.Check.Status = modelcheck.Failed },
		"drawing phase":              func(r *fit.Result) { r.Audit = &audit.Digest{Pairs: []audit.PairDigest{{}, {Unphased: true}}} },
		"identified: start_time_A":   func(r *fit.Result) { r.Parameters["start_time_A"].PoorlyIdentified = true },
		"identified: migration_rate": func(r *fit.Result) { r.Parameters["migration_rate"].AtBound = true },
	} {
		r := &fit.Result{
			Converged: true, Check: &modelcheck.Result{Status: modelcheck.Passed},
			Order:      []string{"recomb_rate", "migration_rate", "start_time_A", "size_time_A"},
			MLEHistory: demography.Isolation().Build([]float64{0.001, 1000, 0.4}),
			Parameters: map[string]*fit.Estimate{
				"recomb_rate": {Kind: demography.RecombRate}, "migration_rate": {Kind: demography.MigrationRate},
				"start_time_A": {Kind: demography.Time, MLE: 0.001}, "size_time_A": {Kind: demography.Time, MLE: 0.0005},
			},
		}
		change(r)
		if doubts := Doubts(r); len(doubts) != min(len(phrase), 1) || !strings.Contains(strings.Join(doubts, ""), phrase) {
			t.Errorf("the doubts are %q, want only %q", doubts, phrase)
		}
	}
}
