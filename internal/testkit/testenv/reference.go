package testenv

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
)

// Cases reads the cases of a file of reference values in testdata.
func Cases[T any](tb testing.TB, name string) []T {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(Root(), "testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	var file struct{ Cases []T }
	if err := json.Unmarshal(text, &file); err != nil || len(file.Cases) == 0 {
		tb.Fatalf("%s holds no cases: %v", name, err)
	}
	return file.Cases
}

// IMCoalHMMCase is a model and what IMCoalHMM computes for it.
type IMCoalHMMCase struct {
	Model         string
	States        int
	Parameters    map[string]float64
	Initial       []float64
	Transition    [][]float64
	PDifferent    []float64          `json:"p_different"`
	LogLikelihood map[string]float64 `json:"log_likelihood"`
}

// History resolves a built-in model at named values.
func History(tb testing.TB, name string, values map[string]float64) demography.Demography {
	tb.Helper()
	model, err := demography.Named(name)
	if err != nil {
		tb.Fatal(err)
	}
	var params []float64
	for _, name := range model.Names() {
		params = append(params, values[name])
	}
	d, err := model.Resolve(params)
	if err != nil {
		tb.Fatal(err)
	}
	return d
}
