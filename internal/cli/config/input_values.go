package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/homedir"
	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// fileValue is a repeatable flag. In a run file it is one text, a list of texts
// or, where the text is NAME=VALUE, a mapping.
type fileValue interface {
	// add is Set for a text whose paths are relative to dir.
	add(text, dir string) error
}

func readFileValue(file *yamlfile.File, entry yamlfile.Entry, flag *pflag.Flag, value fileValue) error {
	if flag.Changed {
		return nil
	}
	add := func(node *yaml.Node, prefix string) error {
		texts, err := file.Texts(node)
		if err != nil {
			return err
		}
		if prefix != "" && len(texts) == 0 {
			texts = []string{""}
		}
		for _, text := range texts {
			if err := value.add(prefix+text, file.Dir()); err != nil {
				return file.Errorf(node, "%s: %w", entry.Key, err)
			}
		}
		return nil
	}
	if entry.Value.Kind != yaml.MappingNode {
		return add(entry.Value, "")
	}
	// Keys are users' names, so they are taken as written.
	for item := range slices.Chunk(entry.Value.Content, 2) {
		if err := add(item[1], item[0].Value+"="); err != nil {
			return err
		}
	}
	return nil
}

// Populations is the value of --pop. Naming a population again adds to it.
// A bare name has no members until --pop-table gives them.
type Populations []align.Population

// Set implements pflag.Value.
func (p *Populations) Set(text string) error { return p.add(text, "") }

func (p *Populations) add(text, _ string) error {
	name, list, listed := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	if name != "" && !listed {
		p.addMembers(name)
		return nil
	}
	members := strings.Split(list, ",")
	for i := range members {
		members[i] = strings.TrimSpace(members[i])
	}
	if name == "" || slices.Contains(members, "") {
		return fmt.Errorf("%q must name a population and its members, as NAME=A,B", text)
	}
	p.addMembers(name, members...)
	return nil
}

func (p *Populations) addMembers(name string, members ...string) {
	i := slices.IndexFunc(*p, func(other align.Population) bool { return other.Name == name })
	if i < 0 {
		i, *p = len(*p), append(*p, align.Population{Name: name})
	}
	(*p)[i].Members = append((*p)[i].Members, members...)
}

func (p Populations) names() (names []string) {
	for _, population := range p {
		names = append(names, population.Name)
	}
	return names
}

func (*Populations) String() string { return "" }

// Type implements pflag.Value.
func (*Populations) Type() string { return "population" }

// PairFiles is the value of --pair-files.
type PairFiles []align.PairFiles

var pairFilesPattern = regexp.MustCompile(`^\s*([1-9])([1-9])\s*=\s*(.+)$`)

// Set implements pflag.Value.
func (p *PairFiles) Set(text string) error { return p.add(text, "") }

func (p *PairFiles) add(text, dir string) error {
	parts := pairFilesPattern.FindStringSubmatch(text)
	if parts == nil {
		return fmt.Errorf("%q must give two population numbers and some files, as 12=GLOB", text)
	}
	paths, err := Expand(dir, parts[3])
	*p = append(*p, align.PairFiles{Populations: [2]int{int(parts[1][0] - '1'), int(parts[2][0] - '1')}, Paths: paths})
	return err
}

func (*PairFiles) String() string { return "" }

// Type implements pflag.Value.
func (*PairFiles) Type() string { return "files" }

// paths is a repeatable flag of files or globs.
type paths []string

// Set leaves a name that matches nothing for its reader to report.
func (p *paths) Set(text string) error {
	if p.add(text, "") != nil {
		*p = append(*p, homedir.Expand(text))
	}
	return nil
}

func (p *paths) add(text, dir string) error {
	found, err := Expand(dir, text)
	*p = append(*p, found...)
	return err
}

func (*paths) String() string { return "" }
func (*paths) Type() string   { return "files" }

// texts is a repeatable flag whose values are taken as they are.
type texts []string

func (t *texts) Set(text string) error { return t.add(text, "") }

func (t *texts) add(text, _ string) error {
	*t = append(*t, text)
	return nil
}

func (*texts) String() string { return "" }
func (*texts) Type() string   { return "string" }
