package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

var intervalModels = map[string]struct {
	coalescent
	flags string
	truth map[string]float64
}{
	"isolation": {twoPopulations(1, cleanSplit), "", map[string]float64{"split_time": 0.001, "coal_rate": 1000, "recomb_rate": 0.4}},
	"iim": {twoPopulations(1, geneFlow), "", map[string]float64{
		"isolation_period": 0.001, "migration_period": 0.004, "recomb_rate": 0.4, "coal_rate": 1000, "migration_rate": 250,
	}},
	"epochs:1": {twoPopulations(2, "-eN 0 0.625 -eN 0.5 1.25 "+geneFlow+" -eN 2.5 0.8"), "--pop a=0,1 --pop b=2,3", map[string]float64{
		"isolation_period": 0.001, "migration_period": 0.004, "recomb_rate": 0.4,
		"coal_rate_1": 1600, "coal_rate_2": 800, "coal_rate_3": 1250, "migration_rate_1": 250,
	}},
}

// checkIntervals wants no bias beyond 1% or 3.5 standard errors and, given
// 100 data sets, coverage of 92 to 98% with no parameter under 86%.
func checkIntervals(s *workspace) (missed error) {
	chromosomes := max(cmp.Or(s.megabases, 100)*1_000_000/chromosomeLength, 1)
	for name := range strings.SplitSeq(cmp.Or(s.models, "isolation,iim,epochs:1"), ",") {
		model, known := intervalModels[name]
		script.Require(target(known, "there is no truth for the model %q", name))
		var fits []result
		for _, seed := range s.seedsOr(0) {
			files := []string{s.withRepeatedHits(s.msFile(model.coalescent, chromosomes, chromosomeLength, seed), chromosomeLength, seed)}
			if s.masks != "" && seed%2 == 1 {
				files = append(files, "--include", s.maskLike(chromosomes))
			}
			fits = append(fits, s.sound(fmt.Sprintf("fit --model %s --seed %d %s", name, seed, model.flags), files...))
		}
		fmt.Printf("\n%s\n\n%s\n", name, biasHeader)
		missed = errors.Join(missed, judgeIntervals(fits, model.truth))
	}
	return missed
}

func judgeIntervals(fits []result, truths map[string]float64) (missed error) {
	n, pooled := float64(len(fits)), 0.0
	for _, name := range slices.Sorted(maps.Keys(truths)) {
		b := measureBias(fits, name, truths[name])
		missed = errors.Join(missed, target(math.Abs(b.percent) <= max(1, 3.5*b.standardError), "%s is biased", name),
			target(n < 100 || b.coverage >= 0.86, "%s is covered too seldom", name))
		pooled += b.coverage / float64(len(truths))
	}
	fmt.Printf("\nPooled coverage: %.1f%% over %d data sets.\n", 100*pooled, len(fits))
	return errors.Join(missed, target(n < 100 || pooled >= 0.92 && pooled <= 0.98, "coverage is outside 92 to 98%%"))
}

// maskLike lays the called runs of real chromosomes, from their first, over the simulated ones.
func (s *workspace) maskLike(chromosomes int) string {
	paths, err := filepath.Glob(s.masks)
	script.Require(errors.Join(err, target(len(paths) > 0, "no file matches %s", s.masks)))
	var bed []byte
	for i := range chromosomes {
		file := script.Must(textio.Open(paths[i%len(paths)]))
		origin, rows := -1, bufio.NewScanner(file)
		for rows.Scan() {
			var name string
			var end, called int
			script.Must(fmt.Sscan(rows.Text(), &name, &end, &called))
			if origin < 0 {
				origin = end - called
			}
			if end-origin > chromosomeLength {
				break
			}
			bed = fmt.Appendf(bed, "%d\t%d\t%d\n", i+1, end-called-origin, end-origin)
		}
		script.Require(errors.Join(rows.Err(), file.Close()))
	}
	return s.write("mask.bed", bed)
}
