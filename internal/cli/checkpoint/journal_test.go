package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/search"
)

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

const steps = 4

// play makes a run's requests, and counts those that had to be computed.
func play(t *testing.T, path string) (computed int) {
	t.Helper()
	journal := testenv.Must(Open(path, Header{}, nil))
	defer journal.Close()
	for step := range steps {
		want := slices.Repeat([]float64{math.Inf(-1), float64(step) / 3}, step)
		got := testenv.Must(journal.Recall([]byte{byte(step)}, func() ([]float64, error) { computed++; return want, nil }))
		if !slices.Equal(got, want) {
			t.Fatalf("step %d gives %v, want %v", step, got, want)
		}
	}
	return computed
}

func TestDamageCostsOnlyTheAnswersFromThereOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	play(t, path)
	whole := testenv.Must(os.ReadFile(path))
	end := len(whole)
	for lost := 1; lost <= steps; lost++ {
		start := end - frameBytes - answerStart - 16*(steps-lost)
		for at := start; at < end; at++ {
			flipped := slices.Clone(whole)
			flipped[at] ^= 0x80
			for how, content := range map[string][]byte{"cut": whole[:at], "flipped": flipped} {
				if computed := play(t, write(t, path, content)); computed != lost || !slices.Equal(testenv.Must(os.ReadFile(path)), whole) {
					t.Fatalf("%s at byte %d: computed %d answers, want %d, or the file was not mended", how, at, computed, lost)
				}
			}
		}
		end = start
	}
	if computed := play(t, write(t, path, append(whole, make([]byte, 99)...))); computed != 0 {
		t.Errorf("trailing zeros cost %d answers", computed)
	}
}

func TestRefusals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	play(t, path)
	journal := testenv.Must(Open(path, Header{}, nil))
	defer journal.Close()
	if _, err := journal.Recall([]byte("another"), nil); err == nil || !strings.Contains(err.Error(), "departs from it at step 1") {
		t.Errorf("another request gives %v", err)
	}
	for content, want := range map[string]string{
		"": "not a checkpoint", "coalswarm checkpoint 3\n": "not a checkpoint", magic + "x": "damaged",
	} {
		if _, err := Open(write(t, path, []byte(content)), Header{}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", content, err, want)
		}
	}
}

func TestARunWithoutAnswersLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	journal := testenv.Must(Open(filepath.Join(dir, "checkpoint"), Header{}, nil))
	_, err := journal.Recall(nil, func() ([]float64, error) { return nil, context.Canceled })
	journal.Close()
	if left := testenv.Must(os.ReadDir(dir)); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}

func TestScoresAndInexactnessAreReplayed(t *testing.T) {
	if reflect.TypeFor[search.Score]().NumField() != 4 || reflect.TypeFor[search.Batch]().NumField() != 3 {
		t.Fatal("a new field of Score or Batch must be added to the journal")
	}
	want := []search.Score{{Value: -1.5, Feasible: true, Slopes: [][]float64{{1, 2}, {3, 4}, {5, 6}}}, {}, {Value: 7, Feasible: true, Stiffness: [][]float64{{8}}}}
	path := filepath.Join(t.TempDir(), "checkpoint")
	for _, objective := range []search.Objective{func(context.Context, search.Batch) ([]search.Score, error) { return want, nil }, nil} {
		journal := testenv.Must(Open(path, Header{}, nil))
		journal.Exact = func() bool { return objective == nil }
		got := testenv.Must(journal.Remember(objective)(t.Context(), search.Batch{Points: make([][]float64, 3), WantSlopes: true}))
		if !reflect.DeepEqual(got, want) || journal.Reproducible() {
			t.Errorf("got %v, reproducible %v", got, journal.Reproducible())
		}
		journal.Close()
	}
}

func TestChangesAreNamed(t *testing.T) {
	type run struct {
		model, path, hash string
		omega             float64
		sites             int64
	}
	describe := func(r run) Header {
		var block align.Block
		block.Append(align.Same, r.sites)
		model := write(t, filepath.Join(t.TempDir(), "model.yaml"), []byte(r.model))
		return testenv.Must(Describe(map[string]any{"model": model, "pso": map[string]any{"omega": r.omega}}, &align.Dataset{
			Inputs: []align.Input{{Path: r.path, SHA256: r.hash}}, Tracks: []align.Track{{Blocks: []align.Block{block}}},
		}))
	}
	first := describe(run{"m", "a.txt", "1", 0.5, 10})
	for now, want := range map[run]string{
		{"m", "moved/a.txt", "1", 0.5, 10}: "",
		{"n", "a.txt", "1", 0.5, 10}:       "the model file has changed, or is a pipe",
		{"m", "a.txt", "2", 0.5, 11}:       "the input a.txt has changed",
		{"m", "b.txt", "2", 0.5, 11}:       "the input b.txt differs from a.txt, which it replaces",
		{"m", "a.txt", "1", 0.7, 10}:       "the setting pso.omega was 0.5 and is now 0.7",
		{"m", "a.txt", "1", 0.5, 11}:       "the same input now gives other data, so a mask or the choice of pairs has changed",
	} {
		if got := strings.Join(describe(now).changesFrom(first), "; "); got != want {
			t.Errorf("%v: got %q, want %q", now, got, want)
		}
	}
	later := describe(run{"m", "a.txt", "1", 0.5, 11})
	later.Build = "another"
	if got := later.changesFrom(first); len(got) > 0 {
		t.Errorf("another build, which counts the sites differently, gives %q", got)
	}
	first.Masks, later.Masks = []align.Input{{Path: "a.bed", SHA256: "1"}}, []align.Input{{Path: "a.bed", SHA256: "2"}}
	if got := later.changesFrom(first); !slices.Equal(got, []string{"the mask a.bed has changed"}) {
		t.Errorf("another build and another mask give %q", got)
	}
}

func TestAnotherBuildKeepsOnlyTheBestPoint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	play(t, path)
	journal := testenv.Must(Open(path, Header{}, nil))
	for step := range steps {
		testenv.Must(journal.Recall([]byte{byte(step)}, nil))
	}
	journal.KeepBest(map[string]float64{"time": 1})
	journal.KeepBest(map[string]float64{"time": 2})
	journal.Close()
	first := testenv.Must(os.ReadFile(path))
	// The second build resumes its own checkpoint, and the third finds no better point in it.
	for i, build := range []string{"second", "second", "third"} {
		journal := testenv.Must(Open(path, Header{Build: build}, nil))
		computed := false
		testenv.Must(journal.Recall([]byte{0}, func() ([]float64, error) { computed = true; return nil, nil }))
		if journal.Start()["time"] != 2 || journal.Reproducible() || computed != (i != 1) {
			t.Errorf("opening %d: start %v, reproducible %v, computed %v", i, journal.Start(), journal.Reproducible(), computed)
		}
		journal.Close()
		if i == 0 && !slices.Equal(testenv.Must(os.ReadFile(filepath.Join(filepath.Dir(path), EarlierFile))), first) {
			t.Error("the first checkpoint was not kept")
		}
	}
}

func TestFormat1TakesOnlyTheSettingsThatItMayNeed(t *testing.T) {
	for _, c := range []struct {
		then, now, refusal string
	}{
		{`{"seed": "1"}`, `{"seed": 1, "added_later": true}`, ""},
		{`{"bootstrap": "20"}`, `{"bootstrap": 200}`, ""},
		{`{"bootstrap": "20"}`, `{}`, ""},
		{`{"bootstrap": "100"}`, `{"bootstrap": 200}`, "bootstrap was 100"},
		{`{"seed": "1"}`, `{"seed": 1, "fix": {"coal_rate": 5}}`, "fix.coal_rate was unset"},
	} {
		content := append([]byte(format1Magic), frame([]byte(`{"settings": `+c.then+`}`))...)
		err := Check(write(t, filepath.Join(t.TempDir(), "checkpoint"), content), testenv.Must(Describe(json.RawMessage(c.now), nil)))
		if c.refusal != "" {
			testenv.WantError(t, err, c.refusal)
		} else if err != nil {
			t.Error(err)
		}
	}
}

func TestOnlyARegularModelFileIsHashed(t *testing.T) {
	t.Chdir(t.TempDir())
	describe := func(model string) Header { return testenv.Must(Describe(map[string]string{"model": model}, nil)) }
	before := describe("isolation")
	write(t, "isolation", []byte("as from: coalswarm fit --model isolation > isolation"))
	if got := describe("isolation").changesFrom(before); len(got) > 0 {
		t.Errorf("a stray file gives %q", got)
	}
	// Like a pipe that has been read, the null device is empty whatever the model was.
	if got := describe(os.DevNull).changesFrom(describe(os.DevNull)); len(got) != 1 {
		t.Errorf("a model that cannot be read again gives %q", got)
	}
}
