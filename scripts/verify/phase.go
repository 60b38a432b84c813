package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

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

func sampleNames(first, count int) (names []string) {
	for i := range count {
		names = append(names, "s"+strconv.Itoa(first+i))
	}
	return names
}

// generateDiploids gives the generator's genomes. Alleles other than a site's first count as one.
func (s *workspace) generateDiploids(flags, history string, diploids, seed int) (contigs []contig) {
	text := script.Must(os.ReadFile(s.generate(fmt.Sprintf("%s --haplotypes %d", flags, 2*diploids), history, seed)))
	for line := range bytes.Lines(text) {
		fields := bytes.Fields(line)
		if len(contigs) == 0 || contigs[len(contigs)-1].name != string(fields[0]) {
			contigs = append(contigs, contig{name: string(fields[0])})
		}
		c, alleles := &contigs[len(contigs)-1], fields[3]
		c.length = script.Must(strconv.ParseInt(string(fields[1]), 10, 64))
		if bytes.Count(alleles, alleles[:1]) == len(alleles) {
			continue
		}
		site := snp{c.length - 1, bytes.Repeat([]byte{'0'}, len(alleles))}
		for i, allele := range alleles {
			if allele != slices.Min(alleles) {
				site.alleles[i] = '1'
			}
		}
		c.snps = append(c.snps, site)
	}
	return contigs
}

// withSwitches exchanges an individual's haplotypes from some of its heterozygotes on.
func withSwitches(contigs []contig, rate float64, seed int) []contig {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	contigs = slices.Clone(contigs)
	for i := range contigs {
		sites := slices.Clone(contigs[i].snps)
		exchanged := make([]bool, len(sites[0].alleles)/2)
		for k := range sites {
			alleles := slices.Clone(sites[k].alleles)
			for who := range exchanged {
				if alleles[2*who] != alleles[2*who+1] && random.Float64() < rate {
					exchanged[who] = !exchanged[who]
				}
				if exchanged[who] {
					slices.Reverse(alleles[2*who:][:2])
				}
			}
			sites[k].alleles = alleles
		}
		contigs[i].snps = sites
	}
	return contigs
}

func withoutPhase(vcf []byte) []byte {
	return []byte(strings.NewReplacer("1|0", "0/1", "|", "/").Replace(string(vcf)))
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
		t.covered, t.intervals = t.covered+count(e.Covers(value)), t.intervals+1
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
				trusted[q] += count(!isFree)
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
