package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coalswarm/coalswarm/genetic"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/search"
)

// parse reads a command line as a verb that takes every flag would.
func parse(args ...string) (*Run, error) {
	r := Default()
	flags := r.Flags()
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	return r, r.TakeArguments(flags.Args(), flags)
}

func mustParse(t *testing.T, args ...string) *Run {
	t.Helper()
	r, err := parse(args...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEachOptimiserHasAnExampleOfAllItsDefaults(t *testing.T) {
	for _, name := range OptimizerNames() {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(testenv.Root(), "configs", name+".yaml")
			r := mustParse(t, path)
			if _, _, err := r.LoadModel(); err != nil || r.Optimizer != name || len(r.Data) != 1 {
				t.Errorf("optimizer %s on %v (error: %v)", r.Optimizer, r.Data, err)
			}
			if want := defaultOptimizers(); !reflect.DeepEqual(r.Optimizers, want) {
				t.Errorf("the settings are\n%+v, but the defaults are\n%+v", r.Optimizers, want)
			}

			var example map[string]any
			file, err := yamlfile.Read(path)
			if err == nil {
				err = file.Decode(file.Root, &example)
			}
			if err != nil {
				t.Fatal(err)
			}
			key := yamlfile.Key(name)
			shown, _ := example[key].(map[string]any)
			all := yamlfile.Fields(yamlfile.Fields(&r.Optimizers)[key])
			if got, want := slices.Sorted(maps.Keys(shown)), slices.Sorted(maps.Keys(all)); !slices.Equal(got, want) {
				t.Errorf("%s shows %v, want %v", path, got, want)
			}
		})
	}
}

func TestRunFileEqualsFlagsHoweverItIsWritten(t *testing.T) {
	want := mustParse(t, "--model=isolation", "--pair=0,4", "--block-size=2Mb", "--optimizer=nelder-mead",
		"--time-limit=90s", "--mu=1.25e-8", "--generation-time=29", "--quiet")
	want.Optimizers.GA.Crossover, want.Optimizers.GA.MaxIterations = genetic.TwoPointCrossover, 1000
	const plain = `model: isolation
pair: 0,4
block_size: 2Mb
optimizer: nelder-mead
time_limit: 90s
generation_time: 29
mu: 1.25e-8
quiet: true
ga:
  crossover: two_point
  max_iterations: 1000
`
	for name, text := range map[string]string{
		"plain":   plain,
		"Windows": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"markers": "---\n" + plain + "---\n",
		"loose": `{Model: isolation, PAIR: [0, 4], block-size: 2000000, optimizer: Nelder_Mead, time-limit: 1m30s, seed: ,
			mu: "1.25e-8", Generation-Time: 29, quiet: yes, pso: , GA: {Crossover: Two-Point, max-iterations: "1e3"}}`,
	} {
		got := mustParse(t, testenv.WriteFile(t, "run.YML", text))
		if got.Data = want.Data; !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives\n%+v, want\n%+v", name, got, want)
		}
	}
}

func TestFlagsAndArgumentsWin(t *testing.T) {
	path := testenv.WriteFile(t, "run.yaml", `
data: absent.txt
model: isolation
seed: 5
time_limit: 1h
set: {split_time: 0.001, coal_rate: 900}
fix: {recomb_rate: 0.4}
bounds: {coal_rate: [10, 5000]}
`)
	r := mustParse(t, path, "other.txt", "--seed=1", "--set=coal_rate=1200,recomb_rate=0.3")
	if r.Seed != 1 || r.TimeLimit != time.Hour || !slices.Equal(r.Data, []string{"other.txt"}) {
		t.Errorf("seed %d, time limit %v, data %v", r.Seed, r.TimeLimit, r.Data)
	}
	_, p, err := r.LoadModel()
	if err != nil {
		t.Fatal(err)
	}
	if p[0].Value != 0.001 || p[1].Value != 1200 || p[2].Value != 0.3 || p[1].Fixed || !p[2].Fixed ||
		*p[1].Bound != (search.Bound{Low: 10, High: 5000, Log: true}) {
		t.Errorf("the parameters are %+v", p)
	}
}

func TestPathsAreRelativeToTheRunFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run [1]")
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"run.yaml", "chr1.txt", "chr2.txt", "odd[x].txt"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("data: [chr*.txt, 'odd[x].txt']\nout: fit\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	r := mustParse(t, filepath.Join(dir, "run.yaml"))
	want := []string{dir + "/chr1.txt", dir + "/chr2.txt", dir + "/odd[x].txt"}
	if !slices.Equal(r.Data, want) || r.Out != dir+"/fit" {
		t.Errorf("data %q, out %q", r.Data, r.Out)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	var many strings.Builder
	for i := range MaxAssignments + 1 {
		fmt.Fprintf(&many, "p%d: 1, ", i)
	}
	for text, want := range map[string]string{
		"optimiser: pso":                          `line 2: unknown key "optimiser"; did you mean optimizer?`,
		"optimizer: annealing":                    `line 2: unknown optimizer "annealing"`,
		"Model: iim":                              "line 2: model was already given on line 1",
		"seed: -1":                                `line 2: seed: "-1" is not a valid whole number`,
		"mu: 1,25e-8":                             `line 2: mu: "1,25e-8" is not a valid number`,
		"mu: 2\nseed: 3":                          "line 2: --mu is per site per generation",
		"generation_time: 29\nseed: 3":            "line 2: --generation-time needs --mu",
		"time_limit: 30":                          "line 2: time_limit: time: missing unit",
		"quiet: perhaps":                          `line 2: "perhaps" is not a valid choice of true or false`,
		"data: absent*.txt":                       "line 2: data: no file matches",
		"pso: 5":                                  "line 2: expected lines of the form key: value",
		"pso:\n  particles_count: 5":              `line 3: unknown key "particles_count"; did you mean particle_count?`,
		"pso:\n  particle_count: 2.5":             `line 3: "2.5" is not a valid whole number`,
		"pso:\n  omega: .nan\n  phi_swarm: 1":     "line 3: pso: omega must be from 0 to 1, not NaN",
		"ga:\n  elite_count: 2\n  mutation: wild": "line 4: ga: mutation must be one of",
		"set:\n  split_time: 1\n  coal: 5":        `line 4: set: model isolation has no parameter "coal"`,
		"set:\n  split_time: soon":                "line 3: set: split_time needs a number",
		"set:\n  split_time: 0,001":               "line 3: set: \"001\" does not start with a parameter's name",
		"fix: [recomb_rate]":                      "line 2: fix: recomb_rate needs a value",
		"bounds:\n  coal_rate: [5, 1]":            "line 3: bounds: coal_rate needs low:high with low below high",
		"set: {" + many.String() + "}":            "line 2: set: more than 2000 parameters",
	} {
		r, err := parse(testenv.WriteFile(t, "run.yaml", "model: isolation\n"+text+"\n"))
		if err == nil {
			_, _, err = r.LoadModel()
		}
		testenv.WantError(t, err, "run.yaml, "+want)
	}
}

func TestALaterLineMayMendAnEarlier(t *testing.T) {
	r := mustParse(t, testenv.WriteFile(t, "run.yaml", "ga:\n  elite_count: 150\n  population_size: 200\n"))
	if ga := r.Optimizers.GA; ga.EliteCount != 150 || ga.PopulationSize != 200 {
		t.Errorf("the settings are %+v", ga)
	}
}

func TestABadFlagIsNotBlamedOnTheFile(t *testing.T) {
	if _, err := parse(testenv.WriteFile(t, "run.yaml", "states: 10\n"), "--states=1"); err == nil || strings.Contains(err.Error(), "run.yaml") {
		t.Errorf("got error %v", err)
	}
}

func TestLeadingZerosAreNotOctal(t *testing.T) {
	r := mustParse(t, testenv.WriteFile(t, "run.yaml", "seed: 010\nstates: 020\nmin_depth: 08\npair: 007\n"))
	if r.Seed != 10 || r.States != 20 || r.MinDepth != 8 || r.Pair != "007" {
		t.Errorf("seed %d, %d states, depth %d, pair %s", r.Seed, r.States, r.MinDepth, r.Pair)
	}
}
