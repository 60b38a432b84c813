package config

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/internal/base/homedir"
	"github.com/coalswarm/coalswarm/internal/cli/imcoalhmm"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// IsRunFile reports whether an argument names a run file rather than data.
// IMCoalHMM's config files are run files too.
func IsRunFile(path string) bool { return isYAML(path) || imcoalhmm.IsConfig(path) }

func isYAML(path string) bool {
	suffix := strings.ToLower(filepath.Ext(path))
	return suffix == ".yaml" || suffix == ".yml"
}

// TakeArguments takes a verb's arguments: data files, a run file, or a run
// file and then data files to use instead of its own. Flags are those of r.
func (r *Run) TakeArguments(args []string, flags *pflag.FlagSet) error {
	args = slices.Clone(args)
	for i := range args {
		args[i] = homedir.Expand(args[i])
	}
	if len(args) == 0 || !IsRunFile(args[0]) {
		r.Data = args
		return r.ReadPopulationTable(context.Background())
	}
	r.Data = args[1:]
	file, err := r.openFile(args[0])
	if err != nil {
		return err
	}
	if err := r.readFile(file, flags); err != nil {
		return err
	}
	return r.ReadPopulationTable(context.Background())
}

func (r *Run) openFile(path string) (file *yamlfile.File, err error) {
	if isYAML(path) {
		return yamlfile.Read(path)
	}
	file, r.Notes, err = imcoalhmm.Translate(path)
	return file, err
}

// readFile leaves alone what a flag or an argument has already set.
func (r *Run) readFile(file *yamlfile.File, flags *pflag.FlagSet) error {
	entries, err := file.Entries(file.Root)
	if err != nil {
		return err
	}
	blame := blame{validate: func() error { return errors.Join(r.Validate(), r.Optimizers.validate()) }}
	blame.note("")
	sections := yamlfile.Fields(&r.Optimizers)
	for _, entry := range entries {
		flag := flags.Lookup(strings.ReplaceAll(entry.Key, "_", "-"))
		switch section, isSection := sections[entry.Key]; {
		case entry.Key == "data":
			err = r.readData(file, entry)
		case isSection:
			err = readSection(file, entry.Value, section, &blame)
		case flag != nil:
			err = readFlag(file, entry, flag)
		default:
			known := append(slices.Sorted(maps.Keys(sections)), "data")
			flags.VisitAll(func(f *pflag.Flag) { known = append(known, strings.ReplaceAll(f.Name, "-", "_")) })
			err = file.Unknown(entry, known)
		}
		if err != nil {
			return err
		}
		blame.note(file.Place(entry.KeyNode))
	}
	return blame.report()
}

// readSection reads an optimiser's settings one by one, to place their faults.
func readSection(file *yamlfile.File, node *yaml.Node, settings any, blame *blame) error {
	entries, err := file.Entries(node)
	if err != nil {
		return err
	}
	fields := yamlfile.Fields(settings)
	for _, entry := range entries {
		field, known := fields[entry.Key]
		if !known {
			return file.Unknown(entry, slices.Sorted(maps.Keys(fields)))
		}
		if err := file.Decode(entry.Value, field); err != nil {
			return err
		}
		if word := reflect.ValueOf(field).Elem(); word.Kind() == reflect.String {
			word.SetString(yamlfile.Key(word.String()))
		}
		blame.note(file.Place(entry.KeyNode))
	}
	return nil
}

func (r *Run) readData(file *yamlfile.File, entry yamlfile.Entry) error {
	patterns, err := file.Texts(entry.Value)
	if err != nil || len(r.Data) > 0 {
		return err
	}
	for _, pattern := range patterns {
		paths, err := Expand(file.Dir(), pattern)
		if err != nil {
			return file.Errorf(entry.Value, "data: %w", err)
		}
		r.Data = append(r.Data, paths...)
	}
	return nil
}

func readFlag(file *yamlfile.File, entry yamlfile.Entry, flag *pflag.Flag) error {
	if assignments, ok := flag.Value.(*Assignments); ok {
		return readAssignments(file, entry, assignments)
	}
	if value, ok := flag.Value.(fileValue); ok {
		return readFileValue(file, entry, flag, value)
	}
	texts, err := file.Texts(entry.Value)
	if err != nil || flag.Changed || len(texts) == 0 {
		return err
	}
	text := strings.Join(texts, ",")
	if _, isUnit := flag.Value.(unitFlag); isUnit {
		text = strings.Join(texts, ":") // a list holds the ends of a range, as in bounds
	}
	if _, isPath := flag.Value.(*Path); isPath {
		text = relativeTo(file.Dir(), text)
	}
	if strings.Contains(flag.Value.Type(), "int") {
		for i := range texts {
			texts[i] = yamlfile.Decimal(texts[i])
		}
		text = strings.Join(texts, ",")
	}
	if flag.Value.Type() == "bool" {
		var value bool // YAML also spells these yes and no
		if err := file.Decode(entry.Value, &value); err != nil {
			return err
		}
		text = fmt.Sprint(value)
	}
	if err := flag.Value.Set(text); err != nil {
		var syntax *strconv.NumError
		if errors.As(err, &syntax) {
			err = fmt.Errorf("%q is not a valid %s", text, yamlfile.Describe(flag.Value.Type()))
		}
		return file.Errorf(entry.Value, "%s: %w", entry.Key, err)
	}
	return nil
}

// readAssignments takes a mapping, or the flag's own text, or a list of those texts.
func readAssignments(file *yamlfile.File, entry yamlfile.Entry, assignments *Assignments) error {
	add := func(node *yaml.Node, prefix, separator string) error {
		texts, err := file.Texts(node)
		if err != nil || prefix == "" && len(texts) == 0 {
			return err
		}
		if err := assignments.add(prefix+strings.Join(texts, separator), file.Place(node)); err != nil {
			return file.Errorf(node, "%s: %w", entry.Key, err)
		}
		return nil
	}
	if entry.Value.Kind != yaml.MappingNode {
		return add(entry.Value, "", ",")
	}
	items, err := file.Entries(entry.Value)
	for i := 0; i < len(items) && err == nil; i++ {
		err = add(items[i].Value, items[i].Key+"=", ":")
	}
	return err
}
