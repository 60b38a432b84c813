package config

import (
	"reflect"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// genomeOf reads a command line as a verb with some default does.
func genomeOf(line, byDefault string) (fit.GenomeOptions, error) {
	run, err := parse(strings.Fields(line)...)
	if err != nil {
		return fit.GenomeOptions{}, err
	}
	err = run.Validate()
	run.SettleGenome(byDefault)
	return run.GenomeOptions(), err
}

func TestTheGenomeFollowsTheVerbAndTheOtherSettings(t *testing.T) {
	file := testenv.WriteFile(t, "run.yaml", "genome: Ideal\nmissed_hets: 0.02\nnuisances: {false_hets: 1e-5}\n")
	miscalled := demography.Genome{FalseHets: 1e-5, MissedHets: 0.02}
	for _, c := range []struct {
		line, byDefault string
		want            fit.GenomeOptions
	}{
		{"", RealisticGenome, fit.GenomeOptions{}},
		{"", IdealGenome, fit.GenomeOptions{Ideal: true}},
		{"--grid paper", RealisticGenome, fit.GenomeOptions{Ideal: true}},
		{"--genome REALISTIC", IdealGenome, fit.GenomeOptions{}},
		{"--nuisances Class-Length=1e5", IdealGenome, fit.GenomeOptions{Stated: demography.Genome{ClassLength: 1e5}}},
		{"--false-hets 1e-5 --nuisances missed_hets=0.02", IdealGenome, fit.GenomeOptions{Ideal: true, Stated: miscalled}},
		{"--nuisances outlier_share=0", RealisticGenome, fit.GenomeOptions{Absent: []string{"outlier_share"}}},
		{file, RealisticGenome, fit.GenomeOptions{Ideal: true, Stated: miscalled}},
		{"--genome realistic " + file, IdealGenome, fit.GenomeOptions{Stated: miscalled}},
	} {
		if got, err := genomeOf(c.line, c.byDefault); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q gives %+v, error %v; want %+v", c.line, got, err, c.want)
		}
	}
}

func TestWrongGenomesAreRefused(t *testing.T) {
	file := testenv.WriteFile(t, "run.yaml", "seed: 2\nnuisances:\n  size_spread: 7\n")
	for line, want := range map[string]string{
		"--genome real":                                 `--genome is realistic or ideal, not "real"`,
		"--genome realistic --grid paper":               "drop --genome realistic",
		"--genome ideal --nuisances size_spread=0.1":    "an ideal genome has no size_spread",
		"--grid paper --nuisances size_spread=0.1":      "size_spread needs a realistic genome",
		"--nuisances spread=0.1":                        `there is no nuisance "spread"`,
		"--nuisances size_spread":                       "size_spread needs a number",
		"--false-hets -1e-5":                            "--false-hets (false heterozygotes per base) must be from 0 to 0.1",
		"--missed-hets 2":                               "--missed-hets",
		"--missed-hets NaN":                             "--missed-hets",
		"--false-hets 1e-5 --nuisances false_hets=1e-6": "give it once",
		file: "run.yaml, line 2",
	} {
		_, err := genomeOf(line, RealisticGenome)
		testenv.WantError(t, err, want)
	}
}
