package persample

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/fit/modelcheck"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Result lists the individuals of a run. Each one's estimates are in its own folder.
type Result struct {
	Format int    `json:"format"`
	Verb   string `json:"verb"`
	// Converged means that every individual was fitted, and that every fit converged.
	Converged bool `json:"converged"`
	// Stop is empty unless the run was cut short, and so can be resumed.
	Stop    string   `json:"stop,omitempty"`
	Model   string   `json:"model"`
	Samples []Sample `json:"samples"`
	Notes   []string `json:"notes,omitempty"`

	Version  string        `json:"version"`
	Seed     uint64        `json:"seed"`
	Settings *config.Run   `json:"settings"`
	Inputs   []align.Input `json:"inputs"`
}

// Sample is what became of one individual.
type Sample struct {
	Name       string `json:"name"`
	Population string `json:"population,omitempty"`
	// Folder is relative to the run's. It is empty if the individual has no fit, and Error or Stop then says why.
	Folder    string `json:"folder,omitempty"`
	Error     string `json:"error,omitempty"`
	Converged bool   `json:"converged"`
	Stop      string `json:"stop,omitempty"`
	// TooFewDraws means that only the effective size of its posterior keeps the fit from having Converged.
	TooFewDraws bool `json:"too_few_draws,omitempty"`

	CalledBases int64 `json:"called_bases,omitempty"`
	// Heterozygosity is per base, even if the data are in bins.
	Heterozygosity float64           `json:"heterozygosity,omitempty"`
	Check          modelcheck.Status `json:"model_check,omitempty"`

	// Fit is what Folder holds.
	Fit *result.Result `json:"-"`
}

func (s *Sample) describe(found *result.Result, folder string) {
	s.Fit, s.Folder, s.Converged, s.Stop = found, folder, found.Converged, found.Stop
	s.TooFewDraws = found.Finished() && found.TooFewDraws()
	s.CalledBases = found.Sites.Called() * found.BinSize()
	s.Heterozygosity = found.Sites.Divergence()
	if bin := float64(found.BinSize()); bin > 1 {
		s.Heterozygosity = -math.Log1p(-s.Heterozygosity) / bin
	}
	if found.Check != nil {
		s.Check = found.Check.Status
	}
}

// Fitted lists the individuals that have a folder.
func (r *Result) Fitted() []Sample {
	return slices.DeleteFunc(slices.Clone(r.Samples), func(s Sample) bool { return s.Folder == "" })
}

// Populations names those of the individuals, in order.
func (r *Result) Populations() (names []string) {
	for _, s := range r.Samples {
		if s.Population != "" && !slices.Contains(names, s.Population) {
			names = append(names, s.Population)
		}
	}
	return names
}

// Whole reports whether a result that was read has all that printing it needs.
func (r *Result) Whole() bool {
	fitted := r.Fitted()
	return r.Settings != nil && len(fitted) > 0 && !slices.ContainsFunc(fitted, func(s Sample) bool { return !isFolderName(s.Folder) })
}

// Shortfall is nil if the run is finished, and every individual has a fit that converged.
func (r *Result) Shortfall() error {
	if r.Stop != "" {
		return fmt.Errorf("the run is unfinished (%s)", r.Stop)
	}
	var names, fewDraws []string
	for _, s := range r.Samples {
		if s.TooFewDraws {
			fewDraws = append(fewDraws, s.Name)
		} else if !s.Converged {
			names = append(names, s.Name)
		}
	}
	if len(names) > 0 {
		return errors.New("there is no converged fit of " + textio.List(names))
	}
	if len(fewDraws) > 0 {
		return errors.New("the posterior's effective sample size is too low for " + textio.List(fewDraws) + ": " + result.FewDrawsAdvice)
	}
	return nil
}
