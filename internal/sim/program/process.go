package program

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	// MaxLineBytes limits a line of a program's output.
	MaxLineBytes = 1 << 20
	// grace is how long a program has to exit, once its input or output has closed.
	grace = time.Second
	// keptErrorBytes of the end of standard error go into a failure's message.
	keptErrorBytes = 200
)

var errClosed = errors.New("closed its input or output")

// process is one running copy of a program.
type process struct {
	command       *exec.Cmd
	input, output *os.File
	lines         *bufio.Scanner
	stderr        tail
	exited        chan struct{}
}

func start(command []string) (*process, error) {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer theirOutput.Close()

	p := &process{
		command: exec.Command(command[0], command[1:]...), input: input, output: output,
		lines: bufio.NewScanner(output), exited: make(chan struct{}),
	}
	p.lines.Buffer(nil, MaxLineBytes)
	p.command.Stdin = theirInput
	p.command.Stdout = theirOutput
	p.command.Stderr = &p.stderr
	p.command.WaitDelay = grace
	// In a group of its own, it can be killed with its children and is spared the terminal's Ctrl-C.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := p.command.Start(); err != nil {
		return nil, errors.Join(err, input.Close(), output.Close())
	}
	go func() {
		defer close(p.exited)
		_ = p.command.Wait() // ProcessState has the outcome
		// Children that it left behind would hold its output open.
		_ = syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL)
	}()
	return p, nil
}

// exchange sends a line, and returns the next that is neither blank nor a comment.
func (p *process) exchange(ctx context.Context, line string, timeout time.Duration) (string, error) {
	var deadline time.Time
	if timeout > 0 {
		deadline = time.Now().Add(timeout)
	}
	p.setDeadline(deadline)
	keep := context.AfterFunc(ctx, func() { p.setDeadline(time.Now()) })
	reply, err := p.converse(line)
	switch {
	case !keep():
		return "", ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "", fmt.Errorf("did not answer within %s; it must flush each line, and --timeout allows it longer", timeout)
	case errors.Is(err, bufio.ErrTooLong):
		return "", fmt.Errorf("wrote a line of over %d bytes", MaxLineBytes)
	}
	return reply, err
}

func (p *process) converse(line string) (string, error) {
	if _, err := io.WriteString(p.input, line); err != nil {
		return "", errors.Join(errClosed, err)
	}
	for p.lines.Scan() && p.lines.Err() == nil { // a timeout also yields the unfinished line
		if reply := strings.TrimSpace(strings.TrimPrefix(p.lines.Text(), "\ufeff")); reply != "" && reply[0] != '#' {
			return reply, nil
		}
	}
	return "", errors.Join(errClosed, p.lines.Err())
}

func (p *process) setDeadline(deadline time.Time) {
	_, _ = p.input.SetDeadline(deadline), p.output.SetDeadline(deadline) // they fail only once closed
}

// finish lets the program see the end of its input, and kills it if it stays.
func (p *process) finish() {
	p.input.Close()
	p.endWithin(grace)
}

// endWithin reports whether the process exited by itself.
func (p *process) endWithin(patience time.Duration) bool {
	defer p.output.Close()
	select {
	case <-p.exited:
		return true
	case <-time.After(patience):
		_ = syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) // it may just have exited
		<-p.exited
		return false
	}
}

// kill ends a process that has failed, and adds what it can to the cause.
func (p *process) kill(cause error) error {
	defer p.input.Close()
	switch {
	case !errors.Is(cause, errClosed):
		p.endWithin(0)
	case p.endWithin(2 * grace):
		cause = fmt.Errorf("ended before it answered (%s)", p.command.ProcessState)
	default:
		cause = errClosed
	}
	if said := strings.Join(strings.Fields(string(p.stderr)), " "); said != "" {
		return fmt.Errorf("%w; its standard error ends %q", cause, said)
	}
	return cause
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(text []byte) (int, error) {
	*t = append(*t, text...)
	*t = (*t)[:copy(*t, (*t)[max(len(*t)-keptErrorBytes, 0):])]
	return len(text), nil
}
