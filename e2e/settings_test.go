package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestAnUnknownSampleIsTracedToItsTable(t *testing.T) {
	for name, text := range map[string]string{
		"two.fa":  ">a\nACGT\n>b\nACGA\n",
		"two.maf": "a\ns a.1 0 4 + 9 ACGT\ns b.1 0 4 + 9 ACGA\n",
		"two.vcf": "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\n" +
			"1\t1\t.\tA\t.\t.\t.\t.\tGT\t0|0\t0|0\n",
	} {
		data := testenv.WriteFile(t, name, text)
		extra := testenv.WriteFile(t, "extra.txt", "# samples\na N\nb S\nzz E\n")
		run(t, "inspect", "--pop-table", extra, data).expect(t, 1, `unknown haplotype "zz"`, "extra.txt, line 4")
		header := testenv.WriteFile(t, "header.txt", "Accession Site\na N\nb S\n")
		run(t, "inspect", "--pop-table", header, data).expect(t, 1, "header.txt, line 1", "a header must call one column sample")
	}
}

func TestOutputsGoToTheHomeFolder(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	succeed(t, "simulate", "--model=isolation", "--set="+exampleTruth,
		"--length=10kb", "--output=~/pair.fa")
	succeed(t, "prepare", "~/pair.fa", "--output=~/pair.csw")
	if _, err := os.Stat(filepath.Join(home, "pair.csw")); err != nil {
		t.Error(err)
	}
}

func TestSharedCasesOfCompressionAndText(t *testing.T) {
	for name, want := range map[string]string{
		"cut_at_block.mhs.xz":  "truncated",
		"cut_at_block.mhs.lz4": "truncated",
		"long31.mhs.zst":       "window of over 512 MB",
	} {
		run(t, "inspect", testenv.Shared(t, "cases/formats/"+name)).expect(t, 1, name, want)
	}
	succeed(t, "inspect", testenv.Shared(t, "cases/formats/pzstd.mhs.zst"))
}

// The README names a release of Go, such as 1.26, and so promises that all its patches will do.
func TestModulesNeedNoPatchOfGo(t *testing.T) {
	firstRelease := regexp.MustCompile(`(?m)^go \d+\.\d+\.0$`)
	for _, module := range []string{".", "internal/coalhmm/hmm/_gen"} {
		if !firstRelease.MatchString(readFile(t, filepath.Join(testenv.Root(), module, "go.mod"))) {
			t.Errorf("the go line of %s/go.mod does not end in .0", module)
		}
	}
}
