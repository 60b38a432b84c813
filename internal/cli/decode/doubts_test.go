package decode

import (
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

func TestDoubts(t *testing.T) {
	for phrase, change := range map[string]func(*result.Result){
		"":                           func(r *result.Result) { r.Parameters["size_time_A"].PoorlyIdentified = true },
		"(time limit)":               func(r *result.Result) { r.Converged, r.Stop = false, "time limit" },
		"failed its model check":     func(r *result.Result) { r.Check.Status = modelcheck.Failed },
		"drawing phase":              func(r *result.Result) { r.Audit = &audit.Digest{Pairs: []audit.PairDigest{{}, {Unphased: true}}} },
		"identified: start_time_A":   func(r *result.Result) { r.Parameters["start_time_A"].PoorlyIdentified = true },
		"identified: migration_rate": func(r *result.Result) { r.Parameters["migration_rate"].AtBound = true },
	} {
		r := &result.Result{
			Converged: true, Check: &modelcheck.Result{Status: modelcheck.Passed},
			History: demography.Isolation().Build([]float64{0.001, 1000, 0.4}),
			Estimates: result.Estimates{Order: []string{"recomb_rate", "migration_rate", "start_time_A", "size_time_A"}, Parameters: map[string]*result.Estimate{
				"recomb_rate": {Kind: demography.RecombRate}, "migration_rate": {Kind: demography.MigrationRate},
				"start_time_A": {Kind: demography.Time, Estimate: 0.001}, "size_time_A": {Kind: demography.Time, Estimate: 0.0005},
			}},
		}
		change(r)
		if doubts := Doubts(r); len(doubts) != min(len(phrase), 1) || !strings.Contains(strings.Join(doubts, ""), phrase) {
			t.Errorf("the doubts are %q, want only %q", doubts, phrase)
		}
	}
}
