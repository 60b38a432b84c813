package textio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The files in testdata hold the squares of 0 to 299, a line each, as written by
// gzip, bgzip (two blocks), xz --block-size=600, zstd, pzstd, bzip2 and lz4 -B600.
var compressedSquares = []string{"gz", "bgz", "xz", "zst", "pzstd.zst", "bz2", "lz4"}

func squares() string {
	var text strings.Builder
	for i := range 300 {
		fmt.Fprintln(&text, i*i)
	}
	return text.String()
}

func storedSquares(t *testing.T, suffix string) []byte {
	t.Helper()
	stored, err := os.ReadFile(filepath.Join("testdata", "squares."+suffix))
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func decodeAll(stored []byte) (string, error) {
	r, err := Decode(bytes.NewReader(stored))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), errors.Join(err, r.Close())
}

func TestStreamsJoinedEndToEndAreReadWhole(t *testing.T) {
	for _, suffix := range compressedSquares {
		for copies := 1; copies <= 3; copies++ {
			got, err := decodeAll(bytes.Repeat(storedSquares(t, suffix), copies))
			if err != nil || got != strings.Repeat(squares(), copies) {
				t.Errorf("%d streams of %s give %d characters (error: %v)", copies, suffix, len(got), err)
			}
		}
	}
}

func TestEveryTruncationFails(t *testing.T) {
	const longestSignature = 6 // a shorter file is taken for text, which no reader accepts
	const pzstdIndex = 12      // a frame of its own, which announces the next
	for _, suffix := range compressedSquares {
		stream := storedSquares(t, suffix)
		whole := slices.Concat(stream, stream)
		for cut := longestSignature; cut < len(whole); cut++ {
			if cut == len(stream) || suffix == "pzstd.zst" && cut == len(stream)+pzstdIndex {
				continue // a whole file, by its format's rules
			}
			if got, err := decodeAll(whole[:cut]); err == nil {
				t.Errorf("%s: %d of 2 × %d bytes give %d characters and no error", suffix, cut, len(stream), len(got))
			}
		}
	}
}

func TestDamageNeverChangesTheText(t *testing.T) {
	for _, suffix := range compressedSquares {
		stream := storedSquares(t, suffix)
		for i := signatureSize; i < len(stream); i += 7 {
			damaged := slices.Clone(stream)
			damaged[i] ^= 0x10
			if got, err := decodeAll(damaged); err == nil && got != squares() {
				t.Errorf("%s: a wrong bit in byte %d goes unnoticed", suffix, i)
			}
		}
	}
}

func TestRefusalsGiveTheCause(t *testing.T) {
	xz := storedSquares(t, "xz")
	for want, stored := range map[string][]byte{
		"window of over 512 MB: unpack it with zstd -dc --long=31": storedSquares(t, "long31.zst"),
		"truncated":              xz[:len(xz)/2],
		"save the sheet as text": []byte("PK\x03\x04\x14\x00\x06\x00\x08\x00"),
		"the file is empty":      []byte(gzipped(t, "")),
	} {
		if _, err := decodeAll(stored); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func TestManyBlocksOfBgzipAndThenPlainGzip(t *testing.T) {
	const copies = 2000 // several batches
	blocks := storedSquares(t, "bgz")
	got, err := decodeAll(slices.Concat(bytes.Repeat(blocks, copies), storedSquares(t, "gz"), blocks))
	if err != nil || got != strings.Repeat(squares(), copies+2) {
		t.Errorf("got %d characters (error: %v)", len(got), err)
	}
}
