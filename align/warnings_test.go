package align

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each file lacks the length of a contig of its own, so no two warnings have the same words.
func TestAWarningOfManyFilesIsGivenOnce(t *testing.T) {
	var paths []string
	for number := 1; number <= 6; number++ {
		text := "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ts\n" +
			fmt.Sprintf("chr%d\t100\t.\tA\tG\t.\tPASS\t.\tGT\t0|1\n", number)
		path := filepath.Join(t.TempDir(), fmt.Sprintf("chr%d.vcf", number))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	opts := Options{}
	opts.AllCallable = true
	for files, ending := range map[int]string{
		1: "--contig-lengths takes a .fai",
		2: ".fai. Likewise in chr2.vcf",
		6: ".fai. Likewise in chr2.vcf, chr3.vcf, chr4.vcf and 2 more files",
	} {
		got := mustLoad(t, opts, paths[:files]...).Warnings
		if len(got) != 1 || !strings.HasPrefix(got[0], paths[0]+": contigs chr1 end") || !strings.HasSuffix(got[0], ending) {
			t.Errorf("%d files give the warnings %q", files, got)
		}
	}
}
