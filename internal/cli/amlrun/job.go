package amlrun

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/aml"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/sim/observed"
	"github.com/coalswarm/coalswarm/internal/sim/simulators"
	"github.com/coalswarm/coalswarm/internal/sim/summary"
)

// Job is a run whose settings and data have been checked.
type Job struct {
	// Request is what the workers are to simulate.
	Request aml.Request
	// Record is all that can change the result.
	Record Record

	run      *config.Run
	settings *Settings
	model    *model
	problem  aml.Problem
	data     *observed.Data // nil unless the simulator is the coalescent
	thinning int            // that its design allows
	warnings []string
}

// Record is the settings of a run, as result.json and the checkpoint keep them.
type Record struct {
	config.ModelSettings
	*Settings
	Populations config.Populations `json:"pop,omitempty"`
	LocusLength config.Length      `json:"locus_length,omitempty"`
	align.Masks
	align.Filters
	Mu             float64 `json:"mu,omitempty"`
	GenerationTime float64 `json:"generation_time,omitempty"`
	// Sample is the hash of the observed summaries and of the design, masks included.
	Sample string `json:"sample_hash"`
}

// Prepare loads the model and the observations.
func Prepare(ctx context.Context, run *config.Run, settings Settings) (*Job, error) {
	m, err := loadModel(run, &settings)
	if err != nil {
		return nil, err
	}
	j := &Job{run: run, settings: &settings, model: m}
	j.Request = aml.Request{Simulator: m.simulator, Parameters: m.names()}
	if m.simulator == simulators.Coalescent {
		err = j.prepareCoalescent(ctx)
	} else {
		err = j.observeNamed()
		if err == nil {
			err = j.chooseFree()
		}
	}
	if err == nil {
		err = settings.Check(j.problem)
	}
	if err != nil {
		return nil, err
	}
	if settings.Simulator != "" {
		j.Request.Timeout = settings.Timeout
	}
	for _, s := range j.problem.Summaries {
		j.Request.Summaries = append(j.Request.Summaries, s.Name)
	}
	hash := sha256.Sum256(fmt.Append(slices.Clip(j.Request.Settings), j.problem.Summaries))
	j.Record = Record{
		run.ModelSettings, j.settings, run.Populations, run.LocusLength, run.Masks, run.Filters, run.Mu, run.GenerationTime, fmt.Sprintf("%x", hash),
	}
	return j, nil
}

// Name is that of the model or of the user's simulator.
func (j *Job) Name() string { return j.model.name }

func (j *Job) prepareCoalescent(ctx context.Context) error {
	if err := j.observeGenomes(ctx); err != nil {
		return err
	}
	design, m := &j.data.Design, j.model
	loci, sites := design.Size()
	bases := float64(sites) / float64(loci)
	tally, err := design.Tally()
	if err != nil {
		return err
	}
	for i, name := range tally.Names() {
		j.problem.Summaries = append(j.problem.Summaries, aml.Summary{Name: name, Observed: j.data.Values[i]})
	}
	diversity := tally.Diversity(j.data.Values, loci)
	j.thinning = design.Thinning(diversity)
	m.boundByDiversity(diversity, bases)
	if err := j.chooseFree(); err != nil {
		return err
	}
	if m.perLocus != nil {
		m.history = &demography.Model{Build: m.perLocus(bases)}
	} else if m.history.Scaled != nil {
		i := slices.IndexFunc(j.problem.Summaries, func(s aml.Summary) bool { return s.Name == "pi" && s.Observed > 0 })
		if i < 0 {
			return fmt.Errorf("model %s places its epochs by the mean coalescence time, so pi must be among the summaries, and above 0", m.name)
		}
		m.history = m.history.ForMeanTime(j.problem.Summaries[i].Observed / (2 * bases))
	}
	j.warnings = slices.Concat(m.history.Notes, j.data.Warnings)
	j.warnOfLinkage()
	j.Request.Parameters = nil // a draw holds a whole history
	j.Request.Settings, err = json.Marshal(design)
	return err
}

// warnOfLinkage catches a chromosome that would be given a single genealogy.
func (j *Job) warnOfLinkage() {
	const longestWithoutRecombination = 100_000
	long := func(l summary.Locus) bool { return l.Span() > longestWithoutRecombination }
	if len(j.data.Inputs) == 0 || j.data.Inputs[0].Format != observed.VCF || !slices.ContainsFunc(j.data.Design.Loci, long) {
		return
	}
	var highest []float64
	for _, p := range j.problem.Parameters {
		highest = append(highest, p.High)
	}
	if j.model.history.Build(j.model.parameters.Values(highest)).RecombRate <= demography.MinRate {
		j.warnings = append(j.warnings, "a locus of over 100 kb is simulated without recombination; fix a rate for it, or cut the data with --locus-length")
	}
}

// Run estimates the parameters. The workers must have been given j.Request.
func (j *Job) Run(
	ctx context.Context, workers aml.Runner, journal *checkpoint.Journal, observe func(aml.Progress),
) (*Result, error) {
	whole := &runner{j, workers, 1}
	if j.settings.Simulator != "" {
		if err := whole.checkSeeding(ctx); err != nil {
			return nil, err
		}
	}
	options := j.checkpointed(journal)
	options.Observe = observe
	options.Thinned = aml.Thinned{Runner: &runner{j, workers, j.thinning}, Factor: j.thinning}
	found, err := aml.Estimate(ctx, whole, j.problem, options)
	if err != nil {
		return nil, err
	}
	r := j.result(found)
	r.Reproducible = journal.Reproducible()
	r.Warnings = append(r.Warnings, journal.Notes()...)
	return r, nil
}
