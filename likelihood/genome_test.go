package likelihood

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/testkit/testdataset"
)

func everyFeature() demography.Demography {
	d := demography.Isolation().Build([]float64{0.02, 20, 0.5})
	d.Genome = demography.Genome{
		MutationSpread: 0.3, SizeSpread: 0.4, ClassLength: 20, HotspotShare: 0.5, HotspotHeat: 30, FalseHets: 0.01, MissedHets: 0.1,
		OutlierShare: 0.05, OutlierLength: 40, OutlierExcess: 0.3, IdenticalShare: 0.1, IdenticalLength: 100, IdenticalResidue: 0.02,
	}
	return d
}

// Every sequence of some sites is scored. Those that differ only in a dead time are one observation.
func TestARealisticGenomesLikelihoodsSumToOne(t *testing.T) {
	const sites, deadTime = 9, 2
	var blocks []align.Block
	for pattern := range 1 << sites {
		if pattern&(pattern>>1|pattern>>2) != 0 {
			continue
		}
		block := align.Block{Populations: [2]int{0, 1}, Treatment: align.Treatment{DeadTime: deadTime, Window: 2, Diploid: true}}
		for i := range sites {
			block.Append(align.Symbol(pattern>>i&1), 1)
		}
		blocks = append(blocks, block)
	}
	total := 0.0
	for _, value := range scoreBlocks(t, blocks, Query{History: everyFeature()}).PerBlock {
		total += math.Exp(value)
	}
	if !(math.Abs(total-1) <= 1e-9) {
		t.Errorf("the likelihoods sum to %v", total)
	}
}

func TestOneSiteDiffersAsTheGenomeImplies(t *testing.T) {
	d := demography.Isolation().Build([]float64{2e-4, 2000, 0.5})
	d.Genome = everyFeature().Genome
	d.Genome.SizeSpread = 0
	block := align.Block{Populations: [2]int{0, 1}, Treatment: align.Treatment{Window: 10, Diploid: true}}
	block.Append(align.Different, 1)
	g, divergence := d.Genome, 2*(2e-4+1.0/2000)
	want := divergence*(1-g.IdenticalShare*(1-g.IdenticalResidue)) + g.OutlierShare*g.OutlierExcess
	want = (want + g.FalseHets*(1-want)) * (1 - g.MissedHets)
	if got := math.Exp(scoreBlocks(t, []align.Block{block}, Query{History: d}).Total()); !scalar.EqualWithinRel(got, want, 2e-4) {
		t.Errorf("a site differs with the chance %v, want %v", got, want)
	}
}

func TestSlopesInTheNuisancesMatchDifferences(t *testing.T) {
	base := everyFeature()
	data := testdataset.Spec{History: base, Blocks: 5, Sites: 5000, Masked: true}.Simulate(t)
	blocks := data.Treated(func(_ *align.Track, t *align.Treatment) {
		*t = align.Treatment{DeadTime: 10, Window: 50, Diploid: true}
	}).Blocks()
	for _, n := range demography.Nuisances() {
		scaled := func(by float64) demography.Demography {
			d := base
			*n.In(&d.Genome) *= 1 + by
			return d
		}
		result := scoreBlocks(t, blocks, Query{History: base, Directions: []Direction{{scaled(1e-7), 1e-7}}})
		above, below := scoreBlocks(t, blocks, Query{History: scaled(1e-4)}), scoreBlocks(t, blocks, Query{History: scaled(-1e-4)})
		for i, got := range result.Slopes {
			if want := (above.PerBlock[i] - below.PerBlock[i]) / 2e-4; !scalar.EqualWithinAbsOrRel(got, want, 1e-4, 1e-4) {
				t.Errorf("%s, block %d: the slope is %v, want %v", n.Name, i, got, want)
			}
		}
	}
}

func TestASiteInADeadTimeIsDecodedAsTheDifferenceBeforeIt(t *testing.T) {
	block := align.Block{Populations: [2]int{0, 1}, Treatment: align.Treatment{DeadTime: 10, Window: 50}}
	for _, run := range [][2]int64{{0, 30}, {1, 1}, {0, 2}, {1, 1}, {2, 3}, {0, 200}} {
		block.Append(align.Symbol(run[0]), run[1])
	}
	decoder, err := NewDecoder(everyFeature(), Options{}, &block)
	if err != nil {
		t.Fatal(err)
	}
	// The dead time holds the called sites 31 to 37, and three missing ones.
	sites, n := []int64{30, 31, 37, 38, 60}, len(decoder.Starts)
	rows, posterior := make([]float64, len(sites)*n), decoder.Open([]align.Block{block})
	defer posterior.Close()
	if err := posterior.At(0, sites, rows); err != nil {
		t.Fatal(err)
	}
	if rows[0] != rows[n] || rows[0] != rows[2*n] || rows[3*n] <= rows[0] || rows[4*n] <= rows[3*n] {
		t.Errorf("the youngest interval has %v, %v, %v, %v and %v", rows[0], rows[n], rows[2*n], rows[3*n], rows[4*n])
	}
}

func scoreBlocks(t *testing.T, blocks []align.Block, q Query) Result {
	t.Helper()
	local, err := NewLocal(blocks, Options{States: 12}, 1)
	if err != nil {
		t.Fatal(err)
	}
	results, err := local.Differentiate(t.Context(), []Query{q})
	if err != nil || !results[0].Feasible {
		t.Fatal("no likelihood: ", err)
	}
	return results[0]
}
