package fit

import (
	"errors"
	"fmt"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/replica"
)

// withDrawnPhase simulates every pair of 2+2 diploids, as a packed file of version 1 holds them.
func withDrawnPhase(t *testing.T, spec testdataset.Spec) *align.Dataset {
	t.Helper()
	const haplotypes = 8
	var pairs [][2]int
	spec.Pairs = nil
	for a := range haplotypes {
		for b := a + 1; b < haplotypes; b++ {
			pairs, spec.Pairs = append(pairs, [2]int{a, b}), append(spec.Pairs, [2]int{a / 4, b / 4})
		}
	}
	template := spec.Simulate(t)
	for i, pair := range pairs {
		track := &template.Tracks[i]
		for side, haplotype := range pair {
			track.Haplotypes[side], track.Individuals[side] = fmt.Sprint(haplotype), fmt.Sprint("s", haplotype/2)
		}
		track.Unphased = pair[0]/2 != pair[1]/2
	}
	return testenv.Must(replica.NewLayout(template).Simulate(t.Context(), replica.Request{Truth: spec.History, Seed: spec.Seed}, 0))
}

// lastingFlow has gene flow ever since the split, and a size for each population.
func lastingFlow() *demography.Model {
	model := &demography.Model{Name: "lasting-flow", Parameters: []demography.Parameter{
		{Name: "split_time", Kind: demography.Time},
		{Name: "coal_rate_a", Kind: demography.CoalRate},
		{Name: "coal_rate_b", Kind: demography.CoalRate},
		{Name: "coal_rate_ancestor", Kind: demography.CoalRate},
		{Name: "recomb_rate", Kind: demography.RecombRate},
		{Name: "migration_rate", Kind: demography.MigrationRate},
	}}
	model.Build = func(v []float64) demography.Demography {
		history := demography.Isolation().Build([]float64{v[0], v[3], v[4]})
		history.Epochs[0].CoalRates = []float64{v[1], v[2]}
		history.Epochs[0].Migration = [][]float64{{0, v[5]}, {v[5], 0}}
		return history
	}
	return model
}

func TestDrawnPhaseIsCorrectedToTheTruth(t *testing.T) {
	truth := []float64{2e-4, 2000, 0.8}
	data := withDrawnPhase(t, testdataset.Spec{History: demography.Isolation().Build(truth), Blocks: 4, Seed: 1})
	r := testenv.Must(Run(t.Context(), data, demography.Isolation(), Options{Grid: states(12), Replicas: 8, Genome: GenomeOptions{Ideal: true}}))
	for i, value := range truth {
		if e := r.Estimates[i]; e.Interval.Low > value || e.Interval.High < value || e.Interval.High > 2*e.Interval.Low {
			t.Errorf("%s has the interval %v, for a truth of %g", e.Name, e.Interval, value)
		}
	}
	if split := r.Estimates[0]; split.MLE < split.Interval.High {
		t.Errorf("the MLE of the split, %g, has no bias to correct", split.MLE)
	}
}

func TestDrawnPhaseIsRefusedWhereItCannotBeCorrected(t *testing.T) {
	history := demography.Isolation().Build([]float64{2e-4, 2000, 0.8})
	data := withDrawnPhase(t, testdataset.Spec{History: history, Blocks: 1, Sites: 100_000, Seed: 1})
	for name, c := range map[string]struct {
		model *demography.Model
		opts  Options
	}{
		"a smooth model":    {demography.SizeHistory(8), Options{}},
		"without smoothing": {testenv.Must(demography.SizeHistory(8).Smoothed(0)), Options{}},
		"no correction":     {demography.Isolation(), Options{Uncorrected: true}},
	} {
		if _, err := Validate(data, c.model, c.opts); !errors.As(err, new(*DrawnPhaseError)) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestShortDrawnPhaseIsRefusedOrCovered(t *testing.T) {
	truth := []float64{2e-4, 2000, 0.8}
	data := withDrawnPhase(t, testdataset.Spec{History: demography.Isolation().Build(truth), Blocks: 1, Sites: 100_000, Seed: 1})
	r, err := Run(t.Context(), data, demography.Isolation(), Options{Grid: states(12), Replicas: 8, Genome: GenomeOptions{Ideal: true}})
	if errors.As(err, new(*DrawnPhaseError)) {
		return
	}
	for i, value := range truth {
		if e := testenv.Must(r, err).Estimates[i]; e.Interval.Low > value || e.Interval.High < value {
			t.Errorf("short data are not refused, and give %s the interval %v", e.Name, e.Interval)
		}
	}
}
