package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// WriteFile puts text in a new folder and returns its path.
func WriteFile(tb testing.TB, name, text string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		tb.Fatal(err)
	}
	return path
}

// WantError requires an error that mentions some words.
func WantError(tb testing.TB, err error, words string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		tb.Errorf("got error %v, want one that mentions %q", err, words)
	}
}
