package runfolder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
)

func opened(t *testing.T, path string, resume bool) *Folder {
	t.Helper()
	f, err := Open(path, resume, atomicfile.Guard{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestWhichFoldersOpen(t *testing.T) {
	for files, want := range map[string][2]string{ // without and with resume
		"notes.txt":                        {"", ""},
		"checkpoint":                       {"unfinished", ""},
		"checkpoint result.json":           {"unfinished", ""},
		".checkpoint.finished result.json": {"already holds", "finished"},
		".checkpoint.finished":             {"already holds", ""},
		"report.html":                      {"exists", "exists"},
		"checkpoint report.html":           {"unfinished", ""},
		"figures":                          {"not a directory", "not a directory"},
		"result.json":                      {"already holds", "already holds"},
	} {
		dir := t.TempDir()
		for name := range strings.FieldsSeq(files) {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(`{"format": 1}`), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		for i, resume := range []bool{false, true} {
			got := ""
			if f, err := Open(dir, resume, atomicfile.Guard{}); err != nil {
				got = strings.TrimPrefix(err.Error(), dir)
			} else if f.Close(); f.Finished() {
				got = "finished"
			}
			if !strings.Contains(got, want[i]) || want[i] == "" && got != "" {
				t.Errorf("%s, resume %v: got %q, want %q", files, resume, got, want[i])
			}
		}
	}
}

func TestRunsDoNotShareOrLeaveFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	first, second := opened(t, "", false), opened(t, "", false)
	_, err := Open(first.Path, true, atomicfile.Guard{})
	if second.Path != "coalswarm-run-2" || err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("the second run has %s, and a third gets %v", second.Path, err)
	}
	first.Close()
	second.Close()
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("%v remain", left)
	}
}

func TestTheResultIsSavedLast(t *testing.T) {
	f := opened(t, t.TempDir(), false)
	defer f.Close()
	files := []File{{ResultFile, nil}, {"figures/sizes.svg", nil}}
	if err := f.SaveUnfinished(files); err != nil || !f.has("figures/sizes.svg") || !f.has(ResultFile) {
		t.Fatalf("files are missing (%v)", err)
	}
	if err := f.Save(append(files, File{"../outside", nil})); err == nil || f.has(ResultFile) {
		t.Errorf("a save that failed (%v) left a result", err)
	}
}
