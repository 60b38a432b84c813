package align

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// randomSites gives a digit per site. It starts and ends with a difference,
// since multihetsep cannot show what lies beyond its rows.
func randomSites(rng *rand.Rand, length, meanRun int) string {
	sites := []byte{'1'}
	for len(sites) < length {
		sites = append(sites, strings.Repeat("0", rng.IntN(2*meanRun))+"1"...)
		if rng.IntN(4) == 0 {
			sites = append(sites, strings.Repeat("2", rng.IntN(meanRun))+"1"...)
		}
	}
	return string(sites)
}

func asSymbols(sites string) string { return strings.Join(strings.Split(sites, ""), " ") }

func asFASTA(rng *rand.Rand, sites string, width int) string {
	rows := [2][]byte{make([]byte, len(sites)), make([]byte, len(sites))}
	for i, site := range sites {
		base := rng.IntN(8)
		rows[0][i], rows[1][i] = "ACGTacgt"[base], "ACGT"[base%4]
		switch site {
		case '1':
			rows[1][i] = "acgt"[(base+1+rng.IntN(3))%4]
		case '2':
			rows[rng.IntN(2)][i] = "Nn-?R"[rng.IntN(5)]
		}
	}
	var out strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&out, ">%d\n%s\n", i, bytes.Join(slices.Collect(slices.Chunk(row, width)), []byte{'\n'}))
	}
	return out.String()
}

func asMultihetsep(sites string) string {
	var out strings.Builder
	called := 0
	for i, site := range sites {
		if site != '2' {
			called++
		}
		if site == '1' {
			fmt.Fprintf(&out, "chr1\t%d\t%d\tAC\n", i+1, called)
			called = 0
		}
	}
	return out.String()
}

func TestFormatsAgreeOnRandomTracks(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for trial := range 30 {
		sites := randomSites(rng, 1+rng.IntN(4*textio.BufferSize), 1+rng.IntN(300))
		size := 1 + rng.IntN(8<<rng.IntN(16))
		var want []string
		for start := 0; start < len(sites); start += size {
			if block := sites[start:min(start+size, len(sites))]; strings.Trim(block, "2") != "" {
				want = append(want, fmt.Sprint(start, ":", block))
			}
		}
		count := func(digit string) int64 { return int64(strings.Count(sites, digit)) }
		for _, text := range []string{asSymbols(sites), asFASTA(rng, sites, 1+rng.IntN(8<<rng.IntN(18))), asMultihetsep(sites)} {
			if trial%2 == 1 {
				text = strings.ReplaceAll(text, "\n", "\r\n")
			}
			data := mustLoad(t, Options{BlockSize: int64(size)}, save(t, text))
			if spell(data.Blocks()) != strings.Join(want, " ") || data.Counts() != (Counts{count("0"), count("1"), count("2")}) {
				t.Fatalf("trial %d: %s is misread", trial, data.Inputs[0].Format)
			}
			if slices.ContainsFunc(data.Blocks(), func(b Block) bool { return cap(b.gaps) > len(b.gaps) }) {
				t.Fatalf("trial %d: a block keeps spare capacity", trial)
			}
		}
	}
}

func TestWordTestAgreesWithTheTable(t *testing.T) {
	kinds := newAlphabet(Filters{}, droppedState).kinds
	for c := range uint64(256) {
		for shift := 0; shift < 64; shift += 8 {
			word := 't'*eachByte&^(0xff<<shift) | c<<shift
			if got, want := notACGT(word) == 0, kinds[c] == calledBase; got != want {
				t.Errorf("%q at bit %d: called is %t, want %t", rune(c), shift, got, want)
			}
		}
	}
}

func TestPhaseDrawsFollowOnlySeedAndPlace(t *testing.T) {
	const rows = 1000
	var paths []string
	for _, name := range []string{"a", "b"} {
		var text strings.Builder
		for i := range rows {
			fmt.Fprintf(&text, "%s %d 1 ACAA,CAAA\n", name, i+1)
		}
		paths = append(paths, save(t, text.String()))
	}
	data := mustLoad(t, Options{DrawPhase: true, Pair: "0,2", Threads: 2}, paths...)
	blocks := data.Blocks()
	if n := data.Counts().Different; n < 900 || n > 1100 || data.Tracks[0].Audit().AmbiguousPhases != 2*rows {
		t.Errorf("%d differences and audit %+v in %d even draws", n, data.Tracks[0].Audit(), 2*rows)
	}
	if spell(blocks[:1]) == spell(blocks[1:]) {
		t.Error("two contigs share their draws")
	}
	reversed := mustLoad(t, Options{DrawPhase: true, Pair: "3,0", Threads: 1}, paths[1], paths[0]).Blocks()
	if !reflect.DeepEqual([]Block{reversed[1], reversed[0]}, blocks) {
		t.Error("draws changed with the pair, file order or threads")
	}
	if reflect.DeepEqual(mustLoad(t, Options{DrawPhase: true, Pair: "0,2", PhaseSeed: 1}, paths...).Blocks(), blocks) {
		t.Error("draws ignore the seed")
	}
}
