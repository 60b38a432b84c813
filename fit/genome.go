package fit

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/likelihood"
)

// GenomeOptions say what is assumed of the genome. The zero value allows for all that the data show.
type GenomeOptions struct {
	// Ideal takes every base to have the same rates, and every difference to be a mutation of its own.
	// [likelihood.GridPaper] implies it.
	Ideal bool
	// Stated holds the nuisances that are known, and so not fitted: those that are not 0.
	// Only the rates of calling errors may be stated of an ideal genome.
	Stated demography.Genome
	// Absent names the nuisances that are held at 0.
	Absent []string
}

// GenomeFit is what a fit allowed for besides the history.
type GenomeFit struct {
	// DeadTime and Window are those of the blocks' [align.Treatment]. Window is 0 if the classes were not needed.
	DeadTime int64 `json:"dead_time"`
	Window   int64 `json:"window,omitempty"`
	// Nuisances lists those that were fitted. [Result.History] holds them too, with those that were stated or assumed.
	Nuisances []NuisanceEstimate `json:"nuisances,omitempty"`
	// Gain is what fitting them added to the log-likelihood.
	Gain float64 `json:"log_likelihood_gain"`
	// Without holds, by name, the MLE of each estimate before they were fitted. It is nil if none was.
	Without map[string]float64 `json:"mle_without,omitempty"`
	// ShortLoci means that the loci are too short to show uneven rates well. The fit under a
	// typical variation is then among [Result.Optima], and the intervals hold it if it fits about as well.
	ShortLoci bool `json:"short_loci,omitempty"`
	// Allowances holds, by kind of parameter, the share by which each end of an interval
	// was moved out, for variation in the rates that the classes cannot resolve.
	Allowances map[demography.Kind]float64 `json:"allowances,omitempty"`
}

// NuisanceEstimate is the fitted value of one of [demography.Nuisances].
type NuisanceEstimate struct {
	Name    string  `json:"name"`
	Value   float64 `json:"estimate"`
	AtBound bool    `json:"at_bound,omitempty"`
}

const (
	// A window holds about windowDifferences, to outweigh the mixing at its end, and has at least leastWindow bases.
	windowDifferences = 20
	leastWindow       = 5000
)

// Treat returns the data as a likelihood with this genome reads them, to score or to decode.
func (o GenomeOptions) Treat(data *align.Dataset, genome demography.Genome) *align.Dataset {
	data = data.OfTriples().Mapped()
	if change := o.treatment(data, genome); change != nil {
		return data.Treated(change)
	}
	return data
}

// treatment is nil if mapped data are read as they are.
func (o GenomeOptions) treatment(data *align.Dataset, genome demography.Genome) func(*align.Track, *align.Treatment) {
	if o.Ideal && genome.MissedHets == 0 && !genome.HasClasses() {
		return nil
	}
	window := windowFor(data)
	return func(track *align.Track, t *align.Treatment) {
		t.DeadTime, t.Window = 0, 0
		if !o.Ideal && track.BinSize() == 1 {
			t.DeadTime = align.UsualDeadTime
		}
		if genome.HasClasses() {
			t.Window = window
		}
		t.Diploid = genome.MissedHets > 0 && data.IsDiploid(track)
	}
}

// Pretreat changes the data as [GenomeOptions.Treat] would, which then needs no copy of their
// blocks. That changes no result. It leaves data with a map alone, since their real sites are needed too.
func (o GenomeOptions) Pretreat(data *align.Dataset, genome demography.Genome) {
	data = data.OfTriples()
	if change := o.treatment(data, genome); change != nil && data.Maps == (align.Maps{}) {
		data.Treat(change)
	}
}

// Pretreat is [GenomeOptions.Pretreat] for the genome in which a fit with these options starts.
func (o Options) Pretreat(data *align.Dataset) {
	o.withDefaults().Genome.Pretreat(data, withoutClasses(o.Genome.Stated))
}

// sparseness is 1 unless over half the bases are masked. It then shrinks lengths in called bases,
// so that a window or a class spans about as much of the genome as it would without the mask.
func sparseness(data *align.Dataset) float64 {
	var called, bases int64
	for _, track := range data.Tracks {
		for i := range track.Blocks {
			called += track.Blocks[i].Counts().Called() * track.BinSize()
			bases += track.Blocks[i].Bases()
		}
	}
	const least = 1e-3
	return min(max(2*float64(called)/float64(bases), least), 1)
}

// windowFor is in sites, and has one digit, so that like data have the same.
func windowFor(data *align.Dataset) int64 {
	sites := max(windowDifferences/data.Counts().Divergence(), leastWindow/float64(data.Tracks[0].BinSize()))
	sites = min(max(sites*sparseness(data), 1), align.MaxWindow)
	unit := math.Pow(10, math.Floor(math.Log10(sites)))
	return int64(min(math.Round(sites/unit)*unit, align.MaxWindow))
}

// isIdeal also holds on the paper's grid.
func (o Options) isIdeal() bool { return o.Genome.Ideal || o.Grid.Grid == likelihood.GridPaper }

// validate takes the share of bases that differ within populations.
func (o GenomeOptions) validate(divergence float64) error {
	calling := demography.Genome{FalseHets: o.Stated.FalseHets, MissedHets: o.Stated.MissedHets}
	if o.Ideal && o.Stated != calling {
		return errors.New("an ideal genome has no nuisances but the calling errors")
	}
	for _, name := range o.Absent {
		if _, err := demography.FindNuisance(name); err != nil {
			return err
		}
		if !strings.HasSuffix(name, "_share") && !strings.HasSuffix(name, "_spread") && name != "false_hets" {
			return fmt.Errorf("%s cannot be 0; to leave a feature out, hold its share or spread at 0", name)
		}
	}
	if o.Stated.FalseHets >= divergence {
		return fmt.Errorf("false_hets is %g per base, but only %.3g of the bases differ in all", o.Stated.FalseHets, divergence)
	}
	return nil
}
