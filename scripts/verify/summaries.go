package main

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
)

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func square(x float64) float64 { return x * x }

func medianCost(fits []result) (seconds, megabytes float64) {
	var times, peaks []float64
	for _, fit := range fits {
		times, peaks = append(times, fit.cost.seconds), append(peaks, fit.cost.megabytes)
	}
	return numeric.Quantile(times, 0.5), numeric.Quantile(peaks, 0.5)
}

const biasHeader = "| Parameter | Bias of `mle` | Bias of `estimate` | Its standard error | Coverage |\n|---|---|---|---|---|"

// bias is the mean error of some estimates, and the share of their intervals that cover.
type bias struct{ percent, standardError, coverage float64 }

// measureBias prints a row under biasHeader.
func measureBias(fits []result, name string, truth float64) (b bias) {
	n, ofMLE := float64(len(fits)), 0.0
	var percents []float64
	for _, fit := range fits {
		e := fit.Parameters[name]
		percents = append(percents, 100*(e.Estimate/truth-1))
		ofMLE += 100 * (e.MLE/truth - 1) / n
		b.coverage += oneIf(e.Covers(truth)) / n
	}
	mean, deviation := stat.MeanStdDev(percents, nil)
	b.percent, b.standardError = mean, stat.StdErr(deviation, n)
	fmt.Printf("| `%s` | %+.1f%% | %+.1f%% | %.1f%% | %.0f%% |\n", name, ofMLE, b.percent, b.standardError, 100*b.coverage)
	return b
}

// tally sums up some fits against their truth.
type tally struct {
	fits               []result
	covered, intervals float64
	// errors and widths hold, by parameter, each fit's relative error and standard error.
	errors, widths map[string][]float64
}

func (t *tally) add(fit result, truth map[string]float64) {
	if t.errors == nil {
		t.errors, t.widths = map[string][]float64{}, map[string][]float64{}
	}
	t.fits = append(t.fits, fit)
	for name, value := range truth {
		e := fit.Parameters[name]
		t.covered, t.intervals = t.covered+oneIf(e.Covers(value)), t.intervals+1
		t.errors[name] = append(t.errors[name], e.Estimate/value-1)
		t.widths[name] = append(t.widths[name], math.Log(e.High/e.Low)/(2*1.96))
	}
}

func (t *tally) bias(name string) float64 { return numeric.Sum(t.errors[name]) / float64(len(t.fits)) }

// width is the median, since an interval may reach 0.
func (t *tally) width(name string) float64 {
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(t.widths[name])), nil)
}

// String gives the coverage, the CPU time, and each parameter's bias, the standard error of that, and a fit's own standard error.
func (t *tally) String() string {
	seconds, _ := medianCost(t.fits)
	text := fmt.Sprintf("covers %g of %g; %.1f s", t.covered, t.intervals, seconds)
	for _, name := range slices.Sorted(maps.Keys(t.errors)) {
		spread := stat.StdErr(stat.StdDev(t.errors[name], nil), float64(len(t.fits)))
		text += fmt.Sprintf("; %s %+.1f%% (%.1f), SE %.1f%%", name, 100*t.bias(name), 100*spread, 100*t.width(name))
	}
	return text
}
