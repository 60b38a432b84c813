// Package ziphmm reads the folders in which ZipHMM, for IMCoalHMM and Jocx,
// keeps 0/1/2 sequences compressed by a grammar of pairs.
package ziphmm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

const (
	grammarFile = "data_structure"
	// Real sequences take a few steps to expand for each stored symbol.
	freeSteps, stepsPerSymbol = 1 << 22, 256
)

// Folder is one folder, read and checked.
type Folder struct {
	// Files lists what was read: the grammar, then each chain.
	Files []string
	// FromJocx is true for the layout with one sequence, which Jocx writes.
	FromJocx bool

	grammar *grammar
	chains  [][]int32
}

// Find gives dir if it is a ZipHMM folder, and otherwise those directly in it.
func Find(dir string) (folders []string) {
	isFolder := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, grammarFile))
		return err == nil
	}
	if isFolder(dir) {
		return []string{dir}
	}
	return slices.DeleteFunc(list(dir), func(path string) bool { return !isFolder(path) })
}

// list gives the paths in a folder, with 2 before 10, and none if it cannot be read.
func list(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return paths
}

// List finds a folder's layout and files, and reads none. Any one number of states holds all the data.
func List(dir string) *Folder {
	f := &Folder{Files: []string{filepath.Join(dir, grammarFile)}}
	switch states := list(filepath.Join(dir, "nStates2seq")); {
	case len(states) == 0:
		f.Files, f.FromJocx = append(f.Files, filepath.Join(dir, "original_sequence")), true
	case filepath.Ext(states[0]) == ".seq":
		f.Files, f.FromJocx = append(f.Files, states[0]), true
	default:
		f.Files = append(f.Files, list(states[0])...)
	}
	return f
}

// Read reads a folder of either layout.
func Read(ctx context.Context, dir string) (*Folder, error) {
	f := List(dir)
	err := textio.ReadFile(ctx, f.Files[0], func(c *textio.Cursor) (err error) {
		f.grammar, err = parseGrammar(c)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, path := range f.Files[1:] {
		if err := textio.ReadFile(ctx, path, f.addChain); err != nil {
			return nil, err
		}
	}
	if err := f.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return f, nil
}

func (f *Folder) addChain(c *textio.Cursor) error {
	var chain []int32
	err := eachWord(c, func(word []byte) error {
		number, ok := textio.Count(word)
		if !ok || number >= int64(len(f.grammar.symbols)) {
			return fmt.Errorf("%s is not a symbol that %s defines", textio.Excerpt(word), grammarFile)
		}
		chain = append(chain, int32(number))
		return nil
	})
	f.chains = append(f.chains, chain)
	return err
}

// check measures the expansion without making it.
func (f *Folder) check() error {
	var length, cost, stored int64
	for _, chain := range f.chains {
		stored += int64(len(chain))
		for _, number := range chain {
			s := &f.grammar.symbols[number]
			length, cost = min(length+s.length, tooLarge), min(cost+s.cost, tooLarge)
		}
	}
	switch {
	case length == tooLarge || cost > freeSteps+stepsPerSymbol*stored:
		return errors.New("the grammar expands far beyond what real data could")
	case length != f.grammar.length:
		return fmt.Errorf("the sequences expand to %d sites, but %s says %d", length, grammarFile, f.grammar.length)
	}
	return nil
}

// Chains is the number of independent sequences.
func (f *Folder) Chains() int { return len(f.chains) }

// Expand yields one chain as runs of 0 (same), 1 (different) and 2 (missing).
func (f *Folder) Expand(chain int, run func(literal uint8, n int64)) {
	f.grammar.expand(f.chains[chain], run)
}
