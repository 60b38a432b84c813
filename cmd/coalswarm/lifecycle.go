package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/internal/cli/checkpoint"
	"github.com/coalswarm/coalswarm/internal/cli/runfolder"
)

// runPlan is what a verb that keeps a run folder does of its own. R is its result.json.
type runPlan[R any] struct {
	// label names the run to the cluster.
	label string
	// settings are all that can change the result. A verb gives either data, or the inputs that it read itself.
	settings any
	data     *align.Dataset
	inputs   []align.Input
	retrace  checkpoint.Retrace
	// earlier, unless nil, is what the same command meant to an earlier release. A run that began so goes on so.
	earlier *runPlan[R]

	// timeLimit, unless 0, is that of work.
	timeLimit time.Duration
	work      func(context.Context, runServices) (*R, error)
	// files gives the result's own files, and draw those of its report.
	files, draw func(*R) ([]runfolder.File, error)
	print       func(*R) error
	// whole reports whether a result that was read can be printed.
	whole func(*R) bool
	// shortfall is nil for a result that is finished and has converged.
	shortfall func(*R) error
}

// runServices are what the lifecycle opens for a run's work.
type runServices struct {
	header  checkpoint.Header
	journal *checkpoint.Journal
	workers *cluster
}

// resumable marks the error of a run that --resume can continue.
type resumable struct{ error }

// partial marks the error of a finished run of which only some parts failed.
type partial struct{ error }

// runLifecycle claims the folder before plan reads any data, does the work unless the folder
// holds its result already, saves and prints that result, and gives the exit status.
func runLifecycle[R any](ctx context.Context, v *invocation, plan func() (*runPlan[R], error)) error {
	folder, err := runfolder.Open(v.Out, v.Resume, v.guard)
	if err != nil {
		return err
	}
	defer folder.Close()
	p, err := plan()
	if err != nil {
		return err
	}
	if v.Resume && p.earlier != nil && p.earlier.began(v, folder) {
		v.log.Warn("this run began under an earlier default, and keeps its models", "run", p.earlier.label)
		p = p.earlier
	}
	header, err := p.describe(v)
	if err != nil {
		return err
	}
	var result *R
	if folder.Finished() {
		result, err = p.readFinished(v, folder, header)
	} else {
		result, err = p.compute(ctx, v, folder, header)
	}
	if errors.As(err, new(resumable)) {
		return withAdvice(err, folder)
	} else if err != nil {
		return err
	}
	return p.finish(v, folder, result)
}

func (p *runPlan[R]) describe(v *invocation) (checkpoint.Header, error) {
	header, err := checkpoint.Describe(p.settings, p.data)
	if err != nil {
		return header, err
	}
	if p.data == nil {
		header.Inputs = p.inputs
	}
	header.Masks, err = v.HashMasks()
	return header, err
}

// began reports whether the folder holds a checkpoint of this plan.
func (p *runPlan[R]) began(v *invocation, folder *runfolder.Folder) bool {
	header, err := p.describe(v)
	return err == nil && checkpoint.Check(folder.Checkpoint(), header) == nil
}

// readFinished reads the result of a finished run, if that is the run that the header describes.
func (p *runPlan[R]) readFinished(v *invocation, folder *runfolder.Folder, header checkpoint.Header) (*R, error) {
	if err := checkpoint.Check(folder.Checkpoint(), header); err != nil {
		return nil, err
	}
	path := filepath.Join(folder.Path, runfolder.ResultFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	result := new(R)
	err = json.Unmarshal(text, result)
	if err == nil && !p.whole(result) {
		err = errors.New("parts of the result are missing")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged; remove it, and --resume writes it again: %w", path, err)
	}
	v.log.Warn("this run has already finished, so its files stay as they are", "folder", folder.Path)
	return result, nil
}

func (p *runPlan[R]) compute(ctx context.Context, v *invocation, folder *runfolder.Folder, header checkpoint.Header) (*R, error) {
	journal, err := v.openJournal(folder, header, p.retrace)
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	if p.data != nil {
		v.limitCache(p.data)
	}
	workers, err := v.joinCluster(ctx, p.label)
	if err != nil {
		return nil, err
	}
	defer workers.close()
	journal.Exact = workers.Reproducible
	defer v.endProgress()
	if p.timeLimit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.timeLimit)
		defer cancel()
	}
	return p.work(ctx, runServices{header: header, journal: journal, workers: workers})
}

// openJournal starts or continues the checkpoint of an unfinished run.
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

// finish prints the result even if it cannot be saved.
func (p *runPlan[R]) finish(v *invocation, folder *runfolder.Folder, result *R) error {
	var saveErr error
	if !folder.Finished() {
		saveErr = p.save(result, folder)
	}
	if err := errors.Join(saveErr, p.print(result)); err != nil {
		return err
	}
	if !folder.Finished() {
		v.log.Info("saved", "folder", folder.Path)
	}
	if err := p.shortfall(result); err != nil {
		return failure{withAdvice(err, folder), exitNotConverged}
	}
	return nil
}

// save keeps the result even if its report cannot be drawn.
func (p *runPlan[R]) save(result *R, folder *runfolder.Folder) error {
	files, err := p.files(result)
	if err != nil {
		return err
	}
	drawn, err := p.draw(result)
	save := folder.Save
	if errors.As(p.shortfall(result), new(resumable)) {
		save = folder.SaveUnfinished
	}
	return errors.Join(err, save(append(files, drawn...)))
}

func withAdvice(err error, folder *runfolder.Folder) error {
	if errors.As(err, new(resumable)) {
		return fmt.Errorf("%w; to continue, repeat the command with --resume --out %s", err, folder.Path)
	}
	if errors.As(err, new(partial)) {
		return fmt.Errorf("%w; all else is saved in %s", err, folder.Path)
	}
	return fmt.Errorf("%w; the best point is saved in %s", err, folder.Path)
}
