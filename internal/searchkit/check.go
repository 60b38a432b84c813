package searchkit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/search"
)

const maxIterations = 1_000_000_000

// InRange returns an error that names the setting unless low <= value <= high.
func InRange[T int | float64](name string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", name, low, high, value)
}

// OneOf returns an error that names the setting unless value is a choice.
func OneOf[T ~string](name string, value T, choices ...T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s must be one of %v, not %q", name, choices, value)
}

// CheckLimits reports every limit that is out of range.
func CheckLimits(limits search.Limits) error {
	return errors.Join(
		InRange("max_iterations", limits.MaxIterations, 0, maxIterations),
		InRange("min_spread", limits.MinSpread, 0, 0.1),
		InRange("stall_iterations", limits.StallIterations, 0, maxIterations),
		InRange("stall_tolerance", limits.StallTolerance, 0, 1000),
	)
}

// CheckArguments checks what every strategy's constructor is given. The start
// may be nil.
func CheckArguments(dimensions int, start []float64, settings interface{ Validate() error }) error {
	return cmp.Or(InRange("the number of parameters", dimensions, 1, 1000), checkStart(dimensions, start), settings.Validate())
}

func checkStart(dimensions int, start []float64) error {
	if start != nil && len(start) != dimensions {
		return fmt.Errorf("the start has %d coordinates for %d parameters", len(start), dimensions)
	}
	for i, coordinate := range start {
		if err := InRange(fmt.Sprintf("coordinate %d of the start", i+1), coordinate, 0, 1); err != nil {
			return err
		}
	}
	return nil
}
