package main

import (
	"fmt"
	"slices"
	"strings"
)

// chengMailund holds the sizes of the experiments. Lengths are in megabases.
type chengMailund struct {
	// The optimisers meet on this many data sets of each model. The epoch models have three pairs.
	dataSets, onePair, threePairs, states int
	// Accuracy is measured on lengthDataSets of each length, for each of lengthModels.
	lengthModels   []model
	lengths        []int
	lengthDataSets int
}

var (
	quickChengMailund = chengMailund{
		dataSets: 2, onePair: 10, threePairs: 4, states: 16,
		lengthModels: models[:1], lengths: []int{10, 30, 100, 300}, lengthDataSets: 10,
	}
	fullChengMailund = chengMailund{
		dataSets: 20, onePair: 1000, threePairs: 2000, states: 32,
		lengthModels: models[:3], lengths: []int{60, 200, 600, 2000}, lengthDataSets: 20,
	}
)

func (c chengMailund) run(r *runner) {
	c.compareOptimisers(r)
	for _, m := range c.lengthModels {
		c.varyLength(r, m)
	}
}

// model is a demography to simulate and fit.
type model struct {
	name  string
	truth []parameter
}

const coalRate, recombRate, migrationRate = 1000, 0.4, 250

var (
	periods = []parameter{{"isolation_period", 0.001}, {"migration_period", 0.004}, {"recomb_rate", recombRate}}
	models  = []model{
		{"isolation", []parameter{{"split_time", 0.001}, {"coal_rate", coalRate}, {"recomb_rate", recombRate}}},
		{"iim", slices.Concat(periods, []parameter{{"coal_rate", coalRate}, {"migration_rate", migrationRate}})},
		epochs(1), epochs(2), epochs(3),
	}
)

func epochs(k int) model {
	m := model{fmt.Sprint("epochs:", k), slices.Clone(periods)}
	for i := range 3 * k {
		m.truth = append(m.truth, parameter{fmt.Sprint("coal_rate_", i+1), coalRate})
	}
	for i := range k {
		m.truth = append(m.truth, parameter{fmt.Sprint("migration_rate_", i+1), migrationRate})
	}
	return m
}

// hasThreePairs is true of the models that need a pair within each population too.
func (m model) hasThreePairs() bool { return strings.HasPrefix(m.name, "epochs") }

func (m model) fileName() string { return strings.ReplaceAll(m.name, ":", "-") }

// simulate overwrites the last data set, and returns the arguments that fit the new one.
func (m model) simulate(r *runner, megabases, seed int) []string {
	length, all := min(megabases, 10), r.path("data.csw") // the paper's sequences have 10 Mbp
	simulate := []string{
		"simulate", "--model", m.name, "--set", assignments(m.truth, plain), "--seed", fmt.Sprint(seed),
		"--length", fmt.Sprint(length, "Mb"), "--chromosomes", fmt.Sprint(megabases / length), "-o", all,
	}
	fit := []string{"fit", "--model", m.name, "--genome", "ideal", "--seed", fmt.Sprint(seed)}
	if !m.hasThreePairs() {
		r.run(simulate...)
		return append(fit, all)
	}
	r.run(append(simulate, "--haplotypes", "2,2")...)
	for _, pair := range []struct{ populations, haplotypes string }{{"11", "0,1"}, {"12", "0,2"}, {"22", "2,3"}} {
		file := r.path("data-" + pair.populations + ".csw")
		r.run("prepare", all, "--pair", pair.haplotypes, "-o", file)
		fit = append(fit, "--pair-files", pair.populations+"="+file)
	}
	return fit
}
