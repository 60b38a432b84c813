package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// twoHaplotypeCopy keeps columns 0 and 4 of some multihetsep files, and the rows at which they may differ.
func twoHaplotypeCopy(t *testing.T, files []string) string {
	t.Helper()
	var text strings.Builder
	for _, file := range files {
		called := 0
		addRow := func(line []byte) error {
			fields := strings.Fields(string(line))
			count, err := strconv.Atoi(fields[2])
			called += count
			var phasings []string
			for phasing := range strings.SplitSeq(fields[3], ",") {
				phasings = append(phasings, phasing[:1]+phasing[4:5])
			}
			if slices.ContainsFunc(phasings, func(pair string) bool { return pair[0] != pair[1] }) {
				fmt.Fprintf(&text, "%s\t%s\t%d\t%s\n", fields[0], fields[1], called, strings.Join(phasings, ","))
				called = 0
			}
			return err
		}
		if err := textio.ReadFile(t.Context(), file, func(c *textio.Cursor) error { return c.EachLine(addRow) }); err != nil {
			t.Fatal(err)
		}
	}
	return writeFile(t, "two.multihetsep.txt", text.String())
}

func TestYorubaAndFrenchAgreeWithTheirTwoHaplotypeCopy(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data/multihetsep"), "*.txt.gz"))
	if err != nil {
		t.Fatal(err)
	}
	eight := succeed(t, append([]string{"fit", "--model", "isolation", "--pair", "0,4"}, files...)...).result(t)
	two := succeed(t, "fit", "--model", "isolation", twoHaplotypeCopy(t, files)).result(t)
	for name, want := range eight.Parameters {
		// Each estimate also has the noise of its own correction, which its interval allows for.
		got, standardError := two.Parameters[name], (want.High-want.Low)/(2*1.96)
		if !(math.Abs(got.MLE-want.MLE) < standardError/2 && want.Low < got.Estimate && got.Estimate < want.High) {
			t.Errorf("%s is %+v from eight haplotypes, and %+v from two", name, want, got)
		}
	}
}

func TestMissingGenotypesLeaveTheSplitAlone(t *testing.T) {
	whole := filepath.Join(t.TempDir(), "whole.vcf")
	succeed(t, "simulate", "--model", "isolation", "--set", "split_time=0.0005,coal_rate=2000,recomb_rate=0.8",
		"--length", "5Mb", "--chromosomes", "4", "--haplotypes", "4,4", "-o", whole)
	split := func(path string) float64 {
		args := uncorrected("--model", "isolation", "--pair", "pop1_1:0,pop2_1:0", "--all-callable", path)
		return succeed(t, args...).result(t).Parameters["split_time"].MLE
	}
	want := split(whole)
	random := rand.New(rand.NewPCG(1, 1)) // only one pattern draws from it
	for name, lost := range map[string]func(position, sample int) bool{
		"even":    func(int, int) bool { return random.Float64() < 0.2 },
		"patches": func(position, sample int) bool { return position/8000%5 == sample },
	} {
		var text strings.Builder
		for line := range strings.Lines(readFile(t, whole)) {
			fields := strings.Fields(line)
			for i := 9; i < len(fields) && line[0] != '#'; i++ {
				if position, _ := strconv.Atoi(fields[1]); lost(position, i-9) {
					fields[i] = "./."
				}
			}
			text.WriteString(strings.Join(fields, "\t") + "\n")
		}
		near(t, "the split with "+name+" losses", split(writeFile(t, "lossy.vcf", text.String())), want, 0.04)
	}
}

func TestCallersFilesGiveTheirSpecifiedCounts(t *testing.T) {
	for command, want := range map[string][3]int64{
		"merged_gq_rgq.vcf --pair Q --min-gq 1": {97, 3, 0},
		"ft.vcf --all-callable":                 {97, 1, 2},
		"len_implicit.vcf --pair P:0,Q:0":       {97, 3, 0},
		"len_on_variant.vcf --pair Q":           {99, 1, 0},
		"complex.vcf --all-callable":            {91, 1, 8},
		"svlen_two.vcf --all-callable":          {93, 1, 6},
		"nonref_star.vcf":                       {99, 1, 0},
		"unknown_in_one_phasing.mhs":            {54, 1, 5},
		"freebayes_gvcf.vcf":                    {99, 1, 0},
		"gvcf_split.vcf":                        {99, 1, 0},
		"last_p.maf":                            {7, 1, 0},
	} {
		args := strings.Fields(command)
		args[0] = testenv.Shared(t, "cases/formats/"+args[0])
		if pair := inspect(t, args...).Pairs[0]; [3]int64{pair.Same, pair.Different, pair.Missing} != want {
			t.Errorf("%s: got %+v, want %v", command, pair, want)
		}
	}
	for command, want := range map[string]string{
		"bcftools_call_c.vcf.gz --pair Q":       "-a FORMAT/DP",
		"psl.vcf --all-callable --pair P:0,Q:0": "99 sites of unknown phase",
	} {
		args := strings.Fields(command)
		args[0] = testenv.Shared(t, "cases/formats/"+args[0])
		run(t, append([]string{"inspect"}, args...)...).expect(t, 1, want)
	}
}

func TestASecondPairIsNeverDropped(t *testing.T) {
	run(t, "inspect", "--all-callable", "--pair", "a", "--pair", "b", writeFile(t, "calls.vcf", twoSamples)).expect(t, 2, "--pop")
}

func TestRowsOfAMaskAreChosenAndItsEffectIsShown(t *testing.T) {
	calls := writeFile(t, "calls.vcf", twoSamples)
	depths := writeFile(t, "depth.bed", "1\t0\t250\t30\n1\t250\t500\t2\n1\t500\t1000\t12\n")
	run(t, "inspect", "--pair", "a", "--include", depths, calls).expect(t, 1, "--include-rows")
	shown := succeed(t, "inspect", "--pair", "a", "--include", depths, "--include-rows", "4>=10", calls).stdout
	if !strings.Contains(shown, "depth.bed removes 250 of 1,000 bases (25%)") {
		t.Errorf("inspect shows\n%s", shown)
	}
}

func TestDoubtfulDataAreNotPacked(t *testing.T) {
	text := "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ts\n"
	for i := range 1000 {
		text += fmt.Sprintf("1\t%d\t.\tA\tC\t.\t.\t.\tGT\t0/1\n", 1000*i+1)
	}
	thinned, packed := writeFile(t, "thinned.vcf", text), filepath.Join(t.TempDir(), "out.csw")
	run(t, "inspect", "--all-callable", thinned).expect(t, 0, "cannot be fitted", "thinned")
	run(t, "prepare", "--all-callable", thinned, "-o", packed).expect(t, 1, "--trust spacing")
	if _, err := os.Stat(packed); err == nil {
		t.Error("a refused file was packed")
	}
	succeed(t, "prepare", "--all-callable", "--trust", "spacing", thinned, "-o", packed)
	succeed(t, "loglik", "--model", "isolation", "--set", exampleTruth, packed)
}
