package result

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
)

// Estimates are those of a model, by any method.
type Estimates struct {
	Parameters map[string]*Estimate `json:"parameters"`
	// Order lists the model's parameters and then the derived quantities.
	Order []string `json:"parameter_order"`
}

// Estimate is the result for one parameter or derived quantity.
type Estimate struct {
	MLE      float64 `json:"mle"`
	Estimate float64 `json:"estimate"`
	*fit.Interval
	AtBound          bool `json:"at_bound"`
	PoorlyIdentified bool `json:"poorly_identified,omitempty"`
	// FromProfile means that the interval follows the profile likelihood, not a parabola.
	FromProfile bool `json:"from_profile,omitempty"`
	// Correction is empty unless this is a free parameter of a corrected fit.
	Correction fit.Corrected `json:"correction,omitempty"`
	// Only aml gives errors. They are those of the logarithm if LogScale is set.
	StandardError   float64 `json:"standard_error,omitempty"`
	MonteCarloError float64 `json:"monte_carlo_error,omitempty"`
	LogScale        bool    `json:"log_scale,omitempty"`

	Kind    demography.Kind `json:"kind,omitempty"`
	Fixed   bool            `json:"fixed,omitempty"`
	Derived bool            `json:"derived,omitempty"`
	// Smoothed marks a step of a smooth curve, which is read through Curves.
	Smoothed bool `json:"smoothed,omitempty"`
	// AlreadyMixed marks the time of a merge of populations that share their ancestry by then. It is no split.
	AlreadyMixed bool `json:"already_mixed,omitempty"`
	// Effective marks a recombination rate that was fitted without a map. It is not the species' rate.
	Effective bool `json:"effective,omitempty"`
	// Bounds are the limits of the search.
	Bounds []float64 `json:"bounds,omitempty"`
	// Scaled is the estimate in a user's units, by the name of each unit. Its interval includes the units' ranges.
	Scaled     map[scaling.Unit]float64 `json:"scaled,omitempty"`
	ScaledLow  map[scaling.Unit]float64 `json:"scaled_low,omitempty"`
	ScaledHigh map[scaling.Unit]float64 `json:"scaled_high,omitempty"`
	Profile    *fit.Profile             `json:"profile,omitempty"`
}

// Add appends an estimate.
func (s *Estimates) Add(name string, e *Estimate) {
	if s.Parameters == nil {
		s.Parameters = map[string]*Estimate{}
	}
	s.Parameters[name] = e
	s.Order = append(s.Order, name)
}

// Names lists, in order, the estimates for which something holds.
func (s *Estimates) Names(holds func(*Estimate) bool) []string {
	return slices.DeleteFunc(slices.Clone(s.Order), func(name string) bool { return !holds(s.Parameters[name]) })
}

// Only returns the estimates of some names.
func (s *Estimates) Only(names []string) (some Estimates) {
	for _, name := range names {
		some.Add(name, s.Parameters[name])
	}
	return some
}

// Scaled returns a copy with every estimate and interval in the units of a scale, whose ranges widen the intervals.
func (s *Estimates) Scaled(scale scaling.Scale) (scaled Estimates) {
	for _, name := range s.Order {
		e := *s.Parameters[name]
		e.Scaled = scale.Convert(e.Kind, e.Estimate)
		if e.Interval != nil {
			e.ScaledLow, e.ScaledHigh = maps.Clone(e.Scaled), maps.Clone(e.Scaled)
			for unit := range e.Scaled {
				wide := e.widened(scale, unit)
				e.ScaledLow[unit], e.ScaledHigh[unit] = scale.Convert(e.Kind, wide.Low)[unit], scale.Convert(e.Kind, wide.High)[unit]
			}
			if e.Kind == demography.CoalRate { // a high rate is a small size
				e.ScaledLow, e.ScaledHigh = e.ScaledHigh, e.ScaledLow
			}
		}
		scaled.Add(name, &e)
	}
	return scaled
}

// Status says in a word or two how the value came about.
func (e *Estimate) Status() string {
	switch {
	case e.AlreadyMixed:
		return "not a split: already mixed"
	case e.Fixed:
		return "fixed"
	case e.Derived:
		return "derived"
	case e.Smoothed:
		return "smoothed"
	}
	return cmp.Or(e.Weakness(), "fitted")
}

// IsSplit reports whether this is the time of a split that genomes can show, in the history at the estimates.
func (e *Estimate) IsSplit(history demography.Demography) bool {
	return len(history.Epochs) > 0 && e.isAmong(history.SeenSplits())
}

func (e *Estimate) isAmong(times []float64) bool {
	const rounding = 1e-12 // a sum of periods may be added up in another order
	return e.Kind == demography.Time && slices.ContainsFunc(times, func(time float64) bool {
		return scalar.EqualWithinRel(e.Estimate, time, rounding)
	})
}

// Ends gives the interval as two cells of a table.
func (e *Estimate) Ends() (low, high string) {
	if e.Interval == nil {
		return missing, missing
	}
	return Exact(e.Low), Exact(e.High)
}

// Span words the interval. It is empty if there is none, or the value is constant.
func (e *Estimate) Span() string {
	if e.Interval == nil {
		return ""
	}
	return span(e.Low, e.High)
}

// OpenEnds follows an interval that the search limits, and not the data. An end at 0 needs no word.
func (e *Estimate) OpenEnds() string {
	if e.Span() == "" {
		return ""
	}
	switch below := e.OpenBelow && e.Low != 0; {
	case below && e.OpenAbove:
		return " (the search's limits)"
	case below:
		return " (starts at the search's limit)"
	case e.OpenAbove:
		return " (ends at the search's limit)"
	}
	return ""
}

// Weakness says why the data leave the value open. It is empty if they do not, and for a value that is not to be quoted.
func (e *Estimate) Weakness() string {
	switch {
	case e.Smoothed, e.AlreadyMixed:
		return ""
	case e.AtBound:
		return "at bound"
	case e.PoorlyIdentified:
		return "poorly identified"
	}
	return ""
}

// Remarks is the Status where that is worth saying, with the Weakness that it hides in a derived
// quantity, and whether the rate is only an effective one.
func (e *Estimate) Remarks() string {
	remarks := strings.TrimPrefix(e.Status(), "fitted")
	if e.Derived && e.Weakness() != "" {
		remarks += ", " + e.Weakness()
	}
	if e.Effective {
		remarks += ", " + EffectiveRemark
	}
	return strings.TrimPrefix(remarks, ", ")
}

// EffectiveRemark goes with each value of an estimate that is Effective.
const EffectiveRemark = "effective rate"

// Units lists those in which the estimate is Scaled, the most familiar first.
func (e *Estimate) Units() []scaling.Unit {
	return slices.DeleteFunc(slices.Clone(scaling.Units), func(unit scaling.Unit) bool {
		_, known := e.Scaled[unit]
		return !known
	})
}

// FamiliarUnit is the first of the Units, or empty. A merge that is no split gets none, lest its years be quoted.
func (e *Estimate) FamiliarUnit() scaling.Unit {
	if units := e.Units(); len(units) > 0 && !e.AlreadyMixed {
		return units[0]
	}
	return ""
}

// InUnits words the estimate and its interval in the FamiliarUnit, if there is one.
func (e *Estimate) InUnits() (value, interval string) {
	unit := e.FamiliarUnit()
	if unit == "" {
		return "", ""
	}
	return e.withUnit(e.Scaled[unit], unit), span(e.ScaledLow[unit], e.ScaledHigh[unit])
}

func (e *Estimate) withUnit(scaled float64, unit scaling.Unit) string {
	switch {
	case unit == scaling.DiploidSize:
		return "Ne = " + Rounded(scaled)
	case e.Kind == demography.RecombRate:
		return Rounded(scaled) + " per site per generation"
	}
	return Rounded(scaled) + " " + strings.ReplaceAll(string(unit), "_", " ")
}

func span(low, high float64) string {
	if low == high {
		return ""
	}
	return Rounded(low) + " to " + Rounded(high)
}

// Rounded keeps four digits.
func Rounded(value float64) string { return grouped(value, 4, 1e4) }

// Rough keeps three digits, for a value that is read off a curve.
func Rough(value float64) string { return grouped(value, 3, 1e3) }

// grouped rounds a value, and from some size on groups its digits by commas.
func grouped(value float64, digits int, from float64) string {
	text := strconv.FormatFloat(value, 'g', digits, 64)
	if whole, _ := strconv.ParseFloat(text, 64); whole >= from && whole < 1e15 {
		return humanize.Commaf(whole)
	}
	return text
}
