package main

import (
	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/checkpoint"
	"github.com/coalswarm/coalswarm/internal/runfolder"
)

// openJournal starts or continues the checkpoint of a run. Settings are all that
// can change its result, and data may be nil. Close it before the folder.
func (v *invocation) openJournal(folder *runfolder.Folder, settings any, data *align.Dataset) (*checkpoint.Journal, error) {
	header, err := checkpoint.Describe(settings, data)
	if err != nil {
		return nil, err
	}
	journal, err := checkpoint.Open(folder.Checkpoint(), header)
	switch {
	case err != nil:
		return nil, err
	case folder.Finished():
		v.log.Warn("this run has already finished, so its files stay as they are", "folder", folder.Path)
	case journal.Resumed():
		v.log.Info("resuming", "folder", folder.Path)
	case v.Resume:
		v.log.Info("there is no checkpoint to resume, so the run starts afresh", "folder", folder.Path)
	}
	return journal, nil
}
