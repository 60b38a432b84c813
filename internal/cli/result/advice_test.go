package result

import (
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
)

func TestChangesOfSizeLeadToSeparationWhereItCanBeFitted(t *testing.T) {
	found := apes()
	settings := describe(t, found, align.Maps{}, "").Settings
	classes := make([]modelcheck.Class, 6)
	found.Check = &modelcheck.Result{Status: modelcheck.Failed, Curves: []modelcheck.Curve{
		{Statistic: modelcheck.Spacing, P: 0.001, Classes: classes}, {Statistic: modelcheck.Windows, P: 0.001, Classes: classes},
	}}
	for want, pairs := range map[string][][2]int{
		"coalswarm fit --model separation pair.csw":             {{0, 0}, {0, 1}, {1, 1}},
		"coalswarm fit --free-sizes --model isolation pair.csw": {{0, 0}, {0, 1}},
	} {
		data := testdataset.Spec{History: found.History, Blocks: 1, Sites: 20_000, Pairs: pairs}.Simulate(t)
		if got := adviseOn(found, data, settings, false).Command; got != want {
			t.Errorf("for the pairs %v the command is %q, want %q", pairs, got, want)
		}
	}
}

func TestCausesThatCannotBeToldApartShareALine(t *testing.T) {
	advice := Advice{Causes: []modelcheck.Cause{modelcheck.SizeChange, modelcheck.GeneFlow}}
	text := strings.Join(advice.lines(describe(t, apes(), align.Maps{}, "").Settings), "\n")
	requirePhrases(t, text, true, "Likely cause: gene flow or changes of population size")
	requirePhrases(t, text, false, "Also likely", "lies between the populations")
}
