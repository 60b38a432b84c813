package persample

import (
	"context"

	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/search"
)

// memory keeps the scores of all the fits in one journal, until a batch fails. A journal
// has no record of a failure, so what follows one could not be replayed, and is not kept.
type memory struct {
	journal *checkpoint.Journal
	broken  bool
	// fault is the journal's own, which ends the run.
	fault error
}

func (m *memory) remember(objective search.Objective) search.Objective {
	recorded := m.journal.Remember(func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		scores, err := objective(ctx, batch)
		m.broken = err != nil
		return scores, err
	})
	return func(ctx context.Context, batch search.Batch) ([]search.Score, error) {
		if m.broken {
			return objective(ctx, batch)
		}
		scores, err := recorded(ctx, batch)
		if err != nil && !m.broken {
			m.fault = err
		}
		return scores, err
	}
}
