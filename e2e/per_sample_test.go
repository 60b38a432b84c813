package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fourDiploids simulates A_1, A_2, B_1 and B_2, and passes each line of their VCF through a function.
func fourDiploids(t *testing.T, length, values string, change func(cells []string)) string {
	t.Helper()
	simulated := succeed(t, "simulate", "--model", "asymmetric-migration", "--length", length, "--haplotypes", "4,4", "-o", "four.vcf",
		"--set", "coal_rate_a=2000,coal_rate_b=4000,coal_rate_ancestor=2000,recomb_rate=0.8,"+values)
	var text strings.Builder
	for line := range strings.Lines(readFile(t, filepath.Join(simulated.dir, "four.vcf"))) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(cells) > 1 {
			change(cells)
		}
		text.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return writeFile(t, "four.vcf", text.String())
}

func TestPerSampleGivesEachCurveAndLosesNone(t *testing.T) {
	vcf := fourDiploids(t, "3Mb", "split_time=2e-4,migration_a_to_b=10,migration_b_to_a=10", func(cells []string) {
		if cells[0] == "#CHROM" {
			cells[9] = "../=<b>"
		} else {
			cells[12] = cells[12][:2] + cells[12][:1] // B_2 is inbred
		}
	})
	out := filepath.Join(t.TempDir(), "run")
	shared := []string{"fit", vcf, "--all-callable", "--model", "size-history:4", "--states", "12", "--replicas", "4"}
	args := slices.Concat(shared, []string{"--per-sample", "--out", out, "--pop", "East=../=<b>,A_2", "--pop", "West=B_1,B_2"})

	stopped := start(t, args...)
	stopped.waitForLog("A_2 (2 of 4)")
	stopped.signal(os.Interrupt)
	stopped.wait().expect(t, 3, "unfinished")
	o := run(t, append(args, "--resume")...).expect(t, 3, "no converged fit of B_2")
	if !strings.Contains(o.stdout, "B_2 could not be fitted") {
		t.Errorf("it prints\n%s", o.stdout)
	}

	history := readFile(t, filepath.Join(out, "history.tsv"))
	for sample, place := range map[string][2]string{"../=<b>": {"b", "../=%3Cb%3E\tEast\t"}, "B_1": {"B_1", "B_1\tWest\t"}} {
		alone := readFile(t, filepath.Join(succeed(t, append(shared, "--pair", sample)...).folder(), "history.tsv"))
		if readFile(t, filepath.Join(out, "per-sample", place[0], "history.tsv")) != alone {
			t.Errorf("the curve of %s is not that of --pair", sample)
		}
		if row := strings.Split(alone, "\n")[1]; !strings.Contains(history, "\n"+place[1]+row+"\n") {
			t.Errorf("the run's table lacks %s", sample)
		}
	}

	page := readFile(t, filepath.Join(out, "report.html"))
	if strings.Contains(page, "=<b>") || !strings.Contains(readFile(t, filepath.Join(out, "figures", "sizes.svg")), ">West<") {
		t.Error("the report has a name as markup, or no key to the populations")
	}
	succeed(t, "report", out, "--mu", "1e-8")
	if readFile(t, filepath.Join(out, "history.tsv")) == history {
		t.Error("other units leave the table as it was")
	}
	succeed(t, "report", out)
	if readFile(t, filepath.Join(out, "report.html")) != page {
		t.Error("report does not bring back the run's own page")
	}
	succeed(t, "decode", filepath.Join(out, "per-sample", "A_2"))
	run(t, "decode", out).expect(t, 1, "name one's folder")

	succeed(t, append(shared, "--pair", "B_1", "--out", out, "--overwrite")...)
	if _, err := os.Stat(filepath.Join(out, "per-sample", "B_1")); err == nil {
		t.Error("an individual's folder outlives the run that it was part of")
	}
	run(t, "fit", vcf, "--per-sample", "--model", "isolation").expect(t, 2, "has 2 populations")
}
