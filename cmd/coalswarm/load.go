package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
)

// load reads the data that the arguments or the run file name. The names of
// a model's populations, if given, fix their numbering.
func (v *invocation) load(ctx context.Context, populations ...string) (*align.Dataset, error) {
	if len(v.Data) == 0 && len(v.PairFiles) == 0 {
		return nil, usageError(errors.New("no data: name some files, or a run file that lists them under data"))
	}
	for _, note := range v.Notes {
		v.log.Warn(note)
	}
	opts, err := v.LoadOptions(ctx)
	if err != nil {
		return nil, err
	}
	opts.PopulationNames = populations
	data, err := align.Load(ctx, v.Data, opts)
	if err != nil {
		return nil, err
	}
	for _, warning := range data.Warnings {
		v.log.Warn(warning)
	}
	return data, nil
}

// loadInformative is load for verbs that score the data.
func (v *invocation) loadInformative(ctx context.Context, populations ...string) (*align.Dataset, error) {
	data, err := v.load(ctx, populations...)
	if err != nil {
		return nil, err
	}
	for _, line := range audit.LeftOutLines(data.LeftOut) {
		v.log.Info("left out, " + line)
	}
	for _, line := range audit.MaskLines(data.Masks) {
		v.log.Info(line)
	}
	for i := range data.Tracks {
		track := &data.Tracks[i]
		counts := track.Counts()
		details := []any{
			"pair", hclog.Quote(track.Name), "same", counts.Same, "different", counts.Different, "missing", counts.Missing,
			"divergence", hclog.Fmt("%.3g", counts.Divergence()), "contigs", len(track.Contigs),
		}
		if ambiguous := track.Audit().AmbiguousPhases; ambiguous > 0 {
			details = append(details, "ambiguous_phases", ambiguous)
		}
		v.log.Info("read", details...)
	}
	return data, cmp.Or(data.Credible(), data.Informative())
}

// loadPlausible is loadInformative for verbs that estimate from the data, and so must stop on nonsense.
func (v *invocation) loadPlausible(ctx context.Context, populations ...string) (*align.Dataset, error) {
	data, err := v.loadInformative(ctx, populations...)
	if err != nil {
		return nil, err
	}
	v.warnOf(audit.New(data))
	return data, data.Plausible()
}

func (v *invocation) warnOf(report audit.Report) {
	for i := range report.Pairs {
		if warning := report.Pairs[i].RunWarning(); warning != "" {
			v.log.Warn(warning)
		}
	}
}
