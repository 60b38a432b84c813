package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/imcoalhmm"
	"github.com/coalswarm/coalswarm/internal/cli/result"
)

// outputFormat is how fit prints its result.
type outputFormat struct {
	name   string
	header bool
}

func (o *outputFormat) addFlags(f *pflag.FlagSet) {
	f.StringVar(&o.name, "output-format", "table", "the printed `FORMAT`: table, or imcoalhmm for the columns of its scripts")
	f.BoolVar(&o.header, "header", true, "name those columns in a first line")
}

// printer is chosen before the fit, so that a mistake does not wait for its end.
func (o *outputFormat) printer(v *invocation, model *demography.Model) (func(*result.Result) error, error) {
	switch name := strings.ToLower(o.name); {
	case name == "table":
		return func(r *result.Result) error { return v.printResult(r) }, nil
	case name != "imcoalhmm":
		return nil, usageError(fmt.Errorf("--output-format is table or imcoalhmm, not %q", o.name))
	case v.JSON:
		return nil, usageError(errors.New("give --json or --output-format imcoalhmm, not both"))
	}
	names := model.Names()
	columns, err := imcoalhmm.NewPrinter(names)
	if err != nil {
		return nil, usageError(err)
	}
	return func(r *result.Result) error {
		estimates := map[string]float64{}
		for _, name := range names {
			estimates[name] = r.Parameters[name].MLE
		}
		return columns.Print(v.stdout, estimates, r.LogLikelihood, o.header)
	}, nil
}
