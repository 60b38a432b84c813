package config

import (
	"errors"
	"fmt"
)

// blame traces each invalid setting to the line of a run file that made it so.
// Settings can only be judged together, since a later one may mend an earlier.
type blame struct {
	validate func() error
	problems []error
	places   map[string]string // by message
}

// note lays the problems that are new at a place, which is empty for flags.
func (b *blame) note(place string) {
	b.problems = leaves(b.validate())
	places := map[string]string{}
	for _, problem := range b.problems {
		first, known := b.places[problem.Error()]
		if !known {
			first = place
		}
		places[problem.Error()] = first
	}
	b.places = places
}

// FlagError is an invalid setting that the command line gave and no run file mended.
type FlagError struct{ error }

// report returns the problems that remain, each with its place.
func (b *blame) report() error {
	var placed []error
	for _, problem := range b.problems {
		if place := b.places[problem.Error()]; place != "" {
			problem = fmt.Errorf("%s: %w", place, problem)
		} else {
			problem = FlagError{problem}
		}
		placed = append(placed, problem)
	}
	return errors.Join(placed...)
}

// leaves undoes errors.Join.
func leaves(err error) (all []error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			all = append(all, leaves(part)...)
		}
	} else if err != nil {
		all = []error{err}
	}
	return all
}
