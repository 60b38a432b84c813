package e2e

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"
)

func TestSimulateAndDecodeWriteTheSameBytesOnWorkers(t *testing.T) {
	url := startTwoWorkers(t)
	here, there := t.TempDir(), t.TempDir()
	// So many chromosomes make several tasks.
	simulate := []string{
		"simulate", "--model", "isolation", "--set", exampleTruth,
		"--length", "1kb", "--chromosomes", "1100", "--haplotypes", "2,2",
	}
	for _, name := range []string{"a.ms", "a.vcf.gz", "a.fa", "a.multihetsep.txt", "a.csw"} {
		succeed(t, slices.Concat(simulate, []string{"-o", filepath.Join(here, name)})...)
		succeed(t, slices.Concat(simulate, []string{"-o", filepath.Join(there, name), "--nats", url})...)
	}
	fit := succeed(t, "fit", "--model", "isolation", "--genome", "ideal", "--correct=false", filepath.Join(here, "a.csw"))
	succeed(t, "decode", fit.folder(), "--out", filepath.Join(here, "tracks"))
	succeed(t, "decode", fit.folder(), "--out", filepath.Join(there, "tracks"), "--nats", url)
	if want := filesIn(t, here); len(want) < 20 || !maps.Equal(filesIn(t, there), want) {
		t.Errorf("the workers' files differ from those of one process, which are %v", slices.Sorted(maps.Keys(want)))
	}
	var cells int64
	for _, worker := range askStatus(t, "--nats", url).Workers {
		cells += worker.Cells
	}
	if cells < 16 {
		t.Errorf("the workers did %d jobs, but there were 10 to simulate and 6 to decode", cells)
	}
}
