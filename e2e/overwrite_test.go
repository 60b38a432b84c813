package e2e

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

const (
	quickFit      = "fit --model isolation --fix recomb_rate=0.4 --states 8 --replicas 4 "
	quickCompare  = "compare --fix recomb_rate=0.4 --states 8 --replicas 4 --simulations 1 "
	quickAML      = "aml --model theta --haplotypes 4 --observed S=9 --bounds theta=1:50 --simulations 1000 --bootstrap 0 "
	quickSimulate = "simulate --model isolation --set " + exampleTruth + " "
	storedVCF     = " calls.vcf.gz --pair pop1_1:0,pop2_1:0 --include callable.bed "
)

func runLine(t *testing.T, line string) outcome {
	t.Helper()
	return runHere(t, strings.Fields(line)...)
}

// snapshot holds the content of every regular file under the working folder.
func snapshot(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = readFile(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// refusedUntouched requires a refusal that comes before any data are read, and changes no file.
func refusedUntouched(t *testing.T, line string, phrases ...string) {
	t.Helper()
	before := snapshot(t)
	if log := runLine(t, line).expect(t, 1, phrases...).stderr; strings.Contains(log, "[INFO]") {
		t.Errorf("%s began its work:\n%s", line, log)
	}
	if !maps.Equal(snapshot(t), before) {
		t.Errorf("%s changed the files", line)
	}
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(target, name); err != nil {
		t.Fatal(err)
	}
}

func TestNoVerbReplacesAnInput(t *testing.T) {
	enterStored(t)
	putFile(t, "model.yaml", readFile(t, filepath.Join(testenv.Root(), "configs", "models", "isolation.yaml")))
	putFile(t, "run.yaml", "data: calls.vcf.gz\ninclude: callable.bed\npop_table: samples.tsv\n")
	putFile(t, "samples.tsv", "pop1_1 north\npop2_1 south\n")
	putFile(t, "token", "secret")
	for _, c := range []struct{ input, output, line string }{
		{"pair.csw", "", "prepare pair.csw -o pair.csw"},
		{"run.yaml", "", "prepare run.yaml -o ./run.yaml"},
		{"samples.tsv", "", "prepare run.yaml -o samples.tsv"},
		{"callable.bed", "mask.csw", "prepare run.yaml -o mask.csw"},
		{"pair.csw", "", "prepare --pair-files 12=pair.* -o pair.csw"},
		{"model.yaml", "", "simulate --model model.yaml --length 1kb --output-format vcf -o model.yaml"},
		{"model.yaml", "a/model.demes.yaml", "fit pair.csw --model a/model.demes.yaml --mu 1e-8 --out a"},
		{"pair.csw", "b/figures/check-1.svg", quickFit + "pair.csw --out b"},
		{"token", "c/checkpoint", quickFit + "pair.csw --nats 127.0.0.1:1 --token-file token --out c"},
		{"model.yaml", "d/result.json", quickCompare + "pair.csw --null model.yaml --out d"},
		{"calls.vcf.gz", "e/trace.tsv", "aml calls.vcf.gz --model theta --summaries S --out e"},
		{"callable.bed", "f/pairs.tsv", "decode fit-vcf-finished --out f"},
		{"callable.bed", "fit-vcf-finished/model.demes.yaml", "report fit-vcf-finished --mu 1e-8"},
	} {
		if c.output != "" {
			link(t, c.input, c.output)
		}
		refusedUntouched(t, c.line+" --overwrite", "would replace the input")
	}
	link(t, "callable.bed", "copy.vcf.callable.bed")
	runLine(t, quickSimulate+storedVCF+"-o copy.vcf --overwrite").expect(t, 1, "would replace the input callable.bed")
}

func TestOtherFilesAreReplacedOnlyWithOverwrite(t *testing.T) {
	enterStored(t)
	putFile(t, "mine", "mine")
	for file, line := range map[string]string{
		"fit-finished/model.demes.yaml": "report fit-finished --mu 1e-8",
		"old.csw":                       "prepare pair.csw -o old.csw",
		"chr1.vcf.gz":                   quickSimulate + "-o chr1.vcf.gz pair.csw",
		"a/report.html":                 quickFit + "pair.csw --out a",
		"b/figures/sizes.svg":           quickFit + "pair.csw --out b --resume",
		"c/result.json":                 quickCompare + "pair.csw --out c",
		"d/trace.tsv":                   quickAML + "--out d",
		"e/pair_0_1.tsv":                "decode fit-finished --out e",
	} {
		link(t, "mine", file)
		refusedUntouched(t, line, "--overwrite")
		runLine(t, line+" --overwrite").expect(t, 0)
		if readFile(t, file) == "mine" || readFile(t, "mine") != "mine" {
			t.Errorf("%s did not replace %s alone", line, file)
		}
	}
	runLine(t, "report fit-finished --mu 2e-8").expect(t, 0) // the Demes file is now the run's own
	link(t, "mine", "key.token")
	runLine(t, "loglik pair.csw --model isolation --set "+exampleTruth+" --metrics 127.0.0.1:0 --metrics-key key").
		expect(t, 1, "key.token exists")
}

func TestOverwriteReplacesARunWholeOrNotAtAll(t *testing.T) {
	enterStored(t)
	for _, folder := range []string{"aml-finished", "fit-vcf-stopped"} {
		putFile(t, folder+"/notes.txt", "mine")
		putFile(t, folder+"/.lock", "mine")
		refusedUntouched(t, quickCompare+"absent.csw --overwrite --out "+folder, "absent.csw")
		runLine(t, quickCompare+"pair.csw --overwrite --out "+folder).expect(t, 0)
		left, _ := fs.Glob(os.DirFS(folder), "*")
		if want := []string{".checkpoint.finished", ".lock", "figures", "notes.txt", "report.html", "result.json"}; !slices.Equal(left, want) {
			t.Errorf("%s holds %v, want %v", folder, left, want)
		}
		runLine(t, quickCompare+"pair.csw --resume --out "+folder).expect(t, 0, "already finished")
	}
}

func TestGenotypesStayAsPrivateAsTheirInput(t *testing.T) {
	t.Setenv("TMPDIR", "/tmp") // a user's own may be private
	enterStored(t)
	script := `set -e; umask 022; chmod 755 . ..; data=pair.multihetsep.txt.gz; chmod 644 $data
		mkdir -m 700 closed; cp $data closed/; cp $data own.gz; chmod 600 own.gz
		write() {
			cat $data | "$0" prepare $2 -o $1.csw
			cat $data | "$0" decode fit-finished $2 --out $1.decoded
			cat $data | "$0" ` + quickSimulate + ` $2 -o $1.vcf
		}
		write public $data; write own own.gz; write closed closed/$data; write pipe -; write device /dev/stdin`
	if output, err := exec.Command("sh", "-c", script, binary).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	modes := map[string]fs.FileMode{"public": 0o644, "own": 0o600, "closed": 0o600, "pipe": 0o600, "device": 0o600}
	for stem, want := range modes {
		for _, suffix := range []string{".csw", ".vcf", ".vcf.callable.bed", ".decoded/pair_0_1.tsv", ".decoded/pairs.tsv"} {
			info, err := os.Stat(stem + suffix)
			if err != nil {
				t.Fatal(err)
			}
			if info.Mode() != want {
				t.Errorf("%s has the mode %v, want %v", stem+suffix, info.Mode(), want)
			}
		}
	}
}
