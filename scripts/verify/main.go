// Command verify runs the checks that are too slow for tests.
//
//	go run ./scripts/verify              lists them
//	go run ./scripts/verify NAME...      runs some, and fails if one misses its target
//
// COALSWARM names a binary to test in place of a fresh build.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// check prints its measurements, and returns an error if they miss the target.
type check struct {
	name, purpose string
	// seeds is 0 if each of the check's cases has its own number.
	seeds int
	run   func(*workspace) error
}

var checks = []check{
	{"clean-inputs", "no check of the input touches a clean simulation by scrm", 200, checkCleanInputs},
	{"lost-genotypes", "missing genotypes, even or in patches, leave the split within 3%", 10, checkLostGenotypes},
	{"multihetsep", "a masked genome gives the same estimates as VCF and as multihetsep", 10, checkMultihetsep},
	{"intervals", "estimates from scrm's genomes are unbiased, and their intervals cover", 100, checkIntervals},
	{"weak-intervals", "those of weakly identified parameters cover too, at every size of data", 0, checkWeakIntervals},
	{"posterior-ranks", "truths that are drawn from the priors have uniform ranks among the posterior's draws", 100, checkPosteriorRanks},
	{"posterior-widths", "where the data decide, the posterior is as wide as the intervals, and takes under a minute", 3, checkPosteriorWidths},
	{"thresholds", "each threshold of a fit improves it, or saves work at little cost", 0, checkThresholds},
	{"separation", "the default fit of two populations dates their separation, and its bands cover", 8, checkSeparation},
	{"size-history", "the bands of one diploid's sizes cover, also across a tenfold fall", 8, checkSizeHistory},
	{"realistic", "default fits of realistic genomes are unbiased, cover, and cost at most four ideal ones", 20, checkRealistic},
	{"realistic-separation", "the separation check, on realistic genomes", 3, checkRealisticSeparation},
	{"realistic-inputs", "true maps give the recombination rate, and stated calling errors remove their bias", 4, checkRealisticInputs},
	{"ideal-default", "on ideal genomes the default is as good as --genome ideal, and nearly as fast", 20, checkIdealDefault},
	{"phase", "with no flag, 2+2 diploids of any quality of phase get intervals that cover", 10, checkPhase},
	{"eight-diploids", "8+8 unphased diploids are nearly as good as phased ones, also with missing genotypes", 6, checkEightDiploids},
	{"eight-realistic", "8+8 unphased diploids are unbiased on realistic genomes with calling errors", 4, checkEightRealistic},
	{"flat-history", "five unphased diploids of a constant population give a flat size history", 3, checkFlatHistory},
	{"sample-scaling", "time and memory are linear in the sample, from 20 to 1,000 diploids", 0, checkSampleScaling},
	{"large-sample", "20 diploids on over 1 Gbp, under a real mask, need at most 2 GB", 0, checkLargeSample},
	{"three-species", "fits of site patterns are unbiased, cover, and are more precise than pairs", 10, checkThreeSpecies},
	{"three-realistic", "they are so on realistic genomes too", 4, checkThreeRealistic},
	{"topologies", "decode's confident calls of a topology are right", 2, checkTopologies},
	{"introgression", "a pulse is estimated, and compare finds it and keeps its size", 0, checkIntrogression},
	{"real-apes", "the real apes give the known times, alike in both halves, and their pairs do not collapse silently", 0, checkRealApes},
	{"search", "the default search finds the best optimum of epochs:K", 5, checkSearch},
	{"optimisers", "the optimisers reach one optimum, with the same bits on workers", 10, checkOptimisers},
	{"compare", "compare keeps its size, and finds gene flow", 0, checkCompare},
	{"compare-uneven", "compare claims no gene flow that is uneven rates, and finds the real one", 0, checkCompareUneven},
	{"model-check", "a true model passes the model check", 0, checkModelCheck},
	{"diagnosis", "a failed model check names the cause that was simulated", 0, checkDiagnosis},
	{"simulator", "the simulator agrees with theory and with msprime", 0, checkSimulator},
	{"aml-accuracy", "aml finds known maxima", 0, checkAMLAccuracy},
	{"aml-coverage", "the intervals of aml cover", 500, checkAMLCoverage},
	{"input-scaling", "reading takes linear time, and memory that follows the differences", 0, checkInputScaling},
	{"fuzz", "no input makes a parser crash", 0, checkFuzz},
}

func main() { script.Main("verify", run) }

func run() error {
	s := workspace{ctx: context.Background()}
	seeds := flag.Int("seeds", 0, "data sets for each case (default: the check's own number)")
	flag.Float64Var(&s.seedShare, "seed-share", 1, "share of the usual number of data sets, unless -seeds is given")
	flag.IntVar(&s.firstSeed, "first-seed", 1, "seed of the first data set")
	flag.StringVar(&s.shared, "shared", "../shared", "folder of the public data")
	flag.StringVar(&s.models, "models", "", "models of intervals and search, or cases of realistic and weak-intervals, with commas between; for compare, constant or free sizes (default: all)")
	flag.StringVar(&s.masks, "masks", "", "pattern of multihetsep.txt.gz files, like which intervals masks every second data set")
	flag.StringVar(&s.genomes, "genomes", "", "folder in which to keep slowly simulated genomes for another run")
	flag.IntVar(&s.megabases, "megabases", 0, "size of the data of the checks that take it (default: their own)")
	flag.StringVar(&s.packages, "packages", "./...", "pattern of the packages to fuzz")
	flag.DurationVar(&s.fuzzTime, "fuzz-time", 3*time.Minute, "time for each target of fuzz")
	flag.Parse()
	if flag.NArg() == 0 {
		for _, c := range checks {
			fmt.Printf("%-21s %s\n", c.name, c.purpose)
		}
		return nil
	}
	s.dir = script.Must(os.MkdirTemp("", "coalswarm-verify"))
	defer os.RemoveAll(s.dir)
	s.binary = script.Binary(os.Getenv("COALSWARM"), s.path("coalswarm"))
	var missed []error
	for _, name := range flag.Args() {
		i := slices.IndexFunc(checks, func(c check) bool { return c.name == name })
		if i < 0 {
			return fmt.Errorf("there is no check %q; without arguments they are listed", name)
		}
		s.seeds = s.shareOf(checks[i].seeds)
		if *seeds > 0 {
			s.seeds = *seeds
		}
		heading := "== " + name
		if s.seeds > 0 {
			heading += fmt.Sprintf(", with %d seeds", s.seeds)
		}
		fmt.Println(heading)
		if err := script.Attempt(func() error { return checks[i].run(&s) }); err != nil {
			missed = append(missed, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(missed...)
}

// target is an error unless it was met.
func target(met bool, format string, args ...any) error {
	if met {
		return nil
	}
	return fmt.Errorf(format, args...)
}
