package compare

import (
	"context"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/fitrun"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/replica"
)

// fitInField fits the null in a realistic genome. The likelihood's own classes would make too easy a null,
// since it fits them exactly. So the truth gets a continuous mutation field in their place, and is corrected under
// that. It does so even without classes, which small data can miss. Classes of Ne stay if they are stated, or if
// pairs within a population tell of them; otherwise they could stand in for some of the field, or for gene flow.
func (j Job) fitInField(ctx context.Context, job fitrun.Job, layout *replica.Layout) (*fit.Result, error) {
	meter := newFieldMeter(j.simulator(), layout, sim.Seed(j.Shared.Seed, fieldStream), j.Shared.Threads)
	null, err := fit.Calibrate(ctx, job.Data, job.Model, job.Options, func(truth demography.Demography) (_ demography.Genome, err error) {
		truth.Genome.MutationSpread = 0
		if pairsWithin(job.Data) == 0 {
			truth.Genome.SizeSpread = job.Genome.Stated.SizeSpread
		}
		truth.Genome.MutationField, err = j.recallField("first field", func() (field, error) { return meter.first(ctx, truth) })
		return truth.Genome, err
	})
	if err != nil {
		return nil, fitrun.WithAdvice(err)
	}
	null.Truth.Genome.MutationField, err = j.recallField("second field", func() (field, error) { return meter.refit(ctx, null.Truth) })
	return null, err
}

func (j Job) recallField(name string, estimate func() (field, error)) (f field, err error) {
	variances, err := j.Journal.Recall([]byte(name), func() ([]float64, error) {
		f, err := estimate()
		return f[:], err
	})
	copy(f[:], variances)
	return f, err
}
