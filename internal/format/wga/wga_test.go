package wga

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

const twoRows = "a score=9\ns h.1 0 4 + 100 ACGT\ns c.1 0 4 + 100 ACGA\n"

type scanner func(*textio.Cursor, func([]Row) error) error

// countBases reads with a line limit of 1 MB, so that lines which pass it are cheap.
func countBases(t *testing.T, scan scanner, text io.Reader) (bases int64, err error) {
	t.Helper()
	c := textio.NewCursor(t.Context(), text)
	c.LineLimit = 1 << 20
	err = scan(c, func(rows []Row) error {
		for _, row := range rows {
			bases += row.Size
		}
		return nil
	})
	return bases, err
}

func TestUnknownKindsOfMAFLineAreIgnored(t *testing.T) {
	for _, line := range []string{"p      ~~~~", "c 0.5 0.25 1", "r h.1 1"} {
		bases, err := countBases(t, ScanMAF, strings.NewReader(twoRows+line+"\n\n"+twoRows))
		if bases != 16 || err != nil {
			t.Errorf("with %q there are %d bases (error: %v)", line, bases, err)
		}
	}
}

func TestRemainsOfMAFRowsAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"ACGT":                 "is not a MAF line",
		"C":                    "is not a MAF line",
		"b.1 0 4 + 100 ACGT":   "is not a MAF line",
		"0 4 + 100 ACGT":       "is not a MAF line",
		"\x00 \x00":            "is not a MAF line",
		"x b.1 0 4 + 100 ACGT": "does not start with s",
		"s b.1 0 4":            "truncated",
	} {
		_, err := countBases(t, ScanMAF, strings.NewReader(twoRows+line+"\n"))
		testenv.WantError(t, err, "line 4")
		testenv.WantError(t, err, want)
	}
}

func TestAnnouncedRowsMayPassTheLineLimit(t *testing.T) {
	const size = 3 << 20
	long := strings.Repeat("A", size)
	gapped := "A" + strings.Repeat("-", size-1)
	maf := fmt.Sprintf("a\ns h.1 0 %d + %[1]d %s\nq h.1 %[2]s\ns c.1 0 1 + 1 %s\n", size, long, gapped)
	if bases, err := countBases(t, ScanMAF, strings.NewReader(maf)); bases != size+1 || err != nil {
		t.Errorf("MAF has %d bases (error: %v)", bases, err)
	}
	axt := fmt.Sprintf("0 h 1 1 c 1 %d + 9\n%s\n%s\n", size, gapped, long)
	if bases, err := countBases(t, ScanAXT, strings.NewReader(axt)); bases != size+1 || err != nil {
		t.Errorf("AXT has %d bases (error: %v)", bases, err)
	}
}

// endlessBases counts how much of it is read.
type endlessBases struct{ read int }

func (e *endlessBases) Read(p []byte) (int, error) {
	e.read += len(p)
	return copy(p, strings.Repeat("A", len(p))), nil
}

func TestEndlessLinesAreRefusedEarly(t *testing.T) {
	for _, test := range []struct {
		scan        scanner
		start, want string
	}{
		{ScanMAF, "a\ns h.1 0 1200000000 + 1200000000 ", "line 2: the line is longer than 1024 MB"},
		{ScanMAF, "a\ns h.1 0 4 + 100 ", "line 2: the line is longer than 1 MB, far more than the file announces"},
		{ScanMAF, twoRows, "line 4: the line is longer than 1 MB"},
		{ScanAXT, "0 h 1 1200000000 c 1 4 + 9\n", "line 2: the line is longer than 1024 MB"},
		{ScanAXT, "0 h 1 4 c 1 4 + 9\n", "line 2: the line is longer than 1 MB"},
	} {
		rest := &endlessBases{}
		_, err := countBases(t, test.scan, io.MultiReader(strings.NewReader(test.start), rest))
		testenv.WantError(t, err, test.want)
		if rest.read > 2<<20 {
			t.Errorf("%d bytes were read after %q", rest.read, test.start)
		}
	}
}
