package history

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/configs/models"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/search"
)

func read(text string, scale scaling.Scale) (*modelkit.Template, error) {
	file, err := yamlfile.Parse("m.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return Read(file, scale)
}

func mustRead(t testing.TB, text string, scale scaling.Scale) *modelkit.Template {
	t.Helper()
	template, err := read(text, scale)
	if err != nil {
		t.Fatal(err)
	}
	return template
}

func shippedText(t testing.TB, file string) string {
	t.Helper()
	text, err := models.Files.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func shippedFiles(t testing.TB) (files []string) {
	t.Helper()
	entries, err := models.Files.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		files = append(files, entry.Name())
	}
	return files
}

func randomPoint(random *rand.Rand, m *demography.Model) (point []float64) {
	for range m.Parameters {
		point = append(point, math.Exp(-8*random.Float64()))
	}
	return point
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-14*math.Abs(b) }

func TestThePapersFilesEqualTheBuiltIns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"isolation", "iim", "epochs:1", "epochs:2", "epochs:3"} {
		builtIn, err := demography.Named(name)
		if err != nil {
			t.Fatal(err)
		}
		m := mustRead(t, shippedText(t, strings.ReplaceAll(name, ":", "-")+".yaml"), scaling.Scale{}).Model
		if !slices.Equal(m.Parameters, builtIn.Parameters) {
			t.Fatalf("%s has %v, want %v", name, m.Parameters, builtIn.Parameters)
		}
		for range 20 {
			point := randomPoint(random, m)
			got, want := m.Build(point), builtIn.Build(point)
			for i, e := range want.Epochs {
				if near(got.Epochs[i].Start, e.Start) {
					got.Epochs[i].Start = e.Start
				}
			}
			same := func(a, b demography.Derived) bool {
				return a.Parameter == b.Parameter && a.Value(point) == b.Value(point)
			}
			if !reflect.DeepEqual(got, want) || !slices.EqualFunc(m.Derived, builtIn.Derived, same) {
				t.Fatalf("%s gives\n%+v, want\n%+v", name, got, want)
			}
		}
	}
}

func TestShippedModelsHaveNoInfeasiblePoints(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, file := range shippedFiles(t) {
		m := mustRead(t, shippedText(t, file), scaling.Scale{}).Model
		for range 100 {
			if _, err := m.Resolve(randomPoint(random, m)); err != nil {
				t.Fatal(file, err)
			}
		}
	}
}

func TestGhostsAreFollowedOnlyWhileTheyHoldLineages(t *testing.T) {
	m := mustRead(t, `
populations: [A]
unsampled: [G, H, never]
history:
  - {duration: 0.25, coal_rate: {A: 1, G: 2, H: 3}, migration: {A -> never: 9}}
  - pulse: {G -> A: 0.25, A <- H: 0.5}
  - pulse: {H -> G: 0.5}
  - {until: 0.75, migration: {g -> a: 7}}
  - merge: {X: [A, G, H]}
  - coal_rate: 4`, scaling.Scale{}).Model
	want := demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
		{CoalRates: []float64{1}},
		{
			Start: 0.25, CoalRates: []float64{1, 2, 3}, Origins: [][]float64{{0.25, 0.125, 0.625}},
			Migration: [][]float64{{0, 7, 0}, {0, 0, 0}, {0, 0, 0}},
		},
		{Start: 0.75, CoalRates: []float64{4}},
	}}
	if got, err := m.Resolve([]float64{0.4}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}

func TestSettingsAndUnits(t *testing.T) {
	template := mustRead(t, `
populations: [A, B]
parameters:
  split: {fixed: 50000 years}
  size: {start: 1e4 individuals, bounds: [1000 individuals, 100000 Individuals]}
  flow: {bounds: [0, 1e-4 per generation]}
  factor: {kind: ratio}
recomb_rate: 5e-9 per generation
history:
  - {duration: split, coal_rate: size, migration: {A <-> B: flow}}
  - duration: 100 generations
  - merge: [A, B]
  - coal_rate: size / factor`, scaling.Scale{Mu: 1e-8, GenerationTime: 25})
	split, size, flow, factor := template.Parameters[0], template.Parameters[1], template.Parameters[2], template.Parameters[3]
	d := template.Model.Build([]float64{1, 8, 0, 2})
	got := []float64{split.Value, size.Value, size.Bound.Low, size.Bound.High, d.RecombRate, d.Epochs[2].Start, d.Epochs[2].CoalRates[0]}
	if want := []float64{2e-5, 5000, 500, 50000, 0.5, 1 + 1e-6, 4}; !slices.EqualFunc(got, want, near) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !split.Fixed || size.Fixed || !size.Bound.Log || *flow.Bound != (search.Bound{High: 1e4}) || flow.HasValue || factor.Kind != demography.Ratio {
		t.Errorf("the parameters are %+v", template.Parameters)
	}
}

func TestFormulasTakeASignAndAnyName(t *testing.T) {
	m := mustRead(t, `
populations: [A]
parameters: {range: , switch: {kind: ratio}}
history: [{duration: 0.1, coal_rate: range}, {coal_rate: -range * -exp(-switch)}]`, scaling.Scale{}).Model
	if got, want := m.Build([]float64{8, 2, 1}).Epochs[1].CoalRates[0], 8*math.Exp(-2); !near(got, want) {
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestMistakesGetALineAndASuggestion(t *testing.T) {
	const model = `populations: [north, south]
parameters: [split, size, flow]
history:
  - duration: split
    coal_rate: size
    migration: {north -> south: flow}
  - merge: [north, south]
  - {coal_rate: 2 * size}
`
	mustRead(t, model, scaling.Scale{})
	for _, c := range [][3]string{
		{"duration", "duraton", "line 4: unknown key \"duraton\"; did you mean duration?"},
		{"coal_rate: size", "coal_rate: sise", "line 5: sise is not listed under parameters; did you mean size?"},
		{"-> south", "-> suoth", "line 6: there is no population \"suoth\" at this time; did you mean south?"},
		{"north -> south", "north to south", "line 6: \"north to south\" has no arrow"},
		{"{north -> south: flow}", "flow", "line 6: write SOURCE -> RECIPIENT"},
		{"flow}", "flow, south <-> north: 1}", "line 6: north -> south is given twice"},
		{"flow}", "size}", "line 6: size is a migration_rate here but a coal_rate on line 5"},
		{"flow}", "1}", "line 2: flow is not used"},
		{"flow}", "-1}", "line 6: the migration_rate is -1"},
		{"flow}", "flow * size}", "line 2: the formulas do not show what flow measures"},
		{"flow]", "flow: 3]", "line 2: write flow: {start: 3} or flow: {fixed: 3}"},
		{"flow]", "flow: {start: 3, bounds: [1, 2]}]", "line 2: the value of flow is outside"},
		{"flow]", "flow, Size]", "line 2: there is already a parameter Size"},
		{"[north, south]\np", "north, south\np", "line 1: \"north, south\" is not a population's name"},
		{"duration: split", "duration: 1000", "line 4: the time is 1000 substitutions per site"},
		{"duration: split", "duration: 1000 years", "line 4: 1000 years needs --mu"},
		{"duration: split", "duration: 0,001", "line 4: cannot read \"0,001\""},
		{"duration: split", "{until: 0.2, coal_rate: size}\n  - until: 0.1", "line 5: 0.1 is more recent than the end of an epoch above"},
		{"duration: split", "duration:", "line 4: a value is missing"},
		{"- duration: split", "-", "line 5: every epoch but the oldest needs"},
		{"    coal_rate: size\n", "", "line 4: north has no size yet"},
		{"2 * size", "size / 0", "line 8: \"size / 0\" divides by zero"},
		{"2 * size", "size // 2", "line 8: cannot read"},
		{"2 * size", strings.Repeat("(", 2000), "line 8: a formula may have at most"},
		{"2 * size", "size, duration: split", "line 8: the oldest epoch lasts for ever"},
		{"2 * size", "{south: size}", "line 8: there is no population \"south\" at this time"},
		{"- merge", "  merge", "line 4: a merge or pulse is an item of its own"},
		{"merge: [north, south]", "merge: north", "line 7: a merge lists two or more"},
		{"merge: [north, south]", "pulse: {north -> south: 1.5}", "line 7: the proportion is 1.5"},
		{"  - merge: [north, south]\n", "", "line 7: lineages in north, south may never find a common ancestor"},
		{"  - {coal_rate: 2 * size}\n", "", "line 7: an epoch must follow"},
		{"history:", "derived: {x: split + size}\nhistory:", "line 3: split is a time, but size is a coal_rate"},
	} {
		if _, err := read(strings.Replace(model, c[0], c[1], 1), scaling.Scale{}); err == nil || !strings.Contains(err.Error(), "m.yaml, "+c[2]) {
			t.Errorf("with %.40q: got %v, want %s", c[1], err, c[2])
		}
	}
}

// FuzzRead checks that whatever is accepted builds an epoch for the sampled populations.
func FuzzRead(f *testing.F) {
	for _, file := range shippedFiles(f) {
		f.Add(shippedText(f, file))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if template, err := read(text, scaling.Scale{Mu: 1e-8, GenerationTime: 25}); err == nil {
			m := template.Model
			if d := m.Build(slices.Repeat([]float64{0.1}, len(m.Parameters))); d.Epochs[0].Populations() < len(m.Populations) {
				t.Errorf("%v are missing from %+v", m.Populations, d)
			}
		}
	})
}

func BenchmarkBuild(b *testing.B) {
	m := mustRead(b, shippedText(b, "ghost-pulse.yaml"), scaling.Scale{}).Model
	point := slices.Repeat([]float64{0.1}, len(m.Parameters))
	for b.Loop() {
		m.Build(point)
	}
}
