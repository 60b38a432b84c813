package align

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/coalswarm/coalswarm/internal/textio"
)

// DefaultBlockSize is the usual value of Options.BlockSize.
const DefaultBlockSize = 1_000_000

// maxOpenFiles bounds the memory that decompressors hold, some 5 MB each.
const maxOpenFiles = 8

// Options says what Load reads and how it cuts it.
type Options struct {
	// Pair names two haplotypes as "A,B": FASTA record names, or multihetsep
	// columns counted from 0. It may be empty when each file holds one pair.
	Pair string
	// Populations asks instead for every pair within and between populations.
	Populations []Population
	// PairFiles takes the place of Load's paths, for files that each hold one pair.
	PairFiles []PairFiles
	// PopulationNames fixes the numbering of populations, and Pair is then from
	// the first two. Without it they are numbered in the order of Populations.
	PopulationNames []string
	// BlockSize cuts each contig at its multiples; 0 keeps contigs whole.
	BlockSize int64
	// PhaseSeed decides which phasing is taken where a file lists several.
	PhaseSeed uint64
	// Threads is the most files read at once, up to 8; 0 means one per CPU.
	Threads int
}

// Load reads data files, recognising each one's format and compression by its
// content. The path "-" is standard input. Contigs and blocks follow the order
// of paths, and nothing in the result depends on Threads.
//
// Load accepts data that cannot be fitted; Dataset.Informative tells.
func Load(ctx context.Context, paths []string, opts Options) (*Dataset, error) {
	if opts.BlockSize < 0 {
		return nil, fmt.Errorf("block size %d is negative", opts.BlockSize)
	}
	wanted, err := opts.pairs()
	if err != nil {
		return nil, err
	}
	paths, kinds, err := opts.listFiles(paths)
	if err != nil {
		return nil, err
	}
	if err := refuseRepeats(paths); err != nil {
		return nil, err
	}
	// A read from a silent pipe cannot be interrupted, so wait beside it.
	done := make(chan []fileResult, 1)
	go func() { done <- readFiles(ctx, paths, wanted, opts) }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case results := <-done:
		for i, kind := range kinds {
			results[i].relabel(kind)
		}
		return joinFiles(results, opts.populationNames())
	}
}

// listFiles gives the files to read and, for PairFiles, the kind of pair in each.
func (o *Options) listFiles(paths []string) (all []string, kinds [][2]int, err error) {
	if len(paths) > 0 && len(o.PairFiles) > 0 {
		return nil, nil, fmt.Errorf("%s has no kind of pair: with --pair-files, give every file that way, and quote each glob", paths[0])
	}
	for _, files := range o.PairFiles {
		kind := [2]int{slices.Min(files.Populations[:]), slices.Max(files.Populations[:])}
		if known := len(o.PopulationNames); kind[0] < 0 || known > 0 && kind[1] >= known {
			return nil, nil, fmt.Errorf("--pair-files %s: the model's populations are %s", kindName(kind), listNames(o.PopulationNames))
		}
		paths = append(paths, files.Paths...)
		kinds = append(kinds, slices.Repeat([][2]int{kind}, len(files.Paths))...)
	}
	if len(paths) == 0 {
		return nil, nil, errors.New("no data files given")
	}
	return paths, kinds, nil
}

func kindName(kind [2]int) string { return fmt.Sprintf("%d%d", kind[0]+1, kind[1]+1) }

// refuseRepeats finds a file that is given twice, under any two names.
func refuseRepeats(paths []string) error {
	type file struct {
		path string
		info os.FileInfo
	}
	alike := map[[2]int64][]file{}
	for i, path := range paths {
		if path == textio.Stdin {
			if slices.Contains(paths[:i], path) {
				return errors.New("standard input (-) is given twice")
			}
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
		}
		key := [2]int64{info.Size(), info.ModTime().UnixNano()}
		for _, earlier := range alike[key] {
			if os.SameFile(earlier.info, info) {
				return fmt.Errorf("%s: the same file is given twice (first as %s)", path, earlier.path)
			}
		}
		alike[key] = append(alike[key], file{path, info})
	}
	return nil
}

type fileResult struct {
	input  Input
	tracks []Track
	err    error
}

// relabel makes a file's pair one of the given kind. Haplotype names are
// dropped, since they mean nothing outside that file.
func (r *fileResult) relabel(kind [2]int) {
	for i := range r.tracks {
		track := &r.tracks[i]
		track.Name, track.Haplotypes, track.Populations = kindName(kind), [2]string{}, kind
		for j := range track.Blocks {
			track.Blocks[j].Populations = kind
		}
	}
}

// readFiles starts files in order and none after a failure, so the first error
// in its results is the same for any number of threads.
func readFiles(ctx context.Context, paths []string, pairs []pair, opts Options) []fileResult {
	results := make([]fileResult, len(paths))
	var group errgroup.Group
	group.SetLimit(min(cmp.Or(max(opts.Threads, 0), runtime.GOMAXPROCS(0)), maxOpenFiles))
	var failed atomic.Bool
	for i := 0; i < len(paths) && !failed.Load(); i++ {
		group.Go(func() error {
			r := &results[i]
			if r.input, r.tracks, r.err = readFile(ctx, paths[i], pairs, opts); r.err != nil {
				failed.Store(true)
			}
			return nil
		})
	}
	_ = group.Wait() // errors are in the results
	return results
}

// joinFiles adds up tracks over files. Files with one pair each share a track
// for each kind, whatever they call their haplotypes.
func joinFiles(results []fileResult, populations []string) (*Dataset, error) {
	type key struct {
		haplotypes  [2]string
		populations [2]int
	}
	data := &Dataset{Populations: populations}
	index := map[key]int{}
	for _, file := range results {
		if file.err != nil {
			return nil, file.err
		}
		data.Inputs = append(data.Inputs, file.input)
		for _, part := range file.tracks {
			k := key{populations: part.Populations}
			if len(file.tracks) > 1 {
				k.haplotypes = part.Haplotypes
			}
			i, found := index[k]
			if !found {
				index[k] = len(data.Tracks)
				data.Tracks = append(data.Tracks, part)
				continue
			}
			track := &data.Tracks[i]
			track.Contigs = append(track.Contigs, part.Contigs...)
			track.Blocks = append(track.Blocks, part.Blocks...)
		}
	}
	slices.SortStableFunc(data.Tracks, func(a, b Track) int { return slices.Compare(a.Populations[:], b.Populations[:]) })
	return data, nil
}

func readFile(ctx context.Context, path string, pairs []pair, opts Options) (Input, []Track, error) {
	raw, err := textio.OpenRaw(path)
	if err != nil {
		return Input{}, nil, err
	}
	defer raw.Close()
	hash := sha256.New()
	formatName, tracks, err := readTracks(ctx, path, io.TeeReader(raw, hash), pairs, opts)
	if err != nil {
		return Input{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	return Input{Path: path, Format: formatName, SHA256: hex.EncodeToString(hash.Sum(nil))}, tracks, nil
}

func readTracks(ctx context.Context, path string, raw io.Reader, pairs []pair, opts Options) (string, []Track, error) {
	text, err := textio.Decode(raw)
	if err != nil {
		return "", nil, err
	}
	defer text.Close()
	file := &source{cursor: newCursor(ctx, text, place{line: 1}), path: path, opts: opts}
	if ahead, _ := file.peek(len(packedMagic)); bytes.HasPrefix(ahead, []byte(packedMagic)) {
		tracks, err := readPackedTracks(file)
		return "packed", tracks, err
	}
	format, err := recognise(file.cursor)
	if err != nil {
		return "", nil, err
	}
	builders := make([]*trackBuilder, len(pairs))
	for i, p := range pairs {
		builders[i] = newTrackBuilder(p, path, opts.BlockSize)
	}
	if err := format.read(file, builders); err != nil {
		return "", nil, err
	}
	tracks := make([]Track, len(pairs))
	for i, builder := range builders {
		if tracks[i], err = builder.finish(); err != nil {
			return "", nil, err
		}
	}
	return format.name, tracks, nil
}

func readPackedTracks(file *source) (tracks []Track, err error) {
	content, err := io.ReadAll(io.MultiReader(bytes.NewReader(file.unread), file.text))
	if err != nil {
		return nil, err
	}
	header, stored, err := unpack(content)
	for i := range stored {
		track := header.Tracks[i].track()
		for _, contig := range stored[i] {
			track.Contigs = append(track.Contigs, contig.Contig)
			track.Blocks = append(track.Blocks, contig.blocks...)
		}
		tracks = append(tracks, track)
	}
	return tracks, err
}
