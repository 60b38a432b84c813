package sim

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func on(g demography.Genome, d demography.Demography) demography.Demography {
	d.Genome = g
	return d
}

// clock is a history in which every pair has the given divergence everywhere, before repeated mutation.
func clock(divergence float64) demography.Demography {
	return demography.Demography{Epochs: []demography.Epoch{
		{CoalRates: []float64{demography.MinRate}}, {Start: divergence / 2, CoalRates: []float64{demography.MaxRate}},
	}}
}

// logRates reads a mutation map at some positions.
func logRates(g demography.Genome, l landscape, positions ...float64) (logs []float64) {
	var m mutationMap
	m.begin(&g, &l)
	for _, at := range positions {
		m.moveTo(at)
		logs = append(logs, math.Log(m.rate))
	}
	return logs
}

func TestRatesHaveTheirMomentsAndCorrelations(t *testing.T) {
	for name, c := range map[string]struct {
		genome     demography.Genome
		covariance func(lag float64) float64
	}{
		"classes": {demography.Genome{MutationSpread: 0.5, ClassLength: 8000}, func(lag float64) float64 { return 0.25 * math.Exp(-lag/8000) }},
		"field": {demography.Genome{MutationField: [...]float64{0.1, 0, 0, 0.2, 0, 0, 0}}, func(lag float64) float64 {
			return 0.1*math.Exp(-lag/1e3) + 0.2*math.Exp(-lag/3e4)
		}},
	} {
		lags := []float64{0, 1200, 8000, 40_000}
		var rates sample
		squares := make([]sample, len(lags))
		for rep := range replicates(10_000) {
			logs := logRates(c.genome, newLandscape(seedOf(1, rep)), lags...)
			rates = append(rates, math.Exp(logs[0]))
			for i := range lags {
				squares[i] = append(squares[i], (logs[i]-logs[0])*(logs[i]-logs[0])/2)
			}
		}
		rates.hasMean(t, name+": mean rate", 1, 0)
		for i, lag := range lags {
			squares[i].hasMean(t, fmt.Sprint(name, ": variogram at ", lag), c.covariance(0)-c.covariance(lag), 0)
		}
	}
}

func TestMirroredRatesCancel(t *testing.T) {
	g := demography.Genome{MutationSpread: 0.5, ClassLength: 8000, MutationField: [...]float64{0.1, 0, 0, 0.2, 0, 0, 0}}
	plain, mirrored, positions := newLandscape(1), newLandscape(1), []float64{0, 5e3, 5e4, 5e5}
	mirrored.mirrored = true
	a, b := logRates(g, plain, positions...), logRates(g, mirrored, positions...)
	for i := range a {
		if a[i] == b[i] || math.Abs(a[i]+b[i]-a[0]-b[0]) > 1e-6 {
			t.Errorf("the log rates %v and %v are not mirror images", a, b)
		}
	}
}

func TestStretches(t *testing.T) {
	var first, shares, lengths sample
	for rep := range replicates(2000) {
		l := newLandscape(seedOf(2, rep))
		s := l.stretches(outlierStream, 0.2, 100)
		first = append(first, float64(oneIf(s.inside)))
		for s.end < 1000 {
			s.next()
		}
		shares = append(shares, float64(oneIf(s.inside)))
		from := s.end
		if s.next(); s.inside {
			lengths = append(lengths, s.end-from)
		}
	}
	first.hasMean(t, "share at the start", 0.2, 0)
	shares.hasMean(t, "share further on", 0.2, 0)
	lengths.hasMean(t, "length", 100, 0)
	lengths.hasSD(t, "length", 100, 0)
}

// TestHotspots counts recombinations on a tree of fixed length. Hotspots are a compound
// Poisson process, which adds 2 share heat to the variance of a base's genetic length.
func TestHotspots(t *testing.T) {
	const length, rate, share, heat = 1e5, 1e-3, 0.7, 5000
	count := func(g demography.Genome) (counts sample) {
		d := on(g, clock(rate))
		d.RecombRate = 1
		s := newSimulator(t, d, 2)
		for rep := range replicates(1000) {
			s.landscape = newLandscape(seedOf(3, rep))
			counts = append(counts, -1)
			testenv.NoError(t, s.genealogies(length, alwaysWindow, seedOf(3, rep), func(_, _ float64) error {
				counts[rep]++
				return nil
			}))
		}
		return counts
	}
	plain := count(demography.Genome{HotspotShare: share, HotspotHeat: heat})
	plain.hasMean(t, "recombinations", rate*length, 0)
	plain.hasSD(t, "recombinations", math.Sqrt(rate*length+rate*rate*2*share*heat*length), 0)
	count(demography.Genome{HotspotShare: share, HotspotHeat: heat, SizeSpread: 0.01, ClassLength: 1e4}).
		hasMean(t, "recombinations with classes", rate*length, 0)
}

// TestSizeClasses looks at a pair's time. In long classes its mean is the class's size,
// and without recombination a change of class leaves it alone.
func TestSizeClasses(t *testing.T) {
	for _, recombRate := range []float64{0, 1} {
		s := newSimulator(t, on(demography.Genome{SizeSpread: 0.5, ClassLength: 1000}, constant(1, recombRate)), 2)
		var relative sample
		for rep := range replicates(1000) {
			s.landscape = newLandscape(seedOf(4, rep))
			genealogies := 0
			testenv.NoError(t, s.genealogies(500, alwaysWindow, seedOf(4, rep), func(_, _ float64) error {
				genealogies++
				return nil
			}))
			relative = append(relative, s.tree.length/2/s.geneticMap.class.Size)
			if recombRate == 0 && genealogies > 1 {
				t.Fatal("a change of size broke the linkage")
			}
		}
		relative.hasMean(t, fmt.Sprint("time over size at recomb_rate ", recombRate), 1, 0)
	}
}

// TestDivergence has a lone pair, a diploid and another pair in a trio, and the same through Variants.
func TestDivergence(t *testing.T) {
	const length, divergence = 200_000, 1e-3
	for name, c := range map[string]struct {
		genome         demography.Genome
		diploid, other float64
	}{
		"classes":   {demography.Genome{MutationSpread: 0.3, ClassLength: 5000}, 1, 1},
		"field":     {demography.Genome{MutationField: [...]float64{0.3, 0.1, 0, 0, 0, 0, 0}}, 1, 1},
		"outliers":  {demography.Genome{OutlierShare: 0.1, OutlierLength: 1000, OutlierExcess: 0.005}, 1.5, 1.5},
		"identical": {demography.Genome{IdenticalShare: 0.3, IdenticalLength: 5000, IdenticalResidue: 0.01}, 0.703, 0.703},
		"clusters":  {demography.Genome{ClusteredShare: 0.4}, 1.4, 1.4},
		"errors":    {demography.Genome{FalseHets: 5e-4, MissedHets: 0.2}, 1.2, 1.5},
	} {
		d, templates := on(c.genome, clock(divergence)), plainTemplates(3, length, 0)
		templates[1].Diploid = true
		s := newSimulator(t, d, 4)
		var got [5]sample
		for rep := range replicates(100) {
			for i, block := range replica(t, d, templates, [][2]int{{0, 1}, {2, 3}, {3, 4}}, Design{Populations: make([]int, 5)}, seedOf(5, rep)) {
				got[i] = append(got[i], block.Counts().Divergence()/divergence)
			}
			var diploid, other float64
			last := int64(-1)
			testenv.NoError(t, s.Variants(length, InfiniteSites, seedOf(6, rep), func(v *Variant) error {
				if v.Position <= last || v.change(0) == v.change(1) && v.change(1) == v.change(2) && v.change(2) == v.change(3) {
					t.Fatalf("%s: the variant at %d is out of order, or does not segregate", name, v.Position)
				}
				last = v.Position
				diploid += float64(oneIf(v.change(0) != v.change(1))) / length / divergence
				other += float64(oneIf(v.change(1) != v.change(2))) / length / divergence
				return nil
			}))
			got[3], got[4] = append(got[3], diploid), append(got[4], other)
		}
		for i, want := range []float64{c.other, c.diploid, c.other, c.diploid, c.other} {
			got[i].hasMean(t, fmt.Sprint(name, ": divergence ", i), want, 0)
		}
	}
}

func TestCompanionsShareTheirBranch(t *testing.T) {
	s := newSimulator(t, on(demography.Genome{ClusteredShare: 0.5}, constant(1e6, 0.4)), 70)
	var previous []int
	last, all, near, alike := int64(-100), 0.0, 0.0, 0.0
	testenv.NoError(t, s.Variants(2e8, JukesCantor, 1, func(v *Variant) error {
		var carriers []int
		for haplotype := range v.Changes() {
			carriers = append(carriers, haplotype)
		}
		if all++; v.Position-last <= clusterReach {
			near, alike = near+1, alike+float64(oneIf(slices.Equal(carriers, previous)))
		}
		last, previous = v.Position, carriers
		return nil
	}))
	agree(t, "share of companions", near/all, 0.25/math.Sqrt(all), 1.0/3, 0)
	if alike < 0.99*near {
		t.Errorf("only %g of %g companions have their mutation's carriers", alike, near)
	}
}

func differencesIn(block *align.Block, from, to int64) float64 {
	part := block.Slice(from, to)
	return float64(part.Counts().Different)
}

func TestGroupsShareTheLandscape(t *testing.T) {
	d := on(demography.Genome{IdenticalShare: 0.5, IdenticalLength: 3e4, IdenticalResidue: 0.01, MutationSpread: 0.5, ClassLength: 3e4}, clock(0.05))
	templates := plainTemplates(2, 1e6, 0)
	templates[0].Start = 200_000
	blocks := replica(t, d, templates, [][2]int{{0, 1}, {2, 3}}, Design{Populations: make([]int, 4)}, 1)
	var excess sample // of the squared difference over that of Poisson counts with one mean
	for at := int64(200_000); at < 1e6; at += 2000 {
		a, b := differencesIn(&blocks[0], at, at+2000), differencesIn(&blocks[1], at, at+2000)
		excess = append(excess, (a-b)*(a-b)-a-b)
	}
	if mean, _, _, _ := excess.moments(); math.Abs(mean) > 40 {
		t.Errorf("two pairs differ by %g more than chance allows; on two landscapes that is thousands", mean)
	}
}

func TestNeighbouringPlacesAreAntithetic(t *testing.T) {
	d := on(demography.Genome{MutationSpread: 0.2, ClassLength: 1e6}, clock(0.05))
	var single, means sample
	for rep := range replicates(100) {
		for place := 2; place < 4; place++ {
			blocks := testenv.Must(ReplicaOfPlace(t.Context(), d, plainTemplates(1, 1e5, 0), [][2]int{{0, 1}}, Design{Populations: []int{0, 0}}, uint64(rep), place)).Blocks
			single = append(single, math.Log(blocks[0].Counts().Divergence()))
		}
		means = append(means, (single[2*rep]+single[2*rep+1])/2)
	}
	single.hasSD(t, "a place's log divergence", 0.19, 0.005)
	if _, _, sd, _ := means.moments(); sd > 0.02 {
		t.Errorf("the mean of two places has the standard deviation %g", sd)
	}
}

// TestLengthsFollowTheTemplates checks the units: classes are in called bases, and all else is stretched by a dilation.
func TestLengthsFollowTheTemplates(t *testing.T) {
	g := demography.Genome{MutationSpread: 0.5, ClassLength: 1000, HotspotShare: 0.5, HotspotHeat: 1000, IdenticalShare: 0.1, IdenticalLength: 500}
	var template align.Block
	template.Append(align.Same, 1e4)
	template.Append(align.Missing, 3e4)
	simulate := func(d demography.Demography, template align.Block) []align.Symbol {
		return spell(&replica(t, d, []align.Block{template}, [][2]int{{0, 1}}, Design{Populations: []int{0, 0}}, 1)[0])[:1e4]
	}
	plain := simulate(on(g, constant(100, 0.5)).PerSite(0.125), template)
	template.Dilation = 8
	if !reflect.DeepEqual(plain, simulate(on(g, constant(100, 0.5)), template)) {
		t.Error("a dilation is not a change of the bases per site")
	}
	g.ClassLength *= 4
	if !reflect.DeepEqual(plain, simulate(on(g, constant(100, 0.5)).PerSite(0.125), plainTemplates(1, 4e4, 0)[0])) {
		t.Error("the classes' length is not in called bases")
	}
}

func TestLociRefuseAGenome(t *testing.T) {
	s := newSimulator(t, on(typical, constant(1000, 0)), 2)
	if s.Sites(100, 1, nil) == nil || s.Patterns(100, 1, nil) == nil {
		t.Error("no error")
	}
}
