// Package scaling restates values, which models hold in substitutions per site,
// in years, generations and individuals.
package scaling

import (
	"cmp"
	"errors"

	"github.com/coalswarm/coalswarm/demography"
)

// Unit is a way to state a parameter other than in substitutions per site.
type Unit string

// The units.
const (
	Years         Unit = "years"
	Generations   Unit = "generations"
	DiploidSize   Unit = "ne"
	PerGeneration Unit = "per_generation"
)

// Units lists them, the most familiar first.
var Units = []Unit{Years, Generations, DiploidSize, PerGeneration}

// Scale holds --mu and --generation-time, which are 0 if not given. Each is the centre of its range, if it has one.
type Scale struct {
	Mu             float64 `json:"mu"`
	GenerationTime float64 `json:"generation_time"`

	MuRange             Range `json:"mu_range,omitzero"`
	GenerationTimeRange Range `json:"generation_time_range,omitzero"`
}

// MuPerYear is the implied mutation rate per year, or 0 if it is unknown.
func (s Scale) MuPerYear() float64 {
	if s.GenerationTime == 0 {
		return 0
	}
	return s.Mu / s.GenerationTime
}

// Convert states a value in each unit that the scale allows.
func (s Scale) Convert(kind demography.Kind, value float64) map[Unit]float64 {
	if s.Mu == 0 {
		return nil
	}
	switch kind {
	case demography.Time:
		scaled := map[Unit]float64{Generations: value / s.Mu}
		if s.GenerationTime != 0 {
			scaled[Years] = value / s.MuPerYear()
		}
		return scaled
	case demography.CoalRate:
		return map[Unit]float64{DiploidSize: 1 / (2 * max(value, demography.MinRate) * s.Mu)}
	case demography.RecombRate, demography.MigrationRate:
		return map[Unit]float64{PerGeneration: value * s.Mu}
	}
	return nil
}

// TimeUnit is the most familiar unit of time that the scale allows. It is empty for substitutions per site.
func (s Scale) TimeUnit() Unit {
	switch {
	case s.Mu == 0:
		return ""
	case s.GenerationTime == 0:
		return Generations
	}
	return Years
}

// Time states substitutions per site in the TimeUnit.
func (s Scale) Time(substitutions float64) float64 {
	if s.Mu == 0 {
		return substitutions
	}
	return s.Convert(demography.Time, substitutions)[s.TimeUnit()]
}

// Size states the inverse of a coalescence rate as diploid Ne, or without a mutation rate as theta = 4 Ne mu.
func (s Scale) Size(inverseRate float64) float64 {
	if s.Mu == 0 {
		return 2 * inverseRate
	}
	return inverseRate / (2 * s.Mu)
}

// Rate states a rate per generation, or without a mutation rate leaves it as it is.
func (s Scale) Rate(rate float64) float64 { return rate * cmp.Or(s.Mu, 1) }

// Overridden is a saved run's scale with whatever another one gives in its place. One number replaces a range.
func (s Scale) Overridden(by Scale) (Scale, error) {
	if by.Mu != 0 {
		s.Mu, s.MuRange = by.Mu, by.MuRange
	}
	if by.GenerationTime != 0 {
		s.GenerationTime, s.GenerationTimeRange = by.GenerationTime, by.GenerationTimeRange
	}
	if s.Mu == 0 && s.GenerationTime != 0 {
		return s, errors.New("--generation-time needs --mu, since the run had none")
	}
	return s, nil
}
