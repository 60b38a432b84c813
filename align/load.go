package align

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// maxOpenFiles bounds the memory that decompressors hold, some 5 MB each.
const maxOpenFiles = 8

// Load reads data files, recognising each one's format and compression by its
// content. The path "-" is standard input. Contigs and blocks follow the order
// of paths, and nothing in the result depends on Threads.
//
// Load accepts data that cannot be fitted; Dataset.Plausible tells.
func Load(ctx context.Context, paths []string, opts Options) (*Dataset, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	paths, kinds, err := opts.listFiles(paths)
	if err != nil {
		return nil, err
	}
	// A read from a silent pipe cannot be interrupted, so wait beside it.
	var data *Dataset
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = (&request{Options: opts, ctx: ctx}).load(paths, kinds)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		return data, err
	}
}

func (r *request) load(paths []string, kinds [][2]int) (data *Dataset, err error) {
	r.selection, err = region.Select(r.ctx, region.Request{
		Include: r.Include, Exclude: r.Exclude, IncludeRows: r.IncludeRows, ExcludeRows: r.ExcludeRows,
		Regions: r.Regions, AllContigs: r.AllContigs, Trust: r.Trust,
	})
	if err != nil {
		return nil, err
	}
	if r.ContigLengths != "" {
		if r.lengths, err = region.ReadLengths(r.ctx, r.ContigLengths); err != nil {
			return nil, err
		}
	}
	r.namesFiles = namesFiles(r.names(), paths)
	files := make([]*source, len(paths))
	for i, path := range paths {
		files[i] = r.newSource(path)
	}
	defer closeGenomes(files)
	threads := min(parallel.Threads(r.Threads), maxOpenFiles)
	if err := parallel.Each(r.ctx, threads, len(files), func(i int) error { return files[i].read() }); err != nil {
		return nil, r.findSampleElsewhere(err, paths)
	}
	inputs := make([]Input, len(files))
	for i, file := range files {
		inputs[i] = file.input
	}
	if err := r.checkUsed(inputs); err != nil {
		return nil, err
	}
	if files, err = r.compareGenomes(files); err != nil {
		return nil, err
	}
	return r.join(files, kinds, inputs)
}

func (s *source) read() error {
	path := s.input.Path
	if isFolder(path) {
		return readZipHMM(s)
	}
	raw, err := textio.OpenRaw(path)
	if err != nil {
		return err
	}
	defer raw.Close()
	hash, stored := sha256.New(), io.Reader(raw)
	if !s.SkipHashes {
		stored = io.TeeReader(raw, hash)
	}
	if err := s.readText(stored); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	s.noteHash(hash)
	return nil
}

func (s *source) noteHash(h hash.Hash) {
	if !s.SkipHashes {
		s.input.SHA256 = hex.EncodeToString(h.Sum(nil))
	}
}

func (s *source) readText(raw io.Reader) error {
	text, err := textio.Decode(raw)
	if err != nil {
		return err
	}
	defer text.Close()
	s.text = textio.NewCursor(s.ctx, text)
	defer func() { s.text = nil }() // frees its buffer
	switch ahead, _ := s.text.Peek(len(packedMagic)); {
	case bytes.HasPrefix(ahead, []byte(packedMagic)) || s.Format == formatPacked:
		return readPacked(s)
	case bytes.HasPrefix(ahead, []byte("BCF\x02")):
		return errors.New("BCF is read through a pipe: bcftools view FILE | coalswarm ... -")
	case s.Format == formatZipHMM:
		return errors.New("ZipHMM data are a folder, not a file")
	}
	format, err := recognise(s.text, s.Format)
	if err != nil {
		return err
	}
	s.input.Format = format.name
	return format.read(s)
}
