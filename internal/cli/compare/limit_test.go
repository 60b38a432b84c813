package compare

import (
	"math"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// pairsOf has a pair with a divergence of 1% for each two populations.
func pairsOf(populations ...[2]int) *align.Dataset {
	data := &align.Dataset{}
	for _, pair := range populations {
		block := align.Block{Populations: pair}
		block.Append(align.Same, 990)
		block.Append(align.Different, 10)
		data.Tracks = append(data.Tracks, align.Track{
			Populations: pair, Blocks: []align.Block{block}, Contigs: []align.Contig{{End: 1000, Counts: block.Counts()}},
		})
	}
	return data
}

func splitAt(time float64) demography.Demography {
	return demography.Isolation().Build([]float64{time, 1000, 0.4})
}

func TestTheLimitFollowsTheSplitsOfThePairs(t *testing.T) {
	between, within := [2]int{0, 1}, [2]int{1, 1}
	for _, c := range []struct {
		split, want float64
		data        *align.Dataset
	}{
		{0.004, 0.4, pairsOf(between)},
		{0.004, 0.4, pairsOf(between, between)},
		{0.004, 0.2, pairsOf(between, within)},
		{0.004, 0, pairsOf(within)},
		{4e-5, 0.04, pairsOf(between)},
	} {
		if got := limitFor(splitAt(c.split), c.data); !(math.Abs(got-c.want) < 1e-9) {
			t.Errorf("a split at %g gives %d pairs the limit %g, not %g", c.split, len(c.data.Tracks), got, c.want)
		}
	}
}

func TestTheStatisticTakesClassesOfNeForClassesOfMutation(t *testing.T) {
	null := &fit.Result{MLEHistory: splitAt(0.004), Genome: &fit.GenomeFit{}}
	null.MLEHistory.Genome = demography.Genome{MutationSpread: 0.1, SizeSpread: 0.5, ClassLength: 1e5}
	s := testenv.Must(parse("--genome realistic")).usualStatistic().withNuisances(null, pairsOf([2]int{0, 1}))
	if g := s.alternative.options.Genome.Stated; math.Abs(g.MutationSpread-0.2) > 1e-9 || g.SizeSpread != 0 || g != s.null.options.Genome.Stated {
		t.Errorf("the alternative's genome is %+v", g)
	}
}

func TestARatioBelowTheLimitClaimsNoGeneFlow(t *testing.T) {
	for _, c := range []struct {
		args        string
		perThousand float64
		differences int64
		simulations int
	}{
		{"", 0.5, 5e6, 199},
		{"", 0.3, 5e6, 0},
		{"", 0.3, 2e5, 19},
		{"--simulations 99", 0.3, 5e6, 99},
	} {
		test := testenv.Must(parse(c.args))
		r := &Result{
			Ratio: 100, PValue: 1, Settings: AllSettings{test.Shared, test.Settings}, Sites: align.Counts{Different: c.differences},
			Alternative: Fitted{GeneFlow: true}, Genome: &Genome{PerThousand: c.perThousand, Limit: 0.4},
		}
		for r.stopIfIdle(); r.Stop == ""; {
			r.add(1)
		}
		r.conclude()
		var text strings.Builder
		testenv.NoError(t, r.Summarise(&text))
		below := c.perThousand < 0.4
		if r.Simulations != c.simulations || r.Rejected == below || !r.Decided() || !r.Whole() ||
			strings.Contains(r.Verdict, "cannot be told from variation in the mutation rate") != below ||
			strings.Contains(text.String(), "assumes no more mutation variation near 1 kb") != (c.simulations > 0) {
			t.Errorf("%+v gives %d simulations:\n%s", c, r.Simulations, &text)
		}
	}
}
