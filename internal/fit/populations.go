package fit

import (
	"fmt"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// CheckPopulations refuses data from more populations than a model has at some
// values of its parameters. A model of one population pools the data.
func CheckPopulations(model *demography.Model, values []float64, data *align.Dataset) error {
	has := model.Build(values).Epochs[0].Populations()
	needs := 0
	for _, track := range data.Tracks {
		needs = max(needs, track.Populations[0]+1, track.Populations[1]+1)
	}
	switch {
	case has == 1 || needs <= has:
		return nil
	case len(data.Populations) < needs:
		return fmt.Errorf("the data have pairs from population %d, but model %s has %d populations: "+
			"leave those pairs out of --pair-files, or choose a model that has more", needs, model.Name, has)
	}
	return fmt.Errorf("the data have %d populations (%s), but model %s has %d: "+
		"keep only %[4]d of them in --pop-table or --pop, or choose a model that has more",
		len(data.Populations), textio.List(data.Populations), model.Name, has)
}
