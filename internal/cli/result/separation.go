package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
)

// markMixed marks the times of merges that are no splits.
func (r *Result) markMixed() {
	merges, seen := r.History.Splits(), r.History.SeenSplits()
	for name, e := range r.Parameters {
		e.AlreadyMixed = e.isAmong(merges) && !e.isAmong(seen) && !r.IsSeparationTime(name)
	}
}

// IsSeparationTime reports whether a name is that of a separation time, or of one of its quartiles.
func (r *Result) IsSeparationTime(name string) bool {
	return slices.ContainsFunc(r.Separations, func(s fit.Separation) bool {
		return name == s.Time || name == s.Quarter || name == s.ThreeQuarters
	})
}

// isAbrupt reports whether two populations came apart all at once.
func (r *Result) isAbrupt(s fit.Separation) bool {
	return r.Parameters[s.Quarter].Estimate == r.Parameters[s.ThreeQuarters].Estimate
}

// Dated reports whether a separation has a time to quote: it was seen, and the model lets the two mix at all.
func (r *Result) Dated(s fit.Separation) bool {
	return s.Seen && r.Parameters[s.Time].Estimate < demography.MaxTime
}

// Shown is the estimates that get a row in a table for people. It lacks the steps of
// curves, and the separation times that were not seen or would repeat another row.
func (r *Result) Shown() Estimates {
	var hidden []string
	for _, s := range r.Separations {
		if !r.Dated(s) || r.isAbrupt(s) {
			hidden = append(hidden, s.Quarter, s.ThreeQuarters)
		}
		repeats := slices.ContainsFunc(r.Order, func(name string) bool {
			return !r.IsSeparationTime(name) && r.Parameters[name].isAmong([]float64{r.Parameters[s.Time].Estimate})
		})
		if !r.Dated(s) || repeats {
			hidden = append(hidden, s.Time)
		}
	}
	smoothed := r.isSmoothed()
	names := r.Names(func(e *Estimate) bool {
		// Such a constant only says where a step begins.
		boundary := smoothed && e.Derived && e.Kind == demography.Time && e.Span() == "" && !e.IsSplit(r.History) && !e.AlreadyMixed
		return !e.Smoothed && !boundary
	})
	return r.Only(slices.DeleteFunc(names, func(name string) bool { return slices.Contains(hidden, name) }))
}

func (r *Result) isSmoothed() bool {
	return len(r.Names(func(e *Estimate) bool { return e.Smoothed })) > 0
}

// Headlines says, for each two populations, when they came apart. A time without an interval is not fit to quote.
func (r *Result) Headlines() (sentences []string) {
	for _, s := range r.Separations {
		if r.Parameters[s.Time].Interval != nil {
			sentences = append(sentences, s.Time+": "+r.headline(s))
		}
	}
	if discordant := r.discordantHeadline(); discordant != "" {
		sentences = append(sentences, discordant)
	}
	return sentences
}

func (r *Result) headline(s fit.Separation) string {
	e, scale := r.Parameters[s.Time], r.Settings.Scale()
	both := r.printableName(s.Populations[0]) + " and " + r.printableName(s.Populations[1])
	time := e.TimeInUnits(scale)
	switch {
	case e.Estimate >= demography.MaxTime:
		return "in this model " + both + " never share half of their ancestry."
	case !s.Seen:
		return fmt.Sprintf("%s are NOT separated in these data. If they came apart at all, it was under %s %s.",
			both, Rough(time.High), TimeAgo(scale))
	}
	sentence := fmt.Sprintf("%s came apart %s %s", both, Rough(time.Estimate), TimeAgo(scale))
	if time.Low != time.High {
		limits := strings.Trim(e.OpenEnds(), " ()")
		if limits != "" {
			limits = ", " + limits
		}
		sentence += fmt.Sprintf(" (95%% interval %s to %s%s)", Rough(time.Low), Rough(time.High), limits)
	}
	if e.Span() == "" {
		sentence += ", by the values that were fixed"
	}
	if doubt := e.Weakness(); doubt != "" {
		sentence += ", " + doubt
	}
	if r.isAbrupt(s) {
		return sentence + "."
	}
	return sentence + ". That is when half of their ancestry is shared."
}
