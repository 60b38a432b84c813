//go:build unix

package align

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestALargePackedFileStaysOutOfTheHeap(t *testing.T) {
	block := Block{Contig: "chr1"}
	for block.Counts().Sites() < DefaultBlockSize {
		block.Append(Same, 3)
		block.Append(Different, 1)
	}
	track := Track{Name: "a,b", Contigs: []Contig{{Name: "chr1"}}}
	for contig := &track.Contigs[0]; Bytes(track.Blocks) < leastMapped+1<<20; block.Start = contig.End {
		track.Blocks = append(track.Blocks, block)
		contig.End, contig.Counts = contig.End+DefaultBlockSize, contig.Plus(block.Counts())
	}
	var packed bytes.Buffer
	if err := WritePacked(&packed, &Dataset{Tracks: []Track{track}}); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "large.csw")
	if err := os.WriteFile(path, packed.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	data, err := Load(t.Context(), []string{path}, Options{BlockSize: DefaultBlockSize})
	if err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > leastMapped/4 {
		t.Errorf("reading %d bytes took %d of the heap", packed.Len(), taken)
	}
	if !bytes.Equal(AppendBlocks(nil, data.Blocks()), AppendBlocks(nil, track.Blocks)) {
		t.Error("the blocks differ from those that were packed")
	}
}
