package coordinator_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/coalswarm/coalswarm/coordinator"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/likelihood"
)

// These benchmarks use the real command for their workers, over TCP.

func buildCommand(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "coalswarm")
	if output, err := exec.Command("go", "build", "-o", path, "../cmd/coalswarm").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return path
}

// patientCluster has no deadline, since -benchtime sets how long it is needed.
func patientCluster(b *testing.B) *cluster {
	c := newCluster(b)
	c.ctx = b.Context()
	return c
}

func (c *cluster) workerProcess(command string) *exec.Cmd {
	process := exec.Command(command, "worker", "--nats", c.server.Address(), "--threads", "1")
	if err := process.Start(); err != nil {
		c.tb.Fatal(err)
	}
	c.tb.Cleanup(func() { _, _ = process.Process.Kill(), process.Wait() })
	return process
}

// chromosome is 250 Mbp with a difference in 250 sites.
func chromosome() problem {
	return problem{blocks: randomBlocks(1, 250, 4000, [2]int{0, 1}), options: likelihood.Options{States: 20}}
}

// swarmRound scores 100 new histories, and returns the seconds that it took.
func (c *cluster) swarmRound(e likelihood.Evaluator) float64 {
	histories := randomHistories(uint64(time.Now().UnixNano()), 100)
	start := time.Now()
	testenv.Must(e.Evaluate(c.ctx, histories))
	return time.Since(start).Seconds()
}

func ownCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkTwoProcesses compares two workers of one thread with two threads that use
// no NATS. %throughput needs an idle machine. x-CPU does not: it is the ratio of
// their processor times, the coordinator's and the server's included.
func BenchmarkTwoProcesses(b *testing.B) {
	command, p, c := buildCommand(b), chromosome(), patientCluster(b)
	pool := c.pool(coordinator.Options{})
	workers := []*exec.Cmd{c.workerProcess(command), c.workerProcess(command)}
	c.waitForWorkers(pool, 2)
	processes, threads := p.on(pool), testenv.Must(likelihood.NewLocal(p.blocks, p.options, 2))
	var ratios []float64
	var processesCPU, threadsCPU time.Duration
	timed := func(e likelihood.Evaluator, cpu *time.Duration) float64 {
		before, seconds := ownCPUTime(), c.swarmRound(e)
		*cpu += ownCPUTime() - before
		return seconds
	}
	for b.Loop() {
		ratios = append(ratios, timed(threads, &threadsCPU)/timed(processes, &processesCPU))
	}
	for _, worker := range workers {
		_, _ = worker.Process.Kill(), worker.Wait()
		processesCPU += worker.ProcessState.UserTime() + worker.ProcessState.SystemTime()
	}
	b.ReportMetric(100*median(ratios), "%throughput")
	b.ReportMetric(float64(processesCPU)/float64(threadsCPU), "x-CPU")
}

// BenchmarkLosingAWorker gives the most that losing one of four workers added to a round.
func BenchmarkLosingAWorker(b *testing.B) {
	command, p := buildCommand(b), chromosome()
	for _, fault := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		b.Run(map[syscall.Signal]string{syscall.SIGKILL: "killed", syscall.SIGSTOP: "frozen"}[fault], func(b *testing.B) {
			c := patientCluster(b)
			pool := c.pool(coordinator.Options{})
			for range 3 {
				c.workerProcess(command)
			}
			e := p.on(pool)
			var stalls []float64
			for b.Loop() {
				c.waitForWorkers(pool, 3)
				victim := c.workerProcess(command)
				c.waitForWorkers(pool, 4)
				usual := min(c.swarmRound(e), c.swarmRound(e))
				// A late loss is the worst, since no other work is left to hide it.
				time.AfterFunc(time.Duration(0.8*usual*float64(time.Second)), func() { _ = victim.Process.Signal(fault) })
				stalls = append(stalls, c.swarmRound(e)-usual)
			}
			b.ReportMetric(slices.Max(stalls), "s-stall")
		})
	}
}
