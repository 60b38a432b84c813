package result

import (
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
)

func TestTheDataNameThePopulationsOfAModelFile(t *testing.T) {
	found, model := apes(), demography.Isolation()
	data := testdataset.Spec{History: found.History, Blocks: 1, Sites: 20_000}.Simulate(t)
	model.Populations, data.Populations = []string{"A", "B"}, []string{"north", "south"}
	if r := New(found, model, data, audit.New(data).Digest(), config.Default()); !slices.Equal(r.Populations, data.Populations) {
		t.Errorf("the populations are %q", r.Populations)
	}
}
