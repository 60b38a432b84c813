package demography

import (
	"errors"
	"fmt"
	"math"
)

// Limits on a demography, far outside anything real.
const (
	MaxPopulations = 3
	MaxEpochs      = 1000
	// MaxTime is the latest start of an epoch, in substitutions per site.
	MaxTime = 1e6
	// MinRate and MaxRate limit coalescence and recombination rates.
	// Migration rates may also be lower, or 0.
	MinRate = 1e-30
	MaxRate = 1e15
)

// Demography is a history of populations, listed from the present backwards.
// Time is in substitutions per site and every rate is per unit of that time.
type Demography struct {
	Epochs []Epoch `json:"epochs"`
	// RecombRate is r/mu: the rate at which two adjacent sites on one
	// lineage are separated.
	RecombRate float64 `json:"recomb_rate"`
	// Genome is how the rates, and the calls, vary along the genome.
	Genome Genome `json:"genome,omitzero"`
}

// Epoch is a period with constant rates, apart from growth. It lasts until the
// next one starts; the last never ends.
type Epoch struct {
	// Start is the recent end of the epoch. It is 0 for the first.
	Start float64 `json:"start"`
	// CoalRates holds 1/(2 Ne mu) for each population.
	CoalRates []float64 `json:"coal_rates"`
	// GrowthRates, unless nil, holds each population's exponential growth:
	// at time t its coalescence rate is CoalRates[i] * exp(GrowthRates[i] * (t - Start)).
	GrowthRates []float64 `json:"growth_rates,omitempty"`
	// Linear marks the populations whose size changes linearly instead, at the same
	// rate at Start: their coalescence rate is CoalRates[i] / (1 - GrowthRates[i] * (t - Start)).
	Linear [MaxPopulations]bool `json:"linear,omitzero"`
	// Migration[i][j] is the rate at which a lineage in population i moves
	// to j, backwards in time. Nil means isolation.
	Migration [][]float64 `json:"migration,omitempty"`
	// Origins[i][j] is the probability that a lineage in population i of the
	// more recent epoch enters this one in j: it describes merges and
	// admixture pulses. Nil keeps lineages where they are, or merges them all
	// if this epoch has one population.
	Origins [][]float64 `json:"origins,omitempty"`
}

// Populations is the number of populations in the epoch.
func (e *Epoch) Populations() int { return len(e.CoalRates) }

// MigrationRate is the backward rate from one population to another.
func (e *Epoch) MigrationRate(from, to int) float64 {
	if e.Migration == nil || from == to {
		return 0
	}
	return e.Migration[from][to]
}

// Origin is the probability that a lineage in population from of the more
// recent epoch enters this one in population to.
func (e *Epoch) Origin(from, to int) float64 {
	switch {
	case e.Origins != nil:
		return e.Origins[from][to]
	case from == to || e.Populations() == 1:
		return 1
	}
	return 0
}

// End is the time at which the given epoch ends, infinite for the last.
func (d Demography) End(epoch int) float64 {
	if epoch+1 < len(d.Epochs) {
		return d.Epochs[epoch+1].Start
	}
	return math.Inf(1)
}

// Validate reports the first thing that makes d malformed.
func (d Demography) Validate() error {
	if len(d.Epochs) == 0 || len(d.Epochs) > MaxEpochs {
		return fmt.Errorf("a demography needs 1 to %d epochs, not %d", MaxEpochs, len(d.Epochs))
	}
	if err := within("the recombination rate", d.RecombRate, MinRate, MaxRate); err != nil {
		return err
	}
	if d.Genome != (Genome{}) {
		if err := d.Genome.Validate(); err != nil {
			return err
		}
	}
	if d.Epochs[0].Start != 0 || d.Epochs[0].Origins != nil {
		return errors.New("the first epoch must start at time 0 and have no origins")
	}
	for i := range d.Epochs {
		e := &d.Epochs[i]
		err := e.validate(&d.Epochs[max(i-1, 0)])
		if err == nil {
			err = e.validateGrowth(d.End(i) - e.Start)
		}
		if err != nil {
			return fmt.Errorf("epoch %d: %w", i+1, err)
		}
	}
	return nil
}

func (e *Epoch) validate(recent *Epoch) error {
	n := e.Populations()
	if n == 0 || n > MaxPopulations {
		return fmt.Errorf("an epoch needs 1 to %d populations, not %d", MaxPopulations, n)
	}
	if err := within("the start", e.Start, recent.Start, MaxTime); err != nil {
		return err
	}
	for _, rate := range e.CoalRates {
		if err := within("a coalescence rate", rate, MinRate, MaxRate); err != nil {
			return err
		}
	}
	if err := validateMatrix("migration", e.Migration, n, n, MaxRate); err != nil {
		return err
	}
	if err := validateMatrix("origins", e.Origins, recent.Populations(), n, 1); err != nil {
		return err
	}
	for from := range recent.Populations() {
		total := 0.0
		for to := range n {
			total += e.Origin(from, to)
		}
		if math.Abs(total-1) > 1e-9 {
			return fmt.Errorf("the origins of population %d sum to %g, not 1", from+1, total)
		}
	}
	return nil
}

func validateMatrix(name string, matrix [][]float64, rows, columns int, limit float64) error {
	for _, row := range matrix {
		if len(row) != columns {
			return fmt.Errorf("%s needs %d columns, not %d", name, columns, len(row))
		}
		for _, value := range row {
			if err := within(name, value, 0, limit); err != nil {
				return err
			}
		}
	}
	if matrix != nil && len(matrix) != rows {
		return fmt.Errorf("%s needs %d rows, not %d", name, rows, len(matrix))
	}
	return nil
}

func within(name string, value, low, high float64) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %g; it must be from %g to %g", name, value, low, high)
}
