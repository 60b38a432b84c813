package compare

import (
	"math"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/replica"
)

var ape = demography.Isolation().Build([]float64{0.0045, 570, 0.4})

// shape describes pairs between two populations. Of each 2 kb, the first masked bases are missing.
type shape struct {
	pairs, contigs           int
	bases, masked, bin, wide int64
}

func (s shape) layout() *replica.Layout {
	data := &align.Dataset{Tracks: make([]align.Track, s.pairs)}
	sites := func(bases int64) int64 { return bases * max(s.wide, 1) / max(s.bin, 1) }
	for i := range data.Tracks {
		track := &data.Tracks[i]
		track.Populations = [2]int{0, 1}
		for contig := range int64(s.contigs) {
			block := align.Block{Contig: "1", Start: contig * s.bases * max(s.wide, 1), Populations: track.Populations, BinSize: s.bin}
			block.Dilation = s.wide
			for range s.bases / 2000 {
				block.Append(align.Missing, sites(2000)-(2000-s.masked)/max(s.bin, 1))
				block.Append(align.Same, (2000-s.masked)/max(s.bin, 1))
			}
			track.Blocks = append(track.Blocks, block)
		}
	}
	return replica.NewLayout(data)
}

// measured takes both steps of an estimate, on data that have a field.
func measured(t *testing.T, s shape, known field) field {
	t.Helper()
	truth := ape
	truth.Genome.MutationField = known
	meter := newFieldMeter(replica.SimulateHere, replica.NewLayout(simulated(s.layout(), truth)), 2, 1)
	truth.Genome.MutationField = testenv.Must(meter.refit(t.Context(), ape))
	return testenv.Must(meter.refit(t.Context(), truth))
}

func TestAKnownFieldIsMeasured(t *testing.T) {
	const short, long = 0.03, 0.02
	for name, s := range map[string]shape{
		"one pair":  {pairs: 1, contigs: 30, bases: 1e6},
		"two pairs": {pairs: 2, contigs: 20, bases: 1e6},
		"a mask":    {pairs: 1, contigs: 30, bases: 1e6, masked: 800},
		"bins":      {pairs: 1, contigs: 30, bases: 1e6, bin: 20},
	} {
		f := measured(t, s, field{0, 0, short, 0, long})
		// The term between the two may take from either.
		near, far := f[1]+f[2]+f[3]/2, f[3]/2+numeric.Sum(f[4:])
		if math.Abs(near-short) > 0.01 || math.Abs(far-long) > 0.01 || f[0] != 0 {
			t.Errorf("%s: the field is %v", name, f)
		}
	}
}

func TestShortContigsShowTheVarianceOfALongField(t *testing.T) {
	f := measured(t, shape{pairs: 1, contigs: 1000, bases: 10_000}, field{4: 0.04})
	if math.Abs(numeric.Sum(f[:])-0.04) > 0.015 {
		t.Errorf("the field is %v", f)
	}
}

func TestEvenRatesShowNoField(t *testing.T) {
	if f := measured(t, shape{pairs: 1, contigs: 20, bases: 1e6}, field{}); numeric.Sum(f[:]) > 0.005 {
		t.Errorf("the field is %v", f)
	}
}

func TestTheShortestTermIsAThirdOfTheOthers(t *testing.T) {
	truth := ape
	truth.Genome.MutationField = field{3: 0.06}
	meter := newFieldMeter(replica.SimulateHere, replica.NewLayout(simulated(blank(10, 1e6), truth)), 2, 1)
	first := testenv.Must(meter.first(t.Context(), ape))
	if math.Abs(first[0]-0.02) > 0.005 {
		t.Errorf("the field is %v", first)
	}
	truth.Genome.MutationField, meter.threads = first, 3
	if second := testenv.Must(meter.refit(t.Context(), truth)); second[0] != first[0] {
		t.Errorf("the field went from %v to %v", first, second)
	}
}

func TestTinyDataGiveAValidField(t *testing.T) {
	for _, layout := range []*replica.Layout{blank(1, 1), blank(1, 900), blank(3, 2500), shape{pairs: 1, contigs: 2, bases: 4000, wide: 8}.layout()} {
		for _, data := range []*align.Dataset{layout.Observed(), simulated(layout, ape)} {
			f := testenv.Must(newFieldMeter(replica.SimulateHere, replica.NewLayout(data), 2, 1).first(t.Context(), ape))
			testenv.NoError(t, demography.Genome{MutationField: f}.Validate())
		}
	}
}
