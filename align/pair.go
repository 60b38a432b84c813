package align

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// Population names some haplotypes, as their format names them.
type Population struct {
	Name    string   `json:"name"`
	Members []string `json:"members"`
}

// PairFiles lists files that each hold one pair, all of one kind.
type PairFiles struct {
	// Populations gives the population of each haplotype, counted from 0.
	Populations [2]int
	Paths       []string
}

// haplotype is one that a file holds.
type haplotype struct {
	name, individual string
	index            int // its meaning is the reader's
	// mate names the other haplotype of a diploid.
	mate string
}

// pair asks a reader for one track.
type pair struct {
	haplotypes  [2]haplotype
	slots       [2]int // their places in source.chosen
	populations [2]int
	// outgroup is 1 or 2 if the pair is that haplotype of the file's first pair, and the outgroup, or else forTriples.
	outgroup int
	// spare marks a diploid of which only one haplotype was named.
	spare bool
}

// forTriples marks a pair that is read only as a side of a triple.
const forTriples = 3

// names lists what Pair or Populations ask for. It is empty if neither is set.
func (o *Options) names() (names []string) {
	for _, population := range o.Populations {
		names = append(names, population.Members...)
	}
	if o.Pair != "" {
		for name := range strings.SplitSeq(o.Pair, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

func (o *Options) validatePairs() error {
	switch names := o.names(); {
	case len(o.Populations) > 0 && (o.Pair != "" || len(o.PairFiles) > 0):
		return errors.New("--pop chooses the pairs itself: leave out --pair and --pair-files")
	case len(o.Populations) > 0:
		_, err := o.membersByNumber()
		return err
	case len(names) > 2 || slices.Contains(names, ""):
		return fmt.Errorf("--pair %q must name two haplotypes or individuals, as A,B, or one diploid", o.Pair)
	case len(names) == 2 && names[0] == names[1]:
		return fmt.Errorf("--pair %q names the same haplotype twice", o.Pair)
	}
	return nil
}

// design lists the tracks that the options ask of a file, kind by kind.
func (o *Options) design(offer catalogue) (d design, err error) {
	if len(o.Populations) == 0 {
		d, err = o.onePair(offer)
	} else {
		var names [][]string
		names, err = o.membersByNumber()
		if err == nil {
			d, err = o.among(names, offer)
		}
	}
	if err == nil && o.Unphased && !o.DrawPhase && len(o.PairFiles) == 0 {
		d = d.withoutPhase(offer)
	}
	return d, err
}

// among takes the names in each population.
func (o *Options) among(names [][]string, offer catalogue) (design, error) {
	var sample []member
	for population := range names {
		found, err := offer.findAll(names[population])
		if err != nil {
			return design{}, err
		}
		for _, h := range found {
			sample = append(sample, member{h, population})
		}
	}
	return o.designFor(sample, offer)
}

func (o *Options) onePair(offer catalogue) (design, error) {
	names := o.names()
	both, err := offer.findAll(names)
	if o.Pair == "" {
		both, err = offer.only()
	}
	pooled := len(o.PopulationNames) == 1
	switch {
	case err != nil:
		return design{}, err
	case len(both) > 2 && pooled:
		return o.among([][]string{names}, offer)
	case len(both) > 2:
		return o.among(slices.Collect(slices.Chunk(names, 1)), offer)
	case len(both) < 2:
		return design{}, fmt.Errorf("--pair %q must name two haplotypes or individuals, as A,B, or one diploid", o.Pair)
	}
	return o.lonePair(both), nil
}

func (o *Options) lonePair(both []haplotype) design {
	first, second := member{both[0], 0}, member{both[1], 1}
	if len(o.PopulationNames) == 1 {
		second.population = 0
	}
	return design{sample: []member{first, second}, pairs: []pair{pairOf(first, second)}}
}

// populationNames gives the name of each population number.
func (o *Options) populationNames() []string {
	names := slices.Clone(o.PopulationNames)
	if len(names) == 0 {
		for _, population := range o.Populations {
			names = append(names, population.Name)
		}
	}
	return names
}

func (o *Options) membersByNumber() ([][]string, error) {
	names := o.populationNames()
	if len(o.Populations) > len(names) {
		return nil, o.tooManyPopulations()
	}
	members := make([][]string, len(names))
	for _, population := range o.Populations {
		number := slices.Index(names, population.Name)
		switch {
		case number < 0:
			return nil, fmt.Errorf("the model has no population %q: its populations are %s", population.Name, textio.List(names))
		case members[number] != nil:
			return nil, fmt.Errorf("population %q is given twice", population.Name)
		case len(population.Members) == 0:
			return nil, fmt.Errorf("population %q has no members", population.Name)
		}
		members[number] = population.Members
	}
	return members, nil
}

func (o *Options) tooManyPopulations() error {
	var given []string
	for _, population := range o.Populations {
		given = append(given, population.Name)
	}
	return fmt.Errorf("%d populations are given (%s), but the model has %d: "+
		"choose %[3]d of them, as with --pop-table FILE --pop NAME, or a model that has more",
		len(given), textio.List(given), len(o.PopulationNames))
}
