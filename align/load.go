package align

import (
	"bytes"
	"context"
	"errors"

	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// maxOpenFiles bounds the memory that decompressors hold, some 5 MB each.
const maxOpenFiles = 8

// Load reads data files, recognising each one's format and compression by its
// content. The path "-" is standard input. Contigs and blocks follow the order
// of paths, and nothing in the result depends on Threads. VCFs among which the
// named samples are spread are read side by side, in the order of their headers' contigs.
//
// Load accepts data that cannot be fitted; Dataset.Plausible tells.
func Load(ctx context.Context, paths []string, opts Options) (*Dataset, error) {
	opts.trimTable()
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	paths, kinds, err := opts.listFiles(paths)
	if err != nil {
		return nil, err
	}
	r := &request{Options: opts, ctx: ctx}
	return await(ctx, func() (data *Dataset, err error) {
		err = r.readFiles(paths, func(files []*source, inputs []Input) error {
			files, err = r.compareGenomes(files)
			if err == nil {
				data, err = r.join(files, kinds, inputs)
			}
			return err
		})
		return data, err
	})
}

// await waits beside some reading, since one from a silent pipe cannot be interrupted.
func await[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case err := <-done:
		return value, err
	}
}

// readFiles passes them to use while those that hold a genome are still open.
func (r *request) readFiles(paths []string, use func([]*source, []Input) error) (err error) {
	r.selection, err = region.Select(r.ctx, region.Request{
		Include: r.Include, SampleMasks: r.SampleMasks, Exclude: r.Exclude, IncludeRows: r.IncludeRows, ExcludeRows: r.ExcludeRows,
		Regions: r.Regions, AllContigs: r.AllContigs, Trust: r.Trust,
	})
	if err != nil {
		return err
	}
	if r.ContigLengths != "" {
		r.lengths, err = region.ReadLengths(r.ctx, r.ContigLengths)
		if err != nil {
			return err
		}
	}
	if err := r.readMaps(); err != nil {
		return err
	}
	r.namesFiles = namesFiles(r.names(), paths)
	files := make([]*source, len(paths))
	for i, path := range paths {
		files[i] = r.newSource(path)
	}
	defer closeGenomes(files)
	sources := files
	if r.joinsSamples(paths) {
		var joint *source
		joint, err = r.readJoint(files)
		sources = []*source{joint}
	} else {
		threads := min(parallel.Threads(r.Threads), maxOpenFiles)
		err = parallel.Each(r.ctx, threads, len(files), func(i int) error { return files[i].read() })
	}
	if err != nil {
		return err
	}
	inputs := make([]Input, len(files))
	for i, file := range files {
		inputs[i] = file.input
	}
	if err := r.checkUsed(inputs); err != nil {
		return err
	}
	return use(sources, inputs)
}

func (s *source) read() (err error) {
	if isFolder(s.input.Path) {
		return readZipHMM(s)
	}
	s.input.SHA256, err = textio.ReadData(s.ctx, s.input.Path, !s.SkipHashes, s.readText)
	return err
}

func (s *source) readText(text *textio.Cursor) error {
	s.text = text
	defer func() { s.text = nil }() // frees its buffer
	switch ahead, _ := s.text.Peek(len(packedMagic)); {
	case bytes.HasPrefix(ahead, []byte(packedMagic)) || s.Format == formatPacked:
		return readPacked(s)
	case s.Format == formatZipHMM:
		return errors.New("ZipHMM data are a folder, not a file")
	}
	format, err := recognise(s.text, s.Format)
	if err != nil {
		return err
	}
	s.input.Format = format.name
	if err := format.read(s); errors.Is(err, errNoneWanted) {
		return nil
	} else if err != nil {
		return err
	}
	s.closeContigs()
	return nil
}
