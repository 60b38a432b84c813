package result

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// PosteriorRow words one Marginal for a table. The texts of units, or of a prior, are empty if it has none.
type PosteriorRow struct {
	Name, Median, Range         string
	MedianInUnits, RangeInUnits string
	Prior                       string
}

// PosteriorNames lists the estimates that are Shown, and that vary among the draws.
func (r *Result) PosteriorNames() []string {
	return slices.DeleteFunc(r.Shown().Order, func(name string) bool {
		m := r.Posterior.Parameters[name]
		return m.Low == m.High
	})
}

// PosteriorRows has a row for each of the PosteriorNames.
func (r *Result) PosteriorRows() (rows []PosteriorRow) {
	for _, name := range r.PosteriorNames() {
		e, m := r.Parameters[name], r.Posterior.Parameters[name]
		row := PosteriorRow{Name: name, Median: Rounded(m.Median), Range: span(m.Low, m.High) + m.limitedEnds(), Prior: m.describePrior()}
		if unit := e.FamiliarUnit(); m.Scaled != nil && unit != "" {
			scaled := m.Scaled[unit]
			row.MedianInUnits, row.RangeInUnits = e.withUnit(scaled.Median, unit), span(scaled.Low, scaled.High)
		}
		rows = append(rows, row)
	}
	return rows
}

func (m *Marginal) limitedEnds() string {
	switch {
	case m.PriorLimitsBelow && m.PriorLimitsAbove:
		return " (the prior's limits)"
	case m.PriorLimitsBelow:
		return " (starts at the prior's limit)"
	case m.PriorLimitsAbove:
		return " (ends at the prior's limit)"
	}
	return ""
}

// describePrior writes the prior as --prior takes it.
func (m *Marginal) describePrior() string {
	if m.Prior == nil {
		return ""
	}
	text := fmt.Sprintf("%s:%.4g:%.4g", m.Prior.Family, m.Prior.Low, m.Prior.High)
	if m.Prior.Family == demography.Exponential {
		text = fmt.Sprintf("%s:%.4g", m.Prior.Family, m.Prior.Mean)
	}
	if m.DefaultPrior {
		text += " (default)"
	}
	return text
}

// Describe says how many draws there are, and what they are worth.
func (p *Posterior) Describe() string {
	return fmt.Sprintf("%s draws, with an effective sample size of %s", humanize.Comma(int64(p.Draws)), humanize.Comma(int64(p.EffectiveSize)))
}

// FewDrawsAdvice is the remedy for an effective size that is too low.
const FewDrawsAdvice = "narrow the priors with --prior, or hold weak parameters with --fix"

// Shortfall words an effective size that is too low, and its remedy.
func (p *Posterior) Shortfall() string {
	return fmt.Sprintf("the posterior's effective sample size is %d, and its %d draws need %.0f: %s",
		int(p.EffectiveSize), p.Draws, math.Ceil(p.LeastEffectiveSize), FewDrawsAdvice)
}

// PosteriorAlerts warns of draws that are too few, and of ranges that the data do not set.
func (r *Result) PosteriorAlerts() (lines []string) {
	if r.TooFewDraws() {
		lines = append(lines, "Do NOT rely on these draws, since "+r.Posterior.Shortfall()+".")
	}
	for _, name := range r.PosteriorNames() {
		m := r.Posterior.Parameters[name]
		if i := r.Parameters[name].Interval; m.Prior != nil && !m.DefaultPrior && i != nil && (m.Low > i.High || m.High < i.Low) {
			lines = append(lines, fmt.Sprintf("The prior of %s CONTRADICTS the data: its draws lie outside its interval. "+
				"The other parameters make up for that, so check the prior and its units.", name))
			continue
		}
		ends, limited := "the upper end", "that end of its range"
		switch {
		case m.PriorLimitsBelow && m.PriorLimitsAbove:
			ends, limited = "both ends", "its range"
		case m.PriorLimitsBelow:
			ends = "the lower end"
		case !m.PriorLimitsAbove:
			continue
		}
		lines = append(lines, fmt.Sprintf("The posterior of %s runs into %s of its prior, so %s is the prior's and not the data's.", name, ends, limited))
	}
	return lines
}

// PosteriorNotes says what the draws assume.
func (r *Result) PosteriorNotes() (lines []string) {
	var usual []string
	for _, name := range r.Order {
		label := name
		if r.Parameters[name].Smoothed {
			label = "the smoothed steps"
		}
		if r.Posterior.Parameters[name].DefaultPrior && !slices.Contains(usual, label) {
			usual = append(usual, label)
		}
	}
	if len(usual) > 0 {
		lines = append(lines, "Default priors were used for "+english.WordSeries(usual, "and")+"; --prior sets others.")
	}
	if r.Settings.Scale().HasRange() {
		lines = append(lines, "Each draw has its own units, drawn from their ranges.")
	}
	return lines
}

// In gives the quantiles in one of the Scaled units, or in the model's own if the unit is empty.
func (m *Marginal) In(unit scaling.Unit) Quantiles {
	if unit == "" {
		return m.Quantiles
	}
	return m.Scaled[unit]
}

func (r *Result) writePosterior(w io.Writer) {
	if r.Posterior == nil {
		return
	}
	fmt.Fprintf(w, "Posterior: %s; see %s.\n", r.Posterior.Describe(), PosteriorFile)
	fmt.Fprintln(w, "parameter\tmedian\t95% range\tprior\t")
	for _, row := range r.PosteriorRows() {
		words := row.MedianInUnits
		if row.RangeInUnits != "" {
			words += " (" + row.RangeInUnits + ")"
		}
		fmt.Fprintln(w, strings.Join([]string{row.Name, row.Median, row.Range, row.Prior, words}, "\t"))
	}
	for _, line := range append(r.PosteriorAlerts(), r.PosteriorNotes()...) {
		fmt.Fprintln(w, line)
	}
	fmt.Fprintln(w)
}
