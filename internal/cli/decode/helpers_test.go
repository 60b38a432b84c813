package decode

import (
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// newJob decodes with gene flow from 0.001 until a split at 0.005, in an ideal genome.
func newJob(data *align.Dataset) *Job {
	return &Job{
		Options: Defaults(), History: demography.IIM().Build([]float64{0.001, 0.004, 1000, 0.4, 250}),
		Genome: fit.GenomeOptions{Ideal: true}, Data: data, Log: hclog.NewNullLogger(),
	}
}

func preparedPair(tb testing.TB, job *Job) *pair {
	tb.Helper()
	pairs, err := job.choose()
	testenv.NoError(tb, err)
	testenv.NoError(tb, job.prepare(pairs))
	return pairs[0]
}
