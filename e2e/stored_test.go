package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// storedCommands made the runs in testdata/format-1, whose names start with these keys.
var storedCommands = map[string]string{
	"fit": "fit pair.multihetsep.txt.gz --model isolation --fix recomb_rate=0.4 --states 8 --replicas 4",
	"fit-vcf": "fit calls.vcf.gz --pair pop1_1:0,pop2_1:0 --include callable.bed " +
		"--model isolation --fix recomb_rate=0.4 --states 8 --replicas 4",
	"compare": "compare pair.multihetsep.txt.gz --fix recomb_rate=0.4 --states 8 --replicas 4 --simulations 5",
	"compare-pairs": "compare calls.vcf.gz --pop A=pop1_1 --pop B=pop2_1 --include callable.bed " +
		"--fix recomb_rate=0.4 --states 8 --replicas 4 --simulations 5",
	"aml": "aml calls.vcf.gz --model theta --pop north=pop1_1 --include callable.bed --locus-length 5kb " +
		"--summaries S --bounds theta=0.5:50 --simulations 1000 --bootstrap 50",
}

// enterStored makes a copy of those files the working folder of the test.
func enterStored(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "testdata", "format-1"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func resumeStored(t *testing.T, folder string, args ...string) outcome {
	t.Helper()
	command := strings.Fields(storedCommands[folder[:strings.LastIndex(folder, "-")]])
	return runHere(t, append(append(command, "--resume", "--out", folder), args...)...)
}

// carriedStart is the point that a finished run took over from another release.
func carriedStart(t *testing.T, folder string) (start map[string]float64) {
	t.Helper()
	found := regexp.MustCompile(`"start":(\{.*?\})`).FindStringSubmatch(readFile(t, filepath.Join(folder, ".checkpoint.finished")))
	if found == nil {
		t.Fatalf("%s took over no point", folder)
	}
	if err := json.Unmarshal([]byte(found[1]), &start); err != nil {
		t.Fatal(err)
	}
	return start
}

// firstTraced is a parameter in the first row of trace.tsv, whose last columns are the parameters.
func firstTraced(t *testing.T, folder string, columnFromEnd int) float64 {
	t.Helper()
	cells := strings.Fields(strings.Split(readFile(t, filepath.Join(folder, "trace.tsv")), "\n")[1])
	value, err := strconv.ParseFloat(cells[len(cells)-columnFromEnd], 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestStoredPackedDataOpen(t *testing.T) {
	enterStored(t)
	type counts struct{ Same, Different, Missing int }
	for file, want := range map[string]counts{"calls.csw": {283_703, 943, 15_354}, "pair.csw": {238_886, 1122, 59_901}} {
		var got struct{ Pairs []counts }
		if err := json.Unmarshal([]byte(runHere(t, "inspect", "--json", file).expect(t, 0).stdout), &got); err != nil {
			t.Fatal(err)
		}
		if len(got.Pairs) != 1 || got.Pairs[0] != want {
			t.Errorf("%s holds %v, want %v", file, got.Pairs, want)
		}
		runHere(t, "loglik", file, "--model", "isolation", "--set", exampleTruth).expect(t, 0)
	}
}

// Each best point is the row of the finished run's trace.tsv that the last answer in the checkpoint gave.
func TestStoredUnfinishedRunsResumeFromTheirBestPoints(t *testing.T) {
	for folder, want := range map[string]struct {
		parameter string
		best      float64
		// column is the parameter's in trace.tsv, from the end, if the best point must lead the first round.
		column int
	}{
		"fit-killed":      {"split_time", 0.0010109576145619723, 3},
		"fit-vcf-stopped": {"split_time", 0.0010765040017973722, 0},
		"compare-killed":  {"split_time", 0.00129349734879491, 0},
		"compare-stopped": {"split_time", 0.0009451116824321939, 0},
		"aml-killed":      {"theta", 10.804108196397625, 1},
		"aml-stopped":     {"theta", 10.75104500305283, 1},
	} {
		t.Run(folder, func(t *testing.T) {
			enterStored(t)
			resumeStored(t, folder, "--seed", "2").expect(t, 1, "seed was 1 and is now 2")
			resumeStored(t, folder).expect(t, 0, "bits may differ")
			result := readResult(t, folder)
			if !result.Converged || !strings.Contains(result.text, "from its best point") ||
				!strings.Contains(result.text, `"bit_reproducible": false`) {
				t.Errorf("the result is\n%s", result.text)
			}
			near(t, "the point taken over", carriedStart(t, folder)[want.parameter], want.best, 1e-9)
			if want.column > 0 {
				near(t, "the first point", firstTraced(t, folder, want.column), want.best, 1e-9)
			}
		})
	}
}

// A killed run leaves no result, and today's rules count this VCF's sites differently.
func TestStoredRunKilledOnOtherCountsResumesNearItsBestPoint(t *testing.T) {
	enterStored(t)
	if err := os.Remove("fit-vcf-stopped/result.json"); err != nil {
		t.Fatal(err)
	}
	resumeStored(t, "fit-vcf-stopped").expect(t, 0, "bits may differ")
	// The point keeps its ratio to the divergence, which rises by up to 1/0.9² as missing genotypes mask their share.
	near(t, "the point taken over", carriedStart(t, "fit-vcf-stopped")["split_time"], 0.0010765040017973722, 0.3)
}

func TestStoredRunsRefuseChangedInputs(t *testing.T) {
	enterStored(t)
	const emptyGzip = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	for _, file := range []string{"calls.vcf.gz", "pair.multihetsep.txt.gz"} {
		putFile(t, file, readFile(t, file)+emptyGzip)
	}
	for _, folder := range strings.Fields("fit-killed fit-finished fit-vcf-stopped compare-killed aml-stopped aml-finished") {
		resumeStored(t, folder).expect(t, 1, ".gz has changed")
	}
	runHere(t, "decode", "fit-finished").expect(t, 1, "not the file that was fitted")
}

func TestStoredFinishedRunsReportAndDecode(t *testing.T) {
	enterStored(t)
	for folder, printed := range map[string]string{
		"fit-finished": "0.0009451", "fit-vcf-finished": "0.0008343",
		"compare-finished": "likelihood ratio", "aml-finished": "10.75",
	} {
		before := readResult(t, folder).text
		if again := resumeStored(t, folder).expect(t, 0, "already finished"); !strings.Contains(again.stdout, printed) {
			t.Errorf("resuming %s prints\n%s", folder, again.stdout)
		}
		runHere(t, "report", folder, "--mu", "1.25e-8").expect(t, 0)
		readFile(t, filepath.Join(folder, "report.html"))
		if strings.HasPrefix(folder, "fit") {
			runHere(t, "decode", folder).expect(t, 0)
			readFile(t, filepath.Join(folder, "decode", "pairs.tsv"))
		}
		if readResult(t, folder).text != before {
			t.Errorf("the result in %s has changed", folder)
		}
	}
	for _, folder := range []string{"fit-vcf-stopped", "aml-stopped"} {
		runHere(t, "report", folder).expect(t, 0)
	}
}

// The first result is written by another release, and the second by this one.
func TestResumeRewritesAResultThatIsCutShort(t *testing.T) {
	enterStored(t)
	for _, folder := range []string{"fit-finished", "compare-finished", "aml-finished"} {
		path := filepath.Join(folder, "result.json")
		putFile(t, path, readFile(t, path)[:500])
		resumeStored(t, folder).expect(t, 0, "bits may differ")
		whole := readResult(t, folder).text
		putFile(t, path, whole[:500])
		resumeStored(t, folder).expect(t, 0)
		if again := readResult(t, folder).text; again != whole {
			t.Errorf("%s was\n%s\nand is now\n%s", path, whole, again)
		}
		resumeStored(t, folder).expect(t, 0, "already finished")
	}
}

func TestResumeRefusesAResultThatLacksParts(t *testing.T) {
	enterStored(t)
	for _, folder := range []string{"fit-finished", "compare-finished", "aml-finished"} {
		putFile(t, filepath.Join(folder, "result.json"), `{"format":1,"parameter_order":["a"]}`)
		resumeStored(t, folder).expect(t, 1, "is damaged; remove it")
	}
}

func TestDecodeTellsOtherRulesOfReadingFromAnotherMask(t *testing.T) {
	enterStored(t)
	const folder = "fit-vcf-new"
	resumeStored(t, folder).expect(t, 0)
	path := filepath.Join(folder, "result.json")
	putFile(t, path, strings.ReplaceAll(readFile(t, path), `"same": `, `"same": 1`))
	runHere(t, "decode", folder).expect(t, 0, "by other rules")
	putFile(t, "callable.bed", strings.Replace(readFile(t, "callable.bed"), "60000", "60001", 1))
	runHere(t, "decode", folder).expect(t, 1, "callable.bed", "has a mask changed?")
	resumeStored(t, folder).expect(t, 1, "the mask callable.bed has changed")
}

// Another build has the same version and other bytes.
func TestResumeUnderAnotherBuildOfTheSameVersion(t *testing.T) {
	enterStored(t)
	finished := map[string]result{}
	for _, folder := range []string{"fit-new", "aml-new"} {
		resumeStored(t, folder).expect(t, 0)
		finished[folder] = readResult(t, folder)
		if err := os.Remove(filepath.Join(folder, "result.json")); err != nil {
			t.Fatal(err)
		}
	}
	first := binary
	t.Cleanup(func() { binary = first })
	binary = filepath.Join(t.TempDir(), "coalswarm")
	if err := os.WriteFile(binary, []byte(readFile(t, first)+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	resumeStored(t, "aml-new").expect(t, 0, "bits may differ")
	near(t, "aml's first point", firstTraced(t, "aml-new", 1), finished["aml-new"].Parameters["theta"].MLE, 1e-9)
	resumeStored(t, "fit-new").expect(t, 0, "bits may differ")
	near(t, "the fit's first point", firstTraced(t, "fit-new", 3), finished["fit-new"].Parameters["split_time"].MLE, 1e-9)
}
