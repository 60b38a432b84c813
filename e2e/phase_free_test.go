package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAPhaseFreeFitSaysSoAndJudgesItsSpectrum(t *testing.T) {
	vcf := fourDiploids(t, "40Mb", "split_time=1e-3,migration_a_to_b=1000,migration_b_to_a=1000", func(cells []string) {
		for i := range cells {
			cells[i] = strings.ReplaceAll(cells[i], "|", "/")
		}
	})
	data := []string{vcf, "--all-callable", "--pop", "A=A_1,A_2", "--pop", "B=B_1,B_2"}
	quick := slices.Concat(data, []string{"--states", "16", "--replicas", "4", "--genome", "ideal", "--spectrum-weight", "0.1"})
	const why = "since the genotypes are unphased"
	succeed(t, append([]string{"inspect"}, data...)...).prints(t, why)
	succeed(t, append([]string{"inspect", "--json"}, data...)...).prints(t, `"phase_free": true`)

	right := succeed(t, append([]string{"fit", "--model", "asymmetric-migration"}, quick...)...)
	right.prints(t, why, "in 4 diploids", "a weight of 0.1", "no clear misfit")
	if rows := strings.Count(readFile(t, filepath.Join(right.folder(), "spectrum.tsv")), "\tfalse\n"); rows != 12 {
		t.Errorf("%d cells of spectrum.tsv fit, want 12", rows)
	}
	succeed(t, "decode", right.folder(), "--region", "chr1:1-10000").expect(t, 0, "each diploid is decoded by itself")
	run(t, "decode", right.folder(), "--pair", "A_1:0,B_1:0").expect(t, 1, "it is phase-free")

	wrong := succeed(t, append([]string{"fit", "--model", "separate-sizes"}, quick...)...)
	wrong.prints(t, "The spectrum is NOT fitted", "--model separation --spectrum-weight 0.1")
	requirePhrases(t, "the report", readFile(t, filepath.Join(wrong.folder(), "report.html")), why, "The spectrum is NOT fitted", "clear misfit</text>")
}
