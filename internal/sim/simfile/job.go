// Package simfile writes simulated chromosomes as ms output, VCF, FASTA,
// multihetsep or packed pair tracks. One seed gives the same haplotypes in
// every format and on any number of threads or workers.
package simfile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/sim"
)

// MaxChromosomes is the most that one job may have.
const MaxChromosomes = 10_000_000

// Job says what to simulate.
type Job struct {
	Demography demography.Demography
	// Haplotypes is the number drawn from each population. PopulationNames is optional.
	Haplotypes      []int
	PopulationNames []string
	Layout
	Mutation sim.Mutation
	// Window, if above 0, replaces the default linkage window.
	Window  int64
	Seed    uint64
	Threads int
	// Remote, unless nil, simulates in place of the threads.
	Remote parallel.Remote
	// Source says how the data were made, for a format with a place for that.
	Source string
	// Progress, if set, is told how many chromosomes are done.
	Progress func(done int)
}

// Layout lists the chromosomes of a job.
type Layout struct {
	// Chromosomes is their number.
	Chromosomes int
	// length is that of every chromosome, unless contigs lists them.
	length  int64
	contigs []contig
	// first is the number of the first, where the job is a part of a larger one.
	first int
}

// contig is a chromosome of which the positions in Interval are simulated, and
// those in called are shown.
type contig struct {
	name string
	region.Interval
	called []region.Interval
}

// EqualChromosomes lays out chromosomes of one length, with no missing sites.
func EqualChromosomes(count int, length int64) (Layout, error) {
	if count < 1 || count > MaxChromosomes {
		return Layout{}, fmt.Errorf("the number of chromosomes must be from 1 to %d, not %d", MaxChromosomes, count)
	}
	if length < 1 || length > align.MaxSites/int64(count) {
		return Layout{}, errors.New("the chromosomes must have from 1 to 2^40 bases in all")
	}
	return Layout{Chromosomes: count, length: length}, nil
}

// unsafeInName matches what the VCF specification keeps out of contig names,
// and a first character that would begin a comment.
var unsafeInName = regexp.MustCompile(`[^0-9A-Za-z!#$%&*+./:;=?@^_|~-]|^[#*=]`)

// MaskOf lays out the contigs of a real pair, with its missing sites.
func MaskOf(track *align.Track) (Layout, error) {
	var contigs []contig
	taken := map[string]bool{}
	for source, blocks := range track.ByContig() {
		if len(blocks) == 0 {
			continue
		}
		bin := track.BinSize()
		c := contig{name: unsafeInName.ReplaceAllString(source.Name, "_"), Interval: region.Interval{Start: source.Start, End: source.End}}
		for taken[c.name] { // files may share a contig's name
			c.name += "_" + strconv.Itoa(len(contigs)+1)
		}
		for i := range blocks {
			c.called = sim.AppendCalled(c.called, &blocks[i])
		}
		for i, run := range c.called {
			c.called[i] = region.Interval{Start: run.Start * bin, End: run.End * bin}
		}
		c.called, taken[c.name] = region.Merge(c.called), true
		contigs = append(contigs, c)
	}
	if contigs == nil {
		return Layout{}, fmt.Errorf("pair %q has no called sites to take a mask from", track.Name)
	}
	return Layout{Chromosomes: len(contigs), contigs: contigs}, nil
}

// Masked reports whether the layout came from real data.
func (l Layout) Masked() bool { return l.contigs != nil }

func (l Layout) contig(i int) contig {
	if l.Masked() {
		return l.contigs[i]
	}
	whole := region.Interval{End: l.length}
	return contig{"chr" + strconv.Itoa(l.first+i+1), whole, []region.Interval{whole}}
}

// populations lists the population of each haplotype.
func (j *Job) populations() (populations []int) {
	for population, n := range j.Haplotypes {
		for range n {
			populations = append(populations, population)
		}
	}
	return populations
}

func (j *Job) populationName(population int) string {
	if population < len(j.PopulationNames) {
		return unsafeInName.ReplaceAllString(j.PopulationNames[population], "_")
	}
	return "pop" + strconv.Itoa(population+1)
}
