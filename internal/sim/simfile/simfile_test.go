package simfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/sim"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// diverseJob has so many mutations that they often fall on one base.
func diverseJob(t *testing.T, chromosomes int, length int64, haplotypes ...int) *Job {
	layout, err := EqualChromosomes(chromosomes, length)
	testenv.NoError(t, err)
	history := testenv.History(t, "isolation", map[string]float64{"split_time": 0.02, "coal_rate": 50, "recomb_rate": 0.4})
	return &Job{Demography: history, Haplotypes: haplotypes, Layout: layout, Seed: 3, Source: "test"}
}

// spell writes a track's sites as 0, 1 and 2, contig after contig.
func spell(track *align.Track) string {
	var text strings.Builder
	for contig, blocks := range track.ByContig() {
		sites := bytes.Repeat([]byte{'2'}, int(contig.End))
		for _, block := range blocks {
			at := block.Start
			for gap := range block.Gaps() {
				at += int64(copy(sites[at:], strings.Repeat("0", int(gap.Same)))) + gap.Missing
				if gap.Missing == 0 {
					sites[at] = '1'
					at++
				}
			}
			copy(sites[at:], strings.Repeat("0", int(block.Tail())))
		}
		text.Write(sites)
	}
	return text.String()
}

// readBack saves a job and reads one pair of it with the program's own readers.
func readBack(t *testing.T, job *Job, name, pair string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	format, options := FormatOf(path), align.Options{Pair: pair}
	testenv.NoError(t, format.Save(t.Context(), path, job, atomicfile.Guard{}, atomicfile.Public))
	if format == VCF && job.Masked() {
		options.Include = []string{CallablePath(path)}
	} else if format == VCF {
		options.AllCallable = true
	}
	data, err := align.Load(t.Context(), []string{path}, options)
	testenv.NoError(t, err)
	return spell(&data.Tracks[0])
}

// expected spells haplotypes 1 and 2 straight from the simulator.
func expected(t *testing.T, job *Job) string {
	s, err := sim.New(job.Demography, job.Haplotypes)
	testenv.NoError(t, err)
	var text strings.Builder
	for i := range job.Chromosomes {
		c := job.contig(i)
		all, shown := bytes.Repeat([]byte{'0'}, int(c.End)), bytes.Repeat([]byte{'2'}, int(c.End))
		testenv.NoError(t, s.Variants(c.End-c.Start, job.Mutation, sim.Seed(job.Seed, 2*i), func(v *sim.Variant) error {
			if changes := maps.Collect(v.Changes()); changes[1] != changes[2] {
				all[c.Start+v.Position] = '1'
			}
			return nil
		}))
		for _, run := range c.called {
			copy(shown[run.Start:], all[run.Start:run.End])
		}
		text.Write(shown)
	}
	return text.String()
}

// randomMask makes a real pair to copy, whose contigs end in a called site.
func randomMask(t *testing.T) Layout {
	rng := rand.New(rand.NewPCG(1, 2))
	var track align.Track
	for _, name := range []string{"chr2", "scaffold 9", "chr2"} {
		block := align.Block{Contig: name, Start: rng.Int64N(10_000)}
		for range 200 {
			block.Append(align.Missing, 1+rng.Int64N(1<<rng.IntN(15)))
			block.Append(align.Same, 1+rng.Int64N(1<<rng.IntN(15)))
		}
		counts := block.Counts()
		track.Blocks = append(track.Blocks, block)
		track.Contigs = append(track.Contigs, align.Contig{Name: name, Start: block.Start, End: block.Start + counts.Sites(), Counts: counts})
	}
	layout, err := MaskOf(&track)
	testenv.NoError(t, err)
	job := diverseJob(t, 1, 1, 2, 2)
	job.Layout = layout
	if strings.ReplaceAll(expected(t, job), "1", "0") != spell(&track) {
		t.Fatal("the layout does not have the pair's missing sites")
	}
	return layout
}

func TestEveryFormatHoldsTheSameHaplotypes(t *testing.T) {
	files := map[string]string{"a.FA": "1,2", "a.multihetsep.txt": "1,2", "a.csw": "1,2", "a.vcf.gz": "pop1_1:1,pop2_1:0"}
	for name, change := range map[string]func(*Job){
		"Jukes-Cantor":   func(*Job) {},
		"infinite sites": func(job *Job) { job.Mutation = sim.InfiniteSites },
		"masked":         func(job *Job) { job.Layout = randomMask(t) },
	} {
		job := diverseJob(t, 3, 30_001, 2, 2)
		change(job)
		want := expected(t, job)
		for file, pair := range files {
			if readBack(t, job, file, pair) != want {
				t.Errorf("%s: %s holds other haplotypes", name, file)
			}
		}
		if job.Mutation == sim.InfiniteSites && readBack(t, job, "a.ms", "1,2") != want {
			t.Error("ms output holds other haplotypes")
		}
	}
}

func TestOddSamplesAreHaploid(t *testing.T) {
	job := diverseJob(t, 1, 5000, 2, 67)
	if readBack(t, job, "a.vcf", "pop1_2,pop2_1") != expected(t, job) {
		t.Error("the VCF holds other haplotypes")
	}
}

func TestSameBytesOnAnyThreads(t *testing.T) {
	for _, name := range []string{"a.ms", "a.vcf", "a.vcf.gz", "a.fa", "a.mhs", "a.csw"} {
		var files [][]byte
		for _, threads := range []int{1, 5} {
			job, path := diverseJob(t, 12, 60_000, 2, 2), filepath.Join(t.TempDir(), name)
			job.Threads, job.Mutation = threads, sim.InfiniteSites
			testenv.NoError(t, FormatOf(name).Save(t.Context(), path, job, atomicfile.Guard{}, atomicfile.Public))
			content, err := os.ReadFile(path)
			testenv.NoError(t, err)
			files = append(files, content)
		}
		if !bytes.Equal(files[0], files[1]) {
			t.Errorf("%s depends on the number of threads", name)
		}
	}
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.vcf.gz")
	testenv.NoError(t, os.WriteFile(path, []byte("old"), 0o666))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := diverseJob(t, 1000, 10_000, 2, 2)
	job.Progress = func(int) { cancel() }
	if err := VCF.Save(ctx, path, job, atomicfile.Guard{Overwrite: true}, atomicfile.Public); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancelling", err)
	}
	content, _ := os.ReadFile(path)
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); string(content) != "old" || !slices.Equal(left, []string{path}) {
		t.Errorf("the folder holds %v, and the file %d bytes", left, len(content))
	}
}

// fullDisk takes some writes and then fails.
type fullDisk struct{ writes int }

func (d *fullDisk) Write(text []byte) (int, error) {
	if d.writes--; d.writes < 0 {
		return 0, io.ErrShortWrite
	}
	return len(text), nil
}

func TestWriteErrorsEndTheJob(t *testing.T) {
	for _, format := range []*Format{MS, VCF, FASTA, Multihetsep, Packed} {
		for _, write := range []func(context.Context, io.Writer, *Job) error{format.Write, format.writeCompressed} {
			job := diverseJob(t, 20, 20_000, 2, 2)
			job.Mutation = sim.InfiniteSites
			if err := write(t.Context(), &fullDisk{1}, job); !errors.Is(err, io.ErrShortWrite) {
				t.Errorf("%s: error %v on a full disk", format.names[0], err)
			}
		}
	}
}

func TestFormatOf(t *testing.T) {
	for path, want := range map[string]*Format{
		"x.ms.txt": MS, "run.1/X.VCF.GZ": VCF, "x.fasta": FASTA, "chr1.multihetsep.txt.gz": Multihetsep, "x.csw": Packed,
		"x.txt": nil, "x.vcf.zst": nil, "x.vcf/y": nil, "": nil,
	} {
		if got := FormatOf(path); got != want {
			t.Errorf("%q has format %v, want %v", path, got, want)
		}
	}
}
