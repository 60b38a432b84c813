package align_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

var (
	pseudoHaploid = eachGenotype(func(_ site, genotype string, random *rand.Rand) string {
		allele := genotype[2*random.IntN(2):][:1]
		return allele + "/" + allele
	})
	sortedAlleles = eachGenotype(func(_ site, genotype string, _ *rand.Rand) string { return strings.Replace(genotype, "1|0", "0|1", 1) })
	inbredLines   = eachGenotype(func(_ site, genotype string, _ *rand.Rand) string { return genotype[:1] + "/" + genotype[:1] })
)

func inRADLocus(s site, _ []string, _ *rand.Rand) bool { return (s.position-1)%5000 < 150 }

func TestDataThatCannotBeWhatTheyClaim(t *testing.T) {
	var kept site
	for name, c := range map[string]struct {
		change            pipeline
		pair, want, check string
	}{
		"sorted alleles": {sortedAlleles, "a1:0,b1:0", "never phased", "phase"},
		"no singletons":  {noSingletons, "a1", "with an ALT count under 2", "singletons"},
		"a frequency filter": {
			func(s site, _ []string, _ *rand.Rand) bool {
				return min(strings.Count(s.alleles, "1"), strings.Count(s.alleles, "0")) > 2
			},
			"a1", "rare variants", "singletons",
		},
		"thinned": {
			func(s site, _ []string, _ *rand.Rand) bool {
				if s.contig != kept.contig || s.position >= kept.position+1000 {
					kept = s
				}
				return kept == s
			},
			"a1", "thinned", "spacing",
		},
		"RAD loci":       {inRADLocus, "a1:0,b1:0", "lie in clusters", "spacing"},
		"pseudo-haploid": {pseudoHaploid, "a1:0,b1:0", "give --unphased", "inbred"},
	} {
		t.Run(name, func(t *testing.T) {
			path := through(t, c.change)
			err := refusal(t, pairOf(c.pair), path)
			testenv.WantError(t, err, c.want)
			testenv.WantError(t, err, "--trust "+c.check)
			if err := refusal(t, pairOf(c.pair, c.check), path); err != nil {
				t.Errorf("with the check overruled: %v", err)
			}
		})
	}
	testenv.WantError(t, refusal(t, pairOf("a1", "everything"), through(t, unchanged)), "the checks are masks")
}

func TestRemediesForDoubtfulData(t *testing.T) {
	var loci strings.Builder
	for _, contig := range contigs {
		for start := 0; start < contigLength; start += 5000 {
			fmt.Fprintln(&loci, contig, start, start+150)
		}
	}
	opts := align.Options{Pair: "a1:0,b1:0", Masks: align.Masks{Include: []string{testenv.WriteFile(t, "loci.bed", loci.String())}}}
	rad := load(t, opts, through(t, inRADLocus))
	want := []align.MaskEffect{{Path: opts.Include[0], Includes: true, Removed: 11_640_000, Of: 12_000_000}}
	if rad.Plausible() != nil || !slices.Equal(rad.Masks, want) {
		t.Errorf("RAD loci under their mask: %v, with masks %+v", rad.Plausible(), rad.Masks)
	}

	opts = pairOf("a1:0,b1:0")
	opts.Unphased = true
	if drawn := load(t, opts, through(t, pseudoHaploid)); drawn.Plausible() != nil || !drawn.Tracks[0].Unphased {
		t.Errorf("pseudo-haploid samples are not taken as unphased: %v", drawn.Plausible())
	}
	lines := load(t, opts, through(t, inbredLines))
	if lines.Plausible() != nil || lines.Tracks[0].Unphased || lines.Counts() != load(t, pairOf("a1:0,b1:0"), through(t, unchanged)).Counts() {
		t.Errorf("inbred lines are not taken as haplotypes: %v", lines.Plausible())
	}
}

func TestInbredLinesAreNoPairs(t *testing.T) {
	opts := pairOf("")
	opts.Populations, opts.Unphased = []align.Population{{Name: "A", Members: []string{"a1", "a2"}}}, true
	residual := eachGenotype(func(_ site, genotype string, random *rand.Rand) string {
		if random.Float64() < 0.01 {
			return "0/1"
		}
		return genotype[:1] + "/" + genotype[:1]
	})
	for _, change := range []pipeline{inbredLines, residual} {
		testenv.WantError(t, refusal(t, opts, through(t, change)), "--pop A=a1:0,a2:0")
	}
	testenv.WantError(t, refusal(t, pairOf("a1"), through(t, residual)), "--trust inbred")
	if lines := load(t, pairOf("a1:0,a2:0"), through(t, residual)); lines.Plausible() != nil || lines.Tracks[0].Unphased {
		t.Errorf("one haplotype from each line gives %v, or counts as unphased", lines.Plausible())
	}
	if err := refusal(t, opts, through(t, unchanged)); err != nil {
		t.Error(err)
	}
}

func TestDiploidGenomesAreNoHaplotypes(t *testing.T) {
	genomes := func(codes int) string {
		return testenv.WriteFile(t, "two.fa", ">a\n"+strings.Repeat("AAAAAAAAAC", 1000)+strings.Repeat("R", codes)+
			"\n>b\n"+strings.Repeat("A", 10_000+codes)+"\n")
	}
	testenv.WantError(t, refusal(t, align.Options{}, genomes(51)), "51 sites with an IUPAC code for two bases")
	if data := load(t, align.Options{}, genomes(50)); data.Plausible() != nil || data.Counts().Missing != 50 {
		t.Errorf("a few codes give %+v and %v", data.Counts(), data.Plausible())
	}
}

// homozygousWhere leaves a1 only a share of its heterozygotes at some sites.
func homozygousWhere(where func(site) bool, strays float64) pipeline {
	return func(s site, genotypes []string, random *rand.Rand) bool {
		if where(s) && random.Float64() >= strays {
			genotypes[0] = s.alleles[:1] + "|" + s.alleles[:1]
		}
		return true
	}
}

func TestSexChromosomesUnderAnyName(t *testing.T) {
	onX := func(s site) bool { return s.contig == "chr4" }
	allContigs := pairOf("a1")
	allContigs.AllContigs = true
	for name, c := range map[string]struct {
		change  pipeline
		opts    align.Options
		leftOut int
	}{
		"with errors":          {homozygousWhere(onX, 0.05), pairOf("a1"), 1},
		"without errors":       {homozygousWhere(onX, 0), pairOf("a1"), 1},
		"between individuals":  {homozygousWhere(onX, 0.05), pairOf("a1:0,b1:0"), 1},
		"partly autosomal":     {homozygousWhere(func(s site) bool { return onX(s) && s.position > 200_000 }, 0.05), pairOf("a1"), 1},
		"in the other sex":     {homozygousWhere(onX, 0.05), pairOf("b1"), 0},
		"asked for":            {homozygousWhere(onX, 0.05), allContigs, 0},
		"inbred elsewhere too": {homozygousWhere(func(s site) bool { return onX(s) || s.position < 900_000 }, 0.05), pairOf("a1"), 0},
	} {
		data := load(t, c.opts, through(t, c.change))
		if len(data.LeftOut) != c.leftOut || data.Counts().Sites() != int64(4-c.leftOut)*contigLength {
			t.Errorf("%s: left out %v, which leaves %+v", name, data.LeftOut, data.Counts())
		}
	}

	var bins strings.Builder
	for i, every := range []int{10, 10, 10, 300} {
		fmt.Fprintf(&bins, ">LG%d\n%s\n", i, strings.Repeat("K"+strings.Repeat("T", every-1), 60_000/every))
	}
	if out := load(t, align.Options{}, testenv.WriteFile(t, "a.psmcfa", bins.String())).LeftOut; len(out) != 1 || out[0].Name != "LG3" {
		t.Errorf("of a psmcfa, %v are left out", out)
	}
}

func TestCopiesAreRefused(t *testing.T) {
	rows := func(contig string, seed uint64) (text string) {
		for i, step := range rand.New(rand.NewPCG(seed, 1)).Perm(50) {
			text += fmt.Sprintln(contig, 100*i+step+1, 1, "AC")
		}
		return text
	}
	file := func(text string) string { return testenv.WriteFile(t, "data", text) }
	tie := "small 9 9 AC\n"
	for name, c := range map[string]struct {
		first, second string
		refused       bool
	}{
		"the same":             {tie, "# again\n" + tie, true},
		"a part":               {rows("1", 1) + rows("2", 2) + rows("3", 3), rows("2", 2), true},
		"renamed":              {rows("1", 1), rows("chr1", 1), true},
		"the same counts":      {rows("1", 1), rows("1", 2), false},
		"a tie on a scaffold":  {rows("1", 1) + tie, rows("1", 2) + tie, false},
		"two short, like loci": {tie, "other 9 9 AC\n", false},
	} {
		paths := []string{file(c.first), file(c.second)}
		data, err := align.Load(t.Context(), paths, align.Options{})
		if (err != nil) != c.refused || err == nil && len(data.Warnings) > 0 {
			t.Errorf("%s: got error %v", name, err)
		}
		load(t, align.Options{Masks: align.Masks{Trust: []string{"copies"}}}, paths...)
	}
}

// inFiles cuts the genome into short contigs, each in its own file.
func inFiles(t *testing.T, change pipeline) (paths []string) {
	const length = 120_000
	pieces := map[string][]site{}
	for _, s := range twoPopulations(t) {
		name := fmt.Sprint(s.contig, "_", (s.position-1)/length)
		pieces[name] = append(pieces[name], site{name, (s.position-1)%length + 1, s.alleles})
	}
	for name, sites := range pieces {
		paths = append(paths, writeVCF(t, sites, change, name, length))
	}
	return paths
}

func TestFilesAreJudgedTogether(t *testing.T) {
	testenv.WantError(t, refusal(t, pairOf("a1:0,b1:0"), inFiles(t, sortedAlleles)...), "never phased")
	common := func(s site, genotypes []string, random *rand.Rand) bool {
		return noSingletons(s, genotypes, random) && losing(0.03, toUncalled)(s, genotypes, random)
	}
	testenv.WantError(t, refusal(t, pairOf("a1"), inFiles(t, common)...), "rare variants")

	var paths, packedPaths []string
	for _, contig := range contigs {
		male := homozygousWhere(func(s site) bool { return s.contig == "chr4" }, 0)
		own := slices.DeleteFunc(slices.Clone(twoPopulations(t)), func(s site) bool { return s.contig != contig })
		paths = append(paths, writeVCF(t, own, male, contig, contigLength))
		packedPaths = append(packedPaths, packed(t, load(t, pairOf("a1"), paths[len(paths)-1])))
	}
	for _, files := range [][]string{paths, packedPaths} {
		if data := load(t, pairOf("a1"), files...); len(data.LeftOut) != 1 || data.Plausible() != nil {
			t.Errorf("of a file for each chromosome, %v are left out; %v", data.LeftOut, data.Plausible())
		}
	}
}

func TestTwinsHaveNoSingletons(t *testing.T) {
	twins := func(_ site, genotypes []string, _ *rand.Rand) bool {
		genotypes[1], genotypes[3] = genotypes[0], genotypes[2]
		return hasCarrier(genotypes)
	}
	if err := refusal(t, pairOf("a1"), through(t, twins)); err != nil {
		t.Error(err)
	}
}

func TestAMaskThatAMultihetsepAlreadyHas(t *testing.T) {
	var rows, own, other strings.Builder
	for start := 0; start < 1_000_000; start += 1000 {
		fmt.Fprintln(&rows, "c", start+600, 700, "AC")
		fmt.Fprintln(&own, "c", start, start+700)
		fmt.Fprintln(&other, "c", start+start/1000%10*100, start+start/1000%10*100+100)
	}
	path := testenv.WriteFile(t, "data", strings.Replace(rows.String(), "600 700", "600 600", 1))
	masks := align.Masks{Include: []string{testenv.WriteFile(t, "own.bed", own.String())}}
	testenv.WantError(t, refusal(t, align.Options{Masks: masks}, path), "taken off twice")
	masks = align.Masks{Exclude: []string{testenv.WriteFile(t, "other.bed", other.String())}}
	if err := refusal(t, align.Options{Masks: masks}, path); err != nil {
		t.Error(err)
	}
}
