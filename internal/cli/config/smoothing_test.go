package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

const twoDemes = `
time_units: generations
demes:
  - {name: pop0, epochs: [{start_size: 10000, end_time: 2000}]}
  - {name: pop1, ancestors: [pop0], epochs: [{start_size: 40000, end_time: 500}, {end_size: 90000}]}
  - {name: pop2, ancestors: [pop0], epochs: [{start_size: 5000}]}
`

const twoHistories = `
populations: [A, B]
unsampled: [ghost]
parameters: [t, size1, size2, {old_a: {kind: coal_rate}}, root, deep, lost, {factor: {kind: ratio}}]
history:
  - {duration: t, coal_rate: {A: size1, B: size2, ghost: size2}}
  - {duration: t, coal_rate: {A: old_a * factor}}
  - merge: {AB: [A, B]}
  - pulse: {ghost -> AB: 0.1}
  - {duration: t, coal_rate: {AB: root, ghost: lost}}
  - merge: [AB, ghost]
  - coal_rate: deep
`

const oneSharedSize = `
populations: [A, B]
parameters: [t, recent, old]
history:
  - {duration: t, coal_rate: recent}
  - merge: {AB: [A, B]}
  - coal_rate: old
`

func TestSmoothingTiesTheSuccessiveSizesOfAPopulation(t *testing.T) {
	file := func(text string) string { return testenv.WriteFile(t, "model.yaml", text) }
	const threeEpochs = "coal_rate_1~coal_rate_2 coal_rate_2~coal_rate_3"
	for _, c := range []struct{ model, want string }{
		{"size-history:3", threeEpochs},
		{"epochs:1", threeEpochs},
		{"epochs-1", threeEpochs},
		{"separate-sizes", ""},
		{file(twoDemes), "coal_rate_pop1_1~coal_rate_pop1_2"},
		{file(twoHistories), "size1~old_a root~deep"},
		{file(oneSharedSize), "recent~old"},
		{file(twoHistories + "smooth: [[size1, old_a, root], [size2, root]]"), "size1~old_a old_a~root size2~root"},
	} {
		r := Default()
		r.Model, r.Mu = c.model, 1e-8
		model, _, err := r.LoadModel()
		if err != nil {
			t.Fatal(err)
		}
		var pairs []string
		for _, pair := range model.Neighbours {
			pairs = append(pairs, model.Parameters[pair[0]].Name+"~"+model.Parameters[pair[1]].Name)
		}
		if !slices.Equal(pairs, strings.Fields(c.want)) {
			t.Errorf("%s ties %q, want %q", c.model, pairs, c.want)
		}
	}
	for smooth, want := range map[string]string{
		"[size1, size2]":  "takes lists of two or more",
		"[[size1, t]]":    "t is a time",
		"[[size1, sise]]": "sise is not listed",
	} {
		r := Default()
		r.Model = file(twoHistories + "smooth: " + smooth)
		_, _, err := r.LoadModel()
		testenv.WantError(t, err, want)
	}
}
