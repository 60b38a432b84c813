package compare

import (
	"errors"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/likelihood"
)

// sizeParameter is the one size of the default models.
const sizeParameter = "coal_rate"

// mayFreeSizes reports whether the settings leave it to the data whether the sizes are freed.
func mayFreeSizes(run *config.Run, own Settings) bool {
	_, held := slices.Concat(run.Fix, run.Bounds, own.NullFix).Find(sizeParameter)
	return run.FreeSizes == nil && own.Null == DefaultNull && run.Model == DefaultModel && !held && run.Grid != likelihood.GridPaper
}

// withFreeSizes drops a start for the one size, which the models then lack.
func withFreeSizes(run config.Run) config.Run {
	run.FreeSizes = new(true)
	run.Set = slices.DeleteFunc(slices.Clone(run.Set), func(item config.Assignment) bool { return item.Name == sizeParameter })
	return run
}

// For returns the test to do on some data. With constant sizes any change of size would pass for gene flow, so
// the default models get free ones if there are pairs within a population to tell the two apart.
// Triples have default models of their own.
func (t *Test) For(data *align.Dataset) (*Test, error) {
	switch {
	case data.PopulationCount() == demography.MaxPopulations && t.Null == DefaultNull && t.Shared.Model == DefaultModel:
		if data.Triples == nil {
			return nil, errors.New("the default test of three populations needs --outgroup, and haploid or phased genomes; otherwise name --null and --model")
		}
		run, own := *t.Shared, t.Settings
		own.Null, run.Model = config.ThreePopulations, config.Introgression
		return load(run, own)
	case !mayFreeSizes(t.Shared, t.Settings):
		return t, nil
	case pairsWithin(data) > 0:
		return load(withFreeSizes(*t.Shared), t.Settings)
	}
	return load(*t.Shared, t.Settings)
}

func pairsWithin(data *align.Dataset) (count int) {
	for i := range data.Tracks {
		if populations := data.Tracks[i].Populations; populations[0] == populations[1] {
			count++
		}
	}
	return count
}
