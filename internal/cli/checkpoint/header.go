package checkpoint

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/base/version"
)

// Header is all that a run's answers depend on, besides its requests.
type Header struct {
	Release string `json:"release"`
	// Build matters since requests are points in a unit cube, to which another
	// build may give other bounds, grids or samples. Format 1 lacks it.
	Build  string  `json:"build"`
	Origin *Origin `json:"origin,omitempty"`
	// Settings holds the JSON of each setting, under a name such as "pso.omega".
	Settings map[string]string `json:"settings"`
	// Model is the hash of the model file, if the model is one.
	Model  string        `json:"model,omitempty"`
	Inputs []align.Input `json:"inputs,omitempty"`
	Masks  []align.Input `json:"masks,omitempty"`
	// Blocks is the hash of the data as read, after masks and selection. Another
	// build may read the same files by other rules.
	Blocks string `json:"blocks,omitempty"`
}

// Describe makes the header of a run. Settings are whatever encodes as a JSON
// object; one called "model" that names a file stands for that file's content.
// Data may be nil. Files may move between runs, but not change.
func Describe(settings any, data *align.Dataset) (Header, error) {
	h := Header{Release: version.String(), Build: thisBuild(), Settings: map[string]string{}}
	text, err := json.Marshal(settings)
	if err != nil {
		return h, err
	}
	h.addSetting("", text)
	h.separateSample()
	var model string
	// A stray file with the name of a built-in model is not that model.
	if json.Unmarshal([]byte(h.Settings["model"]), &model) == nil && strings.ContainsAny(model, `./\`) {
		if hash, err := hashModel(model); err == nil {
			h.Settings["model"], h.Model = "a file", hash
		}
	}
	if data != nil {
		h.Inputs, h.Blocks = data.Inputs, hashBlocks(data)
	}
	return h, nil
}

// separateSample moves aml's hash of its data, which it saves among its settings, to Blocks.
func (h *Header) separateSample() {
	const name = "sample_hash"
	if hash, found := h.Settings[name]; found {
		h.Blocks = strings.Trim(hash, `"`)
		delete(h.Settings, name)
	}
}

// write starts a checkpoint.
func (h Header) write(w io.Writer) error {
	text, err := json.Marshal(h)
	if err != nil {
		return err
	}
	_, err = w.Write(append([]byte(magic), frame(text)...))
	return err
}

// hashModel makes up a hash for a pipe, which cannot be read again, so that it matches no other.
func hashModel(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return rand.Text(), err
	}
	content, err := os.ReadFile(path)
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}

func (h *Header) addSetting(name string, value json.RawMessage) {
	var fields map[string]json.RawMessage
	if !bytes.HasPrefix(value, []byte("{")) || json.Unmarshal(value, &fields) != nil {
		h.Settings[name] = string(value)
		return
	}
	if name != "" {
		name += "."
	}
	for key, field := range fields {
		h.addSetting(name+key, field)
	}
}

func hashBlocks(data *align.Dataset) string {
	hash := sha256.New()
	var encoded []byte
	for _, track := range data.Tracks {
		for i := range track.Blocks {
			encoded = align.AppendBlocks(encoded[:0], []align.Block{track.Blocks[i].Unshared()})
			hash.Write(encoded)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (h Header) changesFrom(then Header) (changes []string) {
	note := func(changed bool, format string, args ...any) {
		if changed {
			changes = append(changes, fmt.Sprintf(format, args...))
		}
	}
	all := maps.Clone(h.Settings)
	maps.Copy(all, then.Settings)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		was, is := cmp.Or(then.Settings[name], "unset"), cmp.Or(h.Settings[name], "unset")
		note(was != is, "the setting %s was %s and is now %s", name, was, is)
	}
	note(h.Model != then.Model && h.Model != "" && then.Model != "", "the model file has changed, or is a pipe")
	if len(h.Inputs) != len(then.Inputs) {
		note(true, "the number of input files was %d and is now %d", len(then.Inputs), len(h.Inputs))
		return changes
	}
	for i, input := range h.Inputs {
		was := then.Inputs[i]
		note(input.SHA256 != was.SHA256 && input.Path == was.Path, "the input %s has changed", input.Path)
		note(input.SHA256 != was.SHA256 && input.Path != was.Path, "the input %s differs from %s, which it replaces", input.Path, was.Path)
	}
	for _, mask := range h.Masks {
		changed := func(was align.Input) bool { return was.Path == mask.Path && was.SHA256 != mask.SHA256 }
		note(slices.ContainsFunc(then.Masks, changed), "the mask %s has changed", mask.Path)
	}
	note(len(changes) == 0 && h.Build == then.Build && h.Blocks != then.Blocks,
		"the same input now gives other data, so a mask or the choice of pairs has changed")
	return changes
}
