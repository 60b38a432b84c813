package simfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// JobKind names the jobs that [Produce] runs.
const JobKind = "chromosomes"

const (
	// A worker gets chromosomes until they have enough bases to hide the cost of a task, or are too many.
	enoughBases, mostInOrder = 1 << 25, 1 << 10
	// secondsPerBase is a guess for each haplotype, on the slow side so that no first task seems overdue.
	secondsPerBase = 5e-9
)

// order asks a worker for some consecutive chromosomes of a job.
type order struct {
	Format      string                `json:"format"`
	Compressed  bool                  `json:"compressed"`
	Demography  demography.Demography `json:"demography"`
	Haplotypes  []int                 `json:"haplotypes"`
	Mutation    sim.Mutation          `json:"mutation"`
	Window      int64                 `json:"window"`
	Seed        uint64                `json:"seed"`
	First       int                   `json:"first"`
	Chromosomes int                   `json:"chromosomes"`
	// Length is that of each, unless Contigs lists them.
	Length  int64           `json:"length"`
	Contigs []orderedContig `json:"contigs"`
}

type orderedContig struct {
	Name string `json:"name"`
	region.Interval
	Called region.Packed `json:"called"`
}

// orders gives the end of each, as a count of chromosomes, and its bases.
func (j *Job) orders() (ends []int, bases []int64) {
	for i := range j.Chromosomes {
		if last := len(ends) - 1; last < 0 || bases[last] >= enoughBases || i%mostInOrder == 0 {
			ends, bases = append(ends, 0), append(bases, 0)
		}
		c := j.contig(i)
		ends[len(ends)-1] = i + 1
		bases[len(ends)-1] += c.End - c.Start
	}
	return ends, bases
}

// runRemotely is run, on the job's Remote.
func (j *Job) runRemotely(ctx context.Context, w io.Writer, f *Format, compressed bool) error {
	ends, bases := j.orders()
	starts, haplotypes := append([]int{0}, ends...), len(j.populations())
	outputs := parallel.Ordered[io.ReadCloser]{
		Jobs: len(ends), ValuesAhead: 1,
		Job: func(ctx context.Context, i int, send func(io.ReadCloser) error) error {
			o := j.order(f, starts[i], ends[i])
			o.Compressed = compressed
			input, err := json.Marshal(o)
			if err != nil {
				return err
			}
			output, err := j.Remote.Produce(ctx, JobKind, input, secondsPerBase*float64(bases[i])*float64(haplotypes))
			if err != nil {
				return err
			}
			return send(output)
		},
	}
	if j.Progress != nil {
		outputs.Progress = func(done int) { j.Progress(starts[done]) }
	}
	for output, err := range outputs.On(j.Remote).All(ctx) {
		if err != nil {
			return err
		}
		_, err = io.Copy(w, output)
		if err := errors.Join(err, output.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (j *Job) order(f *Format, first, end int) order {
	o := order{
		Format: f.names[0], Demography: j.Demography, Haplotypes: j.Haplotypes, Mutation: j.Mutation, Window: j.Window, Seed: j.Seed,
		First: first, Chromosomes: end - first, Length: j.length,
	}
	for i := first; i < end && j.Masked(); i++ {
		c := j.contigs[i]
		o.Contigs = append(o.Contigs, orderedContig{c.name, c.Interval, region.Pack(c.called)})
	}
	return o
}

// Produce is a worker's end of a job with a Remote.
func Produce(ctx context.Context, input []byte, out io.Writer) error {
	var o order
	if err := json.Unmarshal(input, &o); err != nil {
		return fmt.Errorf("malformed order of chromosomes: %w", err)
	}
	layout, err := o.layout()
	format := Named(o.Format)
	if format == nil || o.Mutation != sim.InfiniteSites && o.Mutation != sim.JukesCantor {
		err = errors.New("its format or its model of mutation is unknown")
	}
	if err != nil {
		return fmt.Errorf("malformed order of chromosomes: %w", err)
	}
	job := &Job{
		Demography: o.Demography, Haplotypes: o.Haplotypes, Layout: layout, Mutation: o.Mutation, Window: o.Window, Seed: o.Seed, Threads: 1,
	}
	if err := format.check(job); err != nil {
		return err
	}
	if o.Compressed {
		return compressOrder(ctx, out, format, job)
	}
	return job.run(ctx, out, format.render(job))
}

func (o *order) layout() (l Layout, err error) {
	if o.First < 0 || o.First > MaxChromosomes || o.Chromosomes < 1 || o.Chromosomes > mostInOrder {
		return l, errors.New("its chromosomes are out of range")
	}
	l = Layout{Chromosomes: len(o.Contigs)}
	if len(o.Contigs) == 0 {
		l, err = EqualChromosomes(o.Chromosomes, o.Length)
	}
	l.first = o.First
	for _, c := range o.Contigs {
		called, err := c.Called.Unpack()
		if err != nil || c.Start < 0 || c.End <= c.Start || c.End > align.MaxSites || unsafeInName.MatchString(c.Name) {
			return l, fmt.Errorf("the contig %.40q is out of shape", c.Name)
		}
		l.contigs = append(l.contigs, contig{c.Name, c.Interval, called})
	}
	return l, err
}
