package e2e

import (
	"os"
	"strings"
	"testing"
)

// refused requires a command to fail with a cause, and to leave nothing behind.
func refused(t *testing.T, status int, args []string, phrases ...string) {
	t.Helper()
	o := run(t, args...).expect(t, status, phrases...)
	if left, err := os.ReadDir(o.dir); err != nil || len(left) > 0 || o.stdout != "" {
		t.Errorf("left %v (error: %v) and printed %q", left, err, o.stdout)
	}
}

func TestBadDataNameTheCause(t *testing.T) {
	whole := readFile(t, exampleData)
	for _, c := range []struct{ file, text, pair, cause string }{
		{"empty.txt", "", "", "empty.txt: the file is empty"},
		{"cut.txt.gz", whole[:len(whole)/2], "", "truncated"},
		{"cut.fa", ">a\nACGTACGT\n>b\nACGT", "", "truncated"},
		{"triplets.txt", "0 0 1\n0 7 0\n", "", "line 2"},
		{"short.multihetsep.txt", "1\t10\t10\tAC\n1\t20\t10\n", "", "line 2"},
		{"unsorted.multihetsep.txt", "1\t10\t10\tAC\n1\t5\t1\tAC\n", "", "positions must rise"},
		{"two.multihetsep.txt", "1\t10\t10\tAC\n", "0,2", `unknown haplotype "2"`},
		{"two.fa", ">a\nACGT\n>b\nACGA\n", "a,c", `unknown haplotype "c"`},
		{"three.fa", ">a\nACGT\n>b\nACGA\n>c\nACGA\n", "", "--pair"},
		{"masked.txt", "2 2 2 2\n", "", "no called sites"},
		{"identical.txt", "0 0 0 2\n", "", "no differences"},
	} {
		t.Run(c.file, func(t *testing.T) {
			args := []string{"--model", "isolation", "--set", exampleTruth, "--pair=" + c.pair, writeFile(t, c.file, c.text)}
			refused(t, 1, uncorrected(args...), c.cause)
			refused(t, 1, append([]string{"loglik"}, args...), c.cause)
		})
	}
}

func TestBadCommandsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		status         int
		command, cause string
	}{
		{1, "fit --model isolation absent.txt", "absent.txt: no such file"},
		{1, "fit absent.yaml", "absent.yaml: no such file"},
		{1, "fit --model isolation DATA DATA", "given twice"},
		{1, "fit --model island DATA", "island"},
		{1, "fit RUN --set tau=0.001", `no parameter "tau"`},
		{1, "fit RUN --fix coal_rate=-1", "coal_rate is -1"},
		{1, "fit RUN --bounds coal_rate=5:1", "low below high"},
		{1, "fit RUN --fix " + exampleTruth, "every parameter is fixed"},
		{1, "loglik RUN --set split_time=0.001", "no value for coal_rate, recomb_rate"},
		{2, "fitt", `unknown command "fitt"`},
		{2, "loglik DATA", "--model is required"},
		{2, "fit --model isolation", "no data"},
		{2, "fit RUN --history iim", "unknown flag: --history"},
		{2, "fit RUN --seed many", "--seed"},
		{2, "fit --model isolation --optimizer annealing DATA", `unknown optimizer "annealing"`},
		{2, "fit --model isolation --states 257 DATA", "from 2 to 256"},
		{2, "fit --model isolation --generation-time 29 DATA", "needs --mu"},
		{2, "fit RUN --states 1", "from 2 to 256"},
		{2, "fit RUN --resume", "needs --out"},
		{2, "fit RUN --listen 4222", "--listen needs HOST:PORT"},
		{2, "fit RUN --metrics localhost", "--metrics needs HOST:PORT"},
		{2, "fit RUN --pool a.b", "pool name"},
		{2, "worker", "--nats"},
	} {
		t.Run(c.command, func(t *testing.T) {
			args := strings.Fields(c.command)
			for i := range args {
				args[i] = strings.NewReplacer("RUN", exampleRun, "DATA", exampleData).Replace(args[i])
			}
			if args[0] == "fit" {
				args = uncorrected(args[1:]...)
			}
			refused(t, c.status, args, c.cause)
		})
	}
}

func TestBadRunFileNamesTheLine(t *testing.T) {
	path := writeFile(t, "run.yaml", "model: isolation\npso:\n  omega: 9\n")
	refused(t, 1, uncorrected(path, exampleData), "run.yaml, line 3", "omega must be from 0 to 1")
}
