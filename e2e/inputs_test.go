package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// inspection is inspect --json, as a user's script would read it.
type inspection struct {
	Pairs []struct {
		Name                     string
		Same, Different, Missing int64
		Masked                   map[string]int64
	}
	LeftOut []struct{ Name string } `json:"left_out"`
}

func parseInspection(t *testing.T, text string) (report inspection) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func inspect(t *testing.T, args ...string) inspection {
	t.Helper()
	return parseInspection(t, succeed(t, append([]string{"inspect", "--json"}, args...)...).stdout)
}

const twoSamples = `##fileformat=VCFv4.2
##contig=<ID=1,length=1000>
##contig=<ID=X,length=1000>
##FILTER=<ID=q10,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">
#CHROM	POS	ID	REF	ALT	QUAL	FILTER	INFO	FORMAT	a	b
1	100	.	A	C	.	PASS	.	GT:DP	0|1:30	1|0:30
1	200	.	A	C	.	q10	.	GT:DP	0|1:30	0|1:30
1	300	.	A	C	.	PASS	.	GT:DP	0|1:2	0|1:30
1	400	.	A	C	.	PASS	.	GT:DP	1|1:30	0|0:30
X	100	.	A	C	.	PASS	.	GT:DP	0|1:30	0|1:30
`

func TestAVCFIsMaskedAuditedAndPacked(t *testing.T) {
	calls, callable := writeFile(t, "calls.vcf", twoSamples), writeFile(t, "callable.bed", "1\t50\t950\nX\t0\t1000\n")
	run(t, "inspect", "--pair", "a", calls).expect(t, 1, "--include", "--all-callable")
	run(t, "inspect", "--pair", "a", "--include", writeFile(t, "chr.bed", "chr1\t0\t9\n"), calls).expect(t, 1, "it has chr1, and the data have 1, X")
	run(t, "inspect", "--format", "bam", calls).expect(t, 2, "unknown format")

	table := writeFile(t, "samples.tsv", "sample\tpopulation\na\tWest\nb\tEast\n")
	flags := []string{"--include", callable, "--min-depth", "10", "--pop-table", table, calls}
	direct := inspect(t, flags...)
	own := direct.Pairs[0]
	if len(direct.Pairs) != 6 || own.Name != "a:0,a:1" || [3]int64{own.Same, own.Different, own.Missing} != [3]int64{897, 1, 102} ||
		!reflect.DeepEqual(own.Masked, map[string]int64{"not_included": 100, "failed_filter": 1, "depth": 1}) || direct.LeftOut[0].Name != "X" {
		t.Errorf("got %+v", direct)
	}

	// A run file's paths are relative to it.
	runFile := filepath.Join(filepath.Dir(callable), "run.yaml")
	if err := os.WriteFile(runFile, []byte("include: callable.bed\nmin_depth: 10\npop_table: "+table+"\ndata: "+calls+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	packed := filepath.Join(t.TempDir(), "calls.csw")
	succeed(t, "prepare", runFile, "-o", packed)
	if again := inspect(t, packed); !reflect.DeepEqual(again.Pairs, direct.Pairs) {
		t.Errorf("the packed file gives %+v, want %+v", again.Pairs, direct.Pairs)
	}
	run(t, "prepare", runFile, "-o", calls).expect(t, 1, "would replace the input")
	failed := run(t, "prepare", calls, "-o", "out.csw").expect(t, 1)
	if left, err := os.ReadDir(failed.dir); err != nil || len(left) > 0 {
		t.Errorf("a failed prepare leaves %v, error %v", left, err)
	}
}

func TestBCFIsReadFromAFileOrAPipe(t *testing.T) {
	bcftools, bcf := testenv.Program(t, "bcftools"), filepath.Join(t.TempDir(), "calls.bcf")
	if output, err := exec.Command(bcftools, "view", "-Ob", "-o", bcf, writeFile(t, "calls.vcf", twoSamples)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	succeed(t, "inspect", "--all-callable", "--pair", "b", bcf)
	output, err := exec.Command("sh", "-c", `"$0" view -Ou "$1" | "$2" inspect --json --all-callable --pair b -`, bcftools, bcf, binary).Output()
	if err != nil {
		t.Fatal(err)
	}
	if pair := parseInspection(t, string(output)).Pairs[0]; pair.Same != 997 || pair.Different != 2 {
		t.Errorf("got %+v", pair)
	}
}

func TestPackedDataHaveTheSameLikelihood(t *testing.T) {
	packed := filepath.Join(t.TempDir(), "example.csw")
	succeed(t, "prepare", exampleData, "--block-size", "300kb", "-o", packed)
	score := func(path string) string {
		return succeed(t, "loglik", "--model", "isolation", "--set", exampleTruth, path).stdout
	}
	if got, want := score(packed), score(exampleData); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
