package sim

import (
	"math"
	"testing"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// The reference models are in ms units: a locus of length theta has mutation
// rate theta, and a population of relative size x has coalescence rate 2/x.
func referenceHistory(name string, recombRate float64) demography.Demography {
	epochs := []demography.Epoch{{CoalRates: []float64{2}}}
	switch name {
	case "talk_im", "talk_im_rec":
		epochs = []demography.Epoch{
			{CoalRates: []float64{2, 2}, Migration: [][]float64{{0, 2}, {2, 0}}},
			{Start: 0.5, CoalRates: []float64{2}},
		}
	case "split_mig_size":
		migration := [][]float64{{0, 3}, {0.5, 0}}
		epochs = []demography.Epoch{
			{CoalRates: []float64{8, 1}, Migration: migration},
			{Start: 0.1, CoalRates: []float64{8, 4}, Migration: migration},
			{Start: 0.3, CoalRates: []float64{2 / 1.5}},
		}
	case "growth":
		epochs = []demography.Epoch{
			{CoalRates: []float64{2}, GrowthRates: []float64{10}},
			{Start: 0.2, CoalRates: []float64{2 * math.Exp(2)}},
		}
	}
	return demography.Demography{Epochs: epochs, RecombRate: recombRate}
}

func isolation() demography.Demography {
	return demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
		{CoalRates: []float64{1000, 1000}},
		{Start: 0.001, CoalRates: []float64{1000}},
	}}
}

func iim(migration float64) demography.Demography {
	return demography.Demography{RecombRate: 0.4, Epochs: []demography.Epoch{
		{CoalRates: []float64{1000, 1000}},
		{Start: 0.001, CoalRates: []float64{1000, 1000}, Migration: [][]float64{{0, migration}, {migration, 0}}},
		{Start: 0.005, CoalRates: []float64{1000}},
	}}
}

// zigzag has one population, whose size swings fourfold over log-spaced epochs.
func zigzag(epochs int) demography.Demography {
	d := demography.Demography{RecombRate: 0.4}
	for i := range epochs {
		start := 1e-4 * math.Expm1(4*float64(i)/float64(epochs))
		d.Epochs = append(d.Epochs, demography.Epoch{Start: start, CoalRates: []float64{1000 * math.Pow(2, math.Sin(float64(i)))}})
	}
	return d
}

func newSimulator(tb testing.TB, d demography.Demography, haplotypes ...int) *Simulator {
	tb.Helper()
	s, err := New(d, haplotypes)
	testenv.NoError(tb, err)
	return s
}

// sample collects independent draws of a statistic.
type sample []float64

// moments returns the mean and standard deviation with their standard errors.
func (s sample) moments() (mean, meanSE, sd, sdSE float64) {
	n := float64(len(s))
	var second, fourth float64
	for _, x := range s {
		mean += x / n
	}
	for _, x := range s {
		square := (x - mean) * (x - mean)
		second += square / n
		fourth += square * square / n
	}
	if sd = math.Sqrt(second); sd > 1e-9 {
		sdSE = math.Sqrt((fourth-second*second)/n) / (2 * sd)
	}
	return mean, sd / math.Sqrt(n), sd, sdSE
}

func (s sample) hasMean(t *testing.T, name string, want, wantSE float64) {
	t.Helper()
	mean, se, _, _ := s.moments()
	agree(t, name, mean, se, want, wantSE)
}

func (s sample) hasSD(t *testing.T, name string, want, wantSE float64) {
	t.Helper()
	_, _, sd, se := s.moments()
	agree(t, "sd of "+name, sd, se, want, wantSE)
}

// agree accepts 4.5 standard errors.
func agree(t *testing.T, name string, got, gotSE, want, wantSE float64) {
	t.Helper()
	if se := math.Hypot(gotSE, wantSE); !(math.Abs(got-want) <= 4.5*se+1e-9) {
		t.Errorf("%s is %.6g, want %.6g (standard error %.2g)", name, got, want, se)
	}
}
