// Package script holds what the scripts that drive the command share. None can
// mend an error, so each abandons the measurement in hand with [Require].
package script

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sort"
	"syscall"
)

// NotConverged is the exit status of a run that has a result, but a doubtful one.
const NotConverged = 3

// Result holds what the scripts read from the result.json of fit, compare or aml.
type Result struct {
	Parameters    map[string]Estimate
	Free          []string `json:"free_parameters"`
	LogLikelihood float64  `json:"log_likelihood"`
	Converged     bool
	Evaluations   int
	Check         struct{ Status string } `json:"model_check"`
	Advice        struct{ Causes []string }
	Rejected      bool
	Ratio         float64 `json:"likelihood_ratio"`
	P             float64 `json:"p_value"`
	Curves        []Curve
	Separations   []struct{ Seen bool }
	Posterior     struct {
		EffectiveSize float64 `json:"effective_size"`
		Evaluations   int
		Parameters    map[string]Estimate
	}
}

// Curve is one of the curves of result.json.
type Curve struct {
	Curve       string
	Populations [2]int
	Steps       []Step
}

// Step is a curve's value until End.
type Step struct {
	End                 float64
	Estimate, Low, High float64
	Informed            bool
}

// Covers reports whether the band holds a value.
func (s Step) Covers(truth float64) bool { return s.Low <= truth && truth <= s.High }

// At is the step that holds a time, or else the last.
func (c Curve) At(time float64) Step {
	return c.Steps[sort.Search(len(c.Steps)-1, func(i int) bool { return c.Steps[i].End > time })]
}

// Estimate is one parameter of result.json.
type Estimate struct{ MLE, Estimate, Low, High float64 }

// Covers reports whether the interval holds a value.
func (e Estimate) Covers(truth float64) bool { return e.Low <= truth && truth <= e.High }

// Main runs a script, and exits with status 1 if it fails or is abandoned.
func Main(name string, run func() error) {
	if err := Attempt(run); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}

type abandoned struct{ error }

// Require abandons the innermost [Attempt] if there is an error.
func Require(err error) {
	if err != nil {
		panic(abandoned{err})
	}
}

// Must is [Require] for a call that also gives a value.
func Must[T any](value T, err error) T {
	Require(err)
	return value
}

// Attempt returns the error of some work, or the one with which it was abandoned.
func Attempt(work func() error) (err error) {
	defer func() {
		cause := recover()
		if stop, ok := cause.(abandoned); ok {
			err = stop.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	return work()
}

// PeakMegabytes is the most memory that a process held.
func PeakMegabytes(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" { // which counts bytes
		peak *= 1024
	}
	return peak / 1e6
}

// Binary returns the given program, or without one builds the command at a path.
func Binary(given, path string) string {
	if given != "" {
		return given
	}
	if output, err := exec.Command("go", "build", "-o", path, "./cmd/coalswarm").CombinedOutput(); err != nil {
		Require(fmt.Errorf("building the command, which needs the top folder of the repository: %w\n%s", err, output))
	}
	return path
}
