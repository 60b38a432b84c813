package decode

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
)

func TestMeansOnlyHasTheWindowsAndMeansOfTheTable(t *testing.T) {
	gappy := load(t, fasta(randomColumns(rand.New(rand.NewPCG(5, 6)), 60_000)), align.Options{BlockSize: 7001})
	// The second contig takes up the first's name, in the middle of a window.
	halves := genome(2, 900, 0.3)
	track := &halves.Tracks[0]
	track.Contigs = []align.Contig{
		{Name: "chr1", End: 1e6, Counts: track.Blocks[0].Counts()}, {Name: "chr1", Start: 1e6, End: 2e6, Counts: track.Blocks[1].Counts()},
	}
	// Without masks, the sites of a full window are averaged together. These steps give it two, and eight that are uneven.
	unmasked, finer := newJob(genome(2, 150, 0)), newJob(genome(2, 150, 0))
	finer.Step = 9
	for _, job := range []*Job{newJob(gappy), realisticJob(gappy), newJob(halves), unmasked, finer} {
		job.Window = 70
		want := windowsOf(t, preparedPair(t, job))
		job.MeansOnly = true
		files := saved(t, job)
		means := []byte(files["pair_a_b.means.f32"])
		if len(files) != 3 || len(means) != 4*len(want) {
			t.Fatalf("there are %d files, and %d bytes for %d windows", len(files), len(means), len(want))
		}
		for line := range strings.Lines(files["pair_a_b.means.bed"]) {
			var contig string
			var start, end, count int64
			if _, err := fmt.Sscan(line, &contig, &start, &end, &count); err != nil {
				t.Fatal(err)
			}
			for ; count > 0; count-- {
				next, mean := min((start/job.Window+1)*job.Window, end), float64(math.Float32frombits(binary.LittleEndian.Uint32(means)))
				if w := want[0]; w.Contig != contig || w.Start != start || w.End != next || !(math.Abs(mean/w.Mean-1) < 1e-7) {
					t.Fatalf("%s:%d-%d has the mean %g, but the table has %+v", contig, start, next, mean, w)
				}
				start, want, means = next, want[1:], means[4:]
			}
		}
		if len(want) > 0 {
			t.Errorf("%d windows are in no run", len(want))
		}
	}
}
