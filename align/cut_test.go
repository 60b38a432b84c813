package align

import (
	"slices"
	"strings"
	"testing"
)

func TestPiecesKeepTheirSitesAndTheirKind(t *testing.T) {
	block := Block{Contig: "7", Start: 300, Populations: [2]int{0, 1}, BinSize: 100}
	for _, digit := range "0011222000" { // sites 3 to 12
		block.Append(Symbol(digit-'0'), 1)
	}
	type piece struct {
		start int64
		sites string
	}
	var got []piece
	for _, b := range append(block.Cut(4), block.Slice(6, 9), block.Slice(0, 99), block.Slice(20, 30)) {
		if b.Contig != "7" || b.Kind() != (Kind{Populations: [2]int{0, 1}, BinSize: 100}) {
			t.Errorf("a piece is of contig %q and kind %v", b.Contig, b.Kind())
		}
		sites := ""
		for symbol, n := range b.Runs() {
			sites += strings.Repeat(string('0'+rune(symbol)), int(n))
		}
		got = append(got, piece{b.Start, sites})
	}
	want := []piece{{300, "0"}, {400, "0112"}, {800, "2200"}, {1200, "0"}, {600, "122"}, {300, "0011222000"}, {2000, ""}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
