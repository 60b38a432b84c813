package testdataset

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// ApeOutgroup is an align.Treatment's Outgroup as far away as the orang-utan.
const ApeOutgroup = 30_000_000

// Apes is ((A, B), C), in which 30% of sites have another tree. A pulse above 0 comes from C into B.
func Apes(pulse float64) demography.Demography {
	today := []float64{500, 500, 500}
	epochs := []demography.Epoch{{CoalRates: today}}
	if pulse > 0 {
		epochs = append(epochs, demography.Epoch{Start: 0.002, CoalRates: today, Origins: [][]float64{{1, 0, 0}, {0, 1 - pulse, pulse}, {0, 0, 1}}})
	}
	return demography.Demography{RecombRate: 0.8, Epochs: append(epochs,
		demography.Epoch{Start: 0.004, CoalRates: []float64{500, 500}, Origins: [][]float64{{1, 0}, {1, 0}, {0, 1}}},
		demography.Epoch{Start: 0.0056, CoalRates: []float64{400}},
	)}
}

// ThreeSpecies holds the reference values of a triple's HMM, from an independent prototype.
type ThreeSpecies struct {
	// Runs has a pattern, or -1 for missing sites, and their number.
	Runs   [][2]int64 `json:"sequence_runs"`
	Models []ThreeSpeciesModel
}

// ThreeSpeciesModel has a value for each tree, before any are merged.
type ThreeSpeciesModel struct {
	Name           string
	RecombRate     float64 `json:"recomb_rate"`
	OutgroupHeight float64 `json:"outgroup_height"`
	Epochs         []struct {
		Start     float64
		CoalRates []float64 `json:"coal_rates"`
		Origins   [][]float64
		Migration [][3]float64 `json:"migration_backwards"`
	}
	Starts             []float64 `json:"interval_starts"`
	States             [][3]int
	Merged             []int `json:"lumped_state"`
	Stationary, T1, T2 []float64
	Emissions          [][]float64
	FirstOrder         [][]float64        `json:"joint_first_order"`
	Exact              [][]float64        `json:"joint_exact"`
	ExactFar           [][]float64        `json:"joint_exact_far"`
	LogLikelihood      map[string]float64 `json:"log_likelihood"`
}

// ReadThreeSpecies needs the shared folder.
func ReadThreeSpecies(tb testing.TB) (reference ThreeSpecies) {
	tb.Helper()
	if err := json.Unmarshal(testenv.Must(os.ReadFile(testenv.Shared(tb, "reference/three-species.json"))), &reference); err != nil {
		tb.Fatal(err)
	}
	return reference
}

// History is the model's demography.
func (m *ThreeSpeciesModel) History() demography.Demography {
	d := demography.Demography{RecombRate: m.RecombRate}
	for _, given := range m.Epochs {
		e := demography.Epoch{Start: given.Start, CoalRates: given.CoalRates, Origins: given.Origins}
		for range e.CoalRates {
			e.Migration = append(e.Migration, make([]float64, len(e.CoalRates)))
		}
		for _, flow := range given.Migration {
			e.Migration[int(flow[0])][int(flow[1])] = flow[2]
		}
		d.Epochs = append(d.Epochs, e)
	}
	return d
}
