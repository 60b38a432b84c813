package atomicfile

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func TestAnInputIsKnownUnderAnyName(t *testing.T) {
	t.Chdir(t.TempDir())
	testenv.NoError(t, os.WriteFile("input", nil, Public), os.WriteFile("other", nil, Public),
		os.Link("input", "hard"), os.Symlink("input", "soft"), os.Symlink(".", "here"))
	names := []string{"input", "./input", "hard", "soft", "here/input"}
	for _, input := range names {
		guard := Guard{Inputs: []string{"absent", input}, Overwrite: true}
		for _, output := range names {
			testenv.WantError(t, guard.Check(output), "would replace the input")
			testenv.WantError(t, guard.CheckOwn(output), "would replace the input")
		}
		testenv.NoError(t, guard.Check("other"), guard.Check("absent"))
	}
	testenv.WantError(t, Guard{}.Check("other"), "--overwrite")
	testenv.NoError(t, Guard{}.CheckOwn("other"))
}

func TestAFileThatAppearsDuringTheWorkIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "output")
	err := Guard{}.Write(path, Public, func(io.Writer) error { return os.WriteFile(path, []byte("theirs"), Public) })
	testenv.WantError(t, err, "exists")
	if text, _ := os.ReadFile(path); string(text) != "theirs" {
		t.Errorf("the file holds %q", text)
	}
}

func TestOnlyWhatAllCanReadGivesAPublicFile(t *testing.T) {
	t.Setenv("TMPDIR", "/tmp") // a user's own may be private
	dir := t.TempDir()
	testenv.NoError(t, os.Chmod(dir, 0o755), os.Chmod(filepath.Dir(dir), 0o755))
	t.Chdir(dir)
	testenv.NoError(t, os.MkdirAll("closed/open", 0o755), os.Chmod("closed", 0o750), os.Symlink("closed/open/file", "link"))
	for name, mode := range map[string]fs.FileMode{"public": 0o644, "own": 0o600, "group": 0o640, "closed/open/file": 0o644} {
		testenv.NoError(t, os.WriteFile(name, nil, mode), os.Chmod(name, mode))
	}
	if mode := ModeFor([]string{"public"}); mode != Public {
		t.Errorf("a public file gives the mode %v", mode)
	}
	for _, name := range []string{"own", "group", "closed/open/file", "link", "-", os.DevNull, "absent"} {
		if mode := ModeFor([]string{"public", name}); mode != Private {
			t.Errorf("%s gives the mode %v", name, mode)
		}
	}
	t.Chdir("closed/open")
	if mode := ModeFor([]string{"file"}); mode != Private {
		t.Errorf("from within a private folder, the mode is %v", mode)
	}
}
