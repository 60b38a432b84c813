package result

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/cli/config"
	"github.com/coalswarm/coalswarm/internal/format/doubt"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Source is what it takes, besides Settings and Inputs, to load a fit's data
// again. It is kept out of Settings because files may move before --resume.
type Source struct {
	// Directory is where the fit ran. It is set only if some path is relative.
	Directory string `json:"directory,omitempty"`
	// Kinds holds the two populations of each input, if --pair-files gave them.
	Kinds [][2]int `json:"pair_files,omitempty"`
	// Populations is the numbering that the model fixed.
	Populations []string `json:"populations,omitempty"`
	// Masks holds the hashes of the files that chose the sites. The first release saved none.
	Masks []align.Input `json:"masks,omitempty"`
}

func sourceOf(model *demography.Model, data *align.Dataset, settings *config.Run) (s Source) {
	paths := slices.Concat(inputPaths(data.Inputs), inputPaths(settings.MaskFiles()))
	if slices.ContainsFunc(paths, isRelative) {
		s.Directory, _ = os.Getwd() // without it, paths are taken as they stand
	}
	for _, files := range settings.PairFiles {
		s.Kinds = append(s.Kinds, slices.Repeat([][2]int{files.Populations}, len(align.ExpandFolders(files.Paths)))...)
	}
	if len(model.Populations) > 0 {
		s.Populations = data.Populations
	}
	return s
}

func isRelative(path string) bool { return path != "" && path != textio.Stdin && !filepath.IsAbs(path) }

func inputPaths(inputs []align.Input) (paths []string) {
	for _, input := range inputs {
		paths = append(paths, input.Path)
	}
	return paths
}

// locate looks for a relative path where the fit ran, and then here.
func (s *Source) locate(path string) string {
	// Join would cancel "..", which is wrong after a symbolic link.
	there := s.Directory + string(filepath.Separator) + path
	if _, err := os.Stat(there); err == nil && isRelative(path) && s.Directory != "" {
		return there
	}
	return path
}

// InputFiles lists the data, masks and model file that the fit read, where they can still be found.
func (r *Result) InputFiles() []string {
	settings := r.Settings
	paths := slices.Concat(inputPaths(r.Inputs), inputPaths(settings.MaskFiles()), []string{settings.Model})
	return config.FilesIn(r.Source.locateAll(paths, nil))
}

// Moved names the files of a fit that are no longer where it read them. An
// empty field stands for the fit's own.
type Moved struct {
	Data, Include, Exclude        []string
	MutationMap, RecombinationMap []string
	ContigLengths                 string
	SampleMasks                   map[string][]string
}

// LoadData reads the files that were fitted, and refuses any others. Another
// release may have counted their sites differently; a warning in the data then says so.
func (r *Result) LoadData(ctx context.Context, moved Moved, threads int) (*align.Dataset, error) {
	paths, err := r.DataPaths(moved.Data)
	if err != nil {
		return nil, err
	}
	opts, err := r.Settings.LoadOptions(ctx)
	if err != nil {
		return nil, err
	}
	opts.Threads = threads
	opts.PopulationNames = r.Source.Populations
	opts.SkipHashes = false
	opts.PairFiles = nil
	opts.Include = r.Source.locateAll(opts.Include, moved.Include)
	opts.PopulationsFromTable = len(opts.Populations) > 0 // the hashes vouch for the samples
	opts.SampleMasks = map[string][]string{}
	for sample, files := range r.Settings.SampleMasks {
		opts.SampleMasks[sample] = r.Source.locateAll(files, moved.SampleMasks[sample])
	}
	opts.Exclude = r.Source.locateAll(opts.Exclude, moved.Exclude)
	opts.ContigLengths = r.Source.locate(opts.ContigLengths)
	if moved.ContigLengths != "" {
		opts.ContigLengths = moved.ContigLengths
	}
	opts.MutationMap = r.Source.locateAll(opts.MutationMap, moved.MutationMap)
	opts.RecombinationMap = r.Source.locateAll(opts.RecombinationMap, moved.RecombinationMap)
	found := &config.Input{Masks: opts.Masks, KnownRates: opts.KnownRates, ContigLengths: opts.ContigLengths}
	for _, mask := range found.MaskFiles() {
		if _, err := os.Stat(mask.Path); err != nil && mask.Path != textio.Stdin {
			return nil, fmt.Errorf("%s: %w; if it has moved, give the fit's --%s again", mask.Path, errors.Unwrap(err), mask.Format)
		}
	}
	if len(r.Source.Kinds) == len(paths) {
		for i, kind := range r.Source.Kinds {
			opts.PairFiles = append(opts.PairFiles, align.PairFiles{Populations: kind, Paths: paths[i : i+1]})
		}
		paths = nil
	}
	data, err := r.loadSamePairs(ctx, paths, opts)
	if err != nil {
		return nil, err
	}
	masks, err := found.HashMasks()
	if err != nil {
		return nil, err
	}
	return data, r.checkSame(data, masks)
}

// loadSamePairs follows the fit's choice of phase. Releases that made none used every pair, with any unknown phase drawn.
func (r *Result) loadSamePairs(ctx context.Context, paths []string, opts align.Options) (*align.Dataset, error) {
	opts.Phased, opts.Unphased = false, true
	opts.DrawPhase = r.Phasing == nil || !r.Phasing.Free
	if r.Triples != nil {
		opts.Phased, opts.Unphased, opts.DrawPhase = true, false, false
	}
	data, err := loadFitted(ctx, paths, opts)
	if err != nil || r.Phasing != nil || opts.AllPairs || len(data.Tracks) == 1 || data.Counts().Sites() >= r.Sites.Sites() {
		return data, err
	}
	opts.AllPairs = true
	return loadFitted(ctx, paths, opts)
}

// loadFitted overrules the checks that the release which made a fit did not have.
func loadFitted(ctx context.Context, paths []string, opts align.Options) (*align.Dataset, error) {
	for {
		data, err := align.Load(ctx, paths, opts)
		var failed *doubt.Error
		if !errors.As(err, &failed) || doubt.Trust(opts.Trust).Has(failed.Check) {
			return data, err
		}
		opts.Trust = append(slices.Clip(opts.Trust), string(failed.Check))
	}
}

func (s *Source) locateAll(paths, moved []string) (found []string) {
	if len(moved) > 0 {
		return moved
	}
	for _, path := range paths {
		found = append(found, s.locate(path))
	}
	return found
}

// DataPaths gives a path for each input. Moved files that have kept their names may come in any order.
func (r *Result) DataPaths(moved []string) ([]string, error) {
	if len(moved) == 0 {
		paths := r.Source.locateAll(inputPaths(r.Inputs), nil)
		for _, path := range paths {
			if path == textio.Stdin {
				return nil, errors.New("the fit read standard input: name its data, or -, after the run's folder")
			}
			if _, err := os.Stat(path); err != nil {
				return nil, fmt.Errorf("the fit's input %s: %w; if the data have moved, name them after the run's folder",
					path, errors.Unwrap(err))
			}
		}
		return paths, nil
	}
	moved = align.ExpandFolders(moved)
	if len(moved) != len(r.Inputs) {
		return nil, fmt.Errorf("the number of data files is %d, but the fit read %d: name them all", len(moved), len(r.Inputs))
	}
	byName := map[string][]string{}
	for _, path := range moved {
		byName[filepath.Base(path)] = append(byName[filepath.Base(path)], path)
	}
	var ordered []string
	for _, input := range r.Inputs {
		name := filepath.Base(input.Path)
		if len(byName[name]) == 0 {
			return moved, nil
		}
		ordered = append(ordered, byName[name][0])
		byName[name] = byName[name][1:]
	}
	return ordered, nil
}

func (r *Result) checkSame(data *align.Dataset, masks []align.Input) error {
	for i, input := range data.Inputs {
		if i >= len(r.Inputs) || input.SHA256 != r.Inputs[i].SHA256 {
			return fmt.Errorf("%s is not the file that was fitted: its SHA-256 differs from that of %s in result.json",
				input.Path, r.Inputs[min(i, len(r.Inputs)-1)].Path)
		}
	}
	hashed, err := r.checkMasks(masks)
	now := data.Counts()
	if err != nil || now == r.Sites {
		return err
	}
	counts := fmt.Sprintf("the files now give %d called sites with %d differences, but the fit had %d with %d",
		now.Called(), now.Different, r.Sites.Called(), r.Sites.Different)
	switch {
	case hashed:
		data.Warnings = append(data.Warnings, counts+": the release that made it read them by other rules")
	case r.Source.Masks == nil:
		data.Warnings = append(data.Warnings, counts+": the release that made it read them by other rules, or a mask has changed")
	default:
		return errors.New(counts + ": has a mask changed?")
	}
	return nil
}

// checkMasks refuses masks that are known to differ from the fit's, and reports whether all are known to be the same.
func (r *Result) checkMasks(masks []align.Input) (hashed bool, err error) {
	fitted := r.Source.Masks
	count := len(r.Settings.MaskFiles())
	if len(masks) != count {
		return false, fmt.Errorf("the number of masks is %d, but the fit had %d: has a mask changed?", len(masks), count)
	}
	piped := func(mask align.Input) bool { return mask.SHA256 == "" }
	if len(fitted) != count || slices.ContainsFunc(slices.Concat(masks, fitted), piped) {
		return false, nil
	}
	fitted = slices.Clone(fitted)
	for _, mask := range masks {
		i := slices.IndexFunc(fitted, func(was align.Input) bool {
			return was.Format == mask.Format && was.SHA256 == mask.SHA256
		})
		if i < 0 {
			return false, fmt.Errorf("%s is not a file that the fit had as --%s: has a mask changed?", mask.Path, mask.Format)
		}
		fitted = slices.Delete(fitted, i, i+1)
	}
	return true, nil
}
