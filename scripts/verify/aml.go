package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize"
)

// amlCase is a run file of configs/aml with some flags, and the maximum of its likelihood.
// Those of theta and normal are exact; those of im are by brute force, good to about 0.1.
type amlCase struct {
	name, run string
	// The standard errors are of logarithms. Without them, they are 0.1 on a linear scale.
	maximum, standardErrors []float64
}

func normalCase(name, observed string, lastMeans ...float64) amlCase {
	means := append([]float64{0.12, -0.05, 0.08, -0.15, 0.02, 0.1, -0.07, 0.04}, lastMeans...)
	return amlCase{name, "normal.yaml --observed " + observed, means, nil}
}

// squareError is the mean square distance from the maximum, in standard errors.
func (c amlCase) squareError(r result) (mean float64) {
	var values []float64
	for _, name := range r.Free {
		values = append(values, r.Parameters[name].MLE)
	}
	if c.standardErrors == nil && values[8] < values[9] { // the last two means can be exchanged
		slices.Reverse(values[8:])
	}
	for i, value := range values {
		distance := (value - c.maximum[i]) / 0.1
		if c.standardErrors != nil {
			distance = math.Log(value/c.maximum[i]) / c.standardErrors[i]
		}
		mean += distance * distance / float64(len(values))
	}
	return mean
}

func checkAMLAccuracy(s *workspace) (missed error) {
	theta23 := amlCase{"theta, S = 23", "theta.yaml", []float64{6.843129}, []float64{0.39853}}
	theta3 := amlCase{"theta, S = 3", "theta.yaml --observed S=3", []float64{0.862031}, []float64{0.70}}
	theta1 := amlCase{"theta, S = 1 (near a bound)", "theta.yaml --observed S=1", []float64{0.284083}, []float64{1.07}}
	normalA := normalCase("normal A (close modes)", "s9=0.03,s10=-0.0154", 0.1395063, -0.1095063)
	normalB := normalCase("normal B (merged modes)", "s9=0.04,s10=-0.0012", 0.02, 0.02)
	normalC := normalCase("normal C (distant modes)", "s9=1,s10=-0.75", 1.5, -0.5)
	oneLocus := amlCase{"im, one locus", "im.yaml", []float64{189, 4.5, 1.69}, []float64{0.26, 0.89, 0.59}}
	const tenObserved = "im.yaml --loci 10 --observed theta_W=477.25,theta_W1=397.78,theta_W2=366.397,F_ST=0.215775"
	tenLoci := amlCase{"im, ten loci", tenObserved, []float64{276, 1.54, 1.2}, []float64{0.088, 0.32, 0.19}}

	fmt.Println("| Data | Method | Simulations | Seeds | Converged | RMSE | Target |\n|---|---|--:|--:|--:|--:|--:|")
	// The most RMSE is 0 where there is no target.
	row := func(c amlCase, method string, simulations int64, usualSeeds int, most float64) {
		square := 0.0
		converged := 0
		seeds := s.seedsOr(usualSeeds)
		for _, seed := range seeds {
			const line = "aml configs/aml/%s --method %s --simulations %d --bootstrap 0 --threads 1 --seed %d"
			r := s.result(fmt.Sprintf(line, c.run, method, simulations, seed))
			square += c.squareError(r) / float64(len(seeds))
			if r.Converged {
				converged++
			}
		}
		rmse, limit := math.Sqrt(square), ""
		if most > 0 {
			limit = fmt.Sprint(most)
			missed = errors.Join(missed, target(rmse <= most, "%s is too far from the maximum of %s", method, c.name))
		}
		fmt.Printf("| %s | `%s` | %s | %d | %d | %.3f | %s |\n",
			c.name, method, humanize.Comma(simulations), len(seeds), converged, rmse, limit)
	}
	row(theta23, "auto", 10_000, 50, 0.05)
	row(theta3, "auto", 10_000, 50, 0)
	row(theta1, "auto", 10_000, 50, 0)
	row(normalA, "auto", 10_000, 50, 0.05)
	row(normalB, "auto", 10_000, 50, 0)
	row(normalC, "auto", 10_000, 50, 0.05)
	row(oneLocus, "auto", 10_000, 30, 0.4)
	row(tenLoci, "auto", 10_000, 10, 0.4)
	row(theta23, "kw", 100_000, 20, 0.177)
	row(normalA, "kw", 100_000, 20, 0.367)
	row(normalB, "kw", 100_000, 20, 0.096)
	row(oneLocus, "kw", 100_000, 8, 0.66)
	row(normalA, "spsa", 100_000, 20, 0.67)
	row(oneLocus, "spsa", 100_000, 8, 0)
	return missed
}

func checkAMLCoverage(s *workspace) error {
	const theta, haplotypes = 5.0, 20
	random, covered := rand.New(rand.NewPCG(uint64(s.firstSeed), 0)), 0
	for _, seed := range s.seedsOr(0) {
		// Independently of coalswarm: while k lineages remain, mutations are geometric.
		sites := 0
		for k := 2; k <= haplotypes; k++ {
			sites += int(random.ExpFloat64() / math.Log1p(float64(k-1)/theta))
		}
		line := fmt.Sprintf("aml configs/aml/theta.yaml --threads 1 --observed S=%d --seed %d", sites, seed)
		if s.result(line).Parameters["theta"].Covers(theta) {
			covered++
		}
	}
	fmt.Printf("The 95%% interval covered theta = %g in %d of %d data sets.\n", theta, covered, s.seeds)
	return target(100*covered >= 92*s.seeds && 100*covered <= 99*s.seeds, "coverage is outside 92 to 99%%")
}
