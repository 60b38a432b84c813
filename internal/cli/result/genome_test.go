package result

import (
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// apes is a fit of a clean split that needed classes and outliers.
func apes() *fit.Result {
	model := demography.Isolation()
	values := []float64{0.0045, 500, 0.4}
	found := &fit.Result{History: model.Build(values), MLEHistory: model.Build(values), Trace: []fit.Round{{}}}
	for i, p := range model.Parameters {
		found.Estimates = append(found.Estimates, fit.Estimate{
			Name: p.Name, Kind: p.Kind, MLE: values[i], Value: values[i], Interval: &fit.Interval{Low: 0.9 * values[i], High: 1.1 * values[i]},
		})
	}
	found.Genome = &fit.GenomeFit{
		DeadTime: 10, Window: 5000, Gain: 985.24,
		Nuisances: []fit.NuisanceEstimate{
			{Name: "outlier_share", Value: 0.004}, {Name: "outlier_length", Value: 700}, {Name: "outlier_excess", Value: 0.05, AtBound: true},
			{Name: "mutation_spread", Value: 0.18}, {Name: "class_length", Value: 160_200},
		},
		Without:    map[string]float64{"split_time": 0.004, "coal_rate": 400, "recomb_rate": 0.02},
		Allowances: map[demography.Kind]float64{demography.Time: 0.02, demography.CoalRate: 0.04, demography.MigrationRate: 0.1},
	}
	return found
}

func describe(t *testing.T, found *fit.Result, known align.Maps, flags string) *Result {
	t.Helper()
	data := testdataset.Spec{History: found.History, Blocks: 1, Sites: 20_000}.Simulate(t)
	data.Maps = known
	settings := parsed(t, strings.Fields("--model isolation "+flags+" pair.csw")...)
	testenv.NoError(t, settings.Validate())
	settings.SettleGenome(config.RealisticGenome)
	return New(found, demography.Isolation(), data, audit.New(data).Digest(), settings)
}

func requirePhrases(t *testing.T, text string, present bool, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) != present {
			t.Errorf("that %q is there should be %t:\n%s", phrase, present, text)
		}
	}
}

func TestSummaryListsTheNuisancesApart(t *testing.T) {
	found := apes()
	found.History.Genome.FalseHets = 1e-5
	r := describe(t, found, align.Maps{}, "--mu 1.25e-8 --false-hets 1e-5")
	saved := testenv.Must(parseResult(testenv.Must(JSON(r))))
	for _, r := range []*Result{r, saved} {
		requirePhrases(t, summaryOf(t, r), true,
			"uneven rates mutation_spread 0.18, class_length 160 kb outlying stretches outlier_share 0.4%, outlier_length 700 bases, "+
				"outlier_excess 0.05 per base [at bound] calling errors false_hets 1e-05 per base [stated]",
			"gained 985.2", "split_time +12.5%, coal_rate +25.0% (Ne -20.0%), recomb_rate from 0.02 to 0.4.",
			"Do not read it as biology", "4% for sizes and 2% for times. It assumes no variation below 10 kb",
			"per site per generation (4.5e-09 to 5.5e-09) [effective rate]", "within 10 bases counts as one mutation", "taken as modern")
	}
}

func TestNotesAppearOnlyWhereTheyMatter(t *testing.T) {
	mapped := summaryOf(t, describe(t, apes(), align.Maps{Recombination: true}, "--mu 1.25e-8"))
	requirePhrases(t, mapped, false, "effective", "modern", "ideal", "transversions")
	requirePhrases(t, summaryOf(t, describe(t, apes(), align.Maps{}, "--transversions-only")), true, "--mu must be their rate", "taken as modern")

	found := apes()
	found.Genome = nil
	ideal := summaryOf(t, describe(t, found, align.Maps{}, "--genome ideal"))
	requirePhrases(t, ideal, true, "taken as ideal", "[effective rate]")
	requirePhrases(t, ideal, false, "Nuisance", "allowance", "cluster of")
}

func TestEveryNuisanceHasWords(t *testing.T) {
	for _, nuisance := range demography.Nuisances() {
		if _, known := nuisanceWords[nuisance.Name]; !known {
			t.Errorf("%s has no feature and unit", nuisance.Name)
		}
	}
}

func TestDemesIgnoresTheGenome(t *testing.T) {
	demesOf := func(found *fit.Result) string {
		files := describe(t, found, align.Maps{}, "--mu 1.25e-8").FilesInUnits()
		return files[len(files)-1].Name + string(files[len(files)-1].Content)
	}
	uneven := apes()
	uneven.History.Genome = demography.Genome{MutationSpread: 0.2, ClassLength: 1e5}
	if got, want := demesOf(uneven), demesOf(apes()); got != want || !strings.HasPrefix(got, DemesFile) {
		t.Errorf("with classes the file is\n%s\nand without\n%s", got, want)
	}
}

func TestAdviceFollowsTheGenome(t *testing.T) {
	found := apes()
	data := testdataset.Spec{History: found.History, Blocks: 1, Sites: 20_000}.Simulate(t)
	for _, c := range []struct {
		flags         string
		cause         modelcheck.Cause
		words, remedy string
	}{
		{"--genome ideal --missed-hets 0.02", modelcheck.UnevenRates, "without --genome ideal.", "--missed-hets 0.02 --model isolation"},
		{"--grid paper", modelcheck.Clusters, "and --grid paper.", "--model isolation"},
		{"", modelcheck.Paralogues, "beyond what the fit allowed for", ""},
		{"--genome ideal", modelcheck.GeneFlow, "gene flow", "--genome ideal --model iim"},
		{"--nuisances class_length=1e5", modelcheck.GeneFlow, "gene flow", "--model iim --nuisances class_length=1e5"},
	} {
		settings := describe(t, found, align.Maps{}, c.flags).Settings
		advice := Advice{Causes: []modelcheck.Cause{c.cause}}
		requirePhrases(t, strings.Join(advice.lines(settings), " "), true, c.words)
		remedy := ""
		if fits := remedies(c.cause, found, data, settings); len(fits) > 0 {
			remedy = strings.Join(flagsOf(fits[len(fits)-1]), " ")
		}
		if remedy != c.remedy {
			t.Errorf("after %q the remedy for %s is %q, want %q", c.flags, c.cause, remedy, c.remedy)
		}
	}
}

func TestAFailedCheckGivesTheSizeOfItsMisfit(t *testing.T) {
	spacings := func(second int, largest float64) modelcheck.Curve {
		return modelcheck.Curve{
			Statistic: modelcheck.Spacing, Populations: [2]int{0, second}, P: 0.001, Misfit: &modelcheck.Misfit{Largest: largest},
			Classes: []modelcheck.Class{{From: 11, Observed: 9000, Simulated: 9000}, {From: 40, Observed: 9000, Simulated: 9000}},
		}
	}
	r := &Result{Check: &modelcheck.Result{Status: modelcheck.Failed, Curves: []modelcheck.Curve{spacings(0, -0.031), spacings(1, 0.02)}}}
	requirePhrases(t, strings.Join(r.CheckFailures(), " "), true, "by at most 3.1% for spacings.")
	if size, class := CurveMisfit(&r.Check.Curves[0]); size != "-3.1%" || class != "spacings of 11 to 39 bases" {
		t.Errorf("the misfit is %s in %s", size, class)
	}
}
