package simfile

import (
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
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
