// Package runfolder looks after the output folder of a run: no two runs share
// one, and none replaces a file that its guard protects.
package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
)

// ResultFile is written last, so a folder that has it has the other files too.
const ResultFile = "result.json"

const (
	defaultName = "coalswarm-run"
	lockFile    = ".lock"
	// The checkpoint's name says whether its run has finished.
	openCheckpoint     = "checkpoint"
	finishedCheckpoint = ".checkpoint.finished"
	earlierCheckpoint  = checkpoint.EarlierFile
)

// ErrUnnamed is how Open refuses to resume without a path.
var ErrUnnamed = errors.New("--resume needs --out, to name the folder of the run")

// File is one output of a run. Its name, with slashes, must be one that isOutput matches.
type File struct {
	Name    string
	Content []byte
}

// Folder is the output folder of a run, locked against other runs.
type Folder struct {
	Path     string
	guard    atomicfile.Guard
	lock     *flock.Flock
	created  bool
	finished bool
	// replacing means that the folder holds another run, which this one overwrites.
	replacing bool
	// checkpoint is the name of the run's checkpoint.
	checkpoint string
}

// Open claims a folder, or makes a new one if path is empty. Without resume the
// folder must hold no run, unless the guard allows overwriting. With it, a folder
// that holds none is fine too, so a job that may be restarted can always give
// the same command.
func Open(path string, resume bool, guard atomicfile.Guard) (*Folder, error) {
	if resume && path == "" {
		return nil, ErrUnnamed
	}
	path, created, err := Create(path, defaultName)
	if err != nil {
		return nil, err
	}
	f := &Folder{Path: path, guard: guard, created: created}
	if err := f.claim(); err != nil {
		return nil, err
	}
	err = f.inspect(resume)
	if err == nil && !f.finished {
		err = f.checkNames()
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Create makes the folder at path if it is not there. If path is empty, it makes the first of
// fallback, fallback-2 and so on that is new. It reports whether it made the folder.
func Create(path, fallback string) (folder string, created bool, err error) {
	if path != "" {
		_, absent := os.Stat(path)
		return path, absent != nil, os.MkdirAll(path, 0o777)
	}
	path = fallback
	err = os.Mkdir(path, 0o777)
	for number := 2; errors.Is(err, fs.ErrExist); number++ {
		path = fmt.Sprintf("%s-%d", fallback, number)
		err = os.Mkdir(path, 0o777)
	}
	return path, true, err
}

func (f *Folder) claim() error {
	f.lock = flock.New(f.pathOf(lockFile))
	locked, err := f.lock.TryLock()
	if err != nil {
		return fmt.Errorf("locking %s: %w", f.Path, err)
	}
	// A run that was just leaving may have removed the file that we locked.
	held, _ := f.lock.Stat()
	named, _ := os.Stat(f.lock.Path())
	if !locked || !os.SameFile(held, named) {
		f.lock.Close()
		return fmt.Errorf("another run is using %s; choose another --out", f.Path)
	}
	return nil
}

func (f *Folder) inspect(resume bool) error {
	f.checkpoint = openCheckpoint
	switch {
	case f.has(openCheckpoint) && resume:
	case f.has(finishedCheckpoint) && resume:
		f.checkpoint = finishedCheckpoint
		f.finished = f.hasWholeResult() // one that is lost or cut short is written again
	case f.guard.Overwrite:
		f.replacing = f.has(openCheckpoint) || f.has(finishedCheckpoint) || f.hasWholeResult()
	case f.has(openCheckpoint):
		return fmt.Errorf("%s holds an unfinished run; add --resume or --overwrite, or choose another --out", f.Path)
	case f.has(finishedCheckpoint) || f.has(ResultFile):
		return fmt.Errorf("%s already holds a result; choose another --out, or add --overwrite", f.Path)
	}
	return nil
}

func (f *Folder) hasWholeResult() bool {
	var result struct{ Format int }
	text, err := os.ReadFile(f.pathOf(ResultFile))
	return err == nil && json.Unmarshal(text, &result) == nil && result.Format > 0
}

func (f *Folder) pathOf(name string) string { return filepath.Join(f.Path, filepath.FromSlash(name)) }

func (f *Folder) has(name string) bool {
	_, err := os.Stat(f.pathOf(name))
	return err == nil
}

// Finished reports whether the run that is being resumed had already ended, and
// its result is whole. Save then leaves its files as they are.
func (f *Folder) Finished() bool { return f.finished }

// Checkpoint is the path at which the run keeps its checkpoint, if it has one.
func (f *Folder) Checkpoint() string { return f.pathOf(f.checkpoint) }

// CheckpointIn is the path of the checkpoint that resuming in a folder would read, if it is there.
func CheckpointIn(folder string) string {
	f := Folder{Path: folder}
	if f.has(openCheckpoint) {
		return f.pathOf(openCheckpoint)
	}
	return f.pathOf(finishedCheckpoint)
}

// Begin comes before the checkpoint is opened. It discards that of an unfinished
// run that is being replaced. The other files stay until there are new ones.
func (f *Folder) Begin() error {
	if !f.replacing {
		return nil
	}
	return f.remove(openCheckpoint)
}

// Save writes the files of a run that has ended for good, and shrinks its checkpoint.
func (f *Folder) Save(files []File) error {
	if err := f.SaveUnfinished(files); err != nil || f.finished {
		return err
	}
	if err := f.renameCheckpoint(finishedCheckpoint); err != nil || !f.has(finishedCheckpoint) {
		return err
	}
	return checkpoint.Shrink(f.Checkpoint())
}

func (f *Folder) renameCheckpoint(name string) error {
	if !f.has(f.checkpoint) {
		return nil
	}
	from := f.Checkpoint()
	f.checkpoint = name
	return os.Rename(from, f.Checkpoint())
}

// SaveUnfinished writes the files of a run that was cut short and may be resumed.
// Each is written whole or not at all.
func (f *Folder) SaveUnfinished(files []File) error {
	if f.finished {
		return nil
	}
	if err := f.renameCheckpoint(openCheckpoint); err != nil {
		return err
	}
	// An earlier result must not vouch for a mixture of old and new files.
	if err := f.remove(ResultFile); err != nil {
		return err
	}
	if f.replacing {
		if err := errors.Join(f.remove(finishedCheckpoint), f.remove(earlierCheckpoint), f.removeStale(files)); err != nil {
			return err
		}
	}
	for _, last := range []bool{false, true} {
		for _, file := range files {
			if (file.Name == ResultFile) != last {
				continue
			}
			if err := f.write(file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *Folder) write(file File) error {
	if !isOutput(file.Name) {
		return fmt.Errorf("%q is not among the names that package runfolder reserves for a run", file.Name)
	}
	path := f.pathOf(file.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, file.Content, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// Close releases the folder, and removes it if this run made it and left nothing there.
func (f *Folder) Close() {
	if info, err := f.lock.Stat(); err == nil && info.Size() == 0 { // else it is a user's file of that name
		os.Remove(f.lock.Path())
	}
	f.lock.Close()
	if f.created {
		os.Remove(f.Path) // fails unless it is empty
	}
}
