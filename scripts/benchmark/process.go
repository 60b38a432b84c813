package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/coalswarm/coalswarm/scripts/internal/script"
)

// usage is what a process took. For several, it has their total CPU time and their largest peak.
type usage struct {
	cpu, wall, peakMB float64
	// coordinator is the part of cpu that is not the workers'.
	coordinator float64
	output      string
	unconverged bool
}

func (u usage) String() string {
	text := fmt.Sprintf("%7.2f s CPU %7.2f s wall %5.0f MB", u.cpu, u.wall, u.peakMB)
	if u.unconverged {
		text += " (not converged)"
	}
	return text
}

type process struct {
	*exec.Cmd
	began          time.Time
	stdout, stderr bytes.Buffer
}

// start takes a command line, which may begin with NAME=value as in a shell.
func (b *bench) start(line ...string) *process {
	environment := os.Environ()
	for ; strings.HasPrefix(line[0], "COALSWARM_"); line = line[1:] {
		environment = append(environment, line[0])
	}
	p := &process{Cmd: exec.CommandContext(b.ctx, line[0], line[1:]...), began: time.Now()}
	p.Env = environment
	p.Stdout = &p.stdout
	p.Stderr = &p.stderr
	script.Require(p.Start())
	return p
}

func (p *process) wait() (usage, error) {
	err := p.Wait()
	state := p.ProcessState
	if err != nil && state.ExitCode() != script.NotConverged {
		return usage{}, fmt.Errorf("%v: %w\n%s", p, err, &p.stderr)
	}
	cpu := (state.UserTime() + state.SystemTime()).Seconds()
	return usage{cpu, time.Since(p.began).Seconds(), script.PeakMegabytes(state), cpu, p.stdout.String(), err != nil}, nil
}

func (p *process) stop() (usage, error) {
	_ = p.Process.Signal(syscall.SIGTERM) // if it has ended, wait says why
	return p.wait()
}

func (b *bench) run(line ...string) usage { return script.Must(b.start(line...).wait()) }

// verb runs coalswarm in one process.
func (b *bench) verb(arguments ...string) usage { return b.verbOf(b.binary, arguments) }

func (b *bench) verbOf(program string, arguments []string) usage {
	return b.run(slices.Concat([]string{program}, arguments, []string{"--threads", strconv.Itoa(b.threads)})...)
}

// listen starts a verb that leaves its work to those who read the join file.
func (b *bench) listen(arguments ...string) (p *process, join string) {
	join = b.path("cluster.join")
	_ = os.Remove(join) // there may be none
	p = b.start(slices.Concat([]string{b.binary}, arguments, []string{"--listen", "127.0.0.1:0", "--join", join, "--local-worker=false"})...)
	return p, join
}

// onCluster runs a verb with two worker processes, over TLS on loopback.
func (b *bench) onCluster(arguments ...string) (total usage) {
	coordinator, join := b.listen(arguments...)
	defer coordinator.Process.Kill() //nolint:errcheck // it has ended, unless a worker could not start
	for range 2 {
		worker := b.start(b.binary, "worker", "--join", join, "--threads", "1", "--wait", "10m")
		defer func() {
			u, _ := worker.stop() // a short run may end before the second worker has joined
			total.cpu, total.peakMB = total.cpu+u.cpu, max(total.peakMB, u.peakMB)
		}()
	}
	return script.Must(coordinator.wait())
}

func cpuSeconds() float64 {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // fails only for a bad argument
	return float64(u.Utime.Nano()+u.Stime.Nano()) / 1e9
}
