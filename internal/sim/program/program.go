// Package program runs a user's own simulator as a long-lived process that
// answers one line with one line.
//
//	request:  seed=1804289383 theta=5.25 M=2
//	reply:    seed=1804289383 S=23 pi=4.75
package program

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"

	"github.com/coalswarm/coalswarm/aml"
)

// Program is a command and its idle processes. Each simulation in progress has
// a process of its own.
type Program struct {
	name    string
	command []string

	mu     sync.Mutex
	idle   []*process
	closed bool
}

// New checks that the command, a program and its arguments, can be found. It starts nothing.
func New(name string, command []string) (*Program, error) {
	if len(command) == 0 {
		return nil, fmt.Errorf("the program %s has no command", name)
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, fmt.Errorf("the program %s: %w", name, err)
	}
	return &Program{name: name, command: command}, nil
}

// Open is an aml.Factory. Of a request, only names and numbers reach the
// program, and only on its standard input.
func (p *Program) Open(request aml.Request) (aml.Simulator, error) {
	c, err := newConversation(request)
	if err != nil {
		return nil, err
	}
	return aml.SimulatorFunc(func(ctx context.Context, values []float64, seed uint64, summaries []float64) error {
		line, err := c.request(values, seed)
		if err == nil {
			err = p.ask(ctx, c, line, summaries)
		}
		if err != nil {
			return fmt.Errorf("the program %s %w (it was asked %.200q)", p.name, err, strings.TrimSpace(line))
		}
		return nil
	}), nil
}

// ask never reuses a process that has failed, since its next line may be a late answer.
func (p *Program) ask(ctx context.Context, c *conversation, line string, summaries []float64) error {
	running, err := p.take()
	if err != nil {
		return fmt.Errorf("could not start: %w", err)
	}
	reply, err := running.exchange(ctx, line, c.Timeout)
	if err == nil {
		err = c.readReply(line, reply, summaries)
	}
	if err != nil {
		return running.kill(err)
	}
	p.giveBack(running)
	return nil
}

func (p *Program) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the worker is stopping")
	}
	if last := len(p.idle) - 1; last >= 0 {
		running := p.idle[last]
		p.idle = p.idle[:last]
		return running, nil
	}
	return start(p.command)
}

func (p *Program) giveBack(running *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, running)
}

// Close ends the processes. Call it once no simulation is in progress.
func (p *Program) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var ending sync.WaitGroup
	for _, running := range p.idle {
		ending.Go(running.finish)
	}
	ending.Wait()
	p.idle, p.closed = nil, true
}
