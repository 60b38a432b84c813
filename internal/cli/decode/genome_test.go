package decode

import (
	"math"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func realisticJob(data *align.Dataset) *Job {
	job := newJob(data)
	job.Genome = fit.GenomeOptions{}
	job.History.Genome = demography.Genome{
		MutationSpread: 0.2, ClassLength: 1e5, OutlierShare: 0.002, OutlierLength: 3000, OutlierExcess: 0.05,
	}
	return job
}

// stretch is so many columns of one kind, of which one in every so many differs, unless that is 0.
type stretch struct {
	kind           string
	columns, every int
}

func alignmentOf(stretches ...stretch) string {
	var columns []string
	for _, s := range stretches {
		for i := range s.columns {
			if s.every > 0 && i%s.every == s.every/2 {
				columns = append(columns, different)
			} else {
				columns = append(columns, s.kind)
			}
		}
	}
	return fasta(columns)
}

func meansByStart(t *testing.T, job *Job) map[int64]float64 {
	t.Helper()
	means := map[int64]float64{}
	for _, w := range windowsOf(t, preparedPair(t, job)) {
		means[w.Start] = w.Mean
	}
	return means
}

func TestAParalogueIsNotDecodedAsAncient(t *testing.T) {
	data := load(t, alignmentOf(stretch{same, 50_000, 100}, stretch{same, 4000, 16}, stretch{same, 50_000, 100}), align.Options{})
	const ordinary, paralogue, truth = 20_000, 52_000, 0.005
	ideal, realistic := meansByStart(t, newJob(data)), meansByStart(t, realisticJob(data))
	if !(ideal[paralogue] >= 2*truth && realistic[paralogue] <= 1.2*truth && math.Abs(realistic[ordinary]/truth-1) <= 0.1) {
		t.Errorf("the paralogue has the time %g in an ideal genome and %g in a realistic one, and the rest %g",
			ideal[paralogue], realistic[paralogue], realistic[ordinary])
	}
}

func TestWindowsKeepTheirRealPlacesUnderMaps(t *testing.T) {
	// The first half mutates three times as fast. All has the time 0.005, but for two tracts at 0.0015.
	text := alignmentOf(
		stretch{same, 40_000, 67}, stretch{dropped, 10_000, 0}, stretch{same, 10_000, 222}, stretch{same, 40_000, 67},
		stretch{same, 30_000, 200}, stretch{missing, 10_000, 0}, stretch{same, 20_000, 200}, stretch{same, 20_000, 667}, stretch{same, 20_000, 200},
	)
	plain := load(t, text, align.Options{})
	contig := plain.Tracks[0].Contigs[0].Name
	rates := func(first, second string) []string {
		return []string{testenv.WriteFile(t, "rates.bedgraph", contig+"\t0\t100000\t"+first+"\n"+contig+"\t100000\t200000\t"+second+"\n")}
	}
	for _, blockSize := range []int64{0, 45_000} {
		opts := align.Options{BlockSize: blockSize}
		opts.MutationMap, opts.RecombinationMap = rates("3", "1"), rates("1", "4")
		job := realisticJob(load(t, text, opts))
		job.History.Genome.MutationSpread = 0
		means := meansByStart(t, job)
		if len(means) != len(meansByStart(t, newJob(plain))) {
			t.Errorf("the maps leave %d windows", len(means))
		}
		for start, truth := range map[int64]float64{
			20_000: 0.005, 38_000: 0.005, 54_000: 0.0015, 64_000: 0.005, 120_000: 0.005, 150_000: 0.005, 164_000: 0.0015, 174_000: 0.0015, 190_000: 0.005,
		} {
			if !(math.Abs(means[start]-truth) < 0.001) {
				t.Errorf("in blocks of %d, the window at %d has the time %g, not %g", blockSize, start, means[start], truth)
			}
		}
	}
}
