package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
)

func loadModel(args ...string) (*demography.Model, []Parameter, error) {
	r := Default()
	if err := r.Flags().Parse(args); err != nil {
		return nil, nil, err
	}
	return r.LoadModel()
}

func modelFrom(t *testing.T, args ...string) (*demography.Model, []Parameter) {
	t.Helper()
	model, parameters, err := loadModel(args...)
	if err != nil {
		t.Fatal(err)
	}
	return model, parameters
}

func TestPopNamesAReadyMadeModelsPopulations(t *testing.T) {
	for _, c := range []struct{ args, want []string }{
		{[]string{"--model=secondary-contact", "--pop=YRI=0,1", "--pop=FRA=4,5"}, []string{"YRI", "FRA"}},
		{[]string{"--model=secondary-contact", "--pop=B=0,1", "--pop=A=4,5"}, []string{"A", "B"}},
		{[]string{"--model=size-history:4", "--pop=YRI=0,1"}, []string{"YRI"}},
	} {
		if model, _ := modelFrom(t, c.args...); !slices.Equal(model.ForMeanTime(1).Populations, c.want) {
			t.Errorf("%v gives %v, want %v", c.args, model.Populations, c.want)
		}
	}
}

func TestAFreedTimeStaysBetweenTheFixedOnes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "steps.yaml")
	const text = `{time_units: generations, demes: [{name: A, epochs: [
		{start_size: 1, end_time: 8}, {start_size: 2, end_time: 4}, {start_size: 3, end_time: 2}, {start_size: 4}]}]}`
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	_, parameters := modelFrom(t, "--model", path, "--mu=0.125", "--free=size_time_a_2,coal_*", "--fix=coal_rate_A_4")
	var free []string
	for _, p := range parameters {
		if !p.Fixed {
			free = append(free, p.Name)
		}
		if p.Name == "size_time_A_2" && (p.Value != 0.5 || p.Bound.Low != 0.25 || p.Bound.High != 1) {
			t.Errorf("the time is %g within %+v, want 0.5 within 0.25 and 1", p.Value, p.Bound)
		}
	}
	if want := []string{"coal_rate_A_1", "coal_rate_A_2", "size_time_A_2", "coal_rate_A_3", "recomb_rate"}; !slices.Equal(free, want) {
		t.Errorf("%v are free, want %v", free, want)
	}
	for _, flags := range [][]string{{"--fix=size_time_A_2=0.2"}, {"--free=size_time_A_2", "--set=size_time_A_2=0.2"}} {
		_, _, err := loadModel(append(flags, "--model", path, "--mu=0.125")...)
		if err == nil || !strings.Contains(err.Error(), "events keep their order") {
			t.Errorf("%v gives %v", flags, err)
		}
	}
}

func TestTimesInYearsAreRefused(t *testing.T) {
	for _, flag := range []string{"--set=split_time=50000", "--fix=split_time=50000", "--bounds=split_time=1e4:1e6"} {
		if _, _, err := loadModel("--model=isolation", flag); err == nil || !strings.Contains(err.Error(), "substitutions per site") {
			t.Errorf("%s gives %v", flag, err)
		}
	}
}
