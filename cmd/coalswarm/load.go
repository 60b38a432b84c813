package main

import (
	"context"
	"errors"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/align"
)

// load reads the data that the arguments or the run file name. The names of
// a model's populations, if given, fix their numbering.
func (v *invocation) load(ctx context.Context, populations ...string) (*align.Dataset, error) {
	if len(v.Data) == 0 && len(v.PairFiles) == 0 {
		return nil, usageError(errors.New("no data: name some files, or a run file that lists them under data"))
	}
	opts, err := v.LoadOptions()
	if err != nil {
		return nil, err
	}
	opts.PopulationNames = populations
	data, err := align.Load(ctx, v.Data, opts)
	if err != nil {
		return nil, err
	}
	limitMemory(data)
	return data, nil
}

// loadInformative is load for verbs that score the data.
func (v *invocation) loadInformative(ctx context.Context, populations ...string) (*align.Dataset, error) {
	data, err := v.load(ctx, populations...)
	if err != nil {
		return nil, err
	}
	for i := range data.Tracks {
		counts := data.Tracks[i].Counts()
		v.log.Info("read", "pair", hclog.Quote(data.Tracks[i].Name), "same", counts.Same, "different", counts.Different, "missing", counts.Missing)
	}
	return data, data.Informative()
}
