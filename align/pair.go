package align

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coalswarm/coalswarm/internal/format/textio"
)

// maxPairs bounds the tracks of one run, whose number is quadratic in haplotypes.
const maxPairs = 5000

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
}

// pair asks a reader for one track.
type pair struct {
	haplotypes  [2]haplotype
	slots       [2]int // their places in source.chosen
	populations [2]int
	// outgroup is 1 or 2 if the pair is that haplotype of the file's first pair, and the outgroup.
	outgroup int
}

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
		return fmt.Errorf("--pair %q must name two haplotypes, as A,B, or one diploid", o.Pair)
	case len(names) == 2 && names[0] == names[1]:
		return fmt.Errorf("--pair %q names the same haplotype twice", o.Pair)
	}
	return nil
}

// pairs lists the tracks that the options ask of a file, kind by kind.
func (o *Options) pairs(offer catalogue) ([]pair, error) {
	if len(o.Populations) == 0 {
		return o.onePair(offer)
	}
	names, err := o.membersByNumber()
	members := make([][]haplotype, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		members[i], err = offer.findAll(names[i])
	}
	if err != nil {
		return nil, err
	}
	return pairsAmong(members)
}

func (o *Options) onePair(offer catalogue) ([]pair, error) {
	both, err := offer.findAll(o.names())
	if o.Pair == "" {
		both, err = offer.only()
	}
	switch {
	case err != nil:
		return nil, err
	case len(both) > 2:
		return nil, fmt.Errorf("--pair %q names %d haplotypes: choose two, as with --pair %s,%s, or take every pair with --pop",
			o.Pair, len(both), both[0].name, both[len(both)-1].name)
	case len(both) < 2:
		return nil, fmt.Errorf("--pair %q must name two haplotypes, as A,B, or one diploid", o.Pair)
	}
	p := pair{haplotypes: [2]haplotype(both), populations: [2]int{0, 1}}
	if len(o.PopulationNames) == 1 {
		p.populations = [2]int{}
	}
	return []pair{p}, nil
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
		"keep only %[3]d of them in --pop-table or --pop, or choose a model that has more",
		len(given), textio.List(given), len(o.PopulationNames))
}

// pairsAmong lists the pairs within and between populations: 11, 12, 22 and so on.
func pairsAmong(members [][]haplotype) (pairs []pair, err error) {
	all := slices.Concat(members...)
	if count := len(all) * (len(all) - 1) / 2; count == 0 || count > maxPairs {
		return nil, fmt.Errorf("%d haplotypes make %d pairs, but a run takes 1 to %d", len(all), count, maxPairs)
	}
	for i, h := range all {
		if slices.Contains(all[:i], h) {
			return nil, fmt.Errorf("haplotype %q is listed twice among the populations", h.name)
		}
	}
	for p := range members {
		for q := p; q < len(members); q++ {
			for i, a := range members[p] {
				partners := members[q]
				if p == q {
					partners = partners[i+1:]
				}
				for _, b := range partners {
					pairs = append(pairs, pair{haplotypes: [2]haplotype{a, b}, populations: [2]int{p, q}})
				}
			}
		}
	}
	return pairs, nil
}
