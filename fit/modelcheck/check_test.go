package modelcheck

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/replica"
)

var human = demography.Isolation().Build([]float64{0.0001, 2500, 0.4})

// trackOf cuts a string of symbols, numbered as in align, into blocks.
func trackOf(symbols string, start int64, blockSize int) align.Track {
	track := align.Track{Populations: [2]int{0, 1}, Contigs: []align.Contig{{Name: "c", Start: start}}}
	for sites := range slices.Chunk([]byte(symbols), blockSize) {
		block := align.Block{Contig: "c", Start: start, Populations: track.Populations}
		for _, site := range sites {
			block.Append(align.Symbol(site-'0'), 1)
		}
		start, track.Contigs[0].Counts = start+int64(len(sites)), track.Contigs[0].Plus(block.Counts())
		if block.Counts().Called() > 0 {
			track.Blocks = append(track.Blocks, block)
		}
	}
	return track
}

// simulated has every pair among haplotypes from the given populations.
func simulated(tb testing.TB, truth demography.Demography, bases int64, seed uint64, populations ...int) *align.Dataset {
	tb.Helper()
	shape := &align.Dataset{}
	for i, p := range populations {
		for j, q := range populations[:i] {
			block := align.Block{Contig: "c", Populations: [2]int{q, p}}
			block.Append(align.Same, bases)
			shape.Tracks = append(shape.Tracks, align.Track{
				Haplotypes: [2]string{fmt.Sprint(j), fmt.Sprint(i)}, Populations: block.Populations, Blocks: []align.Block{block},
			})
		}
	}
	data, err := replica.NewLayout(shape).Simulate(tb.Context(), replica.Request{Truth: truth, Seed: ^seed}, 1)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func check(tb testing.TB, data *align.Dataset, history demography.Demography, seed uint64, threads int) *Result {
	tb.Helper()
	r, err := Run(tb.Context(), data, history, seed, threads)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func randomSymbols(seed uint64, length int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var symbols strings.Builder
	for symbols.Len() < length {
		symbols.WriteString(strings.Repeat("0", random.IntN(20)) + "1" + strings.Repeat("2", random.IntN(2)*random.IntN(40)))
	}
	return symbols.String()
}

func TestCountsMatchASiteBySiteWalk(t *testing.T) {
	symbols := randomSymbols(1, 4000)
	s := newSample(&align.Dataset{Tracks: []align.Track{trackOf(symbols, 0, 100)}}, 0.01)
	scales := newScales(s.data)
	want, called := make([]float64, scales.classes), strings.ReplaceAll(symbols, "2", "")
	add := func(c scale, value int) {
		above := slices.IndexFunc(append(c.from, 1<<60), func(from int64) bool { return from > int64(value) })
		want[c.first+above-1]++
	}
	runs := strings.Split(called, "1")
	for _, run := range runs[1 : len(runs)-1] {
		add(scales.all[0], len(run)+1)
	}
	for window := int(scales.all[1].window); len(called) >= window; called = called[window:] {
		add(scales.all[1], strings.Count(called[:window], "1"))
	}
	if got := scales.count(s.data, s); len(got) != 1 || !slices.Equal(got[0], want) {
		t.Errorf("counts are\n%v, want\n%v", got, want)
	}
}

func TestBlockSizeDoesNotMatter(t *testing.T) {
	symbols := randomSymbols(2, 60_000)
	var first *Result
	for _, size := range []int{len(symbols), 7001, 30} {
		r := check(t, &align.Dataset{Tracks: []align.Track{trackOf(symbols, 12345, size)}}, human, 1, 0)
		if first == nil {
			first = r
		}
		if r.Regions < 3 || r.CalledSites != int64(len(symbols)-strings.Count(symbols, "2")) {
			t.Fatalf("blocks of %d give %d regions with %d called sites", size, r.Regions, r.CalledSites)
		}
		for i, curve := range r.Curves {
			if !slices.EqualFunc(curve.Classes, first.Curves[i].Classes, func(a, b Class) bool { return a.Observed == b.Observed }) {
				t.Errorf("blocks of %d change the observed %s", size, curve.Statistic)
			}
		}
	}
}

func TestLargeDataAreSampled(t *testing.T) {
	data := simulated(t, demography.Isolation().Build([]float64{0.01, 2500, 0.01}), 100e6, 1, 0, 1)
	s := newSample(data, 0.01)
	if s.regions != leastRegions || s.replicas(false) != 1 || s.data.Counts().Called() != leastRegions*1e6 {
		t.Errorf("%d regions with %d sites, and %d replicas", s.regions, s.data.Counts().Called(), s.replicas(false))
	}
	if blocks := s.data.Tracks[0].Blocks; blocks[0].Start > 2e6 || blocks[len(blocks)-1].Start < 97e6 {
		t.Error("the regions do not span the genome")
	}
}

// At the truth, with nothing fitted, the p-value is uniform.
func TestTrueHistoryGivesUniformPValues(t *testing.T) {
	const trials = 100
	for name, populations := range map[string][]int{"one pair": {0, 1}, "shared haplotypes": {0, 0, 1}} {
		failed, belowHalf := 0, 0
		for seed := range uint64(trials) {
			r := check(t, simulated(t, human, 20_000, seed, populations...), human, seed, 1)
			if r.Status == Failed {
				failed++
			}
			if r.P <= 0.5 {
				belowHalf++
			}
		}
		if failed > 7 || belowHalf < 33 || belowHalf > 67 {
			t.Errorf("%s: of %d, %d failed and %d have p below a half", name, trials, failed, belowHalf)
		}
	}
}

// The bins are made here, from single bases, and not by the simulator.
func TestBinnedDataPass(t *testing.T) {
	const bin, bins = 100, 200_000
	symbols := []byte(strings.Repeat("0", bins))
	for _, block := range simulated(t, human, bin*bins, 1, 0, 1).Blocks() {
		position := block.Start
		for gap := range block.Gaps() {
			symbols[(position+gap.Same)/bin], position = '1', position+gap.Same+1
		}
	}
	track := trackOf(string(symbols), 0, bins)
	track.Blocks[0].BinSize = bin
	r := check(t, &align.Dataset{Tracks: []align.Track{track}}, human, 1, 0)
	if r.Status != Passed || r.Regions != 20 || r.Curves[0].Classes[0].From != bin {
		t.Errorf("%s with p = %g in %d regions; spacings from %d", r.Status, r.P, r.Regions, r.Curves[0].Classes[0].From)
	}
}

func TestWrongHistoryFailsInTheRightCurves(t *testing.T) {
	truth := demography.Isolation().Build([]float64{0.0003, 2500, 0.4})
	wrong := demography.Isolation().Build([]float64{0.0003, 2500, 0.4})
	wrong.Epochs[0].CoalRates[1] *= 3
	data := simulated(t, truth, 20e6, 1, 0, 0, 1, 1)
	r := check(t, data, wrong, 1, 1)
	for _, curve := range r.Curves {
		if want := curve.Populations == [2]int{1, 1}; curve.Failed() != want {
			t.Errorf("%s of %v has p = %g", curve.Statistic, curve.Populations, curve.P)
		}
	}
	failed := slices.DeleteFunc(slices.Clone(r.Curves), func(c Curve) bool { return !c.Failed() })
	if r.Status != Failed || len(failed) != 2 || failed[0].Populations != [2]int{1, 1} {
		t.Errorf("%s, with %v", r.Status, failed)
	}
	if !reflect.DeepEqual(r, check(t, data, wrong, 1, 3)) {
		t.Error("the result depends on the threads")
	}
}

func BenchmarkRun(b *testing.B) {
	for _, bases := range []int64{65e3, 1e6, 10e6, 1e9} {
		b.Run(fmt.Sprint(bases), func(b *testing.B) {
			data := simulated(b, human, bases, 1, 0, 1)
			for b.Loop() {
				check(b, data, human, 1, 1)
			}
		})
	}
}
