package decode

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/coalhmm/ctmc"
	"github.com/coalswarm/coalswarm/internal/decoding"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// Columns of an alignment: the three symbols, and a gap in both records.
const same, different, missing, dropped = "AA", "AC", "AN", "--"

func randomColumns(random *rand.Rand, length int) (columns []string) {
	for len(columns) < length {
		kind := []string{same, same, same, different, different, missing, dropped}[random.IntN(7)]
		run := 1 + random.IntN(1<<random.IntN(10))
		if kind == different {
			run = 1 + run%2
		}
		columns = append(columns, slices.Repeat([]string{kind}, run)...)
	}
	return columns[:length]
}

func load(t *testing.T, text string, opts align.Options) *align.Dataset {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	testenv.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	data, err := align.Load(t.Context(), []string{path}, opts)
	testenv.NoError(t, err)
	return data
}

func fasta(columns []string) string {
	var a, b strings.Builder
	for _, column := range columns {
		a.WriteByte(column[0])
		b.WriteByte(column[1])
	}
	return fmt.Sprintf(">a\n%s\n>b\n%s\n", &a, &b)
}

// forwardBackward is the textbook algorithm. It gives the posterior at each called column, and nil at the others.
func forwardBackward(m ctmc.HMM, columns []string) [][]float64 {
	n := len(m.Starts)
	prior := make([]float64, n)
	for i := range prior {
		prior[i] = floats.Sum(m.Joint[i*n:][:n])
	}
	// step takes probabilities of states, given what lies to one side, across a column and on to the next.
	step := func(now []float64, column string) (seen, next []float64) {
		seen, next = slices.Clone(now), make([]float64, n)
		for i, p := range m.PDifferent {
			switch column {
			case same:
				seen[i] *= 1 - p
			case different:
				seen[i] *= p
			}
			floats.AddScaled(next, seen[i]/prior[i], m.Joint[i*n:][:n])
		}
		floats.Scale(1/floats.Sum(next), next)
		return seen, next
	}
	rows, now := make([][]float64, len(columns)), prior
	for i, column := range columns {
		if column != dropped {
			rows[i], now = step(now, column)
		}
	}
	now = prior
	for i, column := range slices.Backward(columns) {
		if column != dropped {
			floats.Mul(rows[i], now)
			floats.Div(rows[i], prior)
			floats.Scale(1/floats.Sum(rows[i]), rows[i])
			_, now = step(now, column)
		}
		if column == missing {
			rows[i] = nil
		}
	}
	return rows
}

func windowsOf(t *testing.T, p *pair) (windows []decoding.Window) {
	t.Helper()
	for _, batch := range p.batches() {
		testenv.NoError(t, p.Scan(t.Context(), p.locate(batch), func(run *decoding.Run) error {
			for i := range run.Summaries {
				windows = append(windows, run.Window(i))
			}
			return nil
		}))
	}
	return windows
}

func TestWindowsAreMeansOfForwardBackwardAtTheirOwnColumns(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	for _, c := range []struct{ window, block int }{{1, 0}, {1, 700}, {100, 1000}, {333, 500}, {2500, 300}, {1 << 30, 900}} {
		columns := randomColumns(random, 6000)
		job := newJob(load(t, fasta(columns), align.Options{BlockSize: int64(c.block)}))
		job.Window, job.Step = int64(c.window), 1
		p := preparedPair(t, job)
		model, err := ctmc.Build(job.History, [2]int{0, 1}, ctmc.AutoGrid(job.History, [2]int{0, 1}, 24))
		testenv.NoError(t, err)
		var rows [][]float64
		for block := range slices.Chunk(columns, cmp.Or(c.block, len(columns))) {
			rows = append(rows, forwardBackward(model, block)...)
		}
		got := windowsOf(t, p)
		for start := 0; start < len(columns); start += c.window {
			want, sums := decoding.Window{Start: int64(start), End: int64(min(start+c.window, len(columns)))}, make([]float64, len(model.Starts))
			for i := want.Start; i < want.End; i++ {
				if rows[i] != nil {
					floats.Add(sums, rows[i])
					want.Called++
				}
				if columns[i] == different {
					want.Different++
				}
			}
			if want.Called == 0 {
				continue
			}
			if want.Summary = p.Summarise(sums, float64(want.Called)); len(got) == 0 || !alike(got[0], want) {
				t.Fatalf("%+v: got %+v, want %+v", c, got[:min(len(got), 1)], want)
			}
			got = got[1:]
		}
		if len(got) > 0 {
			t.Errorf("%+v: %d windows too many", c, len(got))
		}
	}
}

func alike(a, b decoding.Window) bool {
	return [4]int64{a.Start, a.End, a.Called, a.Different} == [4]int64{b.Start, b.End, b.Called, b.Different} &&
		max(math.Abs(a.Mean/b.Mean-1), math.Abs(a.Low/b.Low-1), math.Abs(a.High/b.High-1), math.Abs(a.AfterSplit-b.AfterSplit)) < 1e-8
}

func TestAStepTakesTheMiddleOfEachShareOfTheCalledSites(t *testing.T) {
	columns := slices.Concat(slices.Repeat([]string{same, same, different}, 10), slices.Repeat([]string{missing}, 60), slices.Repeat([]string{same}, 10))
	job := newJob(load(t, fasta(columns), align.Options{}))
	job.Window = 1
	sites := windowsOf(t, preparedPair(t, job))
	job.Window, job.Step = 100, 25
	want := (sites[10].Mean + sites[30].Mean) / 2
	if got := windowsOf(t, preparedPair(t, job)); len(got) != 1 || math.Abs(got[0].Mean/want-1) > 1e-12 {
		t.Errorf("got %+v, want a mean of %g", got, want)
	}
}

func TestBinnedWindowsAreWholeBinsInBases(t *testing.T) {
	job := newJob(load(t, ">chr1\nTTKTNNNNNNNNTKKT\n", align.Options{BinSize: 50, BlockSize: 400}))
	job.Window = 180
	var got [][4]int64
	for _, w := range windowsOf(t, preparedPair(t, job)) {
		got = append(got, [4]int64{w.Start, w.End, w.Called, w.Different})
	}
	if want := [][4]int64{{0, 200, 4, 1}, {600, 800, 4, 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARegionChoosesWindowsAndLeavesTheirValues(t *testing.T) {
	job := newJob(genome(12, 2000, 0.2))
	job.Window = 30_000
	all := windowsOf(t, preparedPair(t, job))
	// The first and last of these windows reach into blocks that the regions do not.
	job.Regions = []string{"chr1:1000001-1000010", "chr1:9900001-9999999"}
	if got, want := windowsOf(t, preparedPair(t, job)), slices.Concat(all[33:34], all[330:334]); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestARegionCutsARunOfPlainWindows(t *testing.T) {
	for _, meansOnly := range []bool{false, true} {
		job := newJob(load(t, fasta(slices.Repeat([]string{same}, 5000)), align.Options{}))
		job.Window, job.MeansOnly = 10, meansOnly
		all := windowsOf(t, preparedPair(t, job))
		if len(all) != 500 || all[499].Start != 4990 {
			t.Fatalf("there are %d windows", len(all))
		}
		// The first two regions meet one window, and the third ends with another.
		name := all[0].Contig
		job.Regions = []string{name + ":96-1002", name + ":1008-1011", name + ":2001-2020", name + ":4995-9000"}
		if got, want := windowsOf(t, preparedPair(t, job)), slices.Concat(all[9:102], all[200:202], all[499:]); !slices.Equal(got, want) {
			t.Errorf("with means only %t, got %d windows, want %d: %+v", meansOnly, len(got), len(want), got)
		}
	}
}
