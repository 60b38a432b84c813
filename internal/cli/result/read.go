package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

// ErrOtherVerb is what Read returns for the result of a verb other than fit.
var ErrOtherVerb = errors.New("this is not the result of a fit")

// PerSampleVerb marks the result.json that lists the individuals of fit --per-sample.
const PerSampleVerb = "fit --per-sample"

// ErrPerSample is what Read returns for such a result.
var ErrPerSample = errors.New("this run has a fit for each individual: report redraws its overlay without --out; otherwise name one's folder, under " + runfolder.SamplesFolder)

// Read opens the result that a fit saved in a folder; the path of the
// result.json itself will do too. Trace, Resamples and Draws are not in that file.
func Read(dir string) (*Result, error) {
	path := filepath.Join(dir, runfolder.ResultFile)
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		path = dir
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s: name the folder that fit saved its results in", path)
	}
	if err != nil {
		return nil, err
	}
	r, err := parseResult(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func parseResult(text []byte) (*Result, error) {
	// Another version may give the other fields other types.
	var kind struct {
		Format int    `json:"format"`
		Verb   string `json:"verb"`
	}
	switch err := json.Unmarshal(text, &kind); {
	case err != nil:
		return nil, fmt.Errorf("this is not a result of coalswarm, or it is damaged: %w", err)
	case kind.Format != Format:
		return nil, fmt.Errorf("its format is version %d, and this release reads version %d", kind.Format, Format)
	case kind.Verb == PerSampleVerb:
		return nil, ErrPerSample
	case kind.Verb != "" && kind.Verb != "fit":
		return nil, fmt.Errorf("%w, but of %q", ErrOtherVerb, kind.Verb)
	}
	r := &Result{Settings: config.Default()}
	if err := json.Unmarshal(text, r); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if !r.Whole() {
		return nil, errors.New("it is damaged: settings, parameters or curves are missing")
	}
	if err := errors.Join(r.Settings.ValidateSaved(), r.History.Validate(), r.MLEHistory.Validate()); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	// Earlier releases made neither mark.
	r.markMixed()
	r.MarkEffective(r.Maps)
	return r, nil
}

// Whole reports whether a result that was read has all that printing it needs.
func (r *Result) Whole() bool {
	lacksTime := func(s fit.Separation) bool {
		return r.Parameters[s.Time] == nil || r.Parameters[s.Quarter] == nil || r.Parameters[s.ThreeQuarters] == nil
	}
	lacksSteps := func(c fit.Curve) bool { return len(c.Steps) == 0 }
	return r.Settings != nil && r.Estimates.Whole() && r.NamedSpectrum().Whole() && r.Posterior.covers(r.Order) &&
		!slices.ContainsFunc(r.Separations, lacksTime) && !slices.ContainsFunc(r.Curves, lacksSteps)
}

// Whole reports whether there is an estimate for each name.
func (e *Estimates) Whole() bool {
	missing := func(name string) bool { return e.Parameters[name] == nil }
	return len(e.Order) > 0 && len(e.Order) == len(e.Parameters) && !slices.ContainsFunc(e.Order, missing)
}
