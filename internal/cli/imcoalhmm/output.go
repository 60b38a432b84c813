package imcoalhmm

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// column is one that a script prints, and the parameter behind it.
type column struct{ heading, parameter string }

// The columns of isolation-model.py and initial-migration-model.py, before the log-likelihood.
var scripts = [][]column{
	{{"split.time", "split_time"}, {"theta", "coal_rate"}, {"rho", "recomb_rate"}},
	{
		{"isolation.period", "isolation_period"}, {"migration.period", "migration_period"},
		{"theta", "coal_rate"}, {"rho", "recomb_rate"}, {"migration", "migration_rate"},
	},
}

// Printer writes the estimates of one model as IMCoalHMM does.
type Printer struct {
	columns []column
	// comments is set for the epochs model, which only heuristic-optimiser.py fits.
	comments bool
}

// NewPrinter finds the script whose model has exactly these parameters.
func NewPrinter(parameters []string) (*Printer, error) {
	candidates := []Printer{{columns: scripts[0]}, {columns: scripts[1]}, {comments: true}}
	for _, theirs := range epochParameters(max((len(parameters)-4)/3, 1)) {
		name, _ := rename(theirs)
		candidates[2].columns = append(candidates[2].columns, column{theirs, name})
	}
	for _, p := range candidates {
		if len(p.columns) == len(parameters) && !slices.ContainsFunc(p.columns, func(c column) bool { return !slices.Contains(parameters, c.parameter) }) {
			return &p, nil
		}
	}
	return nil, errors.New("--output-format imcoalhmm needs one of IMCoalHMM's models: isolation, iim, or its epochs model")
}

// Print writes one row, after a line of headings if header is set.
func (p *Printer) Print(w io.Writer, estimates map[string]float64, logLikelihood float64, header bool) error {
	var headings, values []string
	add := func(heading string, value float64) {
		headings, values = append(headings, heading), append(values, strconv.FormatFloat(value, 'g', 12, 64))
	}
	for _, c := range p.columns {
		if c.heading == "theta" {
			add(c.heading, 2/estimates[c.parameter])
		} else {
			add(c.heading, estimates[c.parameter])
		}
	}
	add("log.likelihood", logLikelihood)
	var text string
	switch {
	case p.comments:
		for i, heading := range headings {
			text += fmt.Sprintf("# mle_%s = %s\n", strings.ReplaceAll(heading, ".", "_"), values[i])
		}
	case header:
		text = strings.Join(headings, "\t") + "\n"
		fallthrough
	default:
		text += strings.Join(values, "\t") + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}
