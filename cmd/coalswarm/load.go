package main

import (
	"context"
	"errors"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/align"
)

// load reads the data that the arguments or the run file name.
func (v *invocation) load(ctx context.Context) (*align.Dataset, error) {
	if len(v.Data) == 0 {
		return nil, usageError(errors.New("no data: name some files, or a run file that lists them under data"))
	}
	data, err := align.Load(ctx, v.Data, v.LoadOptions())
	if err != nil {
		return nil, err
	}
	limitMemory(data)
	return data, nil
}

// loadInformative is load for verbs that score the data.
func (v *invocation) loadInformative(ctx context.Context) (*align.Dataset, error) {
	data, err := v.load(ctx)
	if err != nil {
		return nil, err
	}
	for i := range data.Tracks {
		counts := data.Tracks[i].Counts()
		v.log.Info("read", "pair", hclog.Quote(data.Tracks[i].Name), "same", counts.Same, "different", counts.Different, "missing", counts.Missing)
	}
	return data, data.Informative()
}
