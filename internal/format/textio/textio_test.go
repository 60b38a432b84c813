package textio

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readAll(path string) (string, error) {
	r, err := Open(path)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), errors.Join(err, r.Close())
}

func TestOpenGivesPlainText(t *testing.T) {
	for name, content := range map[string]string{
		"plain":        "a\n",
		"UTF-8 mark":   "\xef\xbb\xbfa\n",
		"UTF-16LE":     "\xff\xfea\x00\n\x00",
		"UTF-16BE":     "\xfe\xff\x00a\x00\n",
		"gzip":         gzipped(t, "a\n"),
		"gzip members": gzipped(t, "a") + gzipped(t, "\n") + gzipped(t, ""),
		"gzip, UTF-16": gzipped(t, "\xff\xfea\x00\n\x00"),
	} {
		if got, err := readAll(save(t, content)); got != "a\n" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestDashIsStandardInput(t *testing.T) {
	file, err := os.Open(save(t, gzipped(t, "piped")))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer func(old *os.File) { os.Stdin = old }(os.Stdin)
	os.Stdin = file
	if got, err := readAll(Stdin); got != "piped" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOpenRefuses(t *testing.T) {
	if _, err := Open("|true"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a name like a command: got %v", err)
	}
	if _, err := Open(save(t, "")); !errors.Is(err, ErrEmpty) {
		t.Errorf("an empty file: got %v", err)
	}
	if _, err := Open(t.TempDir()); err == nil || !strings.Contains(err.Error(), "folder") {
		t.Errorf("a folder: got %v", err)
	}
}
