package demes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

const mu = 1e-8

const twoDemes = `time_units: years
generation_time: 25
demes:
  - {name: X, epochs: [{start_size: 10000, end_time: 50000}]}
  - {name: A, ancestors: [X], epochs: [{start_size: 5000}]}
  - {name: B, ancestors: [X], epochs: [{start_size: 500, end_time: 25000}, {end_size: 50000}]}
migrations:
  - {source: A, dest: B, rate: 1e-4}
`

func read(text string, sampled ...string) (*modelkit.Template, error) {
	file, err := yamlfile.Parse("d.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return Read(file, sampled, mu)
}

// history is the demography that a file fixes.
func history(t *testing.T, text string, sampled ...string) (demography.Demography, *demography.Model) {
	t.Helper()
	template, err := read(text, sampled...)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	var values []float64
	for _, p := range template.Parameters {
		if !p.HasValue {
			p.Value = 1
		}
		values = append(values, p.Value)
	}
	d, err := template.Model.Resolve(values)
	if err != nil {
		t.Fatal(err)
	}
	return d, template.Model
}

func sharedText(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, "data/demes/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func within(tolerance float64) func(a, b float64) bool {
	return func(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(b) }
}

func TestUnitsGrowthAndTheDirectionOfMigration(t *testing.T) {
	d, model := history(t, twoDemes)
	recent, middle, root := d.Epochs[0], d.Epochs[1], d.Epochs[2]
	got := slices.Concat(recent.CoalRates, recent.GrowthRates, recent.Migration[0], recent.Migration[1],
		[]float64{middle.Start, root.Start}, middle.CoalRates, root.CoalRates)
	want := []float64{1e4, 1e3, 0, math.Log(100) / 1e-5, 0, 0, 1e4, 0, 1e-5, 2e-5, 1e4, 1e5, 5e3}
	if !slices.EqualFunc(got, want, within(1e-12)) || middle.GrowthRates != nil {
		t.Errorf("got %v, want %v", got, want)
	}
	const names = "coal_rate_A coal_rate_B_1 coal_rate_B_2 size_time_B migration_rate_A_to_B start_time_A coal_rate_X recomb_rate"
	if got := strings.Join(model.Names(), " "); got != names {
		t.Errorf("the parameters are %s, want %s", got, names)
	}
	if len(model.Notes) != 1 || !strings.Contains(model.Notes[0], "growth in B by 16 constant steps") {
		t.Errorf("the notes are %q", model.Notes)
	}
}

// The specification works this example through.
func TestSimultaneousPulsesApplyInOrder(t *testing.T) {
	d, _ := history(t, `
time_units: generations
defaults: {epoch: {start_size: 1000}, pulse: {dest: C, time: 10}}
demes: [{name: A}, {name: B, ancestors: [A], start_time: 20}, {name: C, ancestors: [A], start_time: 20}]
pulses: [{sources: [A], proportions: [0.25]}, {sources: [B], proportions: [0.2]}]`)
	if got := d.Epochs[1].Origins[2]; !slices.EqualFunc(got, []float64{0.2, 0.2, 0.6}, within(1e-12)) {
		t.Errorf("the ancestry of C is %v", got)
	}
}

// describe lists everything in a graph but where it was written.
func describe(t *testing.T, text string) (facts []string) {
	t.Helper()
	file, err := yamlfile.Parse("d.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	g, err := resolve(file)
	if err != nil {
		t.Fatal(err)
	}
	note := func(values ...any) { facts = append(facts, fmt.Sprintln(values...)) }
	note(g.generationTime)
	for _, d := range g.demes {
		for _, s := range d.ancestry {
			note(d.name, d.start, s.source.name, s.proportion)
		}
		for _, e := range d.epochs {
			note(d.name, e.start, e.end, e.startSize.value, e.endSize.value, e.sizeFunction)
		}
		for _, m := range d.migrations {
			note(m.source.name, d.name, m.start, m.end, m.rate)
		}
	}
	for _, p := range g.pulses {
		note(p.dest.name, p.time, p.shares[0].source.name, p.shares[0].proportion)
	}
	slices.Sort(facts)
	return facts
}

func TestResolvesAsTheSpecificationsExamples(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data/demes"), "*.resolved.json"))
	if err != nil || len(paths) < 8 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".resolved.json")
		if got, want := describe(t, sharedText(t, name+".yaml")), describe(t, sharedText(t, name+".resolved.json")); !reflect.DeepEqual(got, want) {
			t.Errorf("%s resolves to\n%v, want\n%v", name, got, want)
		}
	}
}

// checkRoundTrip requires the same HMM for every pair, before and after writing.
func checkRoundTrip(t *testing.T, d demography.Demography, names []string, generationTime, tolerance float64) {
	t.Helper()
	text, err := Encode(d, names, mu, generationTime)
	if err != nil {
		t.Fatal(err)
	}
	back, model := history(t, string(text))
	if !slices.Equal(model.Populations, names) {
		t.Fatalf("the sampled demes %v came back as %v from\n%s", names, model.Populations, text)
	}
	d, back = d.Stepped(), back.Stepped()
	for i := range names {
		for j := range i + 1 {
			pair := [2]int{j, i}
			grid := ctmc.AutoGrid(d, pair, 5)
			want, err := ctmc.Build(d, pair, grid)
			got, backErr := ctmc.Build(back, pair, grid)
			if err != nil || backErr != nil || !slices.EqualFunc(slices.Concat(got.Joint, got.PDifferent), slices.Concat(want.Joint, want.PDifferent), within(tolerance)) {
				t.Fatalf("pair %v (%v, %v): %+v came back as %+v from\n%s", pair, err, backErr, d, back, text)
			}
		}
	}
}

func TestPublishedModelsSurviveARoundTrip(t *testing.T) {
	for name, sampled := range map[string][]string{
		"bottleneck": nil, "minimal": nil, "zigzag": nil, "gutenkunst_ooa": nil, "browning_america": {"EUR", "AFR"},
		"jacobs_papuans": {"DenA", "NeaA"}, "tutorial_example_01": nil, "tutorial_example_11": {"B"}, "tutorial_example_13": nil, "tutorial_example_14": nil,
	} {
		t.Run(name, func(t *testing.T) {
			d, model := history(t, sharedText(t, name+".yaml"), sampled...)
			checkRoundTrip(t, d, model.Populations, 29, 1e-8)
		})
	}
}

func randomHistory(random *rand.Rand) demography.Demography {
	d := demography.Demography{RecombRate: 0.1 + random.Float64()}
	start, count := 0.0, 2+random.IntN(4)
	for k := range count {
		n := 1 + random.IntN(3)
		if k == count-1 {
			n = 1
		}
		e := demography.Epoch{Start: start}
		for range n {
			e.CoalRates = append(e.CoalRates, 500*float64(1+random.IntN(3)))
			row := make([]float64, n)
			row[random.IntN(n)] = 300 * float64(random.IntN(3))
			e.Migration = append(e.Migration, row)
		}
		for i := 0; k > 0 && i < d.Epochs[k-1].Populations(); i++ {
			row, share := make([]float64, n), float64(random.IntN(2))*random.Float64()
			row[random.IntN(n)] += share
			j := random.IntN(n)
			row[j] = min(row[j]+1-share, 1)
			e.Origins = append(e.Origins, row)
		}
		d.Epochs = append(d.Epochs, e)
		start += 0.0002 * float64(random.IntN(5)) // sometimes no time at all
	}
	return d
}

func TestRandomHistoriesSurviveARoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 400 {
		d := randomHistory(random)
		checkRoundTrip(t, d, []string{"ancestor", "B", "C"}[:d.Epochs[0].Populations()], float64(i%2*25), 1e-8)
	}
}

func TestEncodeMakesValidNamesAndRefusesWhatDemesCannotHold(t *testing.T) {
	text, err := Encode(demography.Isolation().Build([]float64{1e-3, 1e3, 1}), []string{"1st: pop", "true"}, mu, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, model := history(t, string(text)); !slices.Equal(model.Populations, []string{"pop1st__pop", "true"}) {
		t.Errorf("the demes are %q", model.Populations)
	}
	if _, err := Encode(demography.IIM().Build([]float64{1e-3, 1e-3, 1e3, 1, 2 / mu}), nil, mu, 0); err == nil {
		t.Error("a rate of 2 per generation was written")
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"start_size: 5000", "start_size: 5000, selfing_rate: 0.5", "line 5: A has a selfing_rate"},
		{"start_size: 5000", "start_size: 5000, cloning_rate: 0.5", "line 5: A has a cloning_rate"},
		{"start_size: 5000", "start_sise: 5000", "line 5: unknown key \"start_sise\"; did you mean start_size?"},
		{"start_size: 5000", "start_size: -1", "line 5: expected a number that is above 0"},
		{"name: A, ancestors: [X]", "name: A", "may never find a common ancestor"},
		{"name: A, ancestors: [X]", "name: A, ancestors: [Y]", "line 5: no deme Y is listed above"},
		{"end_time: 25000", "end_time: 75000", "line 6: this epoch of B starts at 50000"},
		{"generation_time: 25\n", "", "line 1: time_units of \"years\" need a generation_time"},
		{"dest: B", "dest: X", "line 8: A and X do not both exist"},
		{"1e-4}", "1e-4}\n  - {demes: [A, B], rate: 0.1, start_time: 9}", "line 9: two migrations from A to B overlap"},
		{"migrations:", "pulses: [{sources: [X], dest: B, time: 9, proportions: [1]}]\nmigrations:", "line 7: X does not exist at time 9"},
	} {
		text := strings.Replace(twoDemes, c[0], c[1], 1)
		if strings.Contains(c[2], "common ancestor") {
			text, _, _ = strings.Cut(text, "migrations:")
		}
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: got %v, want %s", c[1], err, c[2])
		}
	}
	if _, err := read(twoDemes, "X"); err == nil || !strings.Contains(err.Error(), "ancient samples") {
		t.Errorf("sampling X: %v", err)
	}
}

func TestRefusesPublishedModelsByName(t *testing.T) {
	for _, c := range [][3]string{
		{"browning_america", "", "choose among AFR, EUR, EAS, ADMIX"},
		{"browning_america", "ADMIX EUR", "can be in ADMIX, EUR, AFR, EAS at once"},
		{"jacobs_papuans", "YRI Papuan", "but the limit is 3 populations"},
		{"defaults_symmetric_migration_changing_rate", "", "deme0, deme1 may never find a common ancestor"},
	} {
		if _, err := read(sharedText(t, c[0]+".yaml"), strings.Fields(c[1])...); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %s", c[0], err, c[2])
		}
	}
}

// FuzzRead checks that whatever is accepted builds an epoch for the sampled demes.
func FuzzRead(f *testing.F) {
	f.Add(twoDemes + "pulses: [{sources: [A], dest: B, time: 9, proportions: [0.1]}]\ndefaults: {epoch: {selfing_rate: 0}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if template, err := read(text); err == nil {
			m := template.Model
			if d := m.Build(slices.Repeat([]float64{0.1}, len(m.Parameters))); d.Epochs[0].Populations() < len(m.Populations) {
				t.Errorf("%v are missing from %+v", m.Populations, d)
			}
		}
	})
}

func TestLeadingZerosAreNotOctal(t *testing.T) {
	d, _ := history(t, "time_units: generations\ndemes: [{name: A, epochs: [{start_size: 01000}]}]\n")
	if got := d.Epochs[0].CoalRates[0]; !within(1e-12)(got, 1/(2*1000*mu)) {
		t.Errorf("the size is %g, want 1000", 1/(2*got*mu))
	}
}
