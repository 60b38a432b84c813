package simfile

import (
	"compress/gzip"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/biogo/hts/bgzf"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
)

// CallablePath is where the mask of a VCF is saved.
func CallablePath(vcf string) string { return vcf + ".callable.bed" }

// Save simulates the job into a file, which appears only once it is whole. A
// name that ends in .gz is compressed as by bgzip. A VCF under a mask has that
// mask saved beside it, at CallablePath.
func (f *Format) Save(ctx context.Context, path string, job *Job, guard atomicfile.Guard, mode fs.FileMode) error {
	withMask := f == VCF && job.Masked()
	if withMask {
		if err := guard.Check(CallablePath(path)); err != nil {
			return err
		}
	}
	return guard.Write(path, mode, func(w io.Writer) error {
		write := f.Write
		if strings.EqualFold(filepath.Ext(path), ".gz") {
			write = f.writeCompressed
		}
		if err := write(ctx, w, job); err != nil || !withMask {
			return err
		}
		return guard.Write(CallablePath(path), mode, job.WriteCallable)
	})
}

func (f *Format) writeCompressed(ctx context.Context, w io.Writer, job *Job) error {
	compressed, err := bgzf.NewWriterLevel(w, gzip.BestSpeed, parallel.Threads(job.Threads))
	if err != nil {
		return err
	}
	if err := f.Write(ctx, &fullBlocks{out: compressed}, job); err != nil {
		return err // Close can block after a failed write
	}
	return compressed.Close()
}

// fullBlocks cuts each write where a block of bgzip ends. The compressor would
// otherwise end blocks early, at places that depend on who wrote how much.
type fullBlocks struct {
	out    io.Writer
	filled int
}

func (b *fullBlocks) Write(text []byte) (written int, err error) {
	for written < len(text) && err == nil {
		var n int
		n, err = b.out.Write(text[written:min(len(text), written+bgzf.BlockSize-b.filled)])
		written, b.filled = written+n, (b.filled+n)%bgzf.BlockSize
	}
	return written, err
}
