package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/coalswarm/coalswarm/internal/cli/chart"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// talk holds the sizes of the three examples of Bertl, Ewing and Futschik.
type talk struct {
	// simulations is the budget of each of methods.
	simulations [2]int
	dataSets    int
}

var (
	methods   = []string{"kw", "auto"}
	quickTalk = talk{simulations: [2]int{200_000, 20_000}, dataSets: 60}
	fullTalk  = talk{simulations: [2]int{5_000_000, 500_000}, dataSets: 1000}
)

func (t talk) run(r *runner) {
	// The maxima of the summaries' likelihood, as the run files give them.
	t.sequences(r, "theta", parameter{"theta", 6.843})
	t.normal(r)
	t.sequences(r, "im", parameter{"theta", 189}, parameter{"migration", 4.5}, parameter{"size_ratio", 1.7})
}

// estimate also returns the name of the run's folder.
func (t talk) estimate(r *runner, example string, method, seed int, flags ...string) (string, result) {
	name := fmt.Sprintf("%s-%s-%d", example, methods[method], seed)
	found := r.estimate(name, append([]string{
		"aml", filepath.Join("configs", "aml", example+".yaml"), "--method", methods[method],
		"--simulations", fmt.Sprint(t.simulations[method]), "--bootstrap", "0", "--seed", fmt.Sprint(seed),
	}, flags...)...)
	return name, found
}

// sequences draws the path of each run towards the maximum.
func (t talk) sequences(r *runner, example string, maximum ...parameter) {
	panels := make([]*chart.Panel, len(maximum))
	for i := range panels {
		panels[i] = &chart.Panel{Height: 200}
	}
	for method := range methods {
		name, found := t.estimate(r, example, method, 1)
		for i, p := range maximum {
			fmt.Printf("%s, %s: %s is %.3g, and the maximum %g\n", example, methods[method], p.name, found.Parameters[p.name].MLE, p.value)
			paths := readPaths(filepath.Join(r.path(name), "trace.tsv"), p.name)
			for _, path := range paths {
				panels[i].Add(chart.Line, chart.Colour(method), methods[method], path...)
			}
		}
	}
	for i, p := range maximum {
		xs, ys := panels[i].Coordinates()
		panels[i].X = chart.Around("Simulations in the run", true, xs...)
		panels[i].Y = chart.Around(p.name, false, append(ys, p.value)...)
		level(panels[i], p.value)
	}
	figure{panels}.save(r.path("talk-" + example + ".svg"))
}

// readPaths returns a parameter against simulations for each run, thinned for a log axis.
func readPaths(trace, name string) (paths [][]chart.Point) {
	const spacing = 1.04
	file := script.Must(os.Open(trace))
	defer file.Close()
	table := csv.NewReader(file)
	table.Comma = '\t'
	rows := script.Must(table.ReadAll())
	for _, row := range rows[1:] {
		var cells [3]float64
		for i, column := range []string{"run", "simulations", name} {
			value, err := strconv.ParseFloat(row[slices.Index(rows[0], column)], 64)
			if err != nil {
				script.Require(fmt.Errorf("%s: %w", trace, err))
			}
			cells[i] = value
		}
		step, last := chart.Point{cells[1], cells[2]}, len(paths)-1
		if int(cells[0]) > len(paths) {
			paths = append(paths, []chart.Point{step})
		} else if step[0] >= spacing*paths[last][len(paths[last])-1][0] {
			paths[last] = append(paths[last], step)
		}
	}
	return paths
}

// normal draws the approximate estimates against the sample means, which are the MLE from all the data.
func (t talk) normal(r *runner) {
	const standardError = 0.1
	var panels []*chart.Panel
	for _, name := range []string{"mu1", "mu10"} {
		ticks := []float64{-0.4, -0.2, 0, 0.2, 0.4}
		p := &chart.Panel{X: marked("Sample mean", false, ticks...), Y: marked("Estimate of "+name, false, ticks...), Height: 260}
		p.Add(chart.Dashes, chart.Grey, "", chart.Point{p.X.Low, p.Y.Low}, chart.Point{p.X.High, p.Y.High})
		panels = append(panels, p)
	}
	for method := range methods {
		var square [2]float64
		for seed := 1; seed <= t.dataSets; seed++ {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			var x [11]float64 // numbered from 1
			for i := range x {
				x[i] = standardError * random.NormFloat64()
			}
			_, found := t.estimate(r, "normal", method, seed, "--observed", assignments([]parameter{
				{"s1", x[1]}, {"s2", x[2] + x[3]}, {"s3", x[2] - x[3]}, {"s4", x[4] + x[5]}, {"s5", x[5] + x[6]},
				{"s6", x[6] + x[4]}, {"s7", x[7]}, {"s8", x[7] + x[8]}, {"s9", x[9] + x[10]}, {"s10", x[9] * x[10]},
			}, plain))
			// The summaries cannot tell the last two means apart, so the lower one is called mu10.
			mu := found.Parameters
			for i, p := range []chart.Point{{x[1], mu["mu1"].MLE}, {min(x[9], x[10]), min(mu["mu9"].MLE, mu["mu10"].MLE)}} {
				dot(panels[i], methods, method, p[0], p[1])
				gap := (p[1] - p[0]) / standardError
				square[i] += gap * gap / float64(t.dataSets)
			}
		}
		fmt.Printf("normal, %s: RMS distance from the sample mean, in standard errors: mu1 %.2f, mu10 %.2f\n",
			methods[method], math.Sqrt(square[0]), math.Sqrt(square[1]))
	}
	figure{panels}.save(r.path("talk-normal.svg"))
}
