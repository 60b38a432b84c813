package align_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func diploids(each, contigs int) testdataset.Diploids {
	return testdataset.Diploids{History: demography.Isolation().Build([]float64{1e-4, 2000, 0.8}), Each: each, Contigs: contigs, Seed: 1}
}

// basesOf lists each site's position and then, for each member, the first that has its base.
func basesOf(g *align.Genotypes) (numbers []int64) {
	for i := range g.Contigs {
		for position, alleles := range g.Contigs[i].All(len(g.Members)) {
			numbers = append(numbers, position)
			for _, allele := range alleles {
				numbers = append(numbers, int64(slices.IndexFunc(alleles, func(a align.Allele) bool { return a.Base() == allele.Base() })))
			}
		}
	}
	return numbers
}

func TestTheDataDecideWhetherPhaseIsUsed(t *testing.T) {
	for _, c := range []struct {
		name               string
		switches, unphased float64
		change             func(*align.Options)
		free               bool
		reason             string
	}{
		{name: "true phase", reason: "no harmful switch errors"},
		{name: "a few unphased sites", unphased: 0.01, reason: "no harmful switch errors"},
		{name: "switch errors", switches: 0.02, free: true, reason: "shows switch errors"},
		{name: "no phase", unphased: 1, free: true, reason: "unphased"},
		{name: "half phased", unphased: 0.5, free: true, reason: "unphased"},
		{name: "forced off", change: func(o *align.Options) { o.Unphased = true }, free: true, reason: "--unphased"},
		{name: "forced on", switches: 0.02, change: func(o *align.Options) { o.Phased = true }, reason: "--phased"},
		{name: "too short to test", switches: 0.02, change: func(o *align.Options) { o.Regions = []string{"chr1:1-300000"} }, reason: "cannot test"},
	} {
		t.Run(c.name, func(t *testing.T) {
			sample := diploids(2, 12)
			sample.Switches, sample.Unphased = c.switches, c.unphased
			opts := sample.Options()
			if c.change != nil {
				c.change(&opts)
			}
			data, pairs := load(t, opts, sample.Save(t)), 28
			if c.free {
				pairs = 4
			}
			if data.PhaseFree() != c.free || len(data.Tracks) != pairs || !strings.Contains(data.Phasing.Reason, c.reason) {
				t.Errorf("%d pairs: %v", len(data.Tracks), data.Phasing)
			}
		})
	}
}

func TestTheRateOfSwitchErrorsIsMeasured(t *testing.T) {
	for _, rate := range []float64{0, 0.01} {
		sample := diploids(4, 10)
		sample.Switches = rate
		if got := sample.Load(t).Phasing.Switches; math.Abs(got.Rate-rate) > 3*got.StandardError+rate/3 || got.StandardError > 0.001 {
			t.Errorf("a rate of %v is measured as %+v", rate, got)
		}
	}
}

func TestWhatIsNamedDecidesHowUnphasedDataAreRead(t *testing.T) {
	sample := diploids(2, 1)
	sample.Unphased = 1
	path := sample.Save(t)
	if data := load(t, pairOf("A_1,B_2"), path); !data.PhaseFree() || len(data.Tracks) != 2 || data.Tracks[1].Populations != [2]int{1, 1} {
		t.Errorf("two diploids give %d pairs: %v", len(data.Tracks), data.Phasing)
	}
	halves := pairOf("A_1:0,B_2:0")
	_, err := align.Load(t.Context(), []string{path}, halves)
	testenv.WantError(t, err, "name whole individuals")
	halves.Unphased = true
	if data := load(t, halves, path); !data.PhaseFree() || len(data.Genotypes.Members) != 4 {
		t.Errorf("--unphased does not complete them: %v", data.Phasing)
	}
	forced := sample.Options()
	forced.Phased = true
	_, err = align.Load(t.Context(), []string{path}, forced)
	testenv.WantError(t, err, "leave out --phased")
}

func TestColumnsOfMultihetsepAreDiploids(t *testing.T) {
	path := testenv.WriteFile(t, "four.txt", "1\t50\t50\tACAA,CAAA\n1\t90\t40\tACAC,ACCA\n1\t120\t30\tTTGG\n")
	data := load(t, align.Options{Populations: []align.Population{{Name: "A", Members: []string{"0", "1"}}, {Name: "B", Members: []string{"2", "3"}}}}, path)
	if !data.PhaseFree() || data.Genotypes.Diploids != 2 || data.Genotypes.Contigs[0].Len() != 3 {
		t.Fatalf("%v, with the genotypes %+v", data.Phasing, data.Genotypes)
	}
	if a, b := data.Tracks[0].Counts().Different, data.Tracks[1].Counts().Different; a != 2 || b != 1 {
		t.Errorf("the two have %d and %d heterozygotes", a, b)
	}
}

func TestPairsAreLinearInTheSampleAndUseEachHaplotypeAlike(t *testing.T) {
	for _, each := range []int{4, 8, 20} {
		sample := diploids(each, 1)
		sample.Sites = 20_000
		opts, path := sample.Options(), sample.Save(t)
		uses, seen := map[string]int{}, map[[2]string]bool{}
		for _, track := range load(t, opts, path).Tracks {
			a, b := track.Haplotypes[0], track.Haplotypes[1]
			uses[a], uses[b], seen[[2]string{min(a, b), max(a, b)}] = uses[a]+1, uses[b]+1, true
		}
		haplotypes := 4 * each
		if len(seen) != 4*haplotypes || len(uses) != haplotypes {
			t.Errorf("%d haplotypes have %d distinct pairs, among %d of them", haplotypes, len(seen), len(uses))
		}
		for name, count := range uses {
			if count != 8 {
				t.Errorf("%s is in %d pairs", name, count)
			}
		}
		opts.AllPairs = true
		if got := len(load(t, opts, path).Tracks); got != haplotypes*(haplotypes-1)/2 {
			t.Errorf("all pairs of %d haplotypes are %d", haplotypes, got)
		}
	}
}

func TestGenotypesSurvivePackingAndCanBeChosenAgain(t *testing.T) {
	for _, errors := range []struct{ switches, unphased float64 }{{0, 0}, {0.05, 0}, {0, 1}} {
		sample := diploids(2, 3)
		sample.Switches, sample.Unphased = errors.switches, errors.unphased
		opts, vcf := sample.Options(), sample.Save(t)
		opts.ForPacking = true
		stored := packed(t, load(t, opts, vcf))
		opts.ForPacking = false
		part := opts
		part.Regions, part.Populations = []string{"chr2:1001-900000"}, []align.Population{{Name: "A", Members: []string{"A_2"}}, opts.Populations[1]}
		for _, opts := range []align.Options{opts, part} {
			want, got := load(t, opts, vcf), load(t, opts, stored)
			if got.PhaseFree() != want.PhaseFree() || got.Counts() != want.Counts() ||
				!reflect.DeepEqual(got.Genotypes.Sample, want.Genotypes.Sample) || !slices.Equal(basesOf(got.Genotypes), basesOf(want.Genotypes)) {
				t.Errorf("%+v in %v: packed data are %v with %v, and the VCF %v with %v", errors, opts.Regions, got.Phasing, got.Counts(), want.Phasing, want.Counts())
			}
		}
	}
}

func TestVariantsKeepEverySiteThatVaries(t *testing.T) {
	const members = 300
	random := rand.New(rand.NewPCG(1, 2))
	var variants align.Variants
	want := map[int64][]align.Allele{}
	for position := range int64(500) {
		alleles, bases := make([]align.Allele, members), map[align.Allele]bool{}
		usual, others := align.Allele(random.IntN(5)), math.Pow(random.Float64(), 8)
		for i := range alleles {
			if alleles[i] = usual; random.Float64() < others {
				alleles[i] = align.Allele(random.IntN(5))
			}
			bases[alleles[i]] = true
		}
		if delete(bases, align.Uncalled); len(bases) > 1 {
			want[position] = alleles
		}
		variants.Append(position, alleles)
	}
	got := map[int64][]align.Allele{}
	for position, alleles := range variants.All(members) {
		got[position] = slices.Clone(alleles)
	}
	if !reflect.DeepEqual(got, want) || len(want) < 100 || len(want) > 400 {
		t.Errorf("%d sites were kept of the %d that vary, or with other alleles", len(got), len(want))
	}
}

func TestOneDiploidAPopulationCannotClearThePhase(t *testing.T) {
	if phasing := diploids(1, 8).Load(t).Phasing; phasing.Free || !strings.Contains(phasing.Reason, "cannot test") {
		t.Error(phasing)
	}
}

func TestPackedFilesJoinByTheNamesOfTheirSamples(t *testing.T) {
	sample := diploids(3, 2)
	sample.Unphased = 1
	vcf := sample.Save(t)
	prepare := func(contig string, members ...string) string {
		opts := sample.Options()
		opts.Regions, opts.Populations[0].Members = []string{contig}, members
		return packed(t, load(t, opts, vcf))
	}
	first := prepare("chr1", "A_1", "A_2", "A_3")
	got, want := load(t, align.Options{}, first, prepare("chr2", "A_3", "A_1", "A_2")), load(t, sample.Options(), vcf)
	if !got.PhaseFree() || !slices.Equal(basesOf(got.Genotypes), basesOf(want.Genotypes)) {
		t.Errorf("samples in another order give other genotypes: %v", got.Phasing)
	}
	_, err := align.Load(t.Context(), []string{first, prepare("chr2", "A_1", "A_2")}, align.Options{})
	testenv.WantError(t, err, "that all files have")
}

func TestIndividualsWhosePairsWereNotPackedAreReadWithoutPhase(t *testing.T) {
	sample := diploids(8, 1)
	if data := load(t, align.Options{Pair: "A_1,B_5"}, packed(t, sample.Load(t))); !data.PhaseFree() || !strings.Contains(data.Phasing.Reason, "lacks most pairs") {
		t.Errorf("%d pairs: %v", len(data.Tracks), data.Phasing)
	}
}

func TestAChildAndItsParentAreRefused(t *testing.T) {
	sample := diploids(3, 12)
	vcf := sample.Save(t)
	if err := load(t, sample.Options(), vcf).Plausible(); err != nil {
		t.Fatal(err)
	}
	family := rewrite(t, vcf, func(line string) string {
		cells := strings.Split(line, "\t")
		if line[0] != '#' {
			cells[11] = cells[9][:2] + cells[11][2:]
		}
		return strings.Join(cells, "\t")
	})
	testenv.WantError(t, load(t, sample.Options(), family).Plausible(), "A_1 and A_3 are one individual, or parent and child")
}
