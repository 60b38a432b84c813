package modelcheck

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

const deadTime = 10

func withDeadTime(data *align.Dataset) *align.Dataset {
	return data.Treated(func(_ *align.Track, t *align.Treatment) { t.DeadTime = deadTime })
}

// chromosome is a pair on one unbroken landscape, unlike a replica, whose places each have their own.
func chromosome(t *testing.T, truth demography.Demography, bases int64, seed uint64) *align.Dataset {
	t.Helper()
	template := align.Block{Contig: "c", Populations: [2]int{0, 1}}
	template.Append(align.Same, bases)
	blocks := testenv.Must(sim.Replica(t.Context(), truth, []align.Block{template}, [][2]int{{0, 1}}, sim.Design{Populations: []int{0, 1}}, ^seed))
	contigs := []align.Contig{{Name: "c", End: bases, Counts: blocks[0].Counts()}}
	return &align.Dataset{Tracks: []align.Track{{Populations: template.Populations, Blocks: blocks, Contigs: contigs}}}
}

func TestSpacingsAreTrueDistancesPastTheDeadTime(t *testing.T) {
	symbols := strings.ReplaceAll(randomSymbols(1, 8000), "2", "0")
	s := newSample(withDeadTime(&align.Dataset{Tracks: []align.Track{trackOf(symbols, 0, 100)}}), 0.01)
	scales := newScales(s.data)
	spacings, last := scales.all[0], -1
	want := make([]float64, len(spacings.from))
	for site := range symbols {
		if symbols[site] != '1' || last >= 0 && site-last <= deadTime {
			continue
		}
		if last >= 0 {
			want[slices.IndexFunc(append(spacings.from, 1<<60), func(from int64) bool { return from > int64(site-last) })-1]++
		}
		last = site
	}
	if got := scales.count(s.data, s)[0][:len(want)]; spacings.from[0] != deadTime+1 || !slices.Equal(got, want) {
		t.Errorf("the classes from %v hold\n%v, want\n%v", spacings.from, got, want)
	}
}

func TestARealisticGenomePassesOnlyWithItsFeatures(t *testing.T) {
	const trials = 10
	ideal := demography.Isolation().Build([]float64{0.0045, 570, 0.4})
	truth := ideal
	truth.Genome = demography.Genome{
		MutationSpread: 0.2, SizeSpread: 0.25, ClassLength: 1e5, HotspotShare: 0.7, HotspotHeat: 2e4,
		OutlierShare: 0.002, OutlierLength: 3000, OutlierExcess: 0.07, ClusteredShare: 0.02,
	}
	fitted := truth
	fitted.Genome.ClusteredShare = 0 // left to the dead time
	failed := 0
	for seed := range uint64(trials) {
		if check(t, withDeadTime(chromosome(t, truth, 4e6, seed)), fitted, seed, 1).Status == Failed {
			failed++
		}
	}
	if failed > 1 {
		t.Errorf("the truth failed %d of %d checks", failed, trials)
	}
	if check(t, withDeadTime(chromosome(t, truth, 4e6, 0)), ideal, 1, 1).Status != Failed {
		t.Error("an ideal genome passed")
	}
}

func TestCausesUnderADeadTime(t *testing.T) {
	ape := demography.Isolation().Build([]float64{0.0045, 570, 0.4})
	echo := func(distance int, share float64) func([]byte, *rand.Rand) {
		return func(sites []byte, random *rand.Rand) {
			for i := len(sites) - 1 - distance; i >= 0; i-- {
				if sites[i] == '1' && random.Float64() < share {
					sites[i+distance] = '1'
				}
			}
		}
	}
	for name, c := range map[string]struct {
		history demography.Demography
		change  func([]byte, *rand.Rand)
		want    []Cause
	}{
		"clusters within it": {ape, echo(3, 0.05), nil},
		"clusters past it":   {human, echo(15, 0.05), []Cause{Clusters}},
		"identical runs":     {ape, artefacts[IdenticalRuns], []Cause{IdenticalRuns}},
		"uneven rates":       {ape, artefacts[UnevenRates], []Cause{UnevenRates}},
		"paralogues":         {ape, artefacts[Paralogues], []Cause{Paralogues}},
	} {
		data := withDeadTime(damaged(simulated(t, c.history, 6_000_000, 1, 0, 1), c.change))
		if got := check(t, data, c.history, 1, 1).Diagnose(Freedom{Sizes: true}); !slices.Equal(got, c.want) {
			t.Errorf("%s are taken for %q", name, got)
		}
	}
}

func TestMisfitIsTheLargestAmongResolvedClasses(t *testing.T) {
	classes := []Class{
		{Observed: 3000, Simulated: 1000, High: 1001}, // too few, whatever the band
		{Observed: 10_300, Simulated: 10_000, High: 10_300},
		{Observed: 8280, Simulated: 9000, High: 9400},
		{Observed: 30_000, Simulated: 20_000, High: 22_000}, // too noisy
		{},
	}
	if m := measureMisfit(classes); m.Class != 2 || m.Judged != 2 || math.Abs(m.Largest+0.08) > 1e-12 || math.Abs(m.Share-0.475) > 1e-12 {
		t.Errorf("got %+v", m)
	}
	if m := measureMisfit(classes[:1]); m != nil {
		t.Errorf("without a resolved class, got %+v", m)
	}
}
