package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

// describe makes the header of a run's checkpoint. Settings are all that can
// change its result, and data may be nil.
func (v *invocation) describe(settings any, data *align.Dataset) (checkpoint.Header, error) {
	header, err := checkpoint.Describe(settings, data)
	if err == nil {
		header.Masks, err = v.HashMasks()
	}
	return header, err
}

// openJournal starts or continues the checkpoint of an unfinished run. Close it before the folder.
func (v *invocation) openJournal(
	folder *runfolder.Folder, header checkpoint.Header, retrace checkpoint.Retrace,
) (*checkpoint.Journal, error) {
	if err := folder.Begin(); err != nil {
		return nil, err
	}
	journal, err := checkpoint.Open(folder.Checkpoint(), header, retrace)
	switch {
	case err != nil:
		return nil, err
	case journal.Origin() != nil:
		v.log.Warn("resuming a run that another release began, so the bits may differ from those of an unbroken run",
			"folder", folder.Path)
	case journal.Resumed():
		v.log.Info("resuming", "folder", folder.Path)
	case v.Resume:
		v.log.Info("there is no checkpoint to resume, so the run starts afresh", "folder", folder.Path)
	}
	return journal, nil
}

// readFinished reads the result of a finished run, if that is the run that the header describes.
func (v *invocation) readFinished(folder *runfolder.Folder, header checkpoint.Header, result any) error {
	if err := checkpoint.Check(folder.Checkpoint(), header); err != nil {
		return err
	}
	path := filepath.Join(folder.Path, runfolder.ResultFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, result); err != nil {
		return fmt.Errorf("%s is damaged; remove it, and --resume writes it again: %w", path, err)
	}
	v.log.Warn("this run has already finished, so its files stay as they are", "folder", folder.Path)
	return nil
}
