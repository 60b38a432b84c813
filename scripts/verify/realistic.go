package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// splitCase is a clean split for the generator, and the most by which its time and Ne may be off on average.
type splitCase struct {
	name, size, history string
	split, coalRate     float64
	mostBias            [2]float64
}

var splitCases = []splitCase{
	{"ape", "--length 50e6 --theta 0.0035 --linkage 8000", "-I 2 1 1 -ej 1.2857142857 2 1", 0.0045, 2 / 0.0035, [2]float64{0.02, 0.05}},
	{"recent", "--length 400e6 --chromosomes 10", "-I 2 1 1 -ej 0.05 2 1", 5e-5, 2000, [2]float64{0.08, 0.03}},
}

const (
	fitSplit   = "fit --model isolation --pair 0,1 "
	fitCurve   = "fit --pair 0,1 "
	asIdeal    = "--genome ideal "
	curveSize  = "--length 200e6 --chromosomes 10"
	curveSizes = "-eN 0.02 0.6 -eN 0.06 1.3 -eN 0.25 0.7 -eN 0.8 1.1"
)

// splitErrors describes some fits of a splitCase. Each pair is for the split and for Ne.
type splitErrors struct {
	bias, standardError, halfWidth, covered [2]float64
	seconds, megabytes                      float64
}

const splitHeader = "| Data | Fit | Split (SE) | Ne (SE) | Half-widths | They cover | CPU | Memory |\n|---|---|--:|--:|--:|--:|--:|--:|"

// measure prints a row of a table under splitHeader.
func (c splitCase) measure(label string, fits []result) (e splitErrors) {
	var relative, halfWidths [2][]float64
	for _, fit := range fits {
		split, rate := fit.Parameters["split_time"], fit.Parameters["coal_rate"]
		for i, truth := range []float64{c.split, c.coalRate} {
			estimate := []script.Estimate{split, rate}[i]
			relative[i] = append(relative[i], []float64{split.Estimate / truth, truth / rate.Estimate}[i]-1)
			halfWidths[i] = append(halfWidths[i], (estimate.High-estimate.Low)/2/estimate.Estimate)
			e.covered[i] += oneIf(estimate.Covers(truth))
		}
	}
	for i := range relative {
		mean, deviation := stat.MeanStdDev(relative[i], nil)
		e.bias[i], e.standardError[i] = mean, stat.StdErr(deviation, float64(len(fits)))
		e.halfWidth[i] = numeric.Quantile(halfWidths[i], 0.5)
	}
	e.seconds, e.megabytes = medianCost(fits)
	fmt.Printf("| %s | %s | %+.1f%% (%.1f) | %+.1f%% (%.1f) | %.1f%%, %.1f%% | %g and %g of %d | %.1f s | %.0f MB |\n", c.name, label,
		100*e.bias[0], 100*e.standardError[0], 100*e.bias[1], 100*e.standardError[1],
		100*e.halfWidth[0], 100*e.halfWidth[1], e.covered[0], e.covered[1], len(fits), e.seconds, e.megabytes)
	return e
}

func (c splitCase) unbiased(e splitErrors) error {
	return target(math.Abs(e.bias[0]) <= c.mostBias[0] && math.Abs(e.bias[1]) <= c.mostBias[1], "%s: the split or Ne is biased", c.name)
}

// bothWays fits each data set by default and as an ideal genome.
func (s *workspace) bothWays(line, flags, history string) (usual, ideal []result) {
	for _, seed := range s.seedsOr(0) {
		data := s.generate(flags, history, seed)
		seeded := fmt.Sprintf("%s --seed %d ", line, seed)
		usual, ideal = append(usual, s.sound(seeded, data)), append(ideal, s.result(seeded+asIdeal, data))
	}
	return usual, ideal
}

func affordable(name string, usual, ideal []result) error {
	seconds, megabytes := medianCost(usual)
	idealSeconds, idealMegabytes := medianCost(ideal)
	return target(seconds <= 4*idealSeconds && megabytes <= 2*idealMegabytes, "%s: the default takes over 4 times the CPU or twice the memory", name)
}

// checkRealistic wants each case unbiased, 88% of the intervals to cover, and those of the ape narrow.
func checkRealistic(s *workspace) (missed error) {
	var covered, intervals float64
	fmt.Println(splitHeader)
	for _, c := range splitCases {
		if !s.wants(c.name) {
			continue
		}
		usual, ideal := s.bothWays(fitSplit, wellCalled+c.size, c.history)
		e := c.measure("default", usual)
		c.measure("`--genome ideal`", ideal)
		covered, intervals = covered+e.covered[0]+e.covered[1], intervals+2*float64(len(usual))
		missed = errors.Join(missed, c.unbiased(e), affordable(c.name, usual, ideal),
			target(c.name != "ape" || e.halfWidth[0] < 0.05 && e.halfWidth[1] < 0.14, "the ape's intervals are too wide"))
	}
	if s.wants("curve") {
		missed = errors.Join(missed, s.judgeRealisticCurve())
	}
	return errors.Join(missed, target(covered >= 0.88*intervals, "the intervals cover too seldom"))
}

// curveBands are the epochs of curveSizes that the data inform, with their true values of 2 Ne mu.
var curveBands = []struct{ from, to, size float64 }{{2e-5, 6e-5, 3e-4}, {6e-5, 2.5e-4, 6.5e-4}, {2.5e-4, 8e-4, 3.5e-4}, {8e-4, 2e-3, 5.5e-4}}

// bandMeans gives the mean log size in each band, for each fit, and the share of the truth that the fits' own bands cover.
func bandMeans(fits []result) (means [][]float64, coverage float64) {
	const points = 50
	means = make([][]float64, len(curveBands))
	for _, fit := range fits {
		for b, band := range curveBands {
			mean := 0.0
			for i := range points {
				step := fit.Curves[0].At(band.from * math.Pow(band.to/band.from, (float64(i)+0.5)/points))
				mean += math.Log(step.Estimate) / points
				coverage += oneIf(step.Covers(band.size)) / float64(points*len(curveBands)*len(fits))
			}
			means[b] = append(means[b], mean)
		}
	}
	return means, coverage
}

// judgeRealisticCurve wants each band within 8% of the fit to ideal data.
func (s *workspace) judgeRealisticCurve() (missed error) {
	var clean []result
	for _, seed := range s.seedsOr(0) {
		clean = append(clean, s.sound(fmt.Sprint(fitCurve, asIdeal, "--seed ", seed), s.generate(curveSize, curveSizes, seed)))
	}
	reference, _ := bandMeans(clean)
	usual, ideal := s.bothWays(fitCurve, wellCalled+curveSize, curveSizes)
	fmt.Println("\n| Fit | Bands against the fit to ideal data (SE) | Its band covers | CPU | Memory |\n|---|---|--:|--:|--:|")
	for i, fits := range [][]result{usual, ideal} {
		means, coverage := bandMeans(fits)
		var cells []string
		for b := range means {
			shift := math.Expm1((numeric.Sum(means[b]) - numeric.Sum(reference[b])) / float64(len(fits)))
			variance := (stat.Variance(means[b], nil) + stat.Variance(reference[b], nil)) / float64(len(fits))
			cells = append(cells, fmt.Sprintf("%+.1f%% (%.1f)", 100*shift, 100*math.Sqrt(variance)))
			missed = errors.Join(missed, target(i > 0 || math.Abs(shift) <= 0.08, "band %d of the curve is over 8%% off", b+1))
		}
		seconds, megabytes := medianCost(fits)
		fmt.Printf("| %s | %s | %.0f%% | %.1f s | %.0f MB |\n",
			[]string{"default", "`--genome ideal`"}[i], strings.Join(cells, ", "), 100*coverage, seconds, megabytes)
		missed = errors.Join(missed, target(i > 0 || coverage >= 0.88, "the curve's band covers too seldom"))
	}
	return errors.Join(missed, affordable("curve", usual, ideal))
}

// checkIdealDefault wants no bias beyond 1% or 3.5 standard errors, and the widths and the CPU within 1.3 times those of an ideal fit.
func checkIdealDefault(s *workspace) (missed error) {
	const most = 1.3
	var covered, intervals float64
	fmt.Println(splitHeader)
	for _, c := range splitCases {
		usual, ideal := s.bothWays(fitSplit, c.size, c.history)
		e, plain := c.measure("default", usual), c.measure("`--genome ideal`", ideal)
		for i, bias := range e.bias {
			missed = errors.Join(missed, target(math.Abs(bias) <= max(0.01, 3.5*e.standardError[i]), "%s: an estimate is biased", c.name),
				target(e.halfWidth[i] <= most*plain.halfWidth[i], "%s: an interval is too wide", c.name))
		}
		covered, intervals = covered+e.covered[0]+e.covered[1], intervals+2*float64(len(usual))
		missed = errors.Join(missed, target(e.seconds <= most*plain.seconds, "%s: the default is too slow", c.name))
	}
	usual, ideal := s.bothWays(fitCurve, curveSize, curveSizes)
	seconds, _ := medianCost(usual)
	idealSeconds, _ := medianCost(ideal)
	_, coverage := bandMeans(usual)
	_, idealCoverage := bandMeans(ideal)
	fmt.Printf("\nThe curve takes %.1f s against %.1f s, and its band covers %.0f%% against %.0f%%.\n", seconds, idealSeconds, 100*coverage, 100*idealCoverage)
	return errors.Join(missed, target(seconds <= most*idealSeconds, "curve: the default is too slow"),
		target(covered >= 0.88*intervals, "the intervals cover too seldom"))
}

// checkRealisticInputs wants recomb_rate within 5% under both true maps, and no bias from calling errors that are stated.
func checkRealisticInputs(s *workspace) (missed error) {
	const (
		trueRecombination = 0.8
		calling           = "--false-hets 1e-4 --missed-hets 0.1 "
	)
	var notes []string
	fmt.Println(splitHeader)
	for _, c := range splitCases {
		if !s.wants(c.name) {
			continue
		}
		var mapped, unstated, stated []result
		var rates []float64
		for _, seed := range s.seedsOr(0) {
			line, data := fmt.Sprint(fitSplit, "--seed ", seed, " "), s.generate(wellCalled+c.size, c.history, seed)
			prefix := strings.TrimSuffix(data, dataSuffix)
			fit := s.sound(line, "--mutation-map", prefix+".mutation.bedgraph", "--recombination-map", prefix+".recombination.bedgraph", data)
			mapped, rates = append(mapped, fit), append(rates, fit.Parameters["recomb_rate"].Estimate/trueRecombination-1)
			data = s.generate("--realistic "+calling+c.size, c.history, seed)
			unstated, stated = append(unstated, s.result(line, data)), append(stated, s.sound(line+calling, data))
		}
		c.measure("with both true maps", mapped)
		c.measure("calling errors, not stated", unstated)
		bias, deviation := stat.MeanStdDev(rates, nil)
		notes = append(notes, fmt.Sprintf("%s %+.1f%% (SE %.1f)", c.name, 100*bias, 100*stat.StdErr(deviation, float64(len(rates)))))
		missed = errors.Join(missed, c.unbiased(c.measure("calling errors, stated", stated)),
			target(math.Abs(bias) <= 0.05, "%s: recomb_rate is biased under the maps", c.name))
	}
	fmt.Printf("\nWith both maps, recomb_rate is off by: %s.\n", strings.Join(notes, "; "))
	return missed
}
