package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/base/numeric"
	"github.com/coalswarm/coalswarm/internal/model/modelkit"
)

// PosteriorSettings ask fit for draws from the posterior.
type PosteriorSettings struct {
	// Posterior is the number of draws.
	Posterior int         `json:"posterior,omitempty"`
	Prior     Assignments `json:"prior,omitzero"`
}

const priorForms = "LOW:HIGH (log-uniform), uniform:LOW:HIGH, log-normal:LOW:HIGH (a 95% range) or exponential:MEAN"

func (s *PosteriorSettings) addFlags(f *pflag.FlagSet) {
	group(f, InferenceFlags, func() {
		f.IntVar(&s.Posterior, "posterior", 0, "also take `N` draws from the posterior, into posterior.tsv; try 1000")
		f.Var(&s.Prior, "prior", "priors for --posterior, as `name=PRIOR,...`, each "+priorForms)
	})
}

func (s *PosteriorSettings) validatePosterior() error {
	if s.Posterior != 0 && (s.Posterior < numeric.LeastResamples || s.Posterior > fit.MostDraws) {
		return fmt.Errorf("--posterior must be from %d draws, which a 95%% range needs, to %d, not %d", numeric.LeastResamples, fit.MostDraws, s.Posterior)
	}
	return nil
}

// CheckPriorsUsed refuses priors without draws, lest the estimates be taken to follow them.
func (s *PosteriorSettings) CheckPriorsUsed() error {
	if s.Posterior == 0 && len(s.Prior) > 0 {
		return s.Prior[0].Blame("prior", errors.New("a prior changes no estimate, and serves only the draws of --posterior; add --posterior 1000"))
	}
	return nil
}

// LoadModelWithPriors is LoadModel with --prior applied too, if there are to be draws.
func (r *Run) LoadModelWithPriors() (*demography.Model, []Parameter, error) {
	model, parameters, err := r.LoadModel()
	if err != nil || r.Posterior == 0 {
		return model, parameters, err
	}
	for _, item := range r.Prior {
		if err := r.assignPrior(model, parameters, item); err != nil {
			return nil, nil, item.Blame("prior", err)
		}
	}
	return model, parameters, nil
}

func (r *Run) assignPrior(model *demography.Model, parameters []Parameter, item Assignment) error {
	if slices.ContainsFunc(model.Derived, func(d demography.Derived) bool { return strings.EqualFold(d.Name, item.Name) }) {
		return fmt.Errorf("%s is derived, so its prior follows from those of the model's parameters", item.Name)
	}
	i, err := model.Index(item.Name)
	if err != nil {
		return err
	}
	p := &parameters[i]
	if _, fixedByUser := r.Fix.Find(p.Name); fixedByUser {
		return fmt.Errorf("%s is fixed, so it has no prior; leave it out of --fix", p.Name)
	} else if p.Fixed {
		return fmt.Errorf("the model's file fixes %s, so it has no prior; add --free %[1]s to fit it", p.Name)
	}
	if p.Prior, err = item.prior(p.Parameter); err != nil {
		return err
	}
	if low, high := p.Prior.Support(); p.Bound != nil && (high <= p.Bound.Low || low >= p.Bound.High) {
		return fmt.Errorf("the prior of %s lies outside its bounds of %g:%g", p.Name, p.Bound.Low, p.Bound.High)
	}
	return nil
}

// prior reads the text as one of the priorForms.
func (a Assignment) prior(p demography.Parameter) (*demography.Prior, error) {
	family := demography.LogUniform
	if a.Text == "" || unicode.IsLetter(rune(a.Text[0])) {
		name, numbers, _ := strings.Cut(a.Text, ":")
		named, found := modelkit.PriorFamily(name)
		if !found {
			return nil, fmt.Errorf("%s needs %s, not %.40q", a.Name, priorForms, a.Text)
		}
		family, a.Text = named, numbers
	}
	numbers, err := a.Numbers()
	if err != nil {
		return nil, err
	}
	return modelkit.NewPrior(p, family, numbers, timeAdvice)
}
