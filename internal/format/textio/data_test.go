package textio

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheHashCoversWhatWasNotRead(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "long.txt"), []byte(strings.Repeat("0101\n", BufferSize))
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	got, err := ReadData(t.Context(), path, true, func(*Cursor) error { return nil })
	if want := fmt.Sprintf("%x", sha256.Sum256(content)); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
