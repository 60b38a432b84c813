package align

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coalswarm/coalswarm/internal/format/textio"
	"github.com/coalswarm/coalswarm/internal/format/vcf"
)

// Diploid is one individual's own pair of haplotypes.
type Diploid struct {
	// Name is that of a sample, of two columns, or of a file.
	Name string
	// Population is empty unless Options.Populations named the individual.
	Population string
	// Data is what [Load] gives for Paths, with Pair as Options.Pair. Err is set instead if it would fail.
	Paths []string
	Pair  string
	Data  *Dataset
	Err   error
}

// Cohort is what LoadDiploids read.
type Cohort struct {
	Diploids []Diploid
	Inputs   []Input
	// Warnings tell who was left out.
	Warnings []string
}

// LoadDiploids reads each file once, for every diploid that it holds, or for those that Pair or Populations
// name. Files of one unnamed diploid each, such as psmcfa, are named by their paths or base names.
func LoadDiploids(ctx context.Context, paths []string, opts Options) (*Cohort, error) {
	switch {
	case len(opts.PairFiles) > 0:
		return nil, errors.New("--pair-files does not say which pairs are individuals: name the files as data")
	case opts.Outgroup != "":
		return nil, errors.New("--outgroup gives each individual another mutation map: give one --mutation-map, or fit each with --pair")
	}
	wanted := &diploidChoice{populations: opts.Populations}
	if opts.Pair != "" {
		if err := opts.validatePairs(); err != nil {
			return nil, err
		}
		wanted.populations = []Population{{Members: opts.names()}}
	}
	opts.Pair, opts.Populations = "", nil
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	paths, _, err := opts.listFiles(paths)
	if err != nil {
		return nil, err
	}
	wanted.findFiles(paths)
	r := &request{Options: opts, ctx: ctx, eachDiploid: wanted}
	return await(ctx, func() (cohort *Cohort, err error) {
		err = r.readFiles(paths, func(files []*source, inputs []Input) error {
			cohort = &Cohort{Inputs: inputs}
			files, err = r.wantedFiles(cohort, files)
			if err == nil {
				r.joinEach(cohort, files)
			}
			return cmp.Or(err, ctx.Err())
		})
		return cohort, err
	})
}

// wantedFiles keeps those that hold someone who is asked for, and tells the cohort who is missing.
func (r *request) wantedFiles(cohort *Cohort, files []*source) ([]*source, error) {
	absent, cause := r.eachDiploid.absent(files)
	var wanted []*source
	var haploids []string
	for _, file := range files {
		if len(file.held.owners) > 0 {
			wanted, haploids = append(wanted, file), append(haploids, file.held.haploids...)
		} else if file.held.lacks == nil {
			return nil, fmt.Errorf("%s: %w", file.input.Path, errNoDiploid)
		}
	}
	if cause != nil && (!r.PopulationsFromTable || wanted == nil) {
		return nil, cause
	}
	if absent != nil {
		cohort.Warnings = append(cohort.Warnings, "skipped, since the table lists them and the data lack them: "+textio.List(absent))
	}
	if haploids != nil {
		slices.Sort(haploids)
		cohort.Warnings = append(cohort.Warnings, "skipped, since they are not diploid: "+textio.List(slices.Compact(haploids)))
	}
	return r.eachDiploid.nameAfterFiles(wanted)
}

// joinEach joins each diploid's tracks apart from the others', so that no one's faults or contigs bear on another.
func (r *request) joinEach(cohort *Cohort, files []*source) {
	shareSurveys(files)
	var views [][]*source
	numbers := map[string]int{}
	for _, file := range files {
		for i, who := range file.held.owners {
			if _, known := numbers[who.Name]; !known {
				numbers[who.Name] = len(cohort.Diploids)
				cohort.Diploids, views = append(cohort.Diploids, who), append(views, nil)
			}
			view := *file
			view.tracks, view.pairCount = file.tracks[i:i+1], 1
			views[numbers[who.Name]] = append(views[numbers[who.Name]], &view)
		}
	}
	for i := 0; i < len(views) && r.ctx.Err() == nil; i++ {
		var inputs []Input
		for _, view := range views[i] {
			inputs = append(inputs, view.input)
		}
		if len(r.SampleMasks) > 0 { // the files were read as one
			inputs = cohort.Inputs
		}
		who := &cohort.Diploids[i]
		for _, input := range inputs {
			who.Paths = append(who.Paths, input.Path)
		}
		who.Data, who.Err = r.join(views[i], nil, inputs)
	}
}

// shareSurveys joins those of each genome beforehand, since that can be done only once.
func shareSurveys(files []*source) {
	var joined []*vcf.Survey
	for _, file := range files {
		if file.survey == nil {
			continue
		}
		if i := slices.IndexFunc(joined, func(s *vcf.Survey) bool { return s.Join(file.survey) }); i >= 0 {
			file.survey = joined[i]
		} else {
			joined = append(joined, file.survey)
		}
	}
}
