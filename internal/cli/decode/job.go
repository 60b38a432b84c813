package decode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/coalswarm/coalswarm/align"
	"github.com/coalswarm/coalswarm/demography"
	"github.com/coalswarm/coalswarm/fit"
	"github.com/coalswarm/coalswarm/internal/base/parallel"
	"github.com/coalswarm/coalswarm/internal/decoding"
	"github.com/coalswarm/coalswarm/internal/format/region"
	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/model/scaling"
	"github.com/coalswarm/coalswarm/likelihood"
)

// Options are what a user can set.
type Options struct {
	// Window is the length of a window. Step is the most called bases that one of
	// its sites stands for; 0 means half the window, up to 1 kb.
	Window, Step int64
	// TripleWindow takes the place of Window for triples, whose trees change within a few hundred bases.
	TripleWindow int64
	// SplitTime, unless 0, takes the place of each pair's split.
	SplitTime float64
	// MinProbability is the least probability of coalescing after the split in a tract.
	MinProbability float64
	// BedGraphs names the columns that are also written as bedGraph.
	BedGraphs []string
	Digits    int
	// MeansOnly writes just the means, in binary, and where their windows lie.
	MeansOnly bool
	// Pairs and Regions, unless empty, are all that is written.
	Pairs, Regions []string
}

// Defaults returns the options that hold when nothing is said.
func Defaults() Options {
	return Options{
		Window: 2000, TripleWindow: 200, MinProbability: 0.9, Digits: 5,
		BedGraphs: append([]string{"mean"}, tripleColumns...),
	}
}

// Validate reports every option that is wrong whatever the run.
func (o *Options) Validate() error {
	_, err := region.Parse(o.Regions)
	problems := []error{err}
	require := func(holds bool, format string, args ...any) {
		if !holds {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	require(o.Window > 0 && o.Step >= 0, "--window must be at least 1")
	require(o.SplitTime >= 0 && o.SplitTime < 1, "--split-time is in substitutions per site, such as 0.0005, not %g",
		o.SplitTime)
	require(o.MinProbability > 0 && o.MinProbability <= 1, "--min-probability must be above 0 and at most 1, not %g",
		o.MinProbability)
	require(o.Digits >= 1 && o.Digits <= decoding.MostDigits, "--digits must be from 1 to %d, not %d", decoding.MostDigits, o.Digits)
	for _, name := range o.BedGraphs {
		require(slices.Contains(Columns, columnKey(name)), "--bedgraph takes %s, not %q", strings.Join(Columns, ", "), name)
	}
	return errors.Join(problems...)
}

// Job is the decoding of one data set.
type Job struct {
	Options
	History demography.Demography
	// Genome, Smooth and Separations are the fit's.
	Genome      fit.GenomeOptions
	Smooth      bool
	Separations []fit.Separation
	Grid        likelihood.Options
	Scale       scaling.Scale
	Data        *align.Dataset
	// Threads is 0 for all processors. The output does not depend on it.
	Threads int
	// Remote, unless nil, decodes in place of the threads.
	Remote parallel.Remote
	Log    hclog.Logger
	// Progress, unless nil, is told how many units of the work are written.
	Progress func(done, all int)
}

// Save writes each pair's files and an index of them into a folder. It checks
// every name before the work, and after a failure it leaves no file.
func (j *Job) Save(ctx context.Context, out *Folder) error {
	j.chooseTriplesOrPairs()
	pairs, err := j.choose()
	if err != nil {
		return err
	}
	if references := align.References(j.Data.Inputs); len(references) > 0 {
		j.Log.Info("contigs and positions are those of the fit's reference, " + textio.List(references))
	}
	if j.Data.PhaseFree() {
		j.Log.Info("the fit is phase-free, so each diploid is decoded by itself; " +
			"its tracts are where its own two haplotypes coalesce after the split, and are no sign of gene flow")
	}
	for i, stem := range fileStems(pairs) {
		pairs[i].stem = stem
		for _, suffix := range newLayout(j, true).suffixes() { // a pair with a split has the most files
			if err := out.check(stem + suffix); err != nil {
				return err
			}
		}
	}
	if err := j.prepare(pairs); err != nil {
		return err
	}
	index, err := j.write(ctx, pairs, out)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(pairs, func(p *pair) bool { return p.written > 0 }) {
		return fmt.Errorf("no window that meets --region %s has a called site", textio.List(j.Regions))
	}
	file, err := out.create(indexFile)
	if err != nil {
		return err
	}
	_, err = file.Write(index)
	err = errors.Join(err, file.Close())
	if err != nil {
		return err
	}
	return out.commit()
}

// chooseTriplesOrPairs takes any triples, unless the options ask for times, which only pairs have.
func (j *Job) chooseTriplesOrPairs() {
	if j.Data.Triples == nil {
		return
	}
	isPair := func(name string) bool { return strings.Count(name, ",") < 2 }
	graphs := func(columns []string) bool {
		return slices.ContainsFunc(j.BedGraphs, func(name string) bool { return slices.Contains(columns[:decoding.TimeColumns], columnKey(name)) })
	}
	if !j.MeansOnly && !slices.ContainsFunc(j.Pairs, isPair) && (graphs(tripleColumns) || !graphs(pairColumns)) {
		j.Data, j.Window = j.Data.OfTriples(), j.TripleWindow
		return
	}
	pairs := *j.Data
	pairs.Triples = nil
	j.Data, j.Grid.States = &pairs, 0 // the fit counted the intervals of triples
}

// choose lists the pairs that the options ask for.
func (j *Job) choose() (pairs []*pair, err error) {
	regions, err := region.Parse(j.Regions)
	if err != nil {
		return nil, err
	}
	var names, contigs []string
	treated := j.Genome.Treat(j.Data, j.History.Genome)
	for i := range j.Data.Tracks {
		track := &j.Data.Tracks[i]
		names = append(names, track.Name)
		if len(j.Pairs) > 0 && !slices.ContainsFunc(j.Pairs, func(name string) bool { return isCalled(track, name) }) {
			continue
		}
		pairs = append(pairs, j.pairsOf(track, treated.Tracks[i].Blocks, regions)...)
		for k := range track.Contigs {
			contigs = append(contigs, track.Contigs[k].Name)
		}
	}
	for _, name := range j.Pairs {
		if !slices.ContainsFunc(pairs, func(p *pair) bool { return isCalled(p.track, name) }) {
			return nil, j.lacks(name, names)
		}
	}
	return pairs, (&region.Selection{Regions: regions}).CheckNames(slices.Compact(slices.Sorted(slices.Values(contigs))))
}

func (j *Job) lacks(name string, pairs []string) error {
	if j.Data.PhaseFree() {
		return fmt.Errorf("the run has no pair %q: it is phase-free, and so has only each diploid's own (%s); "+
			"a pair between individuals needs phased data, fitted with --phased", name, textio.List(pairs))
	}
	return fmt.Errorf("the run has no pair %q; its pairs are %s", name, textio.List(pairs))
}

// isCalled accepts a pair's haplotypes or their samples in either order, and a diploid's name for its own pair.
func isCalled(track *align.Track, name string) bool {
	a, b, _ := strings.Cut(name, ",")
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	return name != "" && (name == track.Name || track.Haplotypes == [2]string{a, b} || track.Haplotypes == [2]string{b, a} ||
		track.Individuals == [2]string{name, name} || track.Individuals == [2]string{a, b} || track.Individuals == [2]string{b, a})
}
