package decode

import (
	"cmp"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/decoding"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

// genome has so many blocks of 1 Mb, with one event in every so many sites: a masked run, or else a difference.
func genome(blocks int, spacing, maskedShare float64) *align.Dataset {
	const size = align.DefaultBlockSize
	random := rand.New(rand.NewPCG(1, 2))
	track := align.Track{Name: "a,b", Populations: [2]int{0, 1}, Contigs: []align.Contig{{Name: "chr1", End: int64(blocks) * size}}}
	for i := range int64(blocks) {
		block := align.Block{Contig: "chr1", Start: i * size, Populations: track.Populations}
		for left := int64(size); left > 0; left = size - block.Counts().Sites() {
			block.Append(align.Same, min(int64(spacing*random.ExpFloat64()), left-1))
			if random.Float64() < maskedShare {
				block.Append(align.Missing, min(1+random.Int64N(200), size-block.Counts().Sites()))
			} else {
				block.Append(align.Different, 1)
			}
		}
		track.Blocks, track.Contigs[0].Counts = append(track.Blocks, block), track.Contigs[0].Plus(block.Counts())
	}
	return &align.Dataset{Tracks: []align.Track{track}}
}

// BenchmarkGigabase sets decoding, without and with its text, beside one evaluation of the likelihood.
func BenchmarkGigabase(b *testing.B) {
	b.Run("two species", func(b *testing.B) { benchmark(b, newJob(genome(1000, 250, 0))) })
	b.Run("masked humans", func(b *testing.B) { benchmark(b, newJob(genome(1000, 350, 0.58))) })
	b.Run("two species in a realistic genome", func(b *testing.B) { benchmark(b, realisticJob(genome(1000, 250, 0))) })
}

func benchmark(b *testing.B, job *Job) {
	job.Threads = 1
	p := preparedPair(b, job)
	local, err := likelihood.NewLocal(job.Genome.Treat(job.Data, job.History.Genome).Blocks(), job.Grid, 1)
	testenv.NoError(b, err)
	var evaluation, windows, text time.Duration
	for b.Loop() {
		evaluation += cpuTime(b, func() error {
			_, err := local.Evaluate(b.Context(), []demography.Demography{job.History})
			return err
		})
		windows += cpuTime(b, func() (err error) {
			for _, batch := range p.batches() {
				err = cmp.Or(err, p.Scan(b.Context(), p.locate(batch), func(*decoding.Run) error { return nil }))
			}
			return err
		})
		text += cpuTime(b, func() error {
			return job.eachPage(b.Context(), []*pair{p}, func(*pair, *decoding.Page) error { return nil })
		})
	}
	b.ReportMetric(1000*evaluation.Seconds()/float64(b.N), "ms/evaluation")
	b.ReportMetric(float64(windows)/float64(evaluation), "evaluations/decoding")
	b.ReportMetric(float64(text-windows)/float64(evaluation), "evaluations/text")
}

func cpuTime(b *testing.B, work func() error) time.Duration {
	var before, after syscall.Rusage
	testenv.NoError(b, cmp.Or(syscall.Getrusage(syscall.RUSAGE_SELF, &before), work(), syscall.Getrusage(syscall.RUSAGE_SELF, &after)))
	return time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}
