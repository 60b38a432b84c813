package align_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// differences gives the places of a pair's differences.
func differences(data *align.Dataset) map[string]bool {
	places := map[string]bool{}
	for _, block := range data.Blocks() {
		position := block.Start
		for gap := range block.Gaps() {
			position += gap.Same + max(gap.Missing, 1)
			if gap.Missing == 0 {
				places[fmt.Sprint(block.Contig, ":", position)] = true
			}
		}
	}
	return places
}

func TestLostGenotypesLeaveTheDivergenceAlone(t *testing.T) {
	for name, change := range map[string]pipeline{
		"uncalled":  losing(0.2, toUncalled),
		"low depth": losing(0.15, func(genotype string) string { return genotype + ":7" }),
		"patches": eachGenotype(func(s site, genotype string, _ *rand.Rand) string {
			if s.position/20_000%5 == 0 {
				return "./."
			}
			return genotype + ":20"
		}),
		"no record without a carrier": func(s site, genotypes []string, random *rand.Rand) bool {
			return losing(0.3, toUncalled)(s, genotypes, random) && hasCarrier(genotypes)
		},
	} {
		path, clean := through(t, change), through(t, unchanged)
		for _, pair := range []string{"a1:0,b1:0", "a2"} {
			opts := pairOf(pair)
			opts.MinDepth = 10
			data, whole := load(t, opts, path), load(t, pairOf(pair), clean)
			ratio := data.Counts().Divergence() / whole.Counts().Divergence()
			if math.Abs(ratio-1) > 0.03 || data.Counts().Sites() != whole.Counts().Sites() || data.Plausible() != nil {
				t.Errorf("%s, pair %s: the divergence is %.3f of the truth, in %+v; %v", name, pair, ratio, data.Counts(), data.Plausible())
			}
			opts.Trust = []string{"unrecorded"}
			trusted := load(t, opts, path)
			if trusted.Tracks[0].Audit().Masked[align.NoRecord] != 0 || fmt.Sprint(differences(trusted)) != fmt.Sprint(differences(data)) {
				t.Errorf("%s, pair %s: differences moved, or trusted sites were masked", name, pair)
			}
		}
	}
}

func TestLostGenotypesLeaveTheDivergenceAloneUnderADeadTime(t *testing.T) {
	// liveShare is that of the called sites which a dead time leaves.
	liveShare := func(change pipeline) float64 {
		var live, called int64
		for _, block := range load(t, pairOf("a1:0,b1:0"), through(t, change)).Blocks() {
			called += block.Counts().Same
			block.DeadTime = align.UsualDeadTime
			for gap := range block.LiveGaps() {
				live += gap.Same
			}
		}
		return float64(live) / float64(called)
	}
	// Half of the differences are lost, so each that remains must cost half as many of half as many sites.
	whole, lossy := 1-liveShare(unchanged), 1-liveShare(losing(0.3, toUncalled))
	if ratio := lossy / whole; math.Abs(ratio-0.49) > 0.08 {
		t.Errorf("the dead time takes %.2f times the share of called sites that it takes from whole data, want 0.49", ratio)
	}
}

func TestFaultsOfWholeRecordsMaskOnlyThemselves(t *testing.T) {
	text, err := os.ReadFile(through(t, unchanged))
	if err != nil {
		t.Fatal(err)
	}
	for _, fault := range []string{"A\tG\t50\tlowQ", "A\tG\t5\tPASS", "A\tAG\t50\tPASS"} {
		lines := strings.SplitAfter(string(text), "\n")
		for i := 0; i < len(lines); i += 5 {
			lines[i] = strings.Replace(lines[i], "A\tG\t50\tPASS", fault, 1)
		}
		opts := pairOf("a1:0,b1:0")
		opts.MinQual = 20
		counts := load(t, opts, testenv.WriteFile(t, "calls.vcf", strings.Join(lines, ""))).Counts()
		if counts.Missing == 0 || counts.Missing > int64(len(lines)/5) {
			t.Errorf("%q in %d records masks %d sites", fault, len(lines)/5, counts.Missing)
		}
	}
}

func TestMergedSamples(t *testing.T) {
	alone := func(forced float64) pipeline {
		return eachGenotype(func(_ site, genotype string, random *rand.Rand) string {
			if genotype == "0|0" && random.Float64() >= forced {
				return "./."
			}
			return genotype
		})
	}
	cohorts := func(_ site, genotypes []string, _ *rand.Rand) bool {
		for _, cohort := range [][]string{genotypes[:2], genotypes[2:]} {
			if !hasCarrier(cohort) {
				cohort[0], cohort[1] = "./.", "./."
			}
		}
		return true
	}
	clean := through(t, unchanged)
	for name, c := range map[string]struct {
		change   pipeline
		readable string
	}{
		"alone": {alone(0), "a1"}, "a few 0/0": {alone(0.01), "a1"}, "more 0/0": {alone(0.1), "a1"}, "cohorts": {cohorts, "a1:0,a2:0"},
	} {
		t.Run(name, func(t *testing.T) {
			path := through(t, c.change)
			testenv.WantError(t, refusal(t, pairOf("a1:0,b1:0"), path), "--include SAMPLE=BED")
			got, want := load(t, pairOf(c.readable), path).Counts(), load(t, pairOf(c.readable), clean).Counts()
			if got.Different != want.Different || math.Abs(got.Divergence()/want.Divergence()-1) > 0.01 {
				t.Errorf("pair %s has %+v, want about %+v", c.readable, got, want)
			}
			if err := refusal(t, pairOf("a1:0,b1:0", "merged", "singletons"), path); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestContigsWithoutARecord(t *testing.T) {
	sites, lengths := asLoci(t, 150)
	data := load(t, pairOf("a1"), writeVCF(t, sites, unchanged, append(lengths, "chr9", 5_000_000)...))
	if called := data.Counts().Called(); called != 2400*150 || len(data.LeftOut) != 1 || data.LeftOut[0].Name != "chr9" || data.Plausible() != nil {
		t.Errorf("%d called sites, want those of all 2,400 loci; left out %v; %v", called, data.LeftOut, data.Plausible())
	}
	lossy := load(t, pairOf("a1"), writeVCF(t, sites, losing(0.25, toUncalled), lengths...)).Counts()
	if share := float64(lossy.Missing) / float64(lossy.Sites()); math.Abs(share-0.25) > 0.03 {
		t.Errorf("a quarter of the genotypes are lost, but %.2f of the sites", share)
	}

	oneBatch := func(s site, _ []string, _ *rand.Rand) bool { return s.contig < "chr3" }
	if called := load(t, pairOf("a1"), writeVCF(t, sites, oneBatch, lengths...)).Counts().Called(); called > 1200*150 || called < 1180*150 {
		t.Errorf("a file of 1,200 loci has %d called sites", called)
	}
	decoys := load(t, pairOf("a1"), writeVCF(t, twoPopulations(t), unchanged, lengths...))
	if len(decoys.LeftOut) != 2400 {
		t.Errorf("%d of 2,400 scaffolds that were never called are left out", len(decoys.LeftOut))
	}

	aFew := writeVCF(t, twoPopulations(t)[:500], unchanged, "chr1", 200_000, "chr2", 900_000, "chr3", 900_000, "plastid", 1000)
	if out := load(t, pairOf("a1"), aFew).LeftOut; len(out) != 3 {
		t.Errorf("of the contigs beside a file's one chromosome, only %v are left out", out)
	}

	latest := ""
	onePerLocus := func(s site, _ []string, _ *rand.Rand) bool {
		first := s.contig != latest
		latest = s.contig
		return first
	}
	testenv.WantError(t, refusal(t, pairOf("a1"), writeVCF(t, sites, onePerLocus, lengths...)), "thinned to one a locus")
}

func wantDivergence(t *testing.T, opts align.Options, path string) {
	t.Helper()
	data := load(t, opts, path)
	ratio := data.Counts().Divergence() / load(t, pairOf(opts.Pair), through(t, unchanged)).Counts().Divergence()
	if math.Abs(ratio-1) > 0.02 || data.Plausible() != nil {
		t.Errorf("pair %s has %.3f of its true divergence; %v", opts.Pair, ratio, data.Plausible())
	}
}

func TestAFilterOnQualityThatSparesHeterozygotes(t *testing.T) {
	path := through(t, eachGenotype(func(_ site, genotype string, random *rand.Rand) string {
		if random.Float64() < 0.05 || genotype[0] == genotype[2] && random.Float64() < 0.2 {
			return genotype + ":20"
		}
		return genotype + ":99"
	}))
	opts := pairOf("a1")
	opts.MinGQ = 30
	wantDivergence(t, opts, rewrite(t, path, func(line string) string { return strings.Replace(line, "GT:DP", "GT:GQ", 1) }))
}

func TestSamplesCutFromAMergedFile(t *testing.T) {
	cut := through(t, func(_ site, genotypes []string, _ *rand.Rand) bool {
		if !hasCarrier(genotypes[:2]) {
			genotypes[0], genotypes[1] = "./.", "./."
		}
		return true
	})
	firstTwo := func(header string) string {
		return rewrite(t, cut, func(line string) string {
			if strings.HasPrefix(line, "##fileformat") {
				return line + header
			}
			fields := strings.Fields(line)
			return strings.Join(fields[:min(len(fields), 11)], "\t") + "\n"
		})
	}
	testenv.WantError(t, refusal(t, pairOf("a1"), firstTwo("")), "give --trust unrecorded")
	wantDivergence(t, pairOf("a1", "unrecorded"), firstTwo(""))
	wantDivergence(t, pairOf("a1"), firstTwo("##bcftools_mergeCommand=merge a.vcf.gz b.vcf.gz\n"))
}

func TestOnePopulationsDeletionsAreNoMerge(t *testing.T) {
	path := through(t, func(s site, genotypes []string, random *rand.Rand) bool {
		if s.position/20_000%10 == 0 {
			genotypes[0], genotypes[1] = "./.", "./."
		} else if random.Float64() < 0.01 {
			genotypes[2] = "./."
		}
		return true
	})
	wantDivergence(t, pairOf("a1:0,b1:0"), path)
}

func TestScatteredScaffoldsThatWereNeverCalled(t *testing.T) {
	sites, lengths := asLoci(t, 5000)
	data := load(t, pairOf("a1"), writeVCF(t, sites, func(s site, _ []string, _ *rand.Rand) bool { return !strings.HasSuffix(s.contig, "7") }, lengths...))
	if len(data.LeftOut) < 240 || len(data.LeftOut) > 245 {
		t.Errorf("%d scaffolds are left out, want the 240 that were never called", len(data.LeftOut))
	}
}
