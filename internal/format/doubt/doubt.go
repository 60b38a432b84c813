// Package doubt names the judgements that the readers make of their input, each
// of which a user can overrule with --trust.
package doubt

import (
	"fmt"
	"slices"
	"strings"
)

// Check is one judgement.
type Check string

// The checks. docs/input-checks.md gives the rule of each.
const (
	Masks      Check = "masks"
	Maps       Check = "maps"
	Copies     Check = "copies"
	Genotypes  Check = "genotypes"
	Unrecorded Check = "unrecorded"
	Complete   Check = "complete"
	Merged     Check = "merged"
	Singletons Check = "singletons"
	Spacing    Check = "spacing"
	Phase      Check = "phase"
	Inbred     Check = "inbred"
	// All stands for every check.
	All Check = "all"
)

var checks = []Check{Masks, Maps, Copies, Genotypes, Unrecorded, Complete, Merged, Singletons, Spacing, Phase, Inbred, All}

// Names lists the values of --trust.
func Names() (names []string) {
	for _, check := range checks {
		names = append(names, string(check))
	}
	return names
}

// Error is a failed check.
type Error struct {
	Check Check
	// Cause includes the remedy.
	Cause string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s (--trust %s overrules this check)", e.Cause, e.Check)
}

// Errorf makes the error of a failed check.
func (c Check) Errorf(format string, args ...any) error {
	return &Error{Check: c, Cause: fmt.Sprintf(format, args...)}
}

// Trust lists the checks that a user has overruled.
type Trust []string

// Has reports whether a check is overruled.
func (t Trust) Has(check Check) bool {
	return slices.ContainsFunc(t, func(name string) bool { return is(name, check) || is(name, All) })
}

// Validate refuses a name that no check has.
func (t Trust) Validate() error {
	for _, name := range t {
		if !slices.ContainsFunc(checks, func(check Check) bool { return is(name, check) }) {
			return fmt.Errorf("--trust %q is no check: the checks are %s", name, strings.Join(Names(), ", "))
		}
	}
	return nil
}

func is(name string, check Check) bool {
	return strings.EqualFold(strings.TrimSpace(name), string(check))
}
