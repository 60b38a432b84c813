package simfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/sim"
)

// Format is a kind of output.
type Format struct {
	// names holds the format's name, and then its other suffixes.
	names []string
	// write is given a way to have the bytes of every chromosome, in order, from render.
	write  func(ctx context.Context, w io.Writer, j *Job, chromosomes func(io.Writer) error) error
	render func(*Job) func(*chromosome) error
}

// The formats.
var (
	MS          = &Format{[]string{"ms"}, writeMS, renderMS}
	VCF         = &Format{[]string{"vcf"}, writeVCF, renderVCF}
	FASTA       = &Format{[]string{"fasta", "fa", "fas", "fna"}, writeFASTA, renderFASTA}
	Multihetsep = &Format{[]string{"multihetsep", "mhs"}, writeMultihetsep, renderMultihetsep}
	Packed      = &Format{[]string{"packed", "csw"}, writePacked, renderPacked}
)

// Named returns the format with a name or suffix, in any letter case, or nil.
func Named(name string) *Format {
	for _, format := range []*Format{MS, VCF, FASTA, Multihetsep, Packed} {
		if slices.Contains(format.names, strings.ToLower(name)) {
			return format
		}
	}
	return nil
}

// FormatOf returns the format that a path's suffix names, before any .txt and .gz, or nil.
func FormatOf(path string) *Format {
	stem := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz"), ".txt")
	return Named(stem[strings.LastIndexByte(stem, '.')+1:])
}

// Write simulates the job into w.
func (f *Format) Write(ctx context.Context, w io.Writer, job *Job) error {
	if err := f.check(job); err != nil {
		return err
	}
	return f.write(ctx, w, job, func(w io.Writer) error {
		if c, compresses := w.(*compressor); compresses {
			return c.addChromosomes(ctx, f, job)
		}
		if job.Remote != nil {
			return job.runRemotely(ctx, w, f, false)
		}
		return job.run(ctx, w, f.render(job))
	})
}

func (f *Format) check(job *Job) error {
	if _, err := sim.New(job.Demography, job.Haplotypes); err != nil {
		return err
	}
	switch {
	case f == MS && job.Mutation != sim.InfiniteSites:
		return errors.New("ms output has two alleles at a site, so it needs infinite-sites mutation")
	case f == MS && job.Masked():
		return errors.New("ms output cannot show missing sites: under a mask, write VCF or another format")
	case f == Packed && len(job.populations()) > maxPackedHaplotypes:
		return fmt.Errorf("the packed format holds every pair, so it takes at most %d haplotypes: write VCF instead", maxPackedHaplotypes)
	}
	return nil
}
