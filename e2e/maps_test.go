package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestAMapIsHashedAndFoundAgain(t *testing.T) {
	var rows strings.Builder
	for i, position := 1, 0; i < 300; i++ {
		gap := 1 + i*i%401*(1+i/30%3)
		position += gap
		fmt.Fprintf(&rows, "c\t%d\t%d\tAC\n", position, gap)
	}
	const markers = "c . 0 1\nc . 0.01 50000\nc . 0.05 200000\n"
	data, rates := testenv.WriteFile(t, "pair.txt", rows.String()), testenv.WriteFile(t, "c.map", markers)
	folder := filepath.Join(t.TempDir(), "run")
	succeed(t, "fit", data, "--model", "isolation", "--correct=false", "--fix", "recomb_rate=0.4", "--recombination-map", rates, "--out", folder)
	succeed(t, "decode", folder)

	testenv.NoError(t, os.Remove(rates))
	run(t, "decode", folder).expect(t, 1, "c.map", "--recombination-map")
	other := testenv.WriteFile(t, "other.map", strings.Replace(markers, "0.01", "0.02", 1))
	run(t, "decode", folder, "--recombination-map", other).expect(t, 1, "not a file that the fit had as --recombination-map")
	succeed(t, "decode", folder, "--recombination-map", testenv.WriteFile(t, "moved.map", markers))
	run(t, "prepare", data, "--recombination-map", other, "-o", filepath.Join(t.TempDir(), "pair.csw")).expect(t, 2, "holds no rates")
}
