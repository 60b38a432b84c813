package align

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// trimTable drops the populations of a table that the model does not name, if it has all that the model does,
// and the masks of samples that are then not asked for.
func (o *Options) trimTable() {
	if !o.PopulationsFromTable {
		return
	}
	named := slices.DeleteFunc(slices.Clone(o.Populations), func(p Population) bool { return !slices.Contains(o.PopulationNames, p.Name) })
	if len(named) > 0 && len(named) == len(o.PopulationNames) {
		o.Populations = named
	}
	wanted := o.namedSamples()
	o.SampleMasks = maps.Clone(o.SampleMasks)
	maps.DeleteFunc(o.SampleMasks, func(sample string, _ []string) bool { return !wanted[sample] })
}

// SkipAbsent returns the populations of a table without the members that some data lack, and a line that
// tells of those, if there are any. Find looks a member up. A population with no member left is an error.
func SkipAbsent(populations []Population, find func(member string) error) (present []Population, warning string, err error) {
	var absent, empty, filled []string
	var cause error
	listed := 0
	for _, population := range populations {
		kept := Population{Name: population.Name}
		var first error
		for _, member := range population.Members {
			err := find(member)
			if _, unknown := errors.AsType[*textio.UnknownNameError](err); !unknown {
				kept.Members = append(kept.Members, member)
				continue
			}
			absent = append(absent, member)
			if first == nil {
				first = err
			}
		}
		listed += len(population.Members)
		if kept.Members != nil {
			present, filled = append(present, kept), append(filled, population.Name)
			continue
		}
		empty = append(empty, population.Name)
		if cause == nil {
			cause = first
		}
	}
	switch {
	case filled == nil:
		return nil, "", fmt.Errorf("the data have no sample of population %s: %w", textio.List(empty), cause)
	case empty != nil:
		return nil, "", fmt.Errorf("the data have samples of %s, which --pop NAME can choose, but none of %s: %w",
			textio.List(filled), textio.List(empty), cause)
	case absent != nil:
		warning = fmt.Sprintf("%d of the %d samples that the table lists for %s are not in the data (%s); they are skipped",
			len(absent), listed, textio.List(filled), textio.List(absent))
	}
	return present, warning, nil
}

// designPresent is design for the members that a file has.
func (s *source) designPresent(offer catalogue) (design, error) {
	if !s.PopulationsFromTable {
		return s.design(offer)
	}
	present, warning, err := SkipAbsent(s.Populations, func(member string) error {
		_, err := offer.find(member)
		return err
	})
	if err != nil {
		return design{}, err
	}
	if warning != "" {
		s.warnf("%s", warning)
	}
	opts := s.Options
	opts.Populations = present
	return opts.design(offer)
}
