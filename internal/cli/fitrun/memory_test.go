package fitrun_test

import (
	"testing"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/memory"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestWhatCannotFitInMemoryIsRefused(t *testing.T) {
	data := testdataset.Spec{History: isolation, Blocks: 100}.Simulate(t)
	const fine = "--model size-history:20 --states 256"
	for _, c := range []struct {
		flags     string
		threads   int
		megabytes int64
		want      string
	}{
		// This fit peaks at about 280 MB above what the process holds at the start.
		{fine, 1, 200, "the limit of the test is 200 MB. Allow it more; or fit fewer parameters, or give --states"},
		{fine, 1, 400, ""},
		{fine, 0, 50, ""},
		{"--model size-history:20", 1, 200, ""},
		{"--model isolation", 16, 200, "lower --threads"},
		{"--model isolation", 2, 200, ""},
	} {
		job, _ := newJob(t, data, c.flags)
		host := &memory.Host{Threads: c.threads, Limit: memory.Limit{Name: "the test", Bytes: c.megabytes * 1e6}}
		job.CheckSize = host.Check
		_, err := fit.Validate(job.Data, job.Model, job.Options)
		if c.want != "" {
			testenv.WantError(t, err, c.want)
		} else if err != nil {
			t.Errorf("%s on %d threads: %v", c.flags, c.threads, err)
		}
	}
}
