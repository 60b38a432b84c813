package simfile

import (
	"compress/gzip"
	"context"
	"errors"
	"io"

	"github.com/biogo/hts/bgzf"

	"github.com/coalswarm/coalswarm/internal/base/parallel"
)

// compressor writes as bgzip does. Its blocks end where they are full and where an order of
// chromosomes does, so the bytes are the same whether it or the workers compress those.
type compressor struct {
	blocks *bgzf.Writer
	// file is where the blocks go.
	file *switchable
	// filled counts the bytes in the open block.
	filled int
}

// switchable is a writer that can be replaced.
type switchable struct{ io.Writer }

func newCompressor(w io.Writer, threads int) (c *compressor, err error) {
	c = &compressor{file: &switchable{w}}
	c.blocks, err = bgzf.NewWriterLevel(c.file, gzip.BestSpeed, parallel.Threads(threads))
	return c, err
}

// Write cuts text at the end of each block, which would otherwise end early rather than take a part of it.
func (c *compressor) Write(text []byte) (written int, err error) {
	for written < len(text) && err == nil {
		var n int
		n, err = c.blocks.Write(text[written:min(len(text), written+bgzf.BlockSize-c.filled)])
		written, c.filled = written+n, (c.filled+n)%bgzf.BlockSize
	}
	return written, err
}

func (c *compressor) endBlock() error {
	c.filled = 0
	return c.blocks.Flush()
}

// drain returns once all that was written is in the file.
func (c *compressor) drain() error {
	if err := c.endBlock(); err != nil {
		return err
	}
	return c.blocks.Wait()
}

func (f *Format) writeCompressed(ctx context.Context, w io.Writer, job *Job) error {
	c, err := newCompressor(w, job.Threads)
	if err != nil {
		return err
	}
	if err := f.Write(ctx, c, job); err != nil {
		return err // Close can block after a failed write
	}
	return c.blocks.Close()
}

// addChromosomes compresses them where they are simulated.
func (c *compressor) addChromosomes(ctx context.Context, f *Format, job *Job) error {
	if job.Remote != nil {
		if err := c.drain(); err != nil {
			return err
		}
		return job.runRemotely(ctx, c.file, f, true)
	}
	ends, _ := job.orders()
	local := *job
	local.Progress = func(done int) {
		if done == ends[0] {
			_, ends = c.endBlock(), ends[1:] // a failure shows again in the next write, or on closing
		}
		if job.Progress != nil {
			job.Progress(done)
		}
	}
	if err := c.endBlock(); err != nil {
		return err
	}
	return local.run(ctx, c, f.render(job))
}

// compressOrder is a worker's part of addChromosomes. It writes no mark of the end of a file.
func compressOrder(ctx context.Context, w io.Writer, f *Format, job *Job) error {
	// The compressor's threads are left waiting unless it is closed, which is safe only if no write has failed.
	out := &errorKeeper{Writer: w}
	c, err := newCompressor(out, 1)
	if err != nil {
		return err
	}
	err = errors.Join(job.run(ctx, c, f.render(job)), c.drain())
	c.file.Writer = io.Discard
	return errors.Join(err, out.err, c.blocks.Close())
}

// errorKeeper keeps its first error, and discards all that follows.
type errorKeeper struct {
	io.Writer
	err error
}

func (p *errorKeeper) Write(text []byte) (int, error) {
	if p.err == nil {
		_, p.err = p.Writer.Write(text)
	}
	return len(text), nil
}
