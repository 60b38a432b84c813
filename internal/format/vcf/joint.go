package vcf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// File is one of those that [Join] reads as one.
type File struct {
	Path string
	// Open leaves the cursor on the header, and names the file in its errors.
	Open func() (*textio.DataFile, error)
	// Pipe means that it can be opened only once. Other files are closed until their contigs come up.
	Pipe bool

	// SHA256, Warnings and Unused are set by Scan. An unused file has no chosen sample.
	SHA256   string
	Warnings []string
	Unused   bool

	data   *textio.DataFile // nil while it is closed
	reader *Reader
	// samples are those of the header, and firstContig that of the first record.
	samples     []string
	firstContig string
}

// Join reads files of different samples as if they were one VCF. A sample may have
// a file for each contig, and a mask of its own in the selection. Close the reader afterwards.
//
// Each file is scanned under the rules for a lone one, and their stretches are then laid side by side.
func Join(files []*File, opts Options) (r *Reader, err error) {
	r = &Reader{opts: opts, files: files, lengths: region.Lengths{}, columns: map[string]int{}}
	for _, file := range files {
		if err := r.inspect(file); err != nil {
			r.Close()
			return nil, err
		}
	}
	return r, nil
}

// Close closes the files of Join that are still open.
func (r *Reader) Close() {
	for _, file := range r.files {
		file.close()
	}
}

func (f *File) open(opts Options) (err error) {
	if f.data != nil {
		return nil
	}
	f.data, err = f.Open()
	if err != nil {
		return err
	}
	f.reader, err = newReader(f.data.Cursor, opts)
	return f.blame(err)
}

func (f *File) close() {
	if f.data != nil {
		f.data.Close()
	}
	f.data, f.reader = nil, nil
}

// finish takes the hash, and closes the file.
func (f *File) finish() (err error) {
	defer f.close()
	f.SHA256, err = f.data.Finish()
	return f.blame(err)
}

func (f *File) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.Path, err)
}

// inspect takes in what a file's header and first records show.
func (r *Reader) inspect(file *File) error {
	if err := file.open(r.opts); err != nil {
		return err
	}
	if !file.Pipe {
		defer file.close()
	}
	own := file.reader
	if own.malformed {
		// Its kind is unknown, so let its bad record speak first.
		return file.blame(own.Scan(nil, func(*Stretch) error { return nil }))
	}
	r.Kind = cmp.Or(r.Kind, own.Kind)
	if own.Kind != r.Kind {
		return fmt.Errorf("%s is %s, but %s is %s: the files of several samples must be of one kind, which --format can set",
			file.Path, own.Kind, r.files[0].Path, r.Kind)
	}
	own.eachPreviewed(func(row *row) {
		if file.firstContig == "" {
			file.firstContig = string(textio.Trim(row.column(chromColumn)))
		}
	})
	file.samples = own.Samples
	for column, name := range own.Samples {
		if _, known := r.columns[name]; !known {
			r.columns[name] = len(r.Samples)
			r.Samples, r.haploid = append(r.Samples, name), append(r.haploid, true)
		}
		// A file of a sex chromosome may show a diploid as a haploid.
		r.haploid[r.columns[name]] = r.haploid[r.columns[name]] && own.ploidy(column) == 1
	}
	return file.blame(r.addContigs(own))
}

// addContigs keeps the order of the header that lists the most.
func (r *Reader) addContigs(own *Reader) error {
	var added []string
	for _, name := range own.listed {
		known, length := r.lengths.Of(name), own.lengths.Of(name)
		switch {
		case known == 0 && length > 0:
			r.lengths.Set(name, length)
			added = append(added, name)
		case known != length && length > 0:
			return fmt.Errorf("contig %q has %d bases here and %d in an earlier file: the samples must be called against one assembly",
				name, length, known)
		}
	}
	if len(own.listed) == len(r.listed)+len(added) {
		r.listed = own.listed
	} else {
		r.listed = append(slices.Clip(r.listed), added...)
	}
	return nil
}

// shareHeader lets a file's own copy of the contigs go, since hundreds of those can outweigh the data.
func (r *Reader) shareHeader(own *Reader) {
	if slices.Equal(own.listed, r.listed) && maps.Equal(own.lengths, r.lengths) {
		own.listed, own.lengths = r.listed, r.lengths
	}
}

// contigOrder compares contigs, in lower case, by their places in the headers. Others follow, as chr2 before chr10.
func (r *Reader) contigOrder() func(a, b string) int {
	fromEnd := make(map[string]int, len(r.listed))
	for i, name := range r.listed {
		fromEnd[strings.ToLower(name)] = len(r.listed) - i
	}
	return func(a, b string) int {
		return cmp.Or(fromEnd[b]-fromEnd[a], len(a)-len(b), strings.Compare(a, b))
	}
}
