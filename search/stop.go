package search

import "fmt"

// Stop is the reason a run ended.
type Stop int

// The reasons a run can end. Failed is the zero value, so that an empty
// Result never passes for a converged one.
const (
	Failed Stop = iota
	Converged
	IterationLimit
	TimeLimit
	Interrupted
)

// String returns the reason in words, such as "iteration limit".
func (s Stop) String() string {
	switch s {
	case Failed:
		return "failed"
	case Converged:
		return "converged"
	case IterationLimit:
		return "iteration limit"
	case TimeLimit:
		return "time limit"
	case Interrupted:
		return "interrupted"
	}
	return fmt.Sprintf("Stop(%d)", int(s))
}
