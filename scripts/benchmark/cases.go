package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

const pointCount = 20

// route runs a verb: in one process, or on a cluster.
type route func(arguments ...string) usage

type namedRoute struct {
	name string
	run  route
}

func (b *bench) routes() []namedRoute { return []namedRoute{{"cli", b.verb}, {"cluster", b.onCluster}} }

// step is something to do with an input.
type step struct {
	name string
	do   func(input) usage
}

// cases lists each step for each input that it suits.
func (b *bench) cases() (rows []row) {
	reading := []step{{"cli/simulate", b.simulate}, {"cli/inspect", b.inspect}, {"cli/prepare", b.prepare}}
	// The peers' likelihoods are of an ideal genome, as is that of loglik.
	idealUncorrected := []string{"fit", "--genome", "ideal", "--correct=false"}
	uncorrected := []step{
		{"cli/loglik", b.loglik(b.verb, pointCount)}, {"cluster/loglik", b.loglik(b.onCluster, pointCount)}, {"api/loglik", b.api("loglik")},
		{"cli/fit-uncorrected", b.saving(b.verb, idealUncorrected...)},
	}
	fitting := []step{
		{"cluster/fit-uncorrected", b.saving(b.onCluster, idealUncorrected...)}, {"api/nelder-mead", b.api("nelder-mead")},
		{"cli/fit-ideal", b.saving(b.verb, "fit", "--genome", "ideal")},
		{"cli/fit", b.saving(b.verb, "fit")}, {"cluster/fit", b.saving(b.onCluster, "fit")},
		{"cli/decode", b.decode(b.verb)}, {"cluster/decode", b.decode(b.onCluster)}, {"cli/decode-means", b.decode(b.verb, "--means-only")}, {"cli/report", b.report},
	}
	compare := []string{"compare", "--model", "iim", "--simulations", "19"}
	comparing := []step{{"cli/compare", b.saving(b.verb, compare...)}, {"cluster/compare", b.saving(b.onCluster, compare...)}}

	add := func(in input, steps ...[]step) {
		for _, s := range slices.Concat(steps...) {
			rows = append(rows, row{in.name + "/" + s.name, func() string { return b.describe(in, s) }})
		}
	}
	add(apes, reading[1:], uncorrected, fitting, comparing, []step{{"cluster/status", b.status}})
	for _, in := range []input{genome, masks, scaffolds, sample} {
		add(in, reading, []step{{"cluster/simulate", b.simulateOnCluster}}, uncorrected, fitting)
	}
	add(flow, comparing)
	add(huge, reading[:2], uncorrected)
	for _, example := range []string{"theta", "im"} {
		for _, r := range b.routes() {
			rows = append(rows, row{example + "/" + r.name + "/aml", func() string {
				return r.run("aml", "configs/aml/"+example+".yaml", "--out", b.emptied("aml")).String()
			}})
		}
	}
	return rows
}

// describe takes a step, and sets its peak beside the memory that the input allows.
func (b *bench) describe(in input, s step) string {
	u := s.do(in)
	return fmt.Sprintf("%v of %4.0f", u, b.count(in).allowedMB())
}

func (b *bench) inspect(in input) usage {
	arguments := b.raw(in)
	return b.verb(append([]string{"inspect"}, arguments...)...)
}

func (b *bench) loglik(run route, points int, flags ...string) func(input) usage {
	return func(in input) usage {
		data := b.packed(in)
		table := b.writePoints(in, points)
		return run(append([]string{"loglik", data, "--model", in.model, "--points", table}, flags...)...)
	}
}

// saving runs a verb that saves a folder, which is named after the input and the verb.
func (b *bench) saving(run route, arguments ...string) func(input) usage {
	return func(in input) usage {
		data := b.packed(in)
		// A later --model wins.
		first := []string{arguments[0], data, "--model", in.model, "--out", b.emptied(in.name + "-" + arguments[0])}
		return run(append(first, arguments[1:]...)...)
	}
}

func (b *bench) emptied(folder string) string {
	_ = os.RemoveAll(b.path(folder)) // if that fails, so does the verb
	return b.path(folder)
}

// fitted gives the folder of the input's latest fit.
func (b *bench) fitted(in input) string {
	folder := b.path(in.name + "-fit")
	if !exists(folder + "/result.json") {
		b.saving(b.verb, "fit", "--correct=false")(in)
	}
	return folder
}

func (b *bench) decode(run route, flags ...string) func(input) usage {
	return func(in input) usage {
		folder := b.fitted(in)
		defer b.emptied("decoded")
		return run(append([]string{"decode", folder, "--out", b.emptied("decoded")}, flags...)...)
	}
}

func (b *bench) simulateOnCluster(in input) usage {
	return b.simulateTo(b.onCluster, in, b.rawPath(in))
}

func (b *bench) report(in input) usage {
	folder := b.fitted(in)
	return b.run(append([]string{b.binary, "report", folder}, strings.Fields("--mu 1.25e-8 --generation-time 29")...)...)
}

// status asks after a run that waits for workers.
func (b *bench) status(in input) usage {
	return b.loglik(func(arguments ...string) usage {
		waiting, join := b.listen(arguments...)
		defer waiting.stop() //nolint:errcheck // it fails, since it is interrupted
		return b.run(b.binary, "status", "--join", join)
	}, 1)(in)
}
