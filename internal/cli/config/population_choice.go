package config

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// ReadPopulationTable turns --pop-table into Populations and the masks of their samples, once.
// The bare names of --pop choose among the table's populations.
func (in *Input) ReadPopulationTable(ctx context.Context) error {
	path, chosen := in.PopulationTable, in.Populations
	hasMembers := func(p align.Population) bool { return len(p.Members) > 0 }
	switch {
	case path == "":
		return chosen.checkMembers()
	case slices.ContainsFunc(chosen, hasMembers):
		return errors.New("with --pop-table, --pop takes only the name of one of its populations")
	}
	in.PopulationTable, in.table = "", populationTable{path: path}
	err := textio.ReadFile(ctx, path, in.table.read)
	if err != nil {
		return err
	}
	in.table.isChosenFrom = len(chosen) > 0
	in.Populations, err = in.table.choose(chosen)
	if err != nil {
		return err
	}
	return in.takeTableMasks()
}

// checkMembers refuses a bare name, for a run that has no table.
func (p Populations) checkMembers() error {
	for _, population := range p {
		if len(population.Members) == 0 {
			return fmt.Errorf("--pop %q must name a population and its members, as NAME=A,B, or one of --pop-table", population.Name)
		}
	}
	return nil
}

func (t *populationTable) choose(chosen Populations) (Populations, error) {
	if len(chosen) == 0 {
		return t.populations, nil
	}
	var found Populations
	for _, population := range chosen {
		i, listed := t.numbers[populationKey(population.Name)]
		if !listed {
			return nil, fmt.Errorf("%s has no population %q: its populations are %s", t.path, population.Name, textio.List(t.populations.names()))
		}
		if slices.ContainsFunc(found, func(p align.Population) bool { return populationKey(p.Name) == populationKey(population.Name) }) {
			return nil, fmt.Errorf("population %q is given twice", population.Name)
		}
		found = append(found, align.Population{Name: population.Name, Members: t.populations[i].Members})
	}
	return found, nil
}

// takeTableMasks finds the masks from the table's folder, as a run file's paths are found.
func (in *Input) takeTableMasks() error {
	for _, population := range in.Populations {
		for _, member := range population.Members {
			pattern := in.table.masks[member]
			if pattern == "" {
				continue
			}
			files, err := Expand(filepath.Dir(in.table.path), pattern)
			if err != nil {
				return fmt.Errorf("%s: line %d: the mask of %s: %w", in.table.path, in.table.lines[member], textio.Printable(member), err)
			}
			in.addSampleMask(strings.TrimSuffix(strings.TrimSuffix(member, ":0"), ":1"), files)
		}
	}
	return nil
}

// TablePath is the --pop-table that was read, if any.
func (in *Input) TablePath() string { return in.table.path }

// ChoosesFromTable reports whether --pop named some of the populations of --pop-table.
func (in *Input) ChoosesFromTable() bool { return in.table.isChosenFrom }

// CheckDefaultModel refuses, before the data are read, more populations than a default model has.
func (in *Input) CheckDefaultModel() error {
	const most = 2
	if len(in.Populations) <= most || len(in.Populations) == demography.MaxPopulations && in.Outgroup != "" {
		return nil
	}
	return fmt.Errorf("%w, since there are %d populations (%s); or choose one or two of them, as with --pop-table FILE --pop %s --pop %s, or three with --outgroup",
		ErrNoModel, len(in.Populations), textio.List(in.Populations.names()), in.Populations[0].Name, in.Populations[1].Name)
}

// checkTableSuits refuses a table of more populations than a model without names has, before all their samples are read.
func (in *Input) checkTableSuits(model *demography.Model) error {
	if in.table.path == "" || len(model.Populations) > 0 {
		return nil
	}
	const anyValue = 1e-3
	has := model.Build(slices.Repeat([]float64{anyValue}, len(model.Parameters))).Epochs[0].Populations()
	if len(in.Populations) <= has {
		return nil
	}
	return fmt.Errorf("there are %d populations (%s), but model %s has %d: choose %[4]d of them, as with --pop-table FILE --pop NAME, or a model that has more",
		len(in.Populations), textio.List(in.Populations.names()), model.Name, has)
}

// TraceToTable adds to an error about an unknown sample the line of --pop-table that lists it.
func (in *Input) TraceToTable(err error) error {
	unknown, found := errors.AsType[*textio.UnknownNameError](err)
	if !found || in.table.lines[unknown.Name] == 0 {
		return err
	}
	t := &in.table
	advice := ""
	if t.columns == 0 && unknown.Name == t.populations[0].Members[0] {
		advice = "; if it is a header, or the samples are in another column, " + headerAdvice
	}
	return fmt.Errorf("%w\n%s, line %d, lists that name%s", err, t.path, t.lines[unknown.Name], advice)
}
