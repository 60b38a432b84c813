package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// weakCase is a history of which data of some size say little.
type weakCase struct {
	name, model      string
	megabases, seeds int
	truth            map[string]float64
	// weak names the parameters that are judged.
	weak []string
}

func splitNearZero(name string, megabases, seeds int, split float64) weakCase {
	truth := map[string]float64{"split_time": split, "coal_rate": 1000, "recomb_rate": 0.4}
	return weakCase{name, "isolation", megabases, seeds, truth, []string{"split_time"}}
}

// littleMigration may have none. Any two periods with the right sum are then true, so these are too.
func littleMigration(name string, megabases, seeds int, rate float64) weakCase {
	truth := map[string]float64{
		"isolation_period": 0.0005, "migration_period": 0.001, "split_time": 0.0015,
		"migration_rate": rate, "coal_rate": 1000, "recomb_rate": 0.4,
	}
	return weakCase{name, "iim", megabases, seeds, truth, []string{"isolation_period", "migration_period", "migration_rate", "split_time"}}
}

func nineEpochs(name string, megabases, seeds int) weakCase {
	truth := map[string]float64{"isolation_period": 0.001, "migration_period": 0.004, "recomb_rate": 0.4}
	weak := []string{"isolation_period", "migration_period"}
	for i, rate := range []float64{1400, 900, 1200, 700, 1000, 1500, 800, 1200, 1000} {
		name := fmt.Sprint("coal_rate_", i+1)
		truth[name] = rate
		if i >= 3 {
			weak = append(weak, name)
		}
	}
	for i, rate := range []float64{150, 300, 200} {
		name := fmt.Sprint("migration_rate_", i+1)
		truth[name] = rate
		weak = append(weak, name)
	}
	return weakCase{name, "epochs:3", megabases, seeds, truth, weak}
}

var weakCases = []weakCase{
	splitNearZero("split-small", 2, 20, 1e-5),
	splitNearZero("split-medium", 50, 20, 2e-6),
	splitNearZero("split-large", 3200, 4, 2e-7),
	littleMigration("little-small", 2, 10, 60),
	littleMigration("little-medium", 50, 10, 20),
	littleMigration("little-large", 1400, 3, 5),
	littleMigration("none-small", 2, 10, 0),
	littleMigration("none-medium", 50, 10, 0),
	littleMigration("none-large", 1400, 3, 0),
	nineEpochs("epochs-small", 4, 4),
	nineEpochs("epochs-medium", 25, 3),
	nineEpochs("epochs-large", 160, 1),
}

// checkWeakIntervals wants 88% of the intervals to cover at each size of data, and 150 of them in all.
func checkWeakIntervals(s *workspace) (missed error) {
	covered, tried := map[string]float64{}, map[string]float64{}
	fmt.Println("| Case | Mbp | Data sets | Intervals that cover | Those that miss | CPU |\n|---|--:|--:|--:|---|--:|")
	for _, c := range weakCases {
		if s.models != "" && !slices.ContainsFunc(strings.Split(s.models, ","), func(part string) bool { return strings.Contains(c.name, part) }) {
			continue
		}
		seeds, seconds := s.seedsOr(c.seeds), 0.0
		var misses []string
		for _, seed := range seeds {
			data := s.scrmOf(c.model, c.truth, c.megabases, seed)
			fit := s.result(fmt.Sprintf("fit --model %s --seed %d", c.model, seed), data)
			seconds += fit.cost.seconds / float64(len(seeds))
			for _, name := range c.weak {
				if !fit.Parameters[name].Covers(c.truth[name]) {
					misses = append(misses, fmt.Sprintf("`%s` (%d)", name, seed))
				}
			}
		}
		intervals := len(seeds) * len(c.weak)
		fmt.Printf("| %s | %d | %d | %d of %d | %s | %.1f s |\n",
			c.name, c.megabases, len(seeds), intervals-len(misses), intervals, strings.Join(misses, ", "), seconds)
		_, size, _ := strings.Cut(c.name, "-")
		covered[size] += float64(intervals - len(misses))
		tried[size] += float64(intervals)
	}
	total := 0.0
	for _, size := range slices.Sorted(maps.Keys(tried)) {
		fmt.Printf("On %s data, %g of %g cover.\n", size, covered[size], tried[size])
		missed = errors.Join(missed, target(covered[size] >= 0.88*tried[size], "intervals on %s data cover too seldom", size))
		total += tried[size]
	}
	return errors.Join(missed, target(total >= 150 || s.models != "", "%g intervals are too few", total))
}

// scrmOf simulates isolation, iim or epochs:3 at some values, and returns the path of the packed data.
func (s *workspace) scrmOf(model string, truth map[string]float64, megabases, seed int) string {
	c, pairs := twoPopulations(1, eventsOf(model, truth)), ""
	if model == "epochs:3" {
		c, pairs = twoPopulations(2, eventsOf(model, truth)), "--pop a=0,1 --pop b=2,3"
	}
	c.rho = c.theta * truth["recomb_rate"]
	chromosomes := (megabases*1_000_000 + chromosomeLength - 1) / chromosomeLength
	length := int64(megabases * 1_000_000 / chromosomes)
	prefix := s.kept(fmt.Sprint(c, megabases, seed), func(prefix string) {
		rows := s.withRepeatedHits(s.msFile(c, chromosomes, length, seed), length, seed)
		script.Must(s.coalswarm(append([]string{"prepare", rows, "--overwrite", "-o", prefix + ".csw"}, strings.Fields(pairs)...)...))
	})
	return prefix + ".csw"
}

// eventsOf writes a history for [twoPopulations] from the models' definitions, and not from the code that is checked.
func eventsOf(model string, truth map[string]float64) string {
	const unit = 0.002
	var events strings.Builder
	add := func(flag string, time float64, values string, args ...any) {
		fmt.Fprintf(&events, " %s %g %s", flag, time/unit, fmt.Sprintf(values, args...))
	}
	resize := func(time, rate float64) { add("-eN", time, "%g", 2/unit/rate) }
	isolation, migration := truth["isolation_period"], truth["migration_period"]
	switch model {
	case "isolation":
		resize(0, truth["coal_rate"])
		add("-ej", truth["split_time"], "2 1")
		return events.String()
	case "iim":
		resize(0, truth["coal_rate"])
		add("-eM", isolation, "%g", unit*truth["migration_rate"])
	default:
		rate := func(epoch int) float64 { return truth[fmt.Sprint("coal_rate_", epoch)] }
		for i := range 3 {
			resize(isolation*float64(i)/3, rate(1+i))
		}
		for i := range 3 {
			resize(isolation+migration*float64(i)/3, rate(4+i))
			add("-eM", isolation+migration*float64(i)/3, "%g", unit*truth[fmt.Sprint("migration_rate_", 1+i)])
		}
	}
	time := isolation + migration
	add("-ej", time, "2 1")
	add("-eM", time, "0")
	if model == "iim" {
		return events.String()
	}
	for i := range 3 {
		rate := truth[fmt.Sprint("coal_rate_", 7+i)]
		resize(time, rate)
		time += math.Log(float64(3-i)/float64(2-i)) / rate
	}
	return events.String()
}
