package program

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/shlex"

	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/internal/base/homedir"
)

// Set is the value of the repeatable flag --program NAME=COMMAND, by name in lower case.
type Set map[string]*Program

// Set implements pflag.Value. The command is split as a shell would split it, but no shell runs it.
func (s *Set) Set(text string) error {
	name, line, paired := strings.Cut(text, "=")
	name = strings.ToLower(strings.TrimSpace(name))
	if !paired {
		return errors.New("write NAME=COMMAND, such as mine='python3 simulate.py'")
	}
	if err := CheckName(name); err != nil {
		return err
	}
	if (*s)[name] != nil {
		return fmt.Errorf("the program %s is given twice", name)
	}
	command, err := shlex.Split(line)
	if err != nil {
		return fmt.Errorf("the command of %s has an open quote, or ends in a backslash", name)
	}
	for i := range command {
		command[i] = homedir.Expand(command[i])
	}
	p, err := New(name, command)
	if err != nil {
		return err
	}
	if *s == nil {
		*s = Set{}
	}
	(*s)[name] = p
	return nil
}

func (*Set) String() string { return "" }

// Type implements pflag.Value.
func (*Set) Type() string { return "program" }

// Factories are what a worker needs to run the programs.
func (s Set) Factories() map[string]aml.Factory {
	factories := map[string]aml.Factory{}
	for name, p := range s {
		factories[name] = p.Open
	}
	return factories
}

// Close ends the processes of every program.
func (s Set) Close() {
	for _, p := range s {
		p.Close()
	}
}
