package likelihood

import (
	"errors"
	"fmt"
	"math"

	"github.com/coalswarm/coalswarm/demography"
)

// MaxDirections is the most directions in a Query.
const MaxDirections = 300

// Query asks for a history's log-likelihood and its slope in some directions.
type Query struct {
	History    demography.Demography `json:"history"`
	Directions []Direction           `json:"directions,omitempty"`
}

// Direction is the history that a small Step in one parameter leads to. The data
// are not scored under it: only its matrices are needed. The slope's relative
// error is about the relative change in the parameter, for which 1e-6 suits.
type Direction struct {
	Toward demography.Demography `json:"toward"`
	Step   float64               `json:"step"`
}

// Queries asks for the log-likelihood of each history, without slopes.
func Queries(histories []demography.Demography) []Query {
	queries := make([]Query, len(histories))
	for i, history := range histories {
		queries[i].History = history
	}
	return queries
}

// Directions validates a batch, and returns the number of directions in each query.
func Directions(queries ...Query) (count int, err error) {
	for i, q := range queries {
		count = len(q.Directions)
		if count > MaxDirections || count != len(queries[0].Directions) {
			return 0, fmt.Errorf("query %d has %d directions; all need the same number, at most %d", i+1, count, MaxDirections)
		}
		err = q.History.Validate()
		for _, d := range q.Directions {
			err = errors.Join(err, d.Toward.Validate())
			if !(math.Abs(d.Step) > 0) || math.IsInf(d.Step, 0) {
				err = fmt.Errorf("a direction cannot have a step of %g", d.Step)
			}
			if d.Toward.Genome.HasClasses() != q.History.Genome.HasClasses() {
				err = errors.New("a direction cannot add or remove the classes")
			}
		}
		if err != nil {
			return 0, err
		}
	}
	return count, nil
}
