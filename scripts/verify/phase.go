package main

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// phaseCase is two populations, of which the second has half the size of the first and of their ancestor.
type phaseCase struct {
	name string
	// split and flow are in scrm's units, which at a theta of 0.001 are a thousand of ours.
	split, flow float64
}

var phaseCases = []phaseCase{{"recent", 0.075, 0}, {"recent+m", 0.075, 4}, {"old", 0.5, 0}, {"old+m", 0.5, 1}}

func (c phaseCase) history(diploidsEach int) string {
	return fmt.Sprintf("-I 2 %d %[1]d %g -n 2 0.5 -ej %g 2 1 -eM %[3]g 0", 2*diploidsEach, c.flow, c.split)
}

func (c phaseCase) truth() map[string]float64 {
	truth := map[string]float64{"split_time": c.split / 1000, "coal_rate_a": 2000, "coal_rate_b": 4000, "coal_rate_ancestor": 2000, "recomb_rate": 0.8}
	if c.flow > 0 {
		truth["migration_rate"] = 1000 * c.flow
	}
	return truth
}

const flowModel = `populations: [A, B]
parameters: [split_time, coal_rate_a, coal_rate_b, coal_rate_ancestor, recomb_rate, migration_rate]
history:
  - duration: split_time
    coal_rate: {A: coal_rate_a, B: coal_rate_b}
    migration: {A <-> B: migration_rate}
  - merge: {ancestor: [A, B]}
  - coal_rate: coal_rate_ancestor
`

// fitLine fits the case's own model, to samples that asVCF named.
func (c phaseCase) fitLine(s *workspace, diploidsEach, seed int) string {
	model := "separate-sizes"
	if c.flow > 0 {
		model = s.write("flow.yaml", []byte(flowModel))
	}
	return fmt.Sprintf("fit --all-callable --model %s --pop A=%s --pop B=%s --seed %d", model,
		strings.Join(sampleNames(0, diploidsEach), ","), strings.Join(sampleNames(diploidsEach, diploidsEach), ","), seed)
}

// checkPhase fits 2+2 diploids with no flag, under four qualities of phase. Phase-free
// fits of one data set are equal, so after it has shown that for each history it makes only one.
func checkPhase(s *workspace) (missed error) {
	qualities := []struct {
		name     string
		switches float64
	}{{"no phase", 0}, {"5% switches", 0.05}, {"1% switches", 0.01}, {"true phase", 0}}
	covered, intervals, trusted := make([]float64, len(qualities)), 0.0, make([]float64, len(qualities))
	sets := 0.0
	for _, c := range phaseCases {
		if !s.wants(c.name) {
			continue
		}
		tallies := make([]tally, len(qualities))
		for _, seed := range s.seedsOr(0) {
			contigs := s.generateDiploids("--length 30e6", c.history(2), 4, seed)
			var free result
			for q, quality := range qualities {
				text := asVCF(withSwitches(contigs, quality.switches, seed), 4, nil, false)
				if q == 0 {
					text = withoutPhase(text)
				}
				path, fit := s.write("calls.vcf", text), free
				isFree := s.isPhaseFree(path, 2)
				if q == 0 || !isFree || q == 1 && seed == s.firstSeed {
					fit = s.result(c.fitLine(s, 2, seed), path)
				}
				if q == 0 {
					free = fit
				}
				missed = errors.Join(missed, target(!isFree || reflect.DeepEqual(fit.Parameters, free.Parameters), "%s: phase changes a phase-free fit", c.name))
				trusted[q] += oneIf(!isFree)
				tallies[q].add(fit, c.truth())
			}
			sets++
		}
		for q := range qualities {
			fmt.Printf("%s, %s: %s\n", c.name, qualities[q].name, &tallies[q])
			covered[q] += tallies[q].covered
		}
		intervals += tallies[0].intervals
	}
	for q, quality := range qualities {
		fmt.Printf("%s: covers %g of %g; phase trusted in %g of %g\n", quality.name, covered[q], intervals, trusted[q], sets)
		missed = errors.Join(missed, target(covered[q] >= 0.85*intervals, "%s: the intervals cover too seldom", quality.name))
	}
	return errors.Join(missed, target(numeric.Sum(covered) >= 0.9*intervals*float64(len(covered)), "the intervals cover too seldom"),
		target(trusted[len(qualities)-1] >= 0.85*sets, "true phase is recognised too seldom"))
}

func (s *workspace) isPhaseFree(path string, diploidsEach int) bool {
	populations := []align.Population{{Name: "A", Members: sampleNames(0, diploidsEach)}, {Name: "B", Members: sampleNames(diploidsEach, diploidsEach)}}
	return script.Must(align.Load(s.ctx, []string{path}, align.Options{Populations: populations, Masks: align.Masks{AllCallable: true}})).PhaseFree()
}
