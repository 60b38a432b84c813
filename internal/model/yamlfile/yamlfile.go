// Package yamlfile reads the YAML that users write. Keys may be in any letter
// case and use - for _. Every mistake is reported with its file and line.
package yamlfile

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 16 << 20

// File is a parsed YAML document.
type File struct {
	Path string
	Root *yaml.Node
}

// Read parses the one document in a file.
func Read(path string) (*File, error) {
	reader, err := textio.Open(path)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	text, err := io.ReadAll(io.LimitReader(reader, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("%s: a YAML file may hold at most %d MiB", path, MaxBytes>>20)
	}
	return Parse(path, text)
}

// Parse is Read for text that is already in memory.
func Parse(path string, text []byte) (*File, error) {
	// Text pasted from a web page has no-break spaces, which YAML would take for part of a key.
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
	documents, err := parseDocuments(text)
	if err != nil {
		return nil, syntaxError(path, text, err)
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%s: the file holds no settings", path)
	}
	file := &File{path, documents[0].Content[0]}
	if len(documents) > 1 && documents[1].Content[0].Tag != nullTag {
		return nil, file.Errorf(documents[1], "a second document starts here; the file must hold one")
	}
	return file, nil
}

// parseDocuments stops after the second, which is one too many.
func parseDocuments(text []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for len(documents) < 2 {
		document := new(yaml.Node)
		if err := decoder.Decode(document); err != nil {
			return documents, textio.EndOfText(err)
		}
		documents = append(documents, document)
	}
	return documents, nil
}

const nullTag = "!!null"

// Dir is the folder to which the file's paths are relative.
func (f *File) Dir() string { return filepath.Dir(f.Path) }

// Place names the file and line of a node.
func (f *File) Place(node *yaml.Node) string { return fmt.Sprintf("%s, line %d", f.Path, node.Line) }

// Errorf makes an error that starts with the place of a node.
func (f *File) Errorf(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.Place(node), fmt.Errorf(format, args...))
}

// Entry is a key and its value.
type Entry struct {
	// Key is in lower case, with _ for -. KeyNode has it as it was written.
	Key            string
	KeyNode, Value *yaml.Node
}

// Key spells a user's word in lower case, with _ for -.
func Key(word string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "-", "_")
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Entries lists a mapping in order. An empty value is an empty mapping.
func (f *File) Entries(node *yaml.Node) ([]Entry, error) {
	node = resolve(node)
	if node.Kind != yaml.MappingNode && node.Tag != nullTag {
		return nil, f.Errorf(node, "expected lines of the form key: value")
	}
	var entries []Entry
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := Key(pair[0].Value)
		if line, seen := lines[key]; seen {
			return nil, f.Errorf(pair[0], "%s was already given on line %d", key, line)
		}
		lines[key] = pair[0].Line
		entries = append(entries, Entry{key, pair[0], resolve(pair[1])})
	}
	return entries, nil
}

// Items lists a sequence. Any other value is a list of one, and an empty value of none.
func Items(node *yaml.Node) (items []*yaml.Node) {
	node = resolve(node)
	switch {
	case node.Tag == nullTag:
		return nil
	case node.Kind != yaml.SequenceNode:
		return []*yaml.Node{node}
	}
	for _, item := range node.Content {
		items = append(items, resolve(item))
	}
	return items
}

// Texts returns a value, or a list of values, as written.
func (f *File) Texts(node *yaml.Node) (texts []string, err error) {
	for _, item := range Items(node) {
		if item.Kind != yaml.ScalarNode {
			return nil, f.Errorf(item, "expected a value or a list of values")
		}
		texts = append(texts, item.Value)
	}
	return texts, nil
}

// Unknown is the error for a key that is not among the known ones.
func (f *File) Unknown(entry Entry, known []string) error {
	return f.Errorf(entry.KeyNode, "unknown key %q; %s", entry.KeyNode.Value, Suggest(entry.Key, known))
}

// Suggest offers the known word nearest to a wrong one, or else lists them all.
func Suggest(wrong string, known []string) string {
	const longestWord = 100
	distance := func(word string) int { return levenshtein.ComputeDistance(wrong[:min(len(wrong), longestWord)], word) }
	if len(known) > 0 {
		nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
		if distance(nearest) <= 1+len(nearest)/4 {
			return fmt.Sprintf("did you mean %s?", nearest)
		}
	}
	return "the choices are " + strings.Join(known, ", ")
}

// Fields maps the YAML keys of a struct to pointers to its fields.
func Fields(pointer any) map[string]any {
	fields := map[string]any{}
	for field, value := range reflect.ValueOf(pointer).Elem().Fields() {
		if key := field.Tag.Get("yaml"); key == ",inline" {
			maps.Copy(fields, Fields(value.Addr().Interface()))
		} else if key != "" {
			fields[key] = value.Addr().Interface()
		}
	}
	return fields
}

// Decode fills a value. In a struct, it refuses unknown keys and leaves the
// fields that are not mentioned. A field of type yaml.Node takes any value.
func (f *File) Decode(node *yaml.Node, pointer any) error {
	target := reflect.ValueOf(pointer).Elem()
	if _, raw := pointer.(*yaml.Node); raw || target.Kind() != reflect.Struct {
		return f.decodeValue(resolve(node), target)
	}
	entries, err := f.Entries(node)
	fields := Fields(pointer)
	for i := 0; i < len(entries) && err == nil; i++ {
		if field, known := fields[entries[i].Key]; known {
			err = f.Decode(entries[i].Value, field)
		} else {
			err = f.Unknown(entries[i], slices.Sorted(maps.Keys(fields)))
		}
	}
	return err
}

func (f *File) decodeValue(node *yaml.Node, target reflect.Value) error {
	whole := target.CanInt() || target.CanUint()
	if node.Kind == yaml.ScalarNode && (whole || target.CanFloat() || target.Kind() == reflect.Bool) {
		unquoted := *node
		unquoted.Style = 0
		unquoted.Tag = ""
		unquoted.Value = Decimal(node.Value)
		node = &unquoted
	}
	// The library would cut 2.5 down to 2.
	var number float64
	fractional := whole && node.Decode(&number) == nil && number != math.Trunc(number)
	if !fractional && node.Decode(target.Addr().Interface()) == nil {
		return nil
	}
	if node.Kind != yaml.ScalarNode {
		return f.Errorf(node, "this list or mapping is not a valid %s", Describe(target.Kind().String()))
	}
	return f.Errorf(node, "%q is not a valid %s", node.Value, Describe(target.Kind().String()))
}

var leadingZeros = regexp.MustCompile(`^([-+]?)0[0_]*([0-9][0-9_]*)$`)

// Decimal drops the zeros that lead a whole number. In YAML 1.2, 010 is ten,
// but the YAML and flag libraries would both take it for octal.
func Decimal(text string) string { return leadingZeros.ReplaceAllString(text, "$1$2") }

// Describe puts the name of a Go type in a user's words.
func Describe(goType string) string {
	switch {
	case strings.Contains(goType, "int"):
		return "whole number"
	case strings.Contains(goType, "float"):
		return "number"
	case goType == "bool":
		return "choice of true or false"
	}
	return "value here"
}
