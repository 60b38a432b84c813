// Package testenv finds the things that some tests need. A test is skipped
// where one is absent, but fails if CI=true.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root is the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Shared returns the path of a file in the folder of public data that lies
// beside the repository.
func Shared(tb testing.TB, path string) string {
	tb.Helper()
	full := filepath.Join(Root(), "..", "shared", filepath.FromSlash(path))
	if _, err := os.Stat(full); err != nil {
		Unavailable(tb, err)
	}
	return full
}

// Program returns the path of an installed program.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Unavailable(tb, err)
	}
	return path
}

// Unavailable ends a test that cannot run here.
func Unavailable(tb testing.TB, cause error) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("required when CI=true: %v", cause)
	}
	tb.Skip(cause)
}
