package e2e

import (
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var simulatePair = []string{
	"simulate", "--model", "isolation", "--set", exampleTruth, "--length", "1Mb",
}

func TestRangesOfUnitsInFitAndReport(t *testing.T) {
	data := filepath.Join(t.TempDir(), "pair.csw")
	succeed(t, slices.Concat(simulatePair, []string{"-o", data})...)
	fit := []string{"fit", data, "--model", "isolation", "--genome", "ideal", "--correct=false", "--fix", "recomb_rate=0.4"}
	ranges := []string{"--mu", "1e-8:4e-8", "--generation-time", "16:25"}
	numbers := []string{"--mu", "1e-8", "--generation-time", "29"}
	ranged := succeed(t, slices.Concat(fit, ranges)...).prints(t,
		"8e-09 per site per generation (4e-09 to 1.6e-08) [fixed]", "include the 95% range of --mu, 1e-08 to 4e-08")
	plain := succeed(t, slices.Concat(fit, numbers)...)

	var saved struct {
		Settings struct {
			Mu      float64
			MuRange []float64 `json:"mu_range"`
		}
		Parameters map[string]struct {
			ScaledHigh map[string]float64 `json:"scaled_high"`
		}
	}
	testenv.NoError(t, json.Unmarshal([]byte(ranged.result(t).text), &saved))
	if !slices.Equal(saved.Settings.MuRange, []float64{1e-8, 4e-8}) {
		t.Errorf("mu_range is %v", saved.Settings.MuRange)
	}
	near(t, "mu over the geometric mean", saved.Settings.Mu/2e-8, 1, 1e-12)
	split := ranged.result(t).Parameters["split_time"]
	if high := plain.result(t).Parameters["split_time"].High; high != split.High {
		t.Errorf("the range moved the interval in substitutions from %g to %g", high, split.High)
	}
	margin := math.Sqrt(math.Pow(math.Log(split.High/split.Estimate), 2) + math.Pow(math.Log(2), 2) + math.Pow(math.Log(1.25), 2))
	near(t, "the high end in years over that expected",
		saved.Parameters["split_time"].ScaledHigh["years"]/(split.Estimate/2e-8*20*math.Exp(margin)), 1, 1e-12)

	succeed(t, slices.Concat(fit, ranges, []string{"--resume", "--out", ranged.folder()})...).prints(t, "include the 95% range")
	succeed(t, "decode", ranged.folder(), "--out", filepath.Join(t.TempDir(), "tracks"))
	ofRanges, ofNumbers := filesIn(t, ranged.folder()), filesIn(t, plain.folder())
	requirePhrases(t, "the report", ofRanges["report.html"], "whole time axis", "2e-08 (1e-08 to 4e-08) mutations")
	redrawsAs := func(want map[string]string, folder string, units []string) {
		succeed(t, append([]string{"report", folder}, units...)...)
		got := filesIn(t, folder)
		for _, name := range []string{"estimates.tsv", "history.tsv", "model.demes.yaml", "figures/sizes.svg", "figures/history.svg"} {
			if got[name] == "" || got[name] != want[name] {
				t.Errorf("after report %q, %s is not that of a fit in those units", units, name)
			}
		}
	}
	redrawsAs(ofRanges, plain.folder(), ranges)
	redrawsAs(ofNumbers, ranged.folder(), numbers)
	redrawsAs(ofRanges, ranged.folder(), nil)

	overlay := t.TempDir()
	succeed(t, "report", plain.folder(), ranged.folder(), "--out", overlay)
	requirePhrases(t, "the overlay", filesIn(t, overlay)["report.html"], "whole time axis", "20 (16 to 25) years per generation")
}

func TestVerbsThatNeedOneNumber(t *testing.T) {
	for _, verb := range []string{"simulate", "loglik", "aml", "decode"} {
		run(t, verb, "anything", "--mu", "1e-8:4e-8").expect(t, 2, verb+" needs one number for --mu", "2e-08")
	}
	shared := testenv.WriteFile(t, "run.yaml", "mu: [1e-8, 4e-8]\n")
	run(t, slices.Concat(simulatePair, []string{shared, "-o", "pair.csw"})...).expect(t, 0, "taking the centres")
}
