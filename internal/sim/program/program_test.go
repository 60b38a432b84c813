package program

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coalswarm/coalswarm/aml"
)

// open runs a shell script as the program.
func open(t *testing.T, script string, timeout time.Duration) (*Program, aml.Simulator) {
	t.Helper()
	p, err := New("mine", []string{"sh", "-c", script})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	simulator, err := p.Open(aml.Request{Parameters: []string{"theta"}, Summaries: []string{"s", "calls"}, Timeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	return p, simulator
}

func TestOneProcessAnswersManyRequests(t *testing.T) {
	_, simulator := open(t, `echo '# ready'; while read seed theta; do n=$((n+1)); printf '\n%s\tCalls=%s extra=nan S=%s\r\n' $seed $n ${theta#theta=}; done`, 0)
	summaries := make([]float64, 2)
	for i, theta := range []float64{0.1, -3e-300, 1.0 / 3} {
		if err := simulator.Simulate(t.Context(), []float64{theta}, uint64(i)<<62, summaries); err != nil {
			t.Fatal(err)
		}
		if want := []float64{theta, float64(i + 1)}; !slices.Equal(summaries, want) {
			t.Errorf("got %v, want %v", summaries, want)
		}
	}
}

func TestFaultsAreExplained(t *testing.T) {
	for script, want := range map[string]string{
		`read a; echo 'KeyError: M' >&2; exit 4`:           `(exit status 4); its standard error ends "KeyError: M"`,
		`read a; kill -SEGV $$`:                            "segmentation fault",
		`read a; sleep 60 & exit 1`:                        "exit status 1",
		`read a; echo 'SLiM version 4'`:                    "does not start with seed=8",
		`read a; echo seed=9 s=1 calls=1`:                  "does not start with seed=8",
		`read a b; echo $a s=1`:                            "lacks calls",
		`read a b; echo $a 1 2`:                            "in place of name=value",
		`read a b; echo $a s=1,5 calls=1`:                  `gives s as "1,5"`,
		`read a b; echo $a s=NaN calls=1`:                  "not a number",
		`read a b; echo $a s=1 S=2 calls=1`:                "gives S twice",
		`read a; head -c 2000000 /dev/zero`:                "a line of over",
		`read a b; printf "$a s=1 calls=1"; exec sleep 60`: "did not answer within",
		`while :; do echo '#'; done`:                       "did not answer within",
	} {
		timeout := time.Minute
		if strings.Contains(want, "did not answer") {
			timeout = 100 * time.Millisecond
		}
		_, simulator := open(t, script, timeout)
		err := simulator.Simulate(t.Context(), []float64{5}, 7, make([]float64, 2))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "seed=8 theta=5") {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

func TestNoProcessOutlivesItsUse(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pid")
	p, simulator := open(t, `read a b; echo $$ > '`+file+`'; echo $a s=1 calls=1; exec sleep 60`, 0)
	answerOnce := func() (pid int) {
		err := simulator.Simulate(t.Context(), []float64{5}, 7, make([]float64, 2))
		text, _ := os.ReadFile(file)
		if pid, _ = strconv.Atoi(strings.TrimSpace(string(text))); err != nil || pid == 0 {
			t.Fatal(err, pid)
		}
		return pid
	}
	hung := answerOnce()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := simulator.Simulate(ctx, []float64{5}, 7, make([]float64, 2)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a cancelled simulation gave %v", err)
	}
	deaf := answerOnce()
	p.Close()
	for _, pid := range []int{hung, deaf} {
		if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
			t.Errorf("process %d is still there: %v", pid, err)
		}
	}
}

func TestNamesAndCommands(t *testing.T) {
	var set Set
	if err := set.Set(`Mine=sh -c 'echo "a b"'`); err != nil || !slices.Equal(set["mine"].command, []string{"sh", "-c", `echo "a b"`}) {
		t.Fatalf("got %v, %v", set, err)
	}
	for _, text := range []string{"sh", "mine=sh", "a b=sh", "empty=", "quote=sh 'x", "absent=./no-such-program"} {
		if set.Set(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	for _, name := range []string{"a\nseed", "a b", "$(x)", "seed", ""} {
		if _, err := set["mine"].Open(aml.Request{Parameters: []string{name}}); err == nil {
			t.Errorf("the parameter %q was accepted", name)
		}
	}
}
