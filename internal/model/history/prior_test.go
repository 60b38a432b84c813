package history

import (
	"math"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

var priorScale = scaling.Scale{Mu: 1e-8, GenerationTime: 25}

// withPrior is the isolation model with a prior on one parameter, on line 2.
func withPrior(name, prior string) string {
	text := "parameters:\n  - " + name + ": {prior: " + prior + "}\n"
	for _, other := range []string{"split_time", "coal_rate", "recomb_rate"} {
		if other != name {
			text += "  - " + other + "\n"
		}
	}
	return text + `populations: [A, B]
history:
  - duration: split_time
    coal_rate: coal_rate
  - merge: [A, B]
  - coal_rate: coal_rate
`
}

func TestPriorsTakeUnits(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       demography.Prior
	}{
		{"split_time", "[1e-4, 1e-2]", demography.Prior{Family: demography.LogUniform, Low: 1e-4, High: 1e-2}},
		{"split_time", "[Uniform, 0, 1e6 years]", demography.Prior{Family: demography.Uniform, High: 4e-4}},
		{"split_time", "'exponential:1000 generations'", demography.Prior{Family: demography.Exponential, Mean: 1e-5}},
		{"coal_rate", "[uniform, 0, 5000]", demography.Prior{Family: demography.Uniform, High: 5000}},
		{"coal_rate", "[log_normal, 1e4 individuals, 1e5 individuals]", demography.Prior{Family: demography.LogNormal, Low: 500, High: 5000}},
	} {
		got := mustRead(t, withPrior(c.name, c.text), priorScale).Parameters[0].Prior
		off := math.Abs(got.Low-c.want.Low) + math.Abs(got.High-c.want.High) + math.Abs(got.Mean-c.want.Mean)
		if got.Family != c.want.Family || off > 1e-12*(c.want.High+c.want.Mean) {
			t.Errorf("%s reads as %+v, want %+v", c.text, *got, c.want)
		}
	}
}

func TestBadPriorsAreRefusedWithTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{"coal_rate", "[uniform, 1e4 individuals, 1e5 individuals]", "log-uniform or log-normal"},
		{"coal_rate", "[exponential, 1e4 individuals]", "log-uniform or log-normal"},
		{"coal_rate", "[0 individuals, 1e4 individuals]", "cannot start at 0"},
		{"split_time", "[1e4, 1e6]", "25000 years"},
		{"split_time", "[1e-2, 1e-4]", "low < high"},
		{"split_time", "[gamma, 1, 2]", "unknown prior"},
		{"split_time", "{uniform: [0, 1]}", "write prior:"},
		{"split_time", "[]", "write prior:"},
		{"split_time", "[uniform]", "two numbers"},
	} {
		_, err := read(withPrior(c[0], c[1]), priorScale)
		if err == nil || !strings.Contains(err.Error(), c[2]) || !strings.Contains(err.Error(), "m.yaml, line 2") {
			t.Errorf("%s gives %v, want %q on line 2", c[1], err, c[2])
		}
	}
}
