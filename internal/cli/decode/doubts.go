package decode

import (
	"slices"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/cli/audit"
	"github.com/coalswarm/coalswarm/internal/cli/result"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Doubts lists what a fit says against decoding with its MLE, which is taken as known.
func Doubts(r *result.Result) (doubts []string) {
	if !r.SearchConverged() {
		doubts = append(doubts, "the fit stopped unfinished ("+r.Stop+"), so this decodes with its best point")
	}
	if r.CheckFailed() {
		doubts = append(doubts, "the fit failed its model check, and the posteriors assume the model")
	}
	if r.SpectrumMisfits() {
		doubts = append(doubts, "the fit does not describe the site-frequency spectrum, and the posteriors assume the model")
	}
	if r.Audit != nil && slices.ContainsFunc(r.Audit.Pairs, func(p audit.PairDigest) bool { return p.Unphased }) {
		doubts = append(doubts, "some pairs were formed by drawing phase, so their times mix those of up to four pairs of haplotypes")
	}
	weak := r.Names(func(e *result.Estimate) bool {
		separates := slices.ContainsFunc(r.Separations, func(s fit.Separation) bool { return s.Seen && r.Parameters[s.Time] == e })
		return e.Weakness() != "" && (e.Kind == demography.MigrationRate || e.IsSplit(r.History) || separates)
	})
	if len(weak) > 0 && r.Spectrum == nil { // a phase-free fit has no tracts between populations
		doubts = append(doubts, "a tract may be no sign of gene flow, since these are on a bound or poorly identified: "+textio.List(weak))
	}
	return doubts
}
