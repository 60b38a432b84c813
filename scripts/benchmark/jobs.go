package main

import (
	"slices"
	"strings"
)

// source gives the arguments that read some data as a user would have them.
type source func() []string

// job is a whole fit, from the original files.
type job struct {
	name  string
	data  source
	flags string
}

const (
	twoDiploids = "--pop Yoruba=0,1 --pop French=4,5"
	apePair     = "--pair hg38,panTro5"
	ideal       = "--genome ideal"
)

// realJobs are those on real genomes that the first release can run too.
func (b *bench) realJobs() []job {
	return []job{
		{"human-size-history-20", b.humans, "--model size-history:20 --pair 0,1"},
		{"human-iim", b.humans, "--model iim --pair 0,4"},
		{"human-asymmetric-migration", b.humans, "--model asymmetric-migration " + twoDiploids},
		{"human-epochs-2", b.humans, "--model epochs:2 " + twoDiploids},
		{"ape-iim", b.alignedApes, "--model iim " + apePair},
	}
}

func (b *bench) radJob() job { return job{"rad", b.radLoci, "--model isolation"} }

func (b *bench) jobs() []job {
	jobs := b.realJobs()
	for _, j := range b.realJobs() {
		jobs = append(jobs, job{j.name + "-ideal", j.data, j.flags + " " + ideal})
	}
	return append(jobs, []job{
		{"human-size-history", b.humans, "--model size-history --pair 0,1"},
		{"human-size-history-200", b.humans, "--model size-history:200 --pair 0,1"},
		{"human-separation", b.humans, "--model separation " + twoDiploids},
		{"human-separation-ideal", b.humans, "--model separation " + twoDiploids + " " + ideal},
		{"human-free-sizes", b.humans, "--model isolation --free-sizes " + twoDiploids},
		{"human-per-sample", b.humans, "--model size-history --per-sample " + twoDiploids},
		{"ape-outgroup", b.alignedApes, "--model isolation --outgroup ponAbe2 " + apePair},
		{"ape-three", b.alignedApes, "--model three-populations --pop A=hg38 --pop B=panTro5 --pop C=gorGor5 --outgroup ponAbe2"},
		{"maps", b.withMaps, "--model isolation"},
		{"unphased", b.unphased, "--model isolation"},
		{"bcf", b.asBCF, "--model isolation"},
		{"all-pairs", func() []string { return b.raw(cohort) }, "--model isolation --phased --all-pairs"},
		b.radJob(),
	}...)
}

// jobRows lists each job on each route.
func (b *bench) jobRows() (rows []row) {
	for _, j := range b.jobs() {
		for _, r := range append(b.routes(), namedRoute{"api", b.throughAPI}) {
			rows = append(rows, row{j.name + "/" + r.name + "/fit", func() string { return b.fit(r.run, j).String() }})
		}
	}
	for _, r := range b.routes() {
		rows = append(rows, row{"loci/" + r.name + "/aml", func() string { return b.amlOnLoci(r.run).String() }})
	}
	return rows
}

func (b *bench) fit(run route, j job, flags ...string) usage {
	return run(slices.Concat([]string{"fit", "--out", b.emptied("job")}, strings.Fields(j.flags), flags, j.data())...)
}

func (b *bench) amlOnLoci(run route, flags ...string) usage {
	verb := []string{"aml", "--model", "im", "--summaries", "theta_W,theta_W1,theta_W2,F_ST", "--out", b.emptied("aml")}
	return run(slices.Concat(verb, flags, b.raw(loci))...)
}
