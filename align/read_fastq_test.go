package align

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

// sampleFASTQ has lines of qualities that start with @ and with +. The quality 4 is 19, and 5 is 20.
const sampleFASTQ = "@chr1 a consensus\nACRn\ntyGN\nKM\n+\n@5~!\n+~4~\n45\n@chr2\nAY\n+chr2\n~~\n"

func TestFASTQConsensus(t *testing.T) {
	for name, text := range map[string]string{
		"clean":            sampleFASTQ,
		"CRLF":             strings.ReplaceAll(sampleFASTQ, "\n", "\r\n"),
		"blank lines":      strings.ReplaceAll(sampleFASTQ, "\n", " \n\n"),
		"no final newline": strings.TrimSpace(sampleFASTQ),
		"gzip":             gzipped(t, sampleFASTQ),
	} {
		data := mustLoad(t, Options{}, save(t, text))
		want := ByReason{MissingInInput: 2, SoftMasked: 2, LowQuality: 2}
		if got, track := spell(data.Blocks()), &data.Tracks[0]; got != "0:0012222221 0:01" || track.Audit().Masked != want || !data.IsDiploid(track) {
			t.Errorf("%s: got %s, masked %v", name, got, track.Audit().Masked)
		}
	}
	for filters, want := range map[Filters]string{
		{MinQual: 10}: "0:0012220211 0:01", {MinQual: 31}: "0:0212222222 0:01", {TransversionsOnly: true}: "0:0002222221 0:00",
	} {
		if got := spell(mustLoad(t, Options{Filters: filters}, save(t, sampleFASTQ)).Blocks()); got != want {
			t.Errorf("%+v: got %s, want %s", filters, got, want)
		}
	}
}

func TestFASTQOnLongLines(t *testing.T) {
	const n = 3 * textio.BufferSize
	text := "@c\n" + strings.Repeat("ACR", n) + "\n+\n" + strings.Repeat("+II", n) + "\n"
	if got := mustLoad(t, Options{}, save(t, text)).Counts(); got != (Counts{Same: n, Different: n, Missing: n}) {
		t.Errorf("got %+v", got)
	}
}

func TestFASTQFromVcfutils(t *testing.T) {
	var calls, want strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for position := 1; position <= 1000; position++ {
		record, site := "A\t.\t99\t.\tDP=20;MQ=60;FQ=-80", "0"
		switch kind := random.IntN(20); {
		case kind == 0 && position < 1000:
			want.WriteString("2")
			continue
		case kind == 1:
			record, site = "A\tC\t99\t.\tDP=20;MQ=60;AF1=0.5;FQ=20", "1"
		case kind == 2:
			record, site = "A\tC\t99\t.\tDP=20;MQ=60;AF1=0.5;FQ=19", "2"
		case kind == 3:
			record, site = "A\tC\t99\t.\tDP=5;MQ=60;AF1=0.5;FQ=50", "2"
		case kind == 4:
			record = "A\tC\t99\t.\tDP=20;MQ=60;AF1=1;FQ=-31"
		}
		fmt.Fprintf(&calls, "chr1\t%d\t.\t%s\n", position, record)
		want.WriteString(site)
	}
	consensus, err := exec.Command(testenv.Program(t, "vcfutils.pl"), "vcf2fq", "-d", "10", save(t, calls.String())).Output()
	testenv.NoError(t, err)
	if got := spell(mustLoad(t, Options{}, save(t, string(consensus))).Blocks()); got != "0:"+want.String() {
		t.Errorf("got %s, want %s", got, want.String())
	}
}

func TestFASTQRefusals(t *testing.T) {
	var reads strings.Builder
	for i := range 2 * enoughReads {
		fmt.Fprintf(&reads, "@read%d\nACGTN\n+\nIIII#\n", i)
	}
	for _, c := range [][2]string{
		{reads.String() + "the reader stops before this", "it holds reads"},
		{"@r 1\nACGT\n+\nIIII\n@r 2\nACGT\n+\nIIII\n", "it holds reads"},
		{"@c\nAR\n+\nII\n@c\nAR\n+\nII\n", `line 5: contig "c" appears again`},
		{"@c\nAR\nAC\n", "line 1: record c has no line with +"},
		{"@c\nAR\nAC\n+\nII\n", "line 1: record c has 4 bases but 2 qualities"},
		{"@c\nAR\n+\nIII\n", "line 4: the qualities of record c do not end after its 2 bases"},
		{"@c\nAR\n+\nII\nII\n", `line 5: "II" is not @ and a name`},
		{"@c\nARA\n+\nI\x01I\n", `line 4: "\x01" is not a quality`},
		{"@c\nAR\nAE\n+\nIIII\n", `line 3: record c has "E" in column 4`},
		{"@HD\tVN:1.6\n", "this is SAM"},
	} {
		_, err := Load(t.Context(), []string{save(t, c[0])}, Options{})
		wantError(t, err, c[1])
	}
	mustLoad(t, Options{Format: formatFASTQ}, save(t, reads.String()))
}

func FuzzFASTQ(f *testing.F) {
	f.Add(sampleFASTQ, "", false)
	fuzzFormat(f, formatFASTQ, Options{})
}
