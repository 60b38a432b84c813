package modelkit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/coalswarm/coalswarm/internal/model/yamlfile"
)

// Reader walks a YAML file and keeps the first mistake. After one, mappings and
// lists read as empty, so a caller need check Err only before it relies on a value.
type Reader struct {
	File *yamlfile.File
	Err  error
}

// Require notes a mistake at a node unless a condition holds. It reports
// whether the file is still free of mistakes.
func (r *Reader) Require(holds bool, node *yaml.Node, format string, args ...any) bool {
	if !holds && r.Err == nil {
		r.Err = r.File.Errorf(node, format, args...)
	}
	return r.Err == nil
}

// Check notes an error, if there is one, at a node.
func (r *Reader) Check(node *yaml.Node, err error) bool {
	return r.Require(err == nil, node, "%w", err)
}

// Entries lists a mapping, which may be nil.
func (r *Reader) Entries(node *yaml.Node) (entries []yamlfile.Entry) {
	if node != nil && r.Err == nil {
		entries, r.Err = r.File.Entries(node)
	}
	return entries
}

// Items lists a sequence, which may be nil, of at most limit things.
func (r *Reader) Items(node *yaml.Node, limit int) []*yaml.Node {
	if node == nil {
		return nil
	}
	items := yamlfile.Items(node)
	if !r.Require(len(items) <= limit, node, "this list has %d items; the limit is %d", len(items), limit) {
		return nil
	}
	return items
}

// Record holds the values of a mapping by key.
type Record map[string]*yaml.Node

// Record reads a mapping that may have only the known keys.
func (r *Reader) Record(node *yaml.Node, known ...string) Record {
	record := Record{}
	for _, entry := range r.Entries(node) {
		if !slices.Contains(known, entry.Key) {
			r.Err = r.File.Unknown(entry, known)
			return Record{}
		}
		record[entry.Key] = entry.Value
	}
	return record
}

// Text reads a single value as it was written.
func (r *Reader) Text(node *yaml.Node) string {
	r.Require(node.Kind == yaml.ScalarNode, node, "expected a single value")
	r.Require(node.Tag != "!!null", node, "a value is missing")
	return node.Value
}
