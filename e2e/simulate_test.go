package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// simulated runs simulate at the example's true values, and returns the file.
func simulated(t *testing.T, name string, args ...string) string {
	t.Helper()
	args = append([]string{"simulate", "--model", "isolation", "--set", exampleTruth, "-o", name}, args...)
	return filepath.Join(succeed(t, args...).dir, name)
}

// TestSimulatedGenomesShowTheMarkovBias repeats what msprime's genomes show: the
// HMM finds recomb_rate 18% low on the coalescent, and has no bias on SMC'.
func TestSimulatedGenomesShowTheMarkovBias(t *testing.T) {
	for _, c := range []struct {
		window             string
		others, recombRate float64
	}{{"0", 1.016, 0.82}, {"1", 1, 1}} {
		data := simulated(t, "pair.csw", "--length", "100Mb", "--chromosomes", "2", "--window", c.window)
		fitted := succeed(t, "fit", "--model", "isolation", "--correct=false", data).result(t).Parameters
		near(t, "split_time", fitted["split_time"].MLE, 0.001*c.others, 0.02)
		near(t, "coal_rate", fitted["coal_rate"].MLE, 1000*c.others, 0.02)
		near(t, "recomb_rate", fitted["recomb_rate"].MLE, 0.4*c.recombRate, 0.06)
	}
}

func TestSimulateCopiesAMask(t *testing.T) {
	sites := func(path string) (called, missing int) {
		var report struct {
			Pairs []struct{ Same, Different, Missing int }
		}
		if err := json.Unmarshal([]byte(succeed(t, "inspect", "--json", path).stdout), &report); err != nil {
			t.Fatal(err)
		}
		return report.Pairs[0].Same + report.Pairs[0].Different, report.Pairs[0].Missing
	}
	mask := writeFile(t, "real.txt", "chr1\t1000\t1000\tAC\nchr1\t70001\t1\tAA\nchr1\t90000\t19999\tGT\nchr2\t50000\t50000\tGT\n")
	for _, name := range []string{"copy.csw", "copy.fa", "copy.multihetsep.txt"} {
		if called, missing := sites(simulated(t, name, mask)); called != 71000 || missing != 69000 {
			t.Errorf("%s has %d called and %d missing sites, want 71000 and 69000", name, called, missing)
		}
	}
	bed := readFile(t, simulated(t, "copy.vcf", mask)+".callable.bed")
	if want := "chr1\t0\t1000\nchr1\t70000\t90000\nchr2\t0\t50000\n"; bed != want {
		t.Errorf("the callable sites are\n%s\nwant\n%s", bed, want)
	}
}

func TestBcftoolsIndexesSimulatedVCF(t *testing.T) {
	bcftools := testenv.Program(t, "bcftools")
	args := []string{"--length", "2Mb", "--chromosomes", "2", "--haplotypes", "4,2"}
	compressed := simulated(t, "sample.vcf.gz", args...)
	if output, err := exec.Command(bcftools, "index", compressed).CombinedOutput(); err != nil || len(output) > 0 {
		t.Fatalf("bcftools index: %v\n%s", err, output)
	}
	records, err := exec.Command(bcftools, "view", "--no-header", compressed, "chr2").CombinedOutput()
	_, want, _ := strings.Cut(readFile(t, simulated(t, "sample.vcf", args...)), "\nchr2\t")
	if err != nil || string(records) != "chr2\t"+want {
		t.Errorf("bcftools reads other records from the compressed file (error %v)", err)
	}
}

func TestSimulateRefusals(t *testing.T) {
	data := writeFile(t, "real.mhs", "chr1\t1000\t1000\tAC\n")
	for _, c := range []struct {
		args   string
		status int
		phrase string
	}{
		{"--length 1kb", 2, "name the file to write"},
		{"--length 1kb -o a.txt", 2, "end the output's name in"},
		{"-o a.vcf", 2, "give either --length"},
		{"--length 1kb -o a.vcf DATA", 2, "give either --length"},
		{"--length 1kb --region chr1:1-10 -o a.vcf", 2, "masks and regions need data"},
		{"--length 1kb --set recomb_rate=0 --fix coal_rate=0 -o a.vcf", 1, "coal_rate is 0"},
		{"--length 0 -o a.vcf", 2, "from 1 to 2^40 bases"},
		{"--length 1kb --chromosomes 0 -o a.vcf", 2, "number of chromosomes"},
		{"--length 1kb --mutation hky -o a.vcf", 2, "jukes-cantor or infinite-sites"},
		{"--length 1kb --mutation jukes-cantor -o a.ms", 1, "needs infinite-sites"},
		{"--length 1kb --haplotypes 1,1,1 -o a.vcf", 1, "the model has 2"},
		{"--length 1kb --haplotypes 60,60 -o a.csw", 1, "at most 100 haplotypes"},
		{"--length 1Mb --set recomb_rate=1e9 -o a.vcf", 1, "recombinations per base"},
		{"--length 1kb -o absent/a.vcf", 1, "cannot write"},
		{"--length 1kb --output-format vcf -o .", 1, "not a regular file"},
		{"-o a.ms DATA", 1, "cannot show missing sites"},
		{"-o DATA DATA", 1, "would replace the input"},
	} {
		args := []string{"simulate", "--model", "isolation", "--set", "split_time=0.001,coal_rate=1000"}
		if !strings.Contains(c.args, "--set") {
			args = append(args, "--set", "recomb_rate=0.4")
		}
		for _, arg := range strings.Fields(c.args) {
			args = append(args, strings.ReplaceAll(arg, "DATA", data))
		}
		refused := run(t, args...).expect(t, c.status, c.phrase)
		if left, _ := os.ReadDir(refused.dir); len(left) > 0 {
			t.Errorf("%s left %v behind", c.args, left)
		}
	}
}

func TestSimulateTakesAGenome(t *testing.T) {
	vcf := func(args ...string) string {
		return readFile(t, simulated(t, "pair.vcf", append([]string{"--length", "2Mb"}, args...)...))
	}
	ideal, realistic := vcf(), vcf("--genome", "realistic", "--nuisances", "hotspot_share=0,size_spread=0.1")
	if ideal != vcf("--genome", "ideal") || strings.Contains(ideal, "spread") {
		t.Error("the default genome is not ideal")
	}
	if !strings.Contains(realistic, "mutation_spread=0.2, size_spread=0.1,") || strings.Contains(realistic, "hotspot_share") {
		t.Error("the header does not have the stated nuisances over the typical ones")
	}
	near(t, "false heterozygotes", float64(strings.Count(vcf("--false-hets", "1e-3"), "\n")-strings.Count(ideal, "\n")), 2000, 0.1)
	run(t, "simulate", "--model", "isolation", "--set", exampleTruth, "--length", "1Mb", "--nuisances", "class_length=0", "-o", "a.vcf").
		expect(t, 2, "need a class_length")
}
