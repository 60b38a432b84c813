package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// load reads the data that the arguments or the run file name. The names of
// a model's populations, if given, fix their numbering.
func (v *invocation) load(ctx context.Context, populations ...string) (*align.Dataset, error) {
	opts, err := v.loadOptions(ctx, populations)
	if err != nil {
		return nil, err
	}
	return v.loadWith(ctx, opts)
}

// loadMask is load for a verb that wants only the missing sites, to which phase is nothing.
func (v *invocation) loadMask(ctx context.Context) (*align.Dataset, error) {
	opts, err := v.loadOptions(ctx, nil)
	if err != nil {
		return nil, err
	}
	opts.DrawPhase = true
	return v.loadWith(ctx, opts)
}

func (v *invocation) loadWith(ctx context.Context, opts align.Options) (*align.Dataset, error) {
	data, err := align.Load(ctx, v.Data, opts)
	if err != nil {
		return nil, err
	}
	for _, warning := range data.Warnings {
		v.log.Warn(warning)
	}
	return data, nil
}

func (v *invocation) loadOptions(ctx context.Context, populations []string) (align.Options, error) {
	if len(v.Data) == 0 && len(v.PairFiles) == 0 {
		return align.Options{}, usageError(errors.New("no data: name some files, or a run file that lists them under data"))
	}
	for _, note := range v.Notes {
		v.log.Warn(note)
	}
	opts, err := v.LoadOptions(ctx)
	opts.PopulationNames = populations
	return opts, err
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
	const mostListed = 6 // the pairs of two diploids
	if len(data.Tracks) > mostListed {
		v.logKinds(data)
	} else {
		v.logPairs(data)
	}
	if data.Phasing != nil {
		v.log.Info(data.Phasing.String())
	}
	return data, cmp.Or(data.Credible(), data.Informative())
}

func (v *invocation) logPairs(data *align.Dataset) {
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
}

// logKinds has a line for the pairs within each population, and for those between each two.
func (v *invocation) logKinds(data *align.Dataset) {
	var kinds [][2]int
	pairs, sums := map[[2]int]int64{}, map[[2]int]align.Counts{}
	for i := range data.Tracks {
		kind := data.Tracks[i].Populations
		if pairs[kind] == 0 {
			kinds = append(kinds, kind)
		}
		pairs[kind]++
		sums[kind] = sums[kind].Plus(data.Tracks[i].Counts())
	}
	for _, kind := range kinds {
		v.log.Info("read "+result.DescribeKind(kind, data.Populations), "pairs", pairs[kind],
			"called_per_pair", sums[kind].Called()/pairs[kind], "divergence", hclog.Fmt("%.3g", sums[kind].Divergence()))
	}
}

// loadPlausible is loadInformative for verbs that estimate from the data, and so must stop on nonsense.
func (v *invocation) loadPlausible(ctx context.Context, populations ...string) (*align.Dataset, *audit.Digest, error) {
	data, err := v.loadInformative(ctx, populations...)
	if err != nil {
		return nil, nil, err
	}
	report := audit.New(data)
	v.warnOf(report)
	return data, report.Digest(), data.Plausible()
}

// numbersOtherwise reports whether a model that was chosen for some data has their populations in another order. They must then be read again.
func numbersOtherwise(populations []string, data *align.Dataset) bool {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	return !slices.Equal(populations, data.Populations) && slices.Equal(sorted(populations), sorted(data.Populations))
}

func (v *invocation) warnOf(report audit.Report) {
	if warning := report.RunWarning(); warning != "" {
		v.log.Warn(warning)
	}
}
