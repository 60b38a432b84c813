package compare

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/base/version"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

// ResultFormat is the version of result.json.
const ResultFormat = 1

// Verb tells its result.json from those of other verbs.
const Verb = "compare"

// Level is the p-value at or below which the verdict rejects the null.
const Level = 0.05

// The ways in which a test finishes. One that is cut short has a stop of package search.
const (
	AllSimulated = "all simulated"
	StoppedEarly = "stopped early"
	// BelowLimit is for one that left out simulations which could not have changed its verdict.
	BelowLimit = "below the limit"
)

// Result is the outcome of a test. It holds nothing that depends on the clock or on the workers.
type Result struct {
	Format  int     `json:"format"`
	Verb    string  `json:"verb"`
	Verdict string  `json:"verdict"`
	PValue  float64 `json:"p_value"`
	// Resolution is the smallest p-value that so many simulations can give.
	Resolution float64 `json:"resolution"`
	Level      float64 `json:"level"`
	Rejected   bool    `json:"rejected"`
	// Ratio is twice the alternative's gain in log-likelihood, less any penalties.
	Ratio       float64 `json:"likelihood_ratio"`
	Simulations int     `json:"simulations"`
	// Reached counts the simulated ratios that are at least Ratio.
	Reached int    `json:"reached"`
	Stop    string `json:"stop"`
	// Converged means that the test finished, as did every search of the observed data.
	Converged bool     `json:"converged"`
	Notes     []string `json:"notes,omitempty"`
	// Genome is nil if the genome was taken as ideal.
	Genome *Genome `json:"genome,omitempty"`

	Null        Fitted `json:"null"`
	Alternative Fitted `json:"alternative"`
	// Truth holds the corrected estimates of the null, and TruthHistory the demography of their rounded values.
	Truth        map[string]float64    `json:"simulated_at"`
	TruthHistory demography.Demography `json:"simulated_demography"`
	Simulated    []float64             `json:"simulated_ratios"`
	SearchStates int                   `json:"search_states"`
	States       int                   `json:"states"`

	// Reproducible is false if a worker's arithmetic differed in the last bits.
	Reproducible bool          `json:"bit_reproducible"`
	Version      string        `json:"version"`
	Seed         uint64        `json:"seed"`
	Settings     AllSettings   `json:"settings"`
	Inputs       []align.Input `json:"inputs"`
	Sites        align.Counts  `json:"sites"`
	// BinSize is the number of bases that each of Sites stands for.
	BinSize int64 `json:"bin_size"`
	// Sites are summed over Pairs, of which PairsWithin lie within a population. The first release saved neither.
	Pairs       int `json:"pairs"`
	PairsWithin int `json:"pairs_within"`
	// Phasing is nil unless some pair would depend on the phase of a diploid. Diploids is 0 unless the data are phase-free.
	Phasing     *align.Phasing `json:"phasing,omitempty"`
	Diploids    int            `json:"diploids,omitempty"`
	Populations []string       `json:"populations,omitempty"`
	// Triples is nil unless the test is of their site patterns. Sites and Pairs then count triples.
	Triples *result.Triples `json:"triples,omitempty"`
}

// AllSettings are the shared settings and compare's own, as one object.
type AllSettings struct {
	*config.Run
	Settings
}

func (j Job) newResult(null *fit.Result, s statistic, observed fits) *Result {
	r := &Result{
		Format: ResultFormat, Verb: Verb, PValue: 1, Level: Level, Ratio: observed.ratio(),
		Converged:   null.Converged() && observed.null.Converged() && observed.alternative.Converged(),
		Null:        j.fitted(j.null, observed.null),
		Alternative: j.fitted(j.alternative, observed.alternative),
		Truth:       map[string]float64{}, TruthHistory: null.Truth,
		SearchStates: s.searchGrid.States, States: s.scoreGrid.States,
		Version: version.String(), Seed: j.Shared.Seed, Settings: AllSettings{j.Shared, j.Settings}, Inputs: j.Data.Inputs,
		Sites: j.Data.Counts(), BinSize: j.Data.Tracks[0].BinSize(), Pairs: len(j.Data.Tracks), PairsWithin: pairsWithin(j.Data),
		Phasing: j.Data.Phasing, Diploids: result.DiploidsOf(j.Data), Populations: j.Data.Populations,
		Triples: result.TriplesOf(j.Data, null.History),
	}
	r.Rescale(j.Shared.Scale())
	for _, e := range null.Estimates {
		r.Truth[e.Name] = e.Value
	}
	if caveat := result.BinsOf(j.Data, j.Shared).Caveat(); caveat != "" {
		r.Notes = append(r.Notes, caveat)
	}
	if !r.Converged {
		r.Notes = append(r.Notes, "A search of the observed data did not converge, so the test may have less power than it could.")
	}
	for _, h := range []hypothesis{j.null, j.alternative} {
		for _, note := range h.model.Notes {
			r.Notes = append(r.Notes, "In "+h.model.Name+", "+note+".")
		}
	}
	return r
}

// add counts the next simulation. The observed data count as one more draw from
// the null, except at the early stop, where the p-value is Besag and Clifford's.
func (r *Result) add(ratio float64) {
	r.Simulated = append(r.Simulated, ratio)
	r.Simulations++
	if ratio >= r.Ratio {
		r.Reached++
	}
	r.PValue, r.Resolution = float64(1+r.Reached)/float64(1+r.Simulations), 1/float64(1+r.Simulations)
	switch most, stopAfter := r.Plan(); {
	case stopAfter > 0 && r.Reached == stopAfter:
		r.Stop, r.PValue = StoppedEarly, float64(r.Reached)/float64(r.Simulations)
	case r.Simulations == r.Settings.Simulations:
		r.Stop = AllSimulated
	case r.Simulations == most:
		r.Stop = BelowLimit
	}
}

// CutShort reports whether the test was stopped from outside, and so can be resumed.
func (r *Result) CutShort() bool {
	return r.Stop != AllSimulated && r.Stop != StoppedEarly && r.Stop != BelowLimit
}

// Whole reports whether a result that was read has all that printing it needs.
func (r *Result) Whole() bool {
	return (len(r.Simulated) > 0 || r.Stop == BelowLimit) && r.Settings.Run != nil && r.Null.whole() && r.Alternative.whole()
}

// Files returns what a test saves.
func (r *Result) Files() ([]runfolder.File, error) {
	text, err := result.JSON(r)
	return []runfolder.File{{Name: runfolder.ResultFile, Content: text}}, err
}
