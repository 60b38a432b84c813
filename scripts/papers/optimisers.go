package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
)

var optimisers = []string{"nelder-mead", "ga", "pso", "auto"}

// The box is lopsided, so that its centre is no hint.
const boxLow, boxHigh = 0.2, 20

// contest holds a model's results by optimiser and data set.
type contest [][]result

// compareOptimisers repeats the paper's figures 7 to 11.
func (c chengMailund) compareOptimisers(r *runner) {
	contests := make([]contest, len(models))
	for i, m := range models {
		contests[i] = make(contest, len(optimisers))
		for seed := 1; seed <= c.dataSets; seed++ {
			c.addDataSet(r, m, seed, contests[i])
		}
	}
	printContests(contests)
	searchFigure(contests).save(r.path("optimisers.svg"))
	estimatesFigure(contests).save(r.path("estimates.svg"))
}

// addDataSet gives every optimiser the same data, time grid, box and random start.
func (c chengMailund) addDataSet(r *runner, m model, seed int, to contest) {
	megabases := c.onePair
	if m.hasThreePairs() {
		megabases = c.threePairs
	}
	args := m.simulate(r, megabases, seed)
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	args = append(args, "--correct=false", "--states", fmt.Sprint(c.states),
		"--bounds", assignments(m.truth, func(v float64) string { return plain(v*boxLow) + ":" + plain(v*boxHigh) }),
		"--set", assignments(m.truth, func(v float64) string { return plain(v * boxLow * math.Pow(boxHigh/boxLow, random.Float64())) }))
	for i, optimiser := range optimisers {
		found := r.estimate(fmt.Sprintf("%s-%s-%d", m.fileName(), optimiser, seed), append(args, "--optimizer", optimiser)...)
		to[i] = append(to[i], found)
	}
}

// shortfall is how far an optimiser ended below the best on one data set.
func (c contest) shortfall(optimiser, dataSet int) (gap float64) {
	for _, rival := range c {
		gap = max(gap, rival[dataSet].LogLikelihood-c[optimiser][dataSet].LogLikelihood)
	}
	return gap
}

func printContests(contests []contest) {
	fmt.Printf("Worst shortfall in log-likelihood, and mean evaluations. A * marks each run that did not converge.\n\n")
	fmt.Printf("| Model | `%s` |\n|---|%s\n", strings.Join(optimisers, "` | `"), strings.Repeat("--:|", len(optimisers)))
	for i, c := range contests {
		fmt.Printf("| `%s` |", models[i].name)
		for optimiser, results := range c {
			worst := 0.0
			evaluations := 0
			unfinished := ""
			for dataSet, found := range results {
				worst, evaluations = max(worst, c.shortfall(optimiser, dataSet)), evaluations+found.Evaluations
				if !found.Converged {
					unfinished += `\*`
				}
			}
			fmt.Printf(" %.2f (%s)%s |", worst, humanize.Comma(int64(evaluations/len(results))), unfinished)
		}
		fmt.Println()
	}
}

func searchFigure(contests []contest) figure {
	const floor = 0.01
	var names []string
	for _, m := range models {
		names = append(names, m.name)
	}
	gaps := &chart.Panel{Height: 220, X: categories("", names)}
	gaps.Y = marked("Log-likelihood below the best", true, floor, 0.1, 1, 10, 100, 1000)
	costs := &chart.Panel{Height: 220, X: categories("", names)}
	costs.Y = marked("Evaluations", true, 100, 1000, 10_000, 100_000)
	for i, c := range contests {
		for optimiser, results := range c {
			for dataSet, found := range results {
				x := dodge(i, optimiser, len(optimisers))
				dot(gaps, optimisers, optimiser, x, c.shortfall(optimiser, dataSet))
				dot(costs, optimisers, optimiser, x, float64(found.Evaluations))
			}
		}
	}
	return figure{{gaps, costs}}
}

var shorten = strings.NewReplacer("isolation_period", "iso", "migration_period", "mig", "split_time", "split",
	"coal_rate_", "c", "coal_rate", "c", "migration_rate_", "m", "migration_rate", "m", "recomb_rate", "r")

func estimatesFigure(contests []contest) figure {
	var panels []*chart.Panel
	for i, c := range contests {
		var names []string
		for _, truth := range models[i].truth {
			names = append(names, shorten.Replace(truth.name))
		}
		p := &chart.Panel{Height: 160, X: categories(models[i].name, names)}
		p.Y = marked("MLE / truth", true, boxLow, 0.5, 1, 2, 5, boxHigh)
		level(p, 1)
		for j, truth := range models[i].truth {
			for optimiser, results := range c {
				for _, found := range results {
					dot(p, optimisers, optimiser, dodge(j, optimiser, len(optimisers)), found.Parameters[truth.name].MLE/truth.value)
				}
			}
		}
		panels = append(panels, p)
	}
	const narrow = 3 // so many models share the first row
	return append(figure{panels[:narrow]}, slices.Collect(slices.Chunk(panels[narrow:], 1))...)
}
