package decode

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/decoding"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// saved runs a job, and gives the text of each file.
func saved(t *testing.T, job *Job) map[string]string {
	t.Helper()
	folder, err := OpenFolder("", t.TempDir(), atomicfile.Guard{}, atomicfile.Public)
	testenv.NoError(t, err)
	testenv.NoError(t, job.Save(t.Context(), folder))
	folder.Close()
	entries, err := os.ReadDir(folder.Path)
	testenv.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(folder.Path, entry.Name()))
		testenv.NoError(t, err)
		files[entry.Name()] = string(text)
	}
	return files
}

func TestThreadsGiveTheSameBytesAndTractsCrossPages(t *testing.T) {
	job := newJob(genome(30, 900, 0.1))
	job.Threads, job.Window, job.MinProbability = 1, 1000, 0.99
	files := saved(t, job)
	if job.Threads = 5; !maps.Equal(saved(t, job), files) {
		t.Error("five threads write other bytes than one")
	}
	// Even the last window of a batch goes on into the next.
	job.SplitTime = 0.9
	if got := saved(t, job)["pair_a_b.tracts.bed"]; got != "chr1\t0\t30000000\ttract_1\t1000\n" {
		t.Errorf("the whole genome is recent, but the tracts are\n%s", got)
	}

	job.SplitTime, job.Digits = 0, decoding.MostDigits
	files = saved(t, job)
	var want [][2]string
	for line := range strings.Lines(files["pair_a_b.p_after_split.bedgraph"]) {
		cells := strings.Fields(line)
		if p, _ := strconv.ParseFloat(cells[3], 64); p < job.MinProbability {
			continue
		}
		if last := len(want) - 1; last >= 0 && want[last][1] == cells[1] {
			want[last][1] = cells[2]
		} else {
			want = append(want, [2]string(cells[1:]))
		}
	}
	var got [][2]string
	for line := range strings.Lines(files["pair_a_b.tracts.bed"]) {
		got = append(got, [2]string(strings.Fields(line)[1:]))
	}
	if len(want) < 10 || !slices.Equal(got, want) {
		t.Errorf("%d tracts are not the %d runs of probable windows", len(got), len(want))
	}
}

func TestEachPairHasItsOwnFilesWhateverItsName(t *testing.T) {
	const contig = "=A1\t<img src=x>\nchr2"
	data := &align.Dataset{}
	for _, name := range []string{"../a,b", "A b", "=a\t<b>\n", "染色体", strings.Repeat("x", 999)} {
		track := genome(1, 900, 0).Tracks[0]
		track.Name, track.Contigs[0].Name = name, contig
		data.Tracks = append(data.Tracks, track)
	}
	job := newJob(data)
	job.Window = 100_000
	files := saved(t, job)
	for _, stem := range []string{"pair_a_b", "pair_A_b-2", "pair_a_b-3", "pair", "pair_" + strings.Repeat("x", 95)} {
		if files[stem+".tracts.bed"] == "" || !strings.Contains(files[indexFile], "\n"+stem+"\t") {
			t.Errorf("%s is missing from %v", stem, slices.Sorted(maps.Keys(files)))
		}
	}
	for name, text := range files {
		columns := strings.Count(text, "\t") / strings.Count(text, "\n")
		for line := range strings.Lines(text) {
			if strings.Count(line, "\t") != columns || strings.ContainsAny(line, "<>") || strings.Contains("\t"+line, "\t=") {
				t.Fatalf("%s has the line %q", name, line)
			}
		}
	}
}

func TestPooledFilesThatOverlapAreWrittenApart(t *testing.T) {
	for starts, want := range map[[2]int]map[string]string{
		{1, 1}:    {"pair_12_0_txt": "0", "pair_12_1_txt": "0"},
		{5001, 1}: {"pair_12": "0 5000"},
	} {
		files := align.PairFiles{Populations: [2]int{0, 1}}
		for i, start := range starts {
			files.Paths = append(files.Paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".txt")))
			testenv.NoError(t, os.WriteFile(files.Paths[i], fmt.Appendf(nil, "chr1\t%d\t1\tAC\nchr1\t%d\t%d\tAC\n", start, start+900, 800+i), 0o666))
		}
		data, err := align.Load(t.Context(), nil, align.Options{PairFiles: []align.PairFiles{files}})
		testenv.NoError(t, err)
		job := newJob(data)
		job.Window = 1000
		texts := saved(t, job)
		for stem, want := range want {
			var got []string
			for line := range strings.Lines(texts[stem+".mean.bedgraph"]) {
				got = append(got, strings.Fields(line)[1])
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s has windows at %v, want %s; the files are %v", stem, got, want, slices.Sorted(maps.Keys(texts)))
			}
		}
	}
}

func TestAnInterruptedJobLeavesNothing(t *testing.T) {
	run := t.TempDir()
	folder, err := OpenFolder("", run, atomicfile.Guard{}, atomicfile.Public)
	testenv.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := newJob(genome(40, 5000, 0))
	job.Threads, job.Progress = 1, func(int, int) { cancel() }
	err = job.Save(ctx, folder)
	folder.Close()
	if left, _ := os.ReadDir(run); err == nil || len(left) > 0 {
		t.Errorf("the error is %v, and what is left is %v", err, left)
	}
}
