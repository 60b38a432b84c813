package imcoalhmm

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// translator builds a run file whose nodes carry the config file's line numbers.
type translator struct {
	settings map[string]setting
	file     *yamlfile.File
	notes    []string
	err      error // the first
}

// Translate reads a config file as a run file. The notes say where the run
// differs from IMCoalHMM's.
func Translate(path string) (run *yamlfile.File, notes []string, err error) {
	t := &translator{file: &yamlfile.File{Path: path, Root: &yaml.Node{Kind: yaml.MappingNode, Line: 1}}}
	t.settings, err = readSettings(path)
	if err != nil {
		return nil, nil, err
	}
	t.checkKeys()
	t.alignments()
	t.optimiser()
	t.model()
	if log := t.settings["log_file"]; log.value != "" {
		t.notef(log, "no log is written there; the course of the search is saved as trace.tsv in --out")
	}
	return t.file, t.notes, t.err
}

func (t *translator) place(s setting) string {
	return t.file.Place(&yaml.Node{Line: max(s.line, 1)}) + ": " + s.key
}

func (t *translator) failf(s setting, format string, args ...any) {
	t.err = cmp.Or(t.err, fmt.Errorf("%s: %s", t.place(s), fmt.Sprintf(format, args...)))
}

func (t *translator) notef(s setting, format string, args ...any) {
	t.notes = append(t.notes, t.place(s)+": "+fmt.Sprintf(format, args...))
}

// get gives a setting, with a fallback for one that is absent or none.
func (t *translator) get(key, fallback string) setting {
	s := t.settings[key]
	s.key, s.value = key, strings.ToLower(cmp.Or(s.value, fallback))
	return s
}

func (t *translator) number(s setting) float64 {
	value, err := strconv.ParseFloat(s.value, 64)
	if err != nil {
		t.failf(s, "%q is not a number", s.value)
	}
	return value
}

func scalar(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text, Line: max(line, 1)}
}

// put sets a key of the run file, or with a dot, a key of one of its sections.
func (t *translator) put(key string, value *yaml.Node) {
	parent := t.file.Root
	if section, inner, nested := strings.Cut(key, "."); nested {
		i := slices.IndexFunc(parent.Content, func(node *yaml.Node) bool { return node.Value == section && node.Tag == "!!str" })
		if i < 0 {
			i = len(parent.Content)
			t.put(section, &yaml.Node{Kind: yaml.MappingNode, Line: value.Line})
		}
		parent, key = parent.Content[i+1], inner
	}
	name := scalar(key, value.Line)
	name.Tag = "!!str"
	parent.Content = append(parent.Content, name, value)
}

var (
	plainKeys = []string{
		"alignments", "log_file", "log_to_stdout", "optimiser", "optimiser.timeout", "optimiser.hall_of_fame_size",
		"model", "model.states", "model.ancestral_states", "model.migration_states", "model.epoch_factor",
	}
	boundPattern = regexp.MustCompile(`^model\.(split_time|isolation_time|mig_time|recomb_rate|(coal|mig)_rate(_\d+)?)\.(min|max)$`)
)

// checkKeys refuses a misspelt key, which IMCoalHMM would pass over. Keys of
// another optimiser or model are allowed, as files keep them for switching.
func (t *translator) checkKeys() {
	known := slices.Concat(plainKeys, centredKeys, slices.Sorted(maps.Keys(swarmKeys)), slices.Sorted(maps.Keys(geneticKeys)))
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		known = append(known, "model."+name+".min", "model."+name+".max")
	}
	for _, s := range slices.SortedFunc(maps.Values(t.settings), func(a, b setting) int { return a.line - b.line }) {
		if !slices.Contains(known, s.key) && !boundPattern.MatchString(s.key) {
			s.key = strconv.Quote(s.key)
			t.failf(s, "unknown setting; %s", yamlfile.Suggest(strings.Trim(s.key, `"`), known))
		}
	}
}

// alignments looks for a path from the working folder, as IMCoalHMM does, and
// else beside the config file.
func (t *translator) alignments() {
	s := t.settings["alignments"]
	list := &yaml.Node{Kind: yaml.SequenceNode, Line: s.line}
	for path := range strings.SplitSeq(s.value, ":") {
		path = strings.TrimSpace(path)
		if path == "" {
			continue
		}
		if absolute, err := filepath.Abs(path); err == nil && exists(absolute) {
			path = absolute
		}
		list.Content = append(list.Content, scalar(path, s.line))
	}
	t.put("data", list)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
