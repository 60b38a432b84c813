package fit

import (
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// CheckPopulations refuses data from more populations than a model has at some
// values of its parameters, or that number them otherwise. A model of one population pools the data.
func CheckPopulations(model *demography.Model, values []float64, data *align.Dataset) error {
	has := model.Build(values).Epochs[0].Populations()
	for i, name := range data.Populations {
		if j := slices.Index(model.Populations, name); has > 1 && j >= 0 && j != i {
			return fmt.Errorf("the data have the populations in the order %q, and model %s in the order %q; "+
				"load the data with the model's as PopulationNames", data.Populations, model.Name, model.Populations)
		}
	}
	needs := data.PopulationCount()
	if has == 1 || needs <= has {
		return nil
	}
	err := &PopulationsError{Model: model.Name, Has: has, Needs: needs}
	if len(data.Populations) >= needs {
		err.Names = data.Populations
	}
	return err
}

// PopulationsError means that the data need more populations than the model has.
type PopulationsError struct {
	Model      string
	Has, Needs int
	// Names is nil unless the data name all their populations.
	Names []string
}

func (e *PopulationsError) Error() string {
	if e.Names == nil {
		return fmt.Sprintf("the data have pairs from population %d, but model %s has %d populations", e.Needs, e.Model, e.Has)
	}
	return fmt.Sprintf("the data have %d populations (%s), but model %s has %d",
		len(e.Names), textio.List(e.Names), e.Model, e.Has)
}
