package amlrun

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/demography/modelfile"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
	"github.com/coalswarm/coalswarm/internal/sim/program"
	"github.com/coalswarm/coalswarm/internal/sim/simulators"
)

// model is what is simulated.
type model struct {
	name, simulator string
	parameters      modelfile.Space
	// history is set for the coalescent: at once for the models that fit has
	// too, and by perLocus for those in ms's units.
	history  *demography.Model
	perLocus func(bases float64) func(values []float64) demography.Demography
	// populations is the number that can be sampled.
	populations int
}

func loadModel(run *config.Run, settings *Settings) (*model, error) {
	if settings.Simulator != "" {
		if run.Model != "" {
			return nil, errors.New("--model and --simulator exclude each other")
		}
		return programModel(run, settings.Simulator)
	}
	m := exampleModel(yamlfile.Key(run.Model))
	if m == nil {
		return sharedModel(run)
	}
	return m, m.assign(run)
}

// sharedModel takes a model of fit's.
func sharedModel(run *config.Run) (*model, error) {
	history, parameters, err := run.LoadSimulatedModel()
	if errors.Is(err, demography.ErrUnknownModel) {
		err = fmt.Errorf("%w; aml also has theta, im and normal", err)
	}
	if err != nil {
		return nil, err
	}
	m := &model{name: history.Name, simulator: simulators.Coalescent, parameters: parameters, history: history, populations: len(history.Populations)}
	return m, m.checkRecombination()
}

// programModel has the parameters that the user names.
func programModel(run *config.Run, name string) (*model, error) {
	m := &model{name: name, simulator: strings.ToLower(name)}
	if err := program.CheckName(name); err != nil {
		return nil, fmt.Errorf("--simulator takes the name that --program gives a command: %w", err)
	}
	for _, item := range slices.Concat(run.Bounds, run.Fix) {
		if err := program.CheckName(item.Name); err != nil {
			return nil, err
		}
		if m.find(item.Name) == nil {
			m.parameters = append(m.parameters, config.Parameter{Parameter: demography.Parameter{Name: item.Name}})
		}
	}
	return m, m.assign(run)
}

func (m *model) names() (names []string) {
	for _, p := range m.parameters {
		names = append(names, p.Name)
	}
	return names
}

func (m *model) find(name string) *config.Parameter {
	if i := slices.Index(m.names(), name); i >= 0 {
		return &m.parameters[i]
	}
	return nil
}

// assign applies --bounds and --fix. Of the two, a flag overrides the run file,
// and otherwise --fix wins.
func (m *model) assign(run *config.Run) error {
	if len(run.Set)+len(run.Free)+len(run.Demes) > 0 {
		return fmt.Errorf("--set, --free and --demes are for the models of fit; with %s, --fix holds a parameter and --bounds frees it", m.name)
	}
	for _, flag := range []struct {
		name  string
		items config.Assignments
		apply func(*config.Parameter, config.Assignment) error
	}{{"bounds", run.Bounds, m.bound}, {"fix", run.Fix, m.fix}} {
		for _, item := range flag.items {
			if bound, found := run.Bounds.Find(item.Name); found && bound.Source == "" && item.Source != "" {
				continue
			}
			err := fmt.Errorf("model %s has no parameter %q; %s", m.name, item.Name, yamlfile.Suggest(item.Name, m.names()))
			if p := m.find(item.Name); p != nil {
				err = flag.apply(p, item)
			}
			if err != nil {
				return item.Blame(flag.name, err)
			}
		}
	}
	return nil
}

func (m *model) bound(p *config.Parameter, item config.Assignment) error {
	low, high, err := item.Range()
	if err != nil {
		return err
	}
	p.Fixed = false
	p.Limit(low, high)
	return m.check(p.Name, low)
}

func (m *model) fix(p *config.Parameter, item config.Assignment) error {
	value, err := item.Number()
	if err != nil {
		return err
	}
	p.Value, p.Fixed = value, true
	return m.check(p.Name, p.Value)
}

func (m *model) check(name string, value float64) error {
	if m.perLocus != nil && (value < 0 || value == 0 && (name == "theta" || name == "size_ratio")) {
		return fmt.Errorf("%s cannot be %g", name, value)
	}
	return nil
}
