package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func amlConfig(name string) string { return filepath.Join(testenv.Root(), "configs", "aml", name) }

// withinErrors requires an estimate to be within some standard errors of its logarithm.
func withinErrors(t *testing.T, r result, name string, want, standardError, allowed float64) {
	t.Helper()
	if got := r.Parameters[name].Estimate; !(math.Abs(math.Log(got/want)) <= allowed*standardError) {
		t.Errorf("%s is %.4g, want %.4g within %g standard errors of %g", name, got, want, allowed, standardError)
	}
}

func TestAMLExamples(t *testing.T) {
	o := succeed(t, "aml", amlConfig("theta.yaml"), "--json")
	theta := o.result(t)
	withinErrors(t, theta, "theta", 6.843129, 0.39853, 0.1)
	if p := theta.Parameters["theta"]; theta.Format != 1 || !theta.Converged || theta.text != o.stdout || p.Low < 2.5 || p.Low > 4.5 || p.High < 12 || p.High > 25 {
		t.Errorf("result.json:\n%s\nstandard output:\n%s", theta.text, o.stdout)
	}
	if trace := readFile(t, filepath.Join(o.folder(), "trace.tsv")); !strings.HasPrefix(trace, "run\tstage\tsimulations\ttheta\n1\tscreen\t") {
		t.Errorf("trace.tsv:\n%s", trace)
	}
	withinErrors(t, succeed(t, "aml", amlConfig("theta.yaml"), "--observed", "s=60", "--bootstrap", "0").result(t), "theta", 18.0546, 0.36, 0.1)

	im := succeed(t, "aml", amlConfig("im.yaml"), "--bootstrap", "0").result(t)
	withinErrors(t, im, "theta", 189, 0.26, 0.5)
	withinErrors(t, im, "migration", 4.5, 0.89, 0.5)
	withinErrors(t, im, "size_ratio", 1.69, 0.59, 0.5)

	normal := succeed(t, "aml", amlConfig("normal.yaml"), "--bootstrap", "0").result(t).Parameters
	near(t, "mu4", normal["mu4"].MLE, -0.15, 0.07)
	near(t, "the larger of mu9 and mu10", max(normal["mu9"].MLE, normal["mu10"].MLE), 0.1395, 0.1)
}

func TestAMLGivesTheSameBitsWhereverItRuns(t *testing.T) {
	args := []string{"aml", amlConfig("im.yaml"), "--bootstrap", "40"}
	want := succeed(t, append(args, "--threads", "1")...).result(t).text
	url := startServer(t)
	workers := []*process{startWorker(t, url), startWorker(t, url), startWorker(t, url)}
	if got := succeed(t, append(args, "--nats", url)...).result(t).text; got != want {
		t.Errorf("on three workers:\n%s\nin one process:\n%s", got, want)
	}
	disturbed := start(t, append(args, "--nats", url)...)
	disturbed.waitForLog("bootstrap")
	workers[0].signal(os.Kill)
	if got := disturbed.wait().expect(t, 0).result(t).text; got != want {
		t.Errorf("with a worker killed:\n%s\nin one process:\n%s", got, want)
	}

	out := filepath.Join(t.TempDir(), "run")
	killed := start(t, append(args, "--out", out, "--threads", "1")...)
	killed.waitForLog("bootstrap")
	killed.signal(os.Kill)
	killed.wait()
	run(t, append(args, "--out", out, "--resume", "--observed", "F_ST=0.2")...).expect(t, 1, "cannot resume", "f_st")
	run(t, append(args, "--out", out, "--resume")...).expect(t, 0, "resuming")
	if got := readResult(t, out).text; got != want {
		t.Errorf("resumed:\n%s\nuninterrupted:\n%s", got, want)
	}
}

func TestAMLKeepsItsEstimateOnCtrlC(t *testing.T) {
	out := filepath.Join(t.TempDir(), "run")
	args := []string{"aml", amlConfig("theta.yaml"), "--bootstrap", "400", "--threads", "1", "--out", out}
	stopped := start(t, args...)
	stopped.waitForLog("bootstrap")
	stopped.signal(os.Interrupt)
	stopped.wait().expect(t, 3, "no intervals", "--resume")
	partial := readResult(t, out)
	succeed(t, append(args, "--resume")...)
	whole := readResult(t, out)
	if p, w := partial.Parameters["theta"], whole.Parameters["theta"]; partial.Converged || !whole.Converged || p.MLE != w.MLE || p.High != 0 || w.High == 0 {
		t.Errorf("interrupted:\n%s\nresumed:\n%s", partial.text, whole.text)
	}
}

func TestAMLWithAUsersProgram(t *testing.T) {
	command := fmt.Sprintf("mine=%q %q", testenv.Program(t, "python3"), amlConfig("own-simulator.py"))
	args := []string{"aml", "--simulator", "mine", "--bounds", "theta=0.1:100", "--observed", "S=23", "--bootstrap", "0", "--simulations", "3e3"}
	here := succeed(t, append(args, "--program", command)...).result(t)
	withinErrors(t, here, "theta", 6.843129, 0.39853, 0.2)

	url := startServer(t)
	startWorker(t, url, "--program", command)
	startWorker(t, url, "--pool", "bare")
	if there := succeed(t, append(args, "--nats", url)...).result(t); there.text != here.text {
		t.Errorf("on a worker:\n%s\nin one process:\n%s", there.text, here.text)
	}
	run(t, append(args, "--nats", url, "--pool", "bare")...).expect(t, 1, `no simulator "mine"`)
	run(t, append(args, "--nats", url, "--program", command)...).expect(t, 2, "commands are never sent")
	run(t, args...).expect(t, 2, "--program NAME=COMMAND")
	run(t, "aml", writeFile(t, "run.yaml", "simulator: mine\nprogram: mine=true\n")).expect(t, 1, "line 2", `unknown key "program"`)

	for script, want := range map[string]string{
		`echo no module named msprime >&2; exit 3`:            "no module named msprime",
		`while read a b; do echo $a 23; done`:                 "in place of name=value",
		`while read a b; do n=$((n+1)); echo $a S=$$$n; done`: "must seed its random numbers",
		`sleep 60`: "did not answer within 500ms",
	} {
		run(t, append(args, "--threads", "1", "--timeout", "500ms", "--program", "mine=sh -c '"+script+"'")...).expect(t, 1, want)
	}
}

func scrmFile(t *testing.T, arguments string) string {
	t.Helper()
	text, err := exec.Command(testenv.Program(t, "scrm"), strings.Fields(arguments)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return writeFile(t, "data.ms", string(text))
}

func TestAMLRecoversScrmsParameters(t *testing.T) {
	data := scrmFile(t, "12 30 -t 10 -I 2 6 6 1 -n 1 0.4 -ej 0.5 1 2 -seed 1")
	joint := succeed(t, "aml", data, "--model", "im", "--summaries", "joint_sfs", "--sfs-bins", "2",
		"--simulations", "8000", "--bootstrap", "0").result(t)
	withinErrors(t, joint, "theta", 10, 0.08, 3)
	withinErrors(t, joint, "migration", 1, 0.25, 3)
	withinErrors(t, joint, "size_ratio", 0.4, 0.17, 3)

	// Per base, theta is 0.002 and the split is half of that.
	data = scrmFile(t, "8 30 -t 10 -I 2 4 4 -ej 0.5 1 2 -seed 2")
	shared := succeed(t, "aml", data, "--model", "isolation", "--locus-length", "5kb", "--fix", "recomb_rate=0",
		"--summaries", "pi1,pi2,dxy", "--simulations", "3000", "--bootstrap", "0").result(t)
	withinErrors(t, shared, "split_time", 0.001, 0.2, 3)
	withinErrors(t, shared, "coal_rate", 1000, 0.09, 3)
}

// With 40% of the genotypes missing, S falls by a fifth; the estimate must not.
func TestAMLAllowsForMissingGenotypes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "whole.vcf")
	succeed(t, "simulate", "--model", "size-history:1", "--set", "coal_rate_1=200,recomb_rate=1e-9", "--haplotypes", "12",
		"--length", "10kb", "--chromosomes", "20", "--mutation", "infinite-sites", "-o", path)
	var holed strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for line := range strings.Lines(readFile(t, path)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i := 9; i < len(fields) && line[0] != '#'; i++ {
			if random.Float64() < 0.4 {
				fields[i] = "./."
			}
		}
		holed.WriteString(strings.Join(fields, "\t") + "\n")
	}
	theta := func(path string) float64 {
		return succeed(t, "aml", amlConfig("theta.yaml"), path, "--all-callable", "--bounds", "theta=10:1000",
			"--simulations", "1000", "--bootstrap", "0").result(t).Parameters["theta"].MLE
	}
	whole := theta(path)
	near(t, "theta from every genotype", whole, 100, 0.3)
	near(t, "theta from 60% of them", theta(writeFile(t, "holed.vcf", holed.String())), whole, 0.04)
}

func TestAMLExplainsBadSettings(t *testing.T) {
	theta := amlConfig("theta.yaml")
	for _, c := range []struct {
		status int
		want   string
		args   []string
	}{
		{2, "--model is required", nil},
		{2, "unknown method", []string{theta, "--method", "mcmc"}},
		{1, "line 2: method: unknown method", []string{writeFile(t, "run.yaml", "model: theta\nmethod: mcmc\n")}},
		{1, "nothing is observed", []string{"--model", "theta"}},
		{1, "cannot be negative", []string{theta, "--observed", "S=-1"}},
		{1, `no summary "f_st"`, []string{theta, "--observed", "F_ST=0.1"}},
		{1, "needs 19 numbers", []string{theta, "--observed", "sfs=1:2:3"}},
		{1, "did you mean theta?", []string{theta, "--fix", "thetta=1"}},
		{1, "theta cannot be 0", []string{theta, "--bounds", "theta=0:5"}},
		{1, "at least as many summaries", []string{theta, "--bounds", "rho=1:5"}},
		{1, "too few", []string{theta, "--simulations", "50"}},
		{1, "has 1 population(s)", []string{theta, "--haplotypes", "5,5"}},
		{1, "needs --fix recomb_rate", []string{"--model", "isolation", "--observed", "S=1"}},
		{1, "give --bounds name=low:high for theta", []string{"--model", "theta", "--haplotypes", "4", "--observed", "S=0"}},
		{1, "aml also has theta", []string{"--model", "thetta"}},
		{1, "total over the loci", []string{theta, "--loci", "10", "--observed", "S=2.3"}},
		{1, "cannot be above 1", []string{amlConfig("im.yaml"), "--observed", "F_ST=14.7"}},
		{1, "--fix holds a parameter", []string{theta, "--set", "rho=3"}},
		{1, "none is named", []string{theta, "--all-callable"}},
		{1, "line 2: --bootstrap 10 is too few", []string{writeFile(t, "run.yaml", "model: theta\nbootstrap: 10\n")}},
	} {
		o := run(t, append([]string{"aml"}, c.args...)...).expect(t, c.status, c.want)
		if left, _ := os.ReadDir(o.dir); len(left) > 0 {
			t.Errorf("%v left %v", c.args, left)
		}
	}
}
