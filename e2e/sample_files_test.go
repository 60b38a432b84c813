package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// sampleFolder has a joint VCF, each sample's variants and mask, and a table that lists more than those.
func sampleFolder(t *testing.T) (dir string) {
	t.Helper()
	joint := simulated(t, "joint.vcf", "--length", "600kb", "--haplotypes", "2,2")
	dir = filepath.Dir(joint)
	for sample, mask := range map[string]string{"pop1_1": "chr1\t0\t500000\n", "pop2_1": "chr1\t50000\t600000\n"} {
		own := filepath.Join(dir, sample+".bcf")
		testenv.NoError(t, exec.Command(testenv.Program(t, "bcftools"), "view", "-s", sample, "-c1", "-Ob", "-o", own, joint).Run())
		putFile(t, filepath.Join(dir, sample+".bed"), mask)
	}
	putFile(t, filepath.Join(dir, "table.tsv"), "sample\tpop\tmask\nx\tC\tnowhere.bed\npop1_1\tA\tpop1_1.bed\npop2_1\tB\tpop2_1.b[e]d\ny\tB\t\n")
	return dir
}

func TestFilesAndMasksOfSingleSamples(t *testing.T) {
	dir := sampleFolder(t)
	in := func(name string) string { return filepath.Join(dir, name) }
	first, second := in("pop1_1.bcf"), in("pop2_1.bcf")
	byFlags := inspect(t, "--pop", "A=pop1_1", "--pop", "B=pop2_1",
		"--include", "pop1_1="+in("pop1_1.bed"), "--include", "pop2_1="+in("pop2_1.bed"), first, second)
	missing := map[string]int64{}
	for _, pair := range byFlags.Pairs {
		missing[pair.Name] = pair.Missing
	}
	for name, want := range map[string]int64{"pop1_1:0,pop1_1:1": 100_000, "pop1_1:0,pop2_1:0": 150_000, "pop2_1:0,pop2_1:1": 50_000} {
		if missing[name] != want {
			t.Errorf("%s has %d missing sites, want %d", name, missing[name], want)
		}
	}
	putFile(t, in("run.yaml"), "data: [joint.vcf]\npop_table: table.tsv\npop: [A, B]\n")
	for _, args := range [][]string{{"--pop-table", in("table.tsv"), "--pop", "A", "--pop", "B", first, second}, {in("run.yaml")}} {
		if got := inspect(t, args...); len(got.Pairs) != 6 || !reflect.DeepEqual(got, byFlags) {
			t.Errorf("%q gives %+v, want %+v", args, got, byFlags)
		}
	}
	run(t, "inspect", "--pop-table", in("table.tsv"), "--pop", "D", first).expect(t, 1, `no population "D": its populations are C, A, B`)
	run(t, "inspect", "--pop", "A", first).expect(t, 2, "NAME=A,B, or one of --pop-table")
	three := writeFile(t, "three.txt", "pop1_1 A\npop2_1 B\nx C\n")
	run(t, "fit", "--all-callable", "--pop-table", three, in("joint.vcf")).expect(t, 2, "3 populations", "--pop A --pop B")
}

func TestAFitOfSingleSamplesIsResumedAndDecoded(t *testing.T) {
	dir := sampleFolder(t)
	fit := uncorrected("--model", "isolation", "--genome", "ideal", "--pop-table", "table.tsv", "--pop", "A", "--pop", "B",
		"pop1_1.bcf", "pop2_1.bcf", "--out", "run")
	startIn(t, dir, fit...).wait().expect(t, 0)
	startIn(t, dir, append(fit, "--resume")...).wait().expect(t, 0)
	folder, moved := filepath.Join(dir, "run"), filepath.Join(t.TempDir(), "moved.bed")
	testenv.NoError(t, os.Rename(filepath.Join(dir, "pop2_1.bed"), moved))
	run(t, "decode", folder).expect(t, 1, "give the fit's --include pop2_1=BED again")
	succeed(t, "decode", folder, "--include", "pop2_1="+moved)
	putFile(t, moved, "chr1\t0\t500000\n")
	run(t, "decode", folder, "--overwrite", "--include", "pop2_1="+moved).expect(t, 1, "has a mask changed?")
}
