package ctmc_test

import (
	"bytes"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/model/demes"
	"github.com/coalswarm/coalswarm/internal/model/history"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// Time is in scrm's unit of 4 N0 generations, in which a population of relative
// size x has coalescence rate 2/x and scrm's rates are ours.
const (
	linkedRecombRate = 3.0
	genealogies      = 30_000
)

// genealogyCases give each history twice, written independently: as a user's
// file and as scrm's arguments, which run backwards in time.
var genealogyCases = []struct {
	name, file, scrm string
	pairs            [][2]int
}{
	{
		name: "three populations with one-way migration",
		file: `
populations: [A, B, C]
history:
  - {duration: 0.3, coal_rate: {A: 2, B: 8, C: 1}, migration: {A -> B: 2, C -> A: 0.7, B <-> C: 0.2}}
  - merge: [A, B]
  - {duration: 0.5, coal_rate: {A: 4}, migration: {A -> C: 1.5}}
  - merge: [A, C]
  - coal_rate: 2.5`,
		scrm: "-n 1 1 -n 2 0.25 -n 3 2 -m 2 1 2 -m 1 3 0.7 -m 2 3 0.2 -m 3 2 0.2 " +
			"-ej 0.3 2 1 -en 0.3 1 0.5 -em 0.3 1 3 0 -em 0.3 3 1 1.5 -ej 0.8 3 1 -en 0.8 1 0.8",
		pairs: [][2]int{{0, 1}, {1, 1}, {1, 2}},
	},
	{
		name: "a pulse from an unsampled population",
		file: `
populations: [A, B]
unsampled: [ghost]
history:
  - {duration: 0.15, coal_rate: {A: 2, B: 1, ghost: 10}}
  - pulse: {ghost -> B: 0.3}
  - until: 0.4
  - merge: [A, B]
  - until: 0.9
  - merge: [A, ghost]
  - coal_rate: 2`,
		scrm:  "-n 2 2 -n 3 0.2 -es 0.15 2 0.7 -ej 0.15 4 3 -ej 0.4 2 1 -ej 0.9 3 1",
		pairs: [][2]int{{0, 1}, {1, 1}},
	},
	{
		// With mu = 0.001, N0 is 250 and a unit of time is 1000 generations.
		name: "Demes with admixture, a pulse, migration and growth",
		file: `
time_units: generations
demes:
  - {name: X, epochs: [{start_size: 250, end_time: 700}]}
  - {name: A, ancestors: [X], epochs: [{start_size: 125}]}
  - {name: B, ancestors: [X], epochs: [{start_size: 50, end_size: 500}]}
  - {name: C, ancestors: [A, B], proportions: [0.2, 0.8], start_time: 200, epochs: [{start_size: 250}]}
migrations: [{source: A, dest: B, rate: 0.001}]
pulses: [{sources: [B], dest: A, time: 400, proportions: [0.4]}]`,
		scrm: "-n 1 0.5 -n 2 2 -g 2 3.2894072757 -m 2 1 1 -es 0.2 3 0.2 -ej 0.2 3 1 -ej 0.2 4 2 " +
			"-es 0.4 1 0.6 -ej 0.4 5 2 -ej 0.7 2 1 -en 0.7 1 1",
		pairs: [][2]int{{0, 2}, {1, 1}, {2, 2}},
	},
}

func historyIn(t *testing.T, text string) demography.Demography {
	t.Helper()
	file, err := yamlfile.Parse("model.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var template *modelkit.Template
	if demes.Holds(file) {
		template, err = demes.Read(file, nil, 0.001)
	} else {
		template, err = history.Read(file, scaling.Scale{})
	}
	if err != nil {
		t.Fatal(err)
	}
	var values []float64
	for _, p := range template.Parameters {
		if !p.HasValue {
			p.Value = linkedRecombRate
		}
		values = append(values, p.Value)
	}
	d, err := template.Model.Resolve(values)
	if err != nil {
		t.Fatal(err)
	}
	return d.Stepped()
}

// endsOfLocus returns the coalescence times at the two ends of each locus that scrm simulates exactly.
func endsOfLocus(t *testing.T, history string, pair [2]int) (times [][2]float64) {
	t.Helper()
	var samples [3]int
	samples[pair[0]]++
	samples[pair[1]]++
	args := fmt.Sprintf("2 %d -seed 1 2 3 -l -1 -T -r %g 1000000 -I 3 %d %d %d %s",
		genealogies, linkedRecombRate, samples[0], samples[1], samples[2], history)
	output, err := exec.Command(testenv.Program(t, "scrm"), strings.Fields(args)...).CombinedOutput()
	if err != nil {
		t.Fatalf("scrm %s: %v\n%.500s", args, err, output)
	}
	height := func(tree []byte) float64 { // [length](1:height,2:height);
		value, err := strconv.ParseFloat(string(tree[bytes.IndexByte(tree, ':')+1:bytes.IndexByte(tree, ',')]), 64)
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	for _, locus := range bytes.Split(output, []byte("//"))[1:] {
		trees := bytes.Fields(locus)
		times = append(times, [2]float64{height(trees[0]), height(trees[len(trees)-1])})
	}
	return times
}

// fitOf is the p-value of Pearson's test of the joint intervals against the matrix.
func fitOf(t *testing.T, d demography.Demography, pair [2]int, grid ctmc.Grid, times [][2]float64) float64 {
	t.Helper()
	h, err := ctmc.Build(d, pair, grid)
	if err != nil {
		t.Fatal(err)
	}
	n := len(h.Starts)
	counts := make([]float64, n*n)
	for _, ends := range times {
		i, _ := slices.BinarySearch(h.Starts, ends[0])
		j, _ := slices.BinarySearch(h.Starts, ends[1])
		counts[(i-1)*n+j-1]++
	}
	statistic := 0.0
	for cell, count := range counts {
		expected := h.Joint[cell] * float64(len(times))
		statistic += (count - expected) * (count - expected) / expected
	}
	return distuv.ChiSquared{K: float64(n*n - 1)}.Survival(statistic)
}

func TestJointMatchesSimulatedGenealogies(t *testing.T) {
	for _, c := range genealogyCases {
		for _, pair := range c.pairs {
			t.Run(fmt.Sprint(c.name, pair), func(t *testing.T) {
				d, times := historyIn(t, c.file), endsOfLocus(t, c.scrm, pair)
				grid := ctmc.AutoGrid(d, pair, 6)
				p := fitOf(t, d, pair, grid, times)
				d.RecombRate *= 1.25
				control := fitOf(t, d, pair, grid, times)
				t.Logf("p = %.3f, and %.1g with recombination a quarter too high", p, control)
				if !(p > 1e-3) || !(control < 1e-6) {
					t.Error("the test must accept the true history and reject the other")
				}
			})
		}
	}
}

func TestSwappingLabelsChangesNothing(t *testing.T) {
	for _, c := range genealogyCases[:2] {
		// Listing A and B the other way round renumbers them in every epoch.
		d, swapped := historyIn(t, c.file), historyIn(t, strings.Replace(c.file, "populations: [A, B", "populations: [B, A", 1))
		renumbered := []int{1, 0, 2}
		for _, pair := range c.pairs {
			other := [2]int{renumbered[pair[1]], renumbered[pair[0]]}
			want, err := ctmc.Build(d, pair, ctmc.AutoGrid(d, pair, 12))
			got, swappedErr := ctmc.Build(swapped, other, ctmc.AutoGrid(swapped, other, 12))
			if err != nil || swappedErr != nil {
				t.Fatal(err, swappedErr)
			}
			near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-10*b }
			if !slices.EqualFunc(slices.Concat(got.Starts, got.Joint, got.PDifferent), slices.Concat(want.Starts, want.Joint, want.PDifferent), near) {
				t.Errorf("%s, pair %v: the HMM changed with the labels", c.name, pair)
			}
		}
	}
}
