package config

import (
	"cmp"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestEverySpellingOfARangeIsTheSame(t *testing.T) {
	file := func(value string) string { return testenv.WriteFile(t, "run.yaml", "generation_time: "+value+"\n") }
	ranged := scaling.Scale{Mu: 1e-8, GenerationTime: 20, GenerationTimeRange: scaling.Range{16, 25}}
	for want, spellings := range map[scaling.Scale][][]string{
		ranged: {
			{"--generation-time", "16:25"}, {"--generation-time", " 16 : 2.5e1 "}, {file("30"), "--generation-time", "16:25"},
			{file("16:25")}, {file("'16 : 25'")}, {file("[16, 25]")}, {file("\n- 16\n- 25")},
		},
		ranged.Centre(): {
			{"--generation-time", "20:20"}, {file("[20]")}, {file("1:2"), "--generation-time", "20"},
			{"--generation-time", "1:2", "--generation-time", "20"},
		},
	} {
		for _, args := range spellings {
			if got := mustParse(t, append(args, "--mu", "1e-8")...).Scale(); got != want {
				t.Errorf("%q gives %+v, want %+v", args, got, want)
			}
		}
	}
}

func TestBadRangesNameTheCause(t *testing.T) {
	const notRange = "nor a range LOW:HIGH such as 1.1e-8:1.5e-8"
	for text, want := range map[string]string{
		"2e-8:1e-8": "low end first", "0:1e-8": "above 0", "0:0": "above 0", "-2e-8:-1e-8": "above 0",
		"1e-8:2": "per site per generation", "1e-300:1e-299": "per site per generation", "-1e-8": "per site per generation",
		"1e-8:2e-8:3e-8": notRange, "NaN": notRange, "1e-8:NaN": notRange, "1e-8:Inf": notRange,
		"1e-8-2e-8": notRange, "1e-8,2e-8": notRange, "1e-8 2e-8": notRange, "1e-8:": notRange, ":1e-8": notRange,
	} {
		r, err := parse("--mu", text)
		if err == nil {
			err = r.Validate()
		}
		_, fileErr := parse(testenv.WriteFile(t, "run.yaml", "seed: 1\nmu: '"+text+"'\n"))
		if err == nil || fileErr == nil {
			t.Fatalf("%s is accepted; the only error is %v", text, cmp.Or(err, fileErr))
		}
		if !strings.Contains(err.Error(), want) || !strings.Contains(fileErr.Error(), want) || !strings.Contains(fileErr.Error(), "line 2") {
			t.Errorf("%s gives %q and %q, want %q", text, err, fileErr, want)
		}
	}
}

func TestASavedRangeMustHaveItsCentre(t *testing.T) {
	r := mustParse(t, "--mu", "1e-8:4e-8")
	r.Mu = 3e-8
	if err := r.ValidateSaved(); err == nil || !strings.Contains(err.Error(), "not the centre") {
		t.Errorf("error: %v", err)
	}
}
